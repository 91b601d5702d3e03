//! `resources/list`, `resources/templates/list` and `resources/read`.

use super::{Method, MethodHooks, Served};
use crate::catalog::{Catalog, uri_template};
use crate::rpc::refusal::WRONG_TYPE;
use crate::server::outcome::Outcome;
use crate::server::page;
use crate::server::refusals::not_found;
use crate::server::request::Request;
use crate::wire::envelope::Member;

/// The family's code, with that for pages only if `catalog` has them.
pub(crate) const fn choose_hooks(catalog: &Catalog<'_>) -> &'static MethodHooks {
    match catalog.paging.get() {
        Some(_) => &MethodHooks { find: find::<true> },
        None => &MethodHooks {
            find: find::<false>,
        },
    }
}

fn find<const PAGED: bool>(method: &str) -> Option<Method> {
    match method {
        "resources/read" => Some(read),
        "resources/list" => Some(list::<PAGED>),
        "resources/templates/list" => Some(list_templates::<PAGED>),
        _ => None,
    }
}

impl Request<'_> {
    /// The template's variable `name`, percent-decoded into `buffer`.
    ///
    /// `None` if the URI leaves it out, or its value is not UTF-8 or is longer than `buffer`.
    /// The value may hold any character, `/` and `..` included.
    pub fn variable<'v>(&self, name: &str, buffer: &'v mut [u8]) -> Option<&'v str> {
        let mut found = None;
        uri_template::matches(self.readable()?.uri, self.uri(), &mut |variable, value| {
            found = found.or((variable == name.as_bytes()).then_some(value));
        });
        uri_template::decode(found?, buffer)
    }
}

fn list<'a, const PAGED: bool>(request: &Request<'a>) -> Served<'a> {
    if request.catalog.lists_resources_on_request {
        return Ok(Outcome::ListResources);
    }
    page::select::<PAGED>(request, &request.catalog.resources)?;
    Ok(Outcome::Answer(|request, w| {
        page::write::<PAGED>(request, w, &request.catalog.resources)
    }))
}

fn list_templates<'a, const PAGED: bool>(request: &Request<'a>) -> Served<'a> {
    page::select::<PAGED>(request, &request.catalog.templates)?;
    Ok(Outcome::Answer(|request, w| {
        page::write::<PAGED>(request, w, &request.catalog.templates)
    }))
}

fn read<'a>(request: &Request<'a>) -> Served<'a> {
    let uri = request.text(Member::Uri).ok_or(WRONG_TYPE.about("uri"))?;
    let resources = request.catalog.resources.iter();
    let exact = resources.map(|resource| resource.uri == uri);
    let templates = request.catalog.templates.iter();
    let fitting = templates.map(|template| template.matches(uri));
    let entry = exact.chain(fitting).position(|matches| matches);
    request
        .info
        .entry
        .set(Some(entry.ok_or(not_found(request))?));
    Ok(Outcome::Read)
}

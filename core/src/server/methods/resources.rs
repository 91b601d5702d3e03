//! `resources/list`, `resources/templates/list` and `resources/read`.

use super::{MethodHooks, Served};
use crate::catalog::{Resource, Template, uri_template};
use crate::rpc::refusal::WRONG_TYPE;
use crate::server::outcome::Outcome;
use crate::server::page;
use crate::server::refusals::not_found;
use crate::server::request::Request;
use crate::wire::envelope::Member;

pub(crate) static HOOKS: MethodHooks = MethodHooks {
    find: |method| match method {
        "resources/read" => Some(read),
        "resources/list" => Some(list),
        "resources/templates/list" => Some(list_templates),
        _ => None,
    },
};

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

fn list<'a>(request: &Request<'a>) -> Served<'a> {
    if request.catalog.lists_resources_on_request {
        return Ok(Outcome::ListResources);
    }
    page::check(request, request.catalog.resources.len())?;
    Ok(Outcome::Answer(|request, w| {
        page::write(
            request,
            w,
            r#""resources":["#,
            request.catalog.resources,
            Resource::write,
        );
    }))
}

fn list_templates<'a>(request: &Request<'a>) -> Served<'a> {
    page::check(request, request.catalog.templates.len())?;
    Ok(Outcome::Answer(|request, w| {
        let templates = request.catalog.templates;
        page::write(
            request,
            w,
            r#""resourceTemplates":["#,
            templates,
            Template::write,
        );
    }))
}

fn read<'a>(request: &Request<'a>) -> Served<'a> {
    let uri = request.text(Member::Uri).ok_or(WRONG_TYPE.about("uri"))?;
    let resources = request.catalog.resources.iter();
    let exact = resources.map(|resource| resource.uri == uri);
    let templates = request.catalog.templates.iter();
    let fitting =
        templates.map(|template| uri_template::matches(template.0.uri, uri, &mut |_, _| {}));
    let entry = exact.chain(fitting).position(|matches| matches);
    request
        .info
        .entry
        .set(Some(entry.ok_or(not_found(request))?));
    Ok(Outcome::Read)
}

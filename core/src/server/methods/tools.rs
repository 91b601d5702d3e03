//! `tools/list` and `tools/call`.

use super::{Method, Served};
use crate::catalog::{Catalog, Tool};
use crate::json::same;
use crate::rpc::refusal::{ErrorTemplate, WRONG_TYPE};
use crate::server::outcome::Outcome;
use crate::server::page;
use crate::server::reply::call::write_text_result;
use crate::server::request::Request;
use crate::wire::envelope::Member;

static UNKNOWN: ErrorTemplate = ErrorTemplate::bad_params("unknown tool: ");
static TOO_DEEP: ErrorTemplate = ErrorTemplate::internal("a schema is nested too deeply: ");
/// A tool's error rather than the protocol's, so that the model sees it and can try again.
static BAD_ARGUMENT: ErrorTemplate =
    ErrorTemplate::as_result(|refusal, w| write_text_result(w, |w| refusal.write_detail(w), true));

/// The least code that can answer `tools/list` for `catalog`.
pub(crate) const fn choose_list(catalog: &Catalog<'_>) -> Method {
    let mut rest = catalog.tools;
    while let [tool, later @ ..] = rest
        && tool.is_listable()
    {
        rest = later;
    }
    match (rest, catalog.paging.get()) {
        ([], None) => list,
        ([], Some(_)) => list_page,
        _ => refuse_list,
    }
}

pub(crate) fn list<'a>(request: &Request<'a>) -> Served<'a> {
    page::check_first(request)?;
    Ok(Outcome::Answer(|request, w| {
        w.raw(r#""tools":["#);
        w.each(request.catalog.tools, |w, tool| {
            tool.write(w, request.revision())
        });
        w.byte(b']');
        request.catalog.cache.write(w, request.revision());
    }))
}

fn list_page<'a>(request: &Request<'a>) -> Served<'a> {
    page::check(request, request.catalog.tools.len())?;
    Ok(Outcome::Answer(|request, w| {
        page::write(
            request,
            w,
            r#""tools":["#,
            request.catalog.tools,
            Tool::write,
        );
    }))
}

fn refuse_list<'a>(request: &Request<'a>) -> Served<'a> {
    let mut tools = request.catalog.tools.iter();
    Err(TOO_DEEP.about(
        tools
            .find(|tool| !tool.is_listable())
            .map_or("", Tool::name),
    ))
}

#[inline(always)]
pub(crate) fn call<'a>(request: &Request<'a>) -> Served<'a> {
    let name = request.text(Member::Name).ok_or(WRONG_TYPE.about("name"))?;
    let mut tools = request.catalog.tools.iter().enumerate();
    let (entry, tool) = tools
        .find(|(_, tool)| same(tool.name(), name))
        .ok_or(UNKNOWN.about(name))?;
    request.info.entry.set(Some(entry));
    let arguments = request.arguments();
    if !arguments.is_object() {
        return Err(WRONG_TYPE.about("arguments"));
    }
    BAD_ARGUMENT.unless_fits(tool.input, arguments)?;
    request.info.is_call.set(true);
    Ok(Outcome::Call)
}

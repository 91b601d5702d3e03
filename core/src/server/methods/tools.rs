//! `tools/list` and `tools/call`.

use super::{Method, Served};
use crate::catalog::{Catalog, Tool};
use crate::json::index::Indexed;
use crate::json::{Value, search};
use crate::rpc::refusal::{ErrorTemplate, Refusal, WRONG_TYPE};
use crate::server::outcome::Outcome;
use crate::server::page;
use crate::server::reply::call::write_text_result;
use crate::server::request::{Request, RequestInfo};
use crate::tuning;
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
    page::select::<true>(request, &request.catalog.tools)?;
    Ok(Outcome::Answer(|request, w| {
        page::write::<true>(request, w, &request.catalog.tools)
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

/// Finds the tool of a scanned `frame`, if that is a call, and validates its arguments. If they fail
/// the schema, quoted numbers and the like are rewritten, for [`call`] to validate again.
///
/// This comes before the frame is borrowed as text, after which it cannot be changed. Validating
/// here takes a check of UTF-8 of its own, so hosts leave what has nothing to rewrite to [`call`].
/// The result means nothing: it is there for `?`.
#[tuning::for_speed(inline(always))]
#[tuning::for_size(inline(never))]
pub(crate) fn prepare(
    frame: &mut [u8],
    info: &mut RequestInfo<'_>,
    catalog: &Catalog<'_>,
) -> Option<()> {
    let member = |member| Value::scanned(search::text_within(frame, info.envelope.span(member)));
    let text = |name| match tuning::FOR_SPEED {
        true => info.envelope.bytes(frame, name),
        false => member(name).as_str().map(str::as_bytes),
    };
    search::same(text(Member::Method)?, b"tools/call").then_some(())?;
    let name = text(Member::Name)?;
    let (entry, tool) = find(catalog.tools, name)?;
    info.entry.set(Some(entry));
    if info.envelope.are_arguments_settled(frame) {
        return None;
    }
    let (arguments, indexed) = if tuning::FOR_SPEED {
        let text = search::text(frame.get(..info.envelope.span(Member::Arguments).end)?)?;
        let arguments = info.envelope.get(text, Member::Arguments);
        (arguments, info.envelope.indexed(text, arguments))
    } else {
        (member(Member::Arguments), Indexed::NONE)
    };
    arguments.is_object().then_some(())?;
    if tool.input.accepts(arguments, indexed) {
        info.is_call.set(true);
    } else {
        info.envelope.forget_arguments();
        let span = info.envelope.span(Member::Arguments);
        tool.input.coerce(search::within_mut(frame, span));
    }
    Some(())
}

#[inline(always)]
fn find<'t>(tools: &'t [Tool<'t>], name: &[u8]) -> Option<(usize, &'t Tool<'t>)> {
    for (entry, tool) in tools.iter().enumerate() {
        if search::same(tool.name().as_bytes(), name) {
            return Some((entry, tool));
        }
    }
    None
}

#[inline(always)]
pub(crate) fn call<'a>(request: &Request<'a>) -> Served<'a> {
    if !request.info.is_call.get() {
        if !(tuning::FOR_SPEED && is_valid(request)) {
            validate(request)?;
        }
        request.info.is_call.set(true);
    }
    Ok(Outcome::Call)
}

/// Whether [`validate`] would pass, which is quicker to tell than why not.
#[inline(always)]
fn is_valid(request: &Request<'_>) -> bool {
    let arguments = request.arguments();
    let indexed = request.info.envelope.indexed(request.text, arguments);
    let accepts = |tool: &Tool<'_>| tool.input.accepts(arguments, indexed);
    arguments.is_object() && request.tool().is_some_and(accepts)
}

#[tuning::for_speed(inline(never))]
fn validate<'a>(request: &Request<'a>) -> Result<(), Refusal<'a>> {
    let name = request.text(Member::Name).ok_or(WRONG_TYPE.about("name"))?;
    let tool = request.tool().ok_or(UNKNOWN.about(name))?;
    let arguments = request.arguments();
    if !arguments.is_object() {
        return Err(WRONG_TYPE.about("arguments"));
    }
    BAD_ARGUMENT.check_schema(tool.input, arguments)
}

//! `prompts/list` and `prompts/get`.

use super::{Method, MethodHooks, Served};
use crate::catalog::{Argument, Catalog, Prompt};
use crate::rpc::refusal::{ErrorTemplate, Refusal, WRONG_TYPE};
use crate::server::outcome::Outcome;
use crate::server::page;
use crate::server::request::Request;
use crate::wire::envelope::Member;

static UNKNOWN: ErrorTemplate = ErrorTemplate::bad_params("unknown prompt: ");
static NOT_TEXT: ErrorTemplate =
    ErrorTemplate::bad_params("the prompt needs a string for its argument: ");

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
        "prompts/get" => Some(get),
        "prompts/list" => Some(list::<PAGED>),
        _ => None,
    }
}

/// The prompt `name`, which becomes the request's entry.
pub(super) fn select<'a>(
    request: &Request<'a>,
    name: &'a str,
) -> Result<&'a Prompt<'a>, Refusal<'a>> {
    let mut prompts = request.catalog.prompts.iter().enumerate();
    let (entry, prompt) = prompts
        .find(|(_, prompt)| prompt.name() == name)
        .ok_or(UNKNOWN.about(name))?;
    request.info.entry.set(Some(entry));
    Ok(prompt)
}

fn list<'a, const PAGED: bool>(request: &Request<'a>) -> Served<'a> {
    page::select::<PAGED>(request, &request.catalog.prompts)?;
    Ok(Outcome::Answer(|request, w| {
        page::write::<PAGED>(request, w, &request.catalog.prompts)
    }))
}

fn get<'a>(request: &Request<'a>) -> Served<'a> {
    let name = request.text(Member::Name).ok_or(WRONG_TYPE.about("name"))?;
    let prompt = select(request, name)?;
    let arguments = request.arguments();
    if !arguments.is_object() {
        return Err(WRONG_TYPE.about("arguments"));
    }
    for Argument { label, required } in prompt.arguments {
        let given = arguments.get(label.name).filter(|value| !value.is_null());
        if given.map_or(*required, |value| value.as_str().is_none()) {
            return Err(NOT_TEXT.about(label.name));
        }
    }
    Ok(Outcome::Prompt)
}

//! `completion/complete`.

use super::{MethodHooks, Served, prompts};
use crate::json::Value;
use crate::rpc::refusal::{ErrorTemplate, WRONG_TYPE};
use crate::server::outcome::Outcome;
use crate::server::request::Request;

static UNKNOWN_TEMPLATE: ErrorTemplate = ErrorTemplate::bad_params("unknown resource template: ");

pub(crate) static HOOKS: MethodHooks = MethodHooks {
    find: |method| (method == "completion/complete").then_some(complete),
};

impl<'a> Request<'a> {
    /// The name of the argument or variable to complete, and what has been typed of it.
    pub fn completing(&self) -> (&'a str, &'a str) {
        let argument = self.param("argument");
        let part = |name| text_in(argument, name).unwrap_or_default();
        (part("name"), part("value"))
    }
}

fn text_in<'a>(object: Option<Value<'a>>, name: &str) -> Option<&'a str> {
    object?.get(name)?.as_str()
}

fn complete<'a>(request: &Request<'a>) -> Served<'a> {
    let (argument, reference) = (request.param("argument"), request.param("ref"));
    text_in(argument, "name")
        .and(text_in(argument, "value"))
        .ok_or(WRONG_TYPE.about("argument"))?;
    let required = |name| text_in(reference, name).ok_or(WRONG_TYPE.about("ref"));
    match required("type")? {
        "ref/prompt" => _ = prompts::select(request, required("name")?)?,
        "ref/resource" => {
            let (catalog, wanted) = (request.catalog, required("uri")?);
            let place = catalog
                .completable_uris()
                .position(|(uri, _)| uri == wanted);
            let entry = catalog.prompts.len() + place.ok_or(UNKNOWN_TEMPLATE.about(wanted))?;
            request.info.entry.set(Some(entry));
        }
        _ => return Err(WRONG_TYPE.about("ref")),
    }
    Ok(Outcome::Complete)
}

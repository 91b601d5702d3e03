//! The method that asks for suggestions.

use super::server::Part;
use super::{Server, prompt};
use crate::json::Value;
use crate::rpc::refusal::Form;
use crate::server::methods::{Route, WRONG_TYPE};
use crate::server::request::Request;
use crate::server::tables::Tables;
use crate::server::turn::{Action, Routed};

static UNKNOWN_TEMPLATE: Form = Form::bad_params("unknown resource template: ");

pub(super) static PART: Part = Part {
    advertise: |_, w| w.raw(r#","completions":{}"#),
    route: |method| (method == "completion/complete").then_some(Route::Both(complete)),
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

impl<'a> Server<'a> {
    /// Completions count the prompts, then the templates, then the resources.
    pub(crate) fn completable_name(&self, entry: usize) -> &'a str {
        let prompts = self.prompts.iter().map(|prompt| prompt.label.name);
        prompts
            .chain(self.uris_and_names().map(|(_, name)| name))
            .nth(entry)
            .unwrap_or_default()
    }

    fn uris_and_names(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let all = self
            .templates
            .iter()
            .map(|template| &template.0)
            .chain(self.resources);
        all.map(|resource| (resource.uri, resource.label.name))
    }
}

fn complete<'a>(request: &Request<'a>, _: &mut Tables<'_>) -> Routed<'a> {
    let server = request.server;
    let (argument, reference) = (request.param("argument"), request.param("ref"));
    text_in(argument, "name")
        .and(text_in(argument, "value"))
        .ok_or(WRONG_TYPE.about("argument"))?;
    let required = |name| text_in(reference, name).ok_or(WRONG_TYPE.about("ref"));
    let entry = match required("type")? {
        "ref/prompt" => {
            let name = required("name")?;
            let found = server
                .prompts
                .iter()
                .position(|prompt| prompt.label.name == name);
            found.ok_or(prompt::UNKNOWN.about(name))?
        }
        "ref/resource" => {
            let wanted = required("uri")?;
            let found = server.uris_and_names().position(|(uri, _)| uri == wanted);
            server.prompts.len() + found.ok_or(UNKNOWN_TEMPLATE.about(wanted))?
        }
        _ => return Err(WRONG_TYPE.about("ref")),
    };
    request.head.entry.set(Some(entry));
    Ok(Action::Complete)
}

//! Prompts, and the methods that list and get them.

use super::label::{Label, label_methods};
use super::page;
use super::server::Part;
use crate::json::Writer;
use crate::rpc::refusal::Form;
use crate::server::methods::{Route, WRONG_TYPE};
use crate::server::request::Request;
use crate::server::tables::Tables;
use crate::server::turn::{Action, Routed};
use crate::wire::Revision;
use crate::wire::envelope::Member;

/// Messages that a user can put into a conversation, often as a slash command.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Prompt<'a> {
    pub(super) label: Label<'a>,
    arguments: &'a [Argument<'a>],
}

impl<'a> Prompt<'a> {
    /// A prompt without arguments.
    pub const fn new(name: &'a str) -> Self {
        Self {
            label: Label::new(name),
            arguments: &[],
        }
    }

    label_methods!(label);

    /// Sets its arguments, which [`Request::argument`] reads.
    pub const fn arguments(self, arguments: &'a [Argument<'a>]) -> Self {
        Self { arguments, ..self }
    }

    fn write(&self, w: &mut Writer<'_>, revision: Revision) {
        self.label.open(w, revision);
        w.raw(r#","arguments":["#);
        w.each(self.arguments, |w, argument| {
            argument.label.open(w, revision);
            w.raw(r#","required":"#);
            w.boolean(argument.required);
            w.raw("}");
        });
        w.raw("]}");
    }
}

/// A text that the user gives to a [`Prompt`].
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Argument<'a> {
    label: Label<'a>,
    required: bool,
}

impl<'a> Argument<'a> {
    /// One without which the prompt is refused.
    pub const fn required(name: &'a str) -> Self {
        Self {
            label: Label::new(name),
            required: true,
        }
    }

    /// One that may be left out.
    pub const fn optional(name: &'a str) -> Self {
        Self {
            label: Label::new(name),
            required: false,
        }
    }

    /// Sets the name that people see.
    pub const fn title(mut self, title: &'a str) -> Self {
        self.label.set_title(title);
        self
    }

    /// Says what to enter.
    pub const fn description(mut self, description: &'a str) -> Self {
        self.label.description = description;
        self
    }
}

pub(super) static PART: Part = Part {
    advertise: |request, w| {
        w.raw(r#","prompts":{"#);
        w.raw(if request.head.announces.get() {
            r#""listChanged":true}"#
        } else {
            "}"
        });
    },
    route: |method| match method {
        "prompts/get" => Some(Route::Both(get)),
        "prompts/list" => Some(Route::Both(list)),
        _ => None,
    },
};

pub(super) static UNKNOWN: Form = Form::bad_params("unknown prompt: ");
static NOT_TEXT: Form = Form::bad_params("the prompt needs a string for its argument: ");
static LIST: Form = Form::result(|_, request, w| {
    page::write(
        request,
        w,
        r#""prompts":["#,
        request.server.prompts,
        Prompt::write,
    );
});

fn list<'a>(request: &Request<'a>, _: &mut Tables<'_>) -> Routed<'a> {
    page::check(request, request.server.prompts.len())?;
    Err(LIST.plain())
}

fn get<'a>(request: &Request<'a>, _: &mut Tables<'_>) -> Routed<'a> {
    let name = request
        .member(Member::Name)
        .as_str()
        .ok_or(WRONG_TYPE.about("name"))?;
    let mut prompts = request.server.prompts.iter().enumerate();
    let (entry, prompt) = prompts
        .find(|(_, prompt)| prompt.label.name == name)
        .ok_or(UNKNOWN.about(name))?;
    request
        .arguments()
        .as_object()
        .ok_or(WRONG_TYPE.about("arguments"))?;
    for Argument { label, required } in prompt.arguments {
        let given = request
            .arguments()
            .get(label.name)
            .filter(|value| !value.is_null());
        if given.map_or(*required, |value| value.as_str().is_none()) {
            return Err(NOT_TEXT.about(label.name));
        }
    }
    request.head.entry.set(Some(entry));
    Ok(Action::Prompt)
}

//! Prompts and their arguments.

use super::label::{Label, label_methods, meta_method};
use crate::json::Writer;
use crate::wire::Revision;

/// Messages that a user can put into a conversation, often as a slash command.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Prompt<'a> {
    pub(crate) label: Label<'a>,
    pub(crate) arguments: &'a [Argument<'a>],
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
    meta_method!(label);

    /// Sets its arguments, which [`Request::argument`](crate::Request::argument) reads.
    pub const fn arguments(self, arguments: &'a [Argument<'a>]) -> Self {
        Self { arguments, ..self }
    }

    pub(crate) fn write(&self, w: &mut Writer<'_>, revision: Revision) {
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
    pub(crate) label: Label<'a>,
    pub(crate) required: bool,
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

//! One thing that a handler wants from the client.

#![cfg_attr(feature = "deprecated-sampling", allow(deprecated))]

use super::elicited;
use crate::json::{Encode, Value, Writer};
use crate::rpc::refusal::{ErrorTemplate, Refusal};
use crate::schema::{Describe, Schema};
use crate::server::client::{CapabilitySet, FORM, URL};
use crate::server::request::Request;
use crate::wire::Revision;

static NOT_A_FORM: ErrorTemplate =
    ErrorTemplate::internal("a form holds only strings, numbers, booleans and choices, unlike: ");
static FORM_TOO_NEW: ErrorTemplate =
    ErrorTemplate::internal("MCP 2025-06-18 has no multiple choice for the form: ");

/// Something to ask the client. Send it as the answer, alone or with others in an [`Ask`](crate::Ask).
///
/// The handler then runs again, and finds the response under the question's key. If that response
/// is invalid, sending the question again gives the client error -32602.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub(crate) key: &'a str,
    pub(crate) needs: CapabilitySet,
    pub(crate) kind: &'static QuestionKind,
    pub(crate) message: &'a str,
    pub(crate) subject: Subject<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Subject<'a> {
    Schema(&'a Schema<'a>),
    Text(&'a str),
    #[cfg(feature = "deprecated-sampling")]
    Params(&'a crate::wire::CreateMessageRequestParams<'a>),
}

/// The code for one kind of question, which is linked only where such a question is made.
pub(crate) struct QuestionKind {
    pub(crate) method: &'static str,
    /// Writes the parameters. A legacy client's question has a number.
    pub(crate) write: fn(&Question<'_>, &Request<'_>, Option<usize>, &mut Writer<'_>),
    /// Checks the question, and the response to it if there is one.
    pub(crate) check:
        for<'a> fn(&Question<'a>, &Request<'a>, Option<Value<'a>>) -> Result<(), Refusal<'a>>,
}

static FORM_QUESTION: QuestionKind = QuestionKind {
    method: "elicitation/create",
    write: |question, request, _, w| {
        question.open_elicitation(request, "form", w);
        if let Subject::Schema(schema) = question.subject {
            w.raw(r#","requestedSchema":"#);
            schema.encode(w);
        }
        w.raw("}");
    },
    check: |question, request, response| {
        let Subject::Schema(schema) = question.subject else {
            return Ok(());
        };
        if !schema.is_form() {
            return Err(NOT_A_FORM.about(question.key));
        }
        if request.revision() == Revision::V2025_06_18 && schema.needs_2025_11_25_form() {
            return Err(FORM_TOO_NEW.about(question.key));
        }
        response.map_or(Ok(()), |response| {
            elicited::form(question.key, response, schema).map(drop)
        })
    },
};

static URL_QUESTION: QuestionKind = QuestionKind {
    method: "elicitation/create",
    write: |question, request, number, w| {
        question.open_elicitation(request, "url", w);
        if let Subject::Text(url) = question.subject {
            w.raw(r#","url":"#);
            w.string(url);
        }
        if let Some(number) = number {
            w.raw(r#","elicitationId":""#);
            w.unsigned(number as u64);
            w.raw("\"");
        }
        w.raw("}");
    },
    check: |question, _, response| {
        response.map_or(Ok(()), |response| {
            elicited::action(question.key, response).map(drop)
        })
    },
};

impl<'a> Question<'a> {
    /// Shows the user a form with the fields of `T`. Read it with [`Request::form`].
    ///
    /// The fields are strings, numbers, booleans, unit enums or vectors of those enums. Never ask
    /// for a password or a key in a form: use a [`url`](Self::url).
    pub const fn form<T: Describe>(key: &'a str, message: &'a str) -> Self {
        const {
            assert!(
                T::SCHEMA.is_form(),
                "a form's fields are strings, numbers, booleans, unit enums or vectors of unit enums"
            );
        }
        Self::form_of(key, message, T::SCHEMA)
    }

    /// Shows the user a form that is described at run time. Read it with [`Request::response`].
    pub const fn form_of(key: &'a str, message: &'a str, schema: &'a Schema<'a>) -> Self {
        Self {
            key,
            needs: FORM,
            kind: &FORM_QUESTION,
            message,
            subject: Subject::Schema(schema),
        }
    }

    /// Asks the user to open `url`. Read whether they agreed with [`Request::visit`].
    pub const fn url(key: &'a str, message: &'a str, url: &'a str) -> Self {
        Self {
            key,
            needs: URL,
            kind: &URL_QUESTION,
            message,
            subject: Subject::Text(url),
        }
    }

    fn open_elicitation(&self, request: &Request<'_>, mode: &str, w: &mut Writer<'_>) {
        w.raw(r#"{"message":"#);
        w.string(self.message);
        if request.revision().knows(Revision::V2025_11_25) {
            w.optional(r#","mode":"#, mode);
        }
    }

    /// Writes the members `method` and `params`.
    pub(crate) fn write(&self, request: &Request<'_>, number: Option<usize>, w: &mut Writer<'_>) {
        w.optional(r#""method":"#, self.kind.method);
        w.raw(r#","params":"#);
        (self.kind.write)(self, request, number, w);
    }
}

impl core::fmt::Debug for Question<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let mut fields = f.debug_struct("Question");
        fields
            .field("key", &self.key)
            .field("method", &self.kind.method)
            .finish_non_exhaustive()
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Question<'_> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "Question {=str} {=str}", self.key, self.kind.method);
    }
}

//! Sampling.

use super::note_use;
use crate::lifecycle::SAMPLING;
use crate::server::client::{self, SAMPLING_CONTEXT, SAMPLING_TOOLS};
use crate::server::input::elicited::INVALID;
use crate::server::input::question::{Subject, Topic};
use crate::wire::{CreateMessageRequestParams, CreateMessageResult, IncludeContext};
use crate::{Question, Request};

static TOPIC: Topic = Topic {
    method: "sampling/createMessage",
    write: |question, _, _, w| {
        if let Subject::Params(params) = question.subject {
            params.encode(w);
        }
    },
    check: |question, request, response| {
        note_use(request, &SAMPLING);
        response
            .map(CreateMessageResult::parse)
            .transpose()
            .map(drop)
            .map_err(|_| INVALID.about(question.key))
    },
};

#[deprecated(
    note = "Sampling is deprecated (earliest removal 2027-07-28): integrate directly with LLM provider APIs"
)]
impl<'a> Question<'a> {
    /// Asks the client's model for a message. Read it with [`Request::sample`].
    ///
    /// Tools and `includeContext` each need a capability of their own.
    pub fn sample(key: &'a str, params: &'a CreateMessageRequestParams<'a>) -> Self {
        let mut needs = client::SAMPLING;
        if params.tools.is_some() || params.tool_choice.is_some() {
            needs |= SAMPLING_TOOLS;
        }
        if !matches!(params.include_context, None | Some(IncludeContext::None)) {
            needs |= SAMPLING_CONTEXT;
        }
        Self {
            key,
            needs,
            topic: &TOPIC,
            message: "",
            subject: Subject::Params(params),
        }
    }
}

#[deprecated(
    note = "Sampling is deprecated (earliest removal 2027-07-28): integrate directly with LLM provider APIs"
)]
impl<'a> Request<'a> {
    /// The response to [`Question::sample`], unless it is missing or invalid.
    pub fn sample(&self, key: &str) -> Option<CreateMessageResult<'a>> {
        note_use(self, &SAMPLING);
        CreateMessageResult::parse(self.response(key)?).ok()
    }
}

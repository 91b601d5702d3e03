//! Sampling.

use super::gate::note_use;
use crate::json::Encode;
use crate::lifecycle::SAMPLING;
use crate::rpc::refusal::ErrorTemplate;
use crate::server::client::{self, SAMPLING_CONTEXT, SAMPLING_TOOLS};
use crate::server::reply::input::elicited::INVALID;
use crate::server::reply::input::question::{QuestionKind, Subject};
use crate::wire::{
    CreateMessageRequestParams, CreateMessageResult, IncludeContext, Revision, SamplingContent,
    SamplingMessage, SamplingMessageContentBlock as Block,
};
use crate::{Question, Request};

static TOO_NEW: ErrorTemplate =
    ErrorTemplate::internal("the client's revision cannot read the messages of: ");

/// The first revision that has content like that of `message`.
fn since(message: SamplingMessage<'_>) -> Revision {
    match message.content {
        SamplingContent::One(Block::Text(_) | Block::Image(_)) => Revision::V2024_11_05,
        SamplingContent::One(Block::Audio(_)) => Revision::V2025_03_26,
        _ => Revision::V2025_11_25,
    }
}

static KIND: QuestionKind = QuestionKind {
    method: "sampling/createMessage",
    write: |question, _, _, w| {
        if let Subject::Params(params) = question.subject {
            params.encode(w);
        }
    },
    check: |question, request, response| {
        note_use(request, &SAMPLING);
        if let Subject::Params(params) = question.subject
            && !(params.messages.iter()).all(|message| request.revision().knows(since(message)))
        {
            return Err(TOO_NEW.about(question.key));
        }
        response
            .map(CreateMessageResult::parse)
            .transpose()
            .map(drop)
            .map_err(|_| INVALID.about(question.key))
    },
};

#[deprecated(
    note = "Sampling is deprecated (earliest removal 2027-07-28). Call a model provider's API yourself"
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
            kind: &KIND,
            message: "",
            subject: Subject::Params(params),
        }
    }
}

#[deprecated(
    note = "Sampling is deprecated (earliest removal 2027-07-28). Call a model provider's API yourself"
)]
impl<'a> Request<'a> {
    /// The response to [`Question::sample`], unless it is missing or invalid.
    pub fn sample(&self, key: &str) -> Option<CreateMessageResult<'a>> {
        note_use(self, &SAMPLING);
        CreateMessageResult::parse(self.response(key)?).ok()
    }
}

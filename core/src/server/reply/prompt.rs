//! The messages of prompts.

use super::Content;
use super::answer::{Answer, one_or_several};
use super::failure::internal_error;
use super::text::{PreparedText, Text};
use crate::rpc::frame::Purpose;
use crate::rpc::refusal::Refusal;
use crate::server::context::Scratch;
use crate::server::frame::{Members, members};
use crate::server::kind::Prompt;
use crate::server::request::Request;

/// One message of a prompt. Plain text answers more briefly, as one message from the user.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Message<'a> {
    role: &'static str,
    content: Content<'a>,
}

impl<'a> Message<'a> {
    /// What the user says.
    pub fn user(content: impl Into<Content<'a>>) -> Self {
        Self {
            role: "user",
            content: content.into(),
        }
    }

    /// What the model says.
    pub fn assistant(content: impl Into<Content<'a>>) -> Self {
        Self {
            role: "assistant",
            content: content.into(),
        }
    }
}

impl<T: Text> Answer<Prompt> for T {
    fn prepare<'s>(
        &'s self,
        _: &Request<'s>,
        scratch: Scratch<'s>,
    ) -> Result<impl Members, Refusal<'s>> {
        let words = self.words(scratch.buffer)?;
        Ok(members(Purpose::Result, move |_, w| {
            w.raw(r#""messages":[{"role":"user","content":{"type":"text","text":""#);
            words.write(w);
            w.raw("\"}}]");
        }))
    }

    fn prepare_err<'s>(
        &'s self,
        _: &Request<'s>,
        scratch: Scratch<'s>,
    ) -> Result<impl Members, Refusal<'s>> {
        Ok(internal_error(self.words(scratch.buffer)?))
    }
}

one_or_several!(Message<'_>, Prompt, messages);

fn messages<'s>(
    messages: &'s [Message<'s>],
    _: &Request<'s>,
) -> Result<impl Members + use<'s>, Refusal<'s>> {
    Ok(members(Purpose::Result, |request, w| {
        w.raw(r#""messages":["#);
        w.each(messages, |w, message| {
            w.optional(r#"{"role":"#, message.role);
            w.raw(r#","content":"#);
            message.content.write(w, request.revision());
            w.raw("}");
        });
        w.raw("]");
    }))
}

//! Questions in mid-task, and their responses.
//!
//! A round is kept as the parameters that the handler will read: `{"inputResponses":{..}}`, and
//! perhaps a `requestState`. Until its response comes, a key holds its question, inside an array.
//!
//! The client must never see one key for two questions, so its keys begin with the round: `2-name`.

use crate::json::{Encode, Kind, Value, Writer, decimal};
use crate::rpc::refusal::{Refusal, WRONG_TYPE};

pub(super) const RESPONSES: &str = "inputResponses";

fn entries(round: Value<'_>) -> impl Iterator<Item = (&str, Value<'_>)> {
    round.member(RESPONSES).as_object().into_iter().flatten()
}

/// Writes the members of `inputRequests`: the questions of `round` that have no response yet.
pub(super) fn write_outstanding(round: Value<'_>, number: u32, w: &mut Writer<'_>) {
    let mut opening = "\"";
    for (key, entry) in entries(round) {
        if let Some(question) = entry.as_array().and_then(|mut entry| entry.next()) {
            w.raw(core::mem::replace(&mut opening, ",\""));
            w.unsigned(number.into());
            w.quoted("-", key);
            w.byte(b':');
            w.value(question);
        }
    }
}

/// A round with the `responses` of a `tasks/update` in place of their questions.
pub(super) struct Updated<'a> {
    pub(super) round: Value<'a>,
    pub(super) number: u32,
    pub(super) responses: Value<'a>,
}

impl<'a> Updated<'a> {
    /// The new response for an entry, if that is a question. Any others are ignored.
    fn response(&self, key: &str, entry: Value<'_>) -> Option<Value<'a>> {
        entry.as_array()?;
        let mut digits = [0; _];
        let number = decimal::digits(self.number.into(), &mut digits);
        let is_key = |sent: &str| matches!(sent.as_bytes().strip_prefix(number), Some([b'-', rest @ ..]) if rest == key.as_bytes());
        let mut responses = self.responses.as_object()?;
        Some(responses.find(|(sent, _)| is_key(sent))?.1)
    }

    /// Whether no question is left.
    pub(super) fn is_complete(&self) -> Result<bool, Refusal<'static>> {
        let mut is_complete = true;
        for (key, entry) in entries(self.round) {
            match self.response(key, entry) {
                Some(response) if !response.is_object() => return Err(WRONG_TYPE.about(RESPONSES)),
                None if entry.kind() == Kind::Array => is_complete = false,
                _ => {}
            }
        }
        Ok(is_complete)
    }
}

impl Encode for Updated<'_> {
    fn encode(&self, w: &mut Writer<'_>) {
        w.raw(r#"{"inputResponses":{"#);
        let mut opening = "\"";
        for (key, entry) in entries(self.round) {
            w.quoted(core::mem::replace(&mut opening, ",\""), key);
            w.byte(b':');
            w.value(self.response(key, entry).unwrap_or(entry));
        }
        w.byte(b'}');
        if let Some(state) = self.round.get("requestState") {
            w.raw(r#","requestState":"#);
            w.value(state);
        }
        w.byte(b'}');
    }
}

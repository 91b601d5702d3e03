//! Reads what the client answered.

use super::{Ask, Question};
use crate::json::Value;
use crate::rpc::refusal::{ErrorTemplate, Refusal};
use crate::schema::{Describe, Property, Schema};
use crate::server::request::Request;
use serde::Deserialize;

pub(crate) static INVALID: ErrorTemplate =
    ErrorTemplate::bad_params("the client gave no valid response to: ");
static UNFIT: ErrorTemplate = ErrorTemplate::bad_params("the response does not fit the form: ");

const CONFIRM: &str = "confirm";
static CONFIRMATION: Schema<'static> =
    Schema::object(&[Property::required(CONFIRM, &Schema::boolean())]);

/// What the user did about a form or a URL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Elicited<T> {
    /// They sent the form, or agreed to open the URL.
    Accepted(T),
    /// They said no.
    Declined,
    /// They closed it without choosing.
    Cancelled,
}

impl<T> Elicited<T> {
    fn try_map<U, E>(self, convert: impl FnOnce(T) -> Result<U, E>) -> Result<Elicited<U>, E> {
        Ok(match self {
            Self::Accepted(value) => Elicited::Accepted(convert(value)?),
            Self::Declined => Elicited::Declined,
            Self::Cancelled => Elicited::Cancelled,
        })
    }
}

pub(super) fn action<'a>(key: &'a str, response: Value<'_>) -> Result<Elicited<()>, Refusal<'a>> {
    match response.get("action").and_then(Value::as_str) {
        Some("accept") => Ok(Elicited::Accepted(())),
        Some("decline") => Ok(Elicited::Declined),
        Some("cancel") => Ok(Elicited::Cancelled),
        _ => Err(INVALID.about(key)),
    }
}

pub(super) fn form<'a>(
    key: &'a str,
    response: Value<'a>,
    schema: &'a Schema<'a>,
) -> Result<Elicited<Value<'a>>, Refusal<'a>> {
    action(key, response)?.try_map(|()| {
        let content = response
            .get("content")
            .filter(|content| {
                content.is_object() || !content.is_null() && !content.is_object_like()
            })
            .unwrap_or(Value::EMPTY_OBJECT);
        UNFIT.check_schema(schema, content).map(|()| content)
    })
}

impl<'a> Request<'a> {
    /// Whether the user said yes to `message`. Until they have been asked, the `Err` is the
    /// question: send it, and the handler will run again.
    ///
    /// The message is also the question's key, so a yes counts for no other message. Confirm once
    /// in a call, in words that stay the same between rounds.
    ///
    /// The form has one boolean field, `confirm`. A client can claim a yes without having asked;
    /// a `Seal` at least binds it to a question that this server put about these arguments.
    #[allow(clippy::result_large_err, reason = "there is no heap to box it on")]
    pub fn confirm<'m>(&self, message: &'m str) -> Result<bool, Ask<'m>> {
        match self
            .response(message)
            .map(|response| form(message, response, &CONFIRMATION))
        {
            Some(Ok(Elicited::Accepted(content))) => {
                Ok(content.get(CONFIRM).and_then(Value::as_bool) == Some(true))
            }
            Some(Ok(_)) => Ok(false),
            _ => Err(Question::confirmation(message).into()),
        }
    }

    /// The response to a [form](Question::form), unless it is missing or invalid.
    pub fn form<T: Describe + Deserialize<'a>>(&self, key: &str) -> Option<Elicited<T>> {
        form("", self.response(key)?, T::SCHEMA)
            .ok()?
            .try_map(Value::deserialize)
            .ok()
    }

    /// The response to a [URL](Question::url), unless it is missing or invalid.
    pub fn visit(&self, key: &str) -> Option<Elicited<()>> {
        action(key, self.response(key)?).ok()
    }

    /// The response to any question, unchecked.
    pub fn response(&self, key: &str) -> Option<Value<'a>> {
        self.param("inputResponses")?.get(key)
    }

    /// The [state](Ask::state) of the round before. The client may have changed it.
    pub fn state(&self) -> Option<&'a str> {
        self.param("requestState")?.as_str()
    }

    pub(crate) fn is_retry(&self) -> bool {
        ["inputResponses", "requestState"]
            .iter()
            .any(|name| self.param(name).is_some())
    }
}

impl<'a> Question<'a> {
    pub(super) fn confirmation(message: &'a str) -> Self {
        Self::form_of(message, message, &CONFIRMATION)
    }
}

//! A client's answers to a server's questions.

use super::object::first_given;
use super::{ElicitResult, Map, ParseError};
use crate::json::Value;

/// A client's answers, under the keys of the questions.
pub type InputResponses<'a> = Map<'a, InputResponse<'a>>;

unions! {
    /// The answer to an [`InputRequest`](super::InputRequest). Nothing on the wire names its type, so its members do.
    InputResponse by identifying_member {
        /// The user's answer.
        Elicit(ElicitResult<'a>) = "action",
        /// The model's answer.
        @["deprecated-sampling", "Sampling is deprecated (earliest removal 2027-07-28). Call a model provider's API yourself"]
        CreateMessage(super::CreateMessageResult<'a>) = "model",
        /// The client's roots.
        @["deprecated-roots", "Roots is deprecated (earliest removal 2027-07-28). Take paths from tool arguments, resource URIs or configuration"]
        ListRoots(super::ListRootsResult<'a>) = "roots",
    }
}

fn identifying_member(response: Value<'_>) -> Result<&str, ParseError> {
    Ok(first_given(response, &["action", "model", "roots"]))
}

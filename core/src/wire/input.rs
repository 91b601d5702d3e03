//! Requests that take several round trips.

use super::object::{member, members};
use super::{InputRequest, Map, Object, ResultMeta, ResultType};

/// A server's questions, under keys of its choice.
pub type InputRequests<'a> = Map<'a, InputRequest<'a>>;

views! {
    /// Tells the client to send its request again, with answers, the state, or both.
    InputRequiredResult["resultType" = "input_required"]: ResultMeta {} {
        /// What the client must answer first.
        input_requests: InputRequests<'a> = "inputRequests",
        /// What the client must send back unchanged.
        request_state: &'a str = "requestState",
    }
}

/// A result told apart by its `resultType`, as those of `tools/call`, `prompts/get` and
/// `resources/read` must be.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Outcome<'a, T> {
    /// The request is done. A result with no `resultType` is this too.
    Complete(T),
    /// The request must be sent again.
    InputRequired(InputRequiredResult<'a>),
    /// A result type that this release does not know, with all its members.
    Other(Object<'a>),
}

codec!(
    Outcome<'a, T>,
    |value| {
        members(value)?;
        match member(value, "resultType").optional()?.unwrap_or_default() {
            ResultType::Complete => T::parse(value).map(Self::Complete),
            ResultType::InputRequired => InputRequiredResult::parse(value).map(Self::InputRequired),
            ResultType::Other(_) => Ok(Self::Other(Object::checked(value))),
        }
    },
    |this, w| match this {
        Self::Complete(result) => result.write(w),
        Self::InputRequired(result) => result.write(w),
        Self::Other(members) => members.write(w),
    }
);

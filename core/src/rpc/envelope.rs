//! Checks a frame as JSON-RPC, and sorts it into requests, notifications and responses.

use super::is_id;
use super::refusal::{ErrorTemplate, Refusal, WRONG_TYPE};
use crate::json::{self, ErrorKind};
use crate::tuning;
use crate::wire::ErrorCode;
use crate::wire::envelope::{Envelope, Member};

const fn not_json(text: &'static str) -> ErrorTemplate {
    ErrorTemplate::new(ErrorCode::PARSE_ERROR, text)
}

/// In the order of [`json::ErrorKind`].
static SYNTAX_ERRORS: [ErrorTemplate; 5] = [
    not_json("invalid JSON at offset "),
    not_json("JSON cut short at offset "),
    not_json("bad escape or lone surrogate at offset "),
    not_json("not UTF-8"),
    ErrorTemplate::bad_request("nested past the limit of 64 at offset "),
];
const _: () = assert!(json::MAX_DEPTH == 64);
static NOT_A_REQUEST: ErrorTemplate = ErrorTemplate::bad_request("");
static DUPLICATE: ErrorTemplate = ErrorTemplate::bad_request("duplicate member: ");
static DUPLICATE_PARAM: ErrorTemplate = ErrorTemplate::bad_params("duplicate member: ");

/// The three kinds of JSON-RPC message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Kind {
    /// It has a method and an id.
    Request,
    /// It has a method and no id.
    Notification,
    /// It has a result or an error, and no method. Nothing more of it is checked.
    Response,
}

#[expect(clippy::indexing_slicing, reason = "each kind has its template")]
pub(crate) fn syntax_error(kind: ErrorKind) -> &'static ErrorTemplate {
    &SYNTAX_ERRORS[kind as usize]
}

/// Checks the rest of a frame that [`Envelope::scan`] has been over, and returns it as text.
#[inline(always)]
pub(crate) fn text(
    frame: &[u8],
    scanned: Result<(), json::Error>,
) -> Result<&str, Refusal<'static>> {
    scanned.map_err(|error| syntax_error(error.kind()).at(error.offset()))?;
    json::search::text(frame).ok_or(syntax_error(ErrorKind::InvalidUtf8).plain())
}

/// The scanned text of `bytes`, if they hold one value. It uses [`Envelope::scan`], so that the
/// scanner is linked only once.
pub(crate) fn scan_alone(bytes: &mut [u8]) -> Option<&str> {
    Envelope::default().scan(bytes).ok()?;
    json::search::text(bytes)
}

/// Makes an id that cannot be sent back read as `null`, and says whether a valid one remains.
#[tuning::for_speed(inline(always))]
pub(crate) fn validate_id(text: &str, envelope: &mut Envelope) -> bool {
    let is_valid = is_id(envelope.get(text, Member::Id));
    if !is_valid {
        envelope.set_null(Member::Id);
    }
    is_valid
}

/// The kind and the method of a frame that is JSON.
#[inline(always)]
pub(crate) fn classify<'a>(
    text: &'a str,
    envelope: &Envelope,
    has_valid_id: bool,
) -> Result<(Kind, &'a str), Refusal<'static>> {
    let has_id = envelope.has(Member::Id);
    if !envelope.has(Member::Method)
        && (envelope.has(Member::Result) || envelope.has(Member::Error))
    {
        return Ok((Kind::Response, ""));
    }
    match envelope.duplicate() {
        Some(twice) if !twice.is_in_params => return Err(DUPLICATE.about(twice.name)),
        Some(twice) if has_id => return Err(DUPLICATE_PARAM.about(twice.name)),
        _ => {}
    }
    let Some(method) = envelope.text(text, Member::Method) else {
        return Err(NOT_A_REQUEST.about("expected one object with a string `method`: no batches"));
    };
    if !envelope.is(text, Member::JsonRpc, "2.0") {
        return Err(NOT_A_REQUEST.about("`jsonrpc` must be \"2.0\""));
    }
    if !has_id {
        return Ok((Kind::Notification, method));
    }
    if !has_valid_id {
        return Err(NOT_A_REQUEST.about("`id` must be a string or an integer"));
    }
    // `n` stands for `null` or for no `params`. The second test admits `[]`.
    if !matches!(envelope.initial(text, Member::Params), b'{' | b'n')
        && !envelope.get(text, Member::Params).is_object_like()
    {
        return Err(WRONG_TYPE.about("params"));
    }
    Ok((Kind::Request, method))
}

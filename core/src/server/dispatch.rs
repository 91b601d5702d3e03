//! Checks a frame as JSON-RPC, and sorts it into requests, notifications and responses.
//!
//! The steps are small functions that share one [`Request`]. As one large function, with values
//! passed around, they took twice the flash.

use crate::json::{self, ErrorKind, Value};
use crate::rpc::refusal::{ACCEPTED, Form};
use crate::server::client::Client;
use crate::server::methods;
use crate::server::request::{Head, Request, is_id};
use crate::server::tables::Tables;
use crate::server::turn::Routed;
use crate::transport::{Gate, Incoming};
use crate::tuning;
use crate::wire::ErrorCode;
use crate::wire::envelope::Member;

const fn not_json(text: &'static str) -> Form {
    Form::error(ErrorCode::PARSE_ERROR, text)
}

/// In the order of [`json::ErrorKind`].
static SYNTAX_ERRORS: [Form; 5] = [
    not_json("invalid JSON at offset "),
    not_json("JSON cut short at offset "),
    not_json("bad escape or lone surrogate at offset "),
    not_json("not UTF-8"),
    Form::bad_request("nested past the limit of 64 at offset "),
];
const _: () = assert!(json::MAX_DEPTH == 64);
static NOT_A_REQUEST: Form = Form::bad_request("");
static DUPLICATE: Form = Form::bad_request("duplicate member: ");
static DUPLICATE_PARAM: Form = Form::bad_params("duplicate member: ");

/// Describes `incoming` in `head`, and returns its text. Of one that is refused, that is its id.
#[tuning::for_speed(inline(always))]
pub(crate) fn read<'a>(
    incoming: Incoming<'a>,
    head: &mut Head<'_>,
    tables: Option<&mut Tables<'_>>,
    action: &mut Routed<'a>,
) -> &'a str {
    head.client.set(Client::MODERN);
    head.entry.set(None);
    // Even what is refused unread is scanned, to find its id.
    let scanned = head.envelope.scan(incoming.bytes);
    head.id = head.envelope.span(Member::Id);
    let bytes = &*incoming.bytes;
    *action = Err(match (incoming.refusal, scanned) {
        (Some(refusal), _) => refusal,
        (None, Err(error)) => syntax_error(error.kind()).at(error.offset()),
        (None, Ok(())) => match json::search::text(bytes) {
            Some(text) => return text,
            None => syntax_error(ErrorKind::InvalidUtf8).plain(),
        },
    });
    let id = head.only_id_of(bytes);
    // An unreadable line with a question's id is its answer. That fails the call that asked.
    if tables.is_some_and(|tables| tables.answer(Value::scanned(id), Value::NULL)) {
        return "";
    }
    id
}

#[expect(clippy::indexing_slicing, reason = "each kind has its form")]
fn syntax_error(kind: ErrorKind) -> &'static Form {
    &SYNTAX_ERRORS[kind as usize]
}

/// Leaves out an id that cannot be sent back, and says whether one remains.
#[tuning::for_speed(inline(always))]
pub(crate) fn validate_id(text: &str, head: &mut Head<'_>) -> bool {
    let is_valid = is_id(head.envelope.get(text, Member::Id));
    if !is_valid {
        head.envelope.spoil(Member::Id);
    }
    is_valid
}

/// Decides what to do about a frame that is JSON.
#[tuning::for_speed(inline(always))]
#[tuning::for_size(inline(never))]
pub(crate) fn decide<'a>(
    request: &Request<'a>,
    has_valid_id: bool,
    gate: Option<&Gate<'a>>,
    tables: Option<&mut Tables<'_>>,
) -> Routed<'a> {
    let envelope = &request.head.envelope;
    let has_id = envelope.has(Member::Id);
    if !envelope.has(Member::Method)
        && (envelope.has(Member::Result) || envelope.has(Member::Error))
    {
        if let Some(tables) = tables {
            let result =
                Some(request.member(Member::Result)).filter(|_| envelope.has(Member::Result));
            tables.answer(request.id(), result.unwrap_or(Value::NULL));
        }
        return Err(ACCEPTED.plain());
    }
    match envelope.duplicate() {
        Some(twice) if !twice.is_in_params => return Err(DUPLICATE.about(twice.name)),
        Some(twice) if has_id => return Err(DUPLICATE_PARAM.about(twice.name)),
        _ => {}
    }
    let Some(method) = request.text(Member::Method) else {
        return Err(NOT_A_REQUEST.about("expected one object with a string `method`: no batches"));
    };
    if !request.is_spelt(Member::JsonRpc, r#""2.0""#)
        && !request
            .text(Member::JsonRpc)
            .is_some_and(|version| json::same(version, "2.0"))
    {
        return Err(NOT_A_REQUEST.about("`jsonrpc` must be \"2.0\""));
    }
    if !has_id {
        handle_notification(method, request, tables);
        return Err(ACCEPTED.plain());
    }
    if !has_valid_id {
        return Err(NOT_A_REQUEST.about("`id` must be a string or an integer"));
    }
    methods::route(request, method, gate, tables)
}

/// Acts on a notification.
#[inline(always)]
fn handle_notification(method: &str, request: &Request<'_>, tables: Option<&mut Tables<'_>>) {
    if tables.is_none() && !cfg!(feature = "legacy") {
        return;
    }
    // `picomcp bridge` says so when a new host has the line.
    if json::same(method, "notifications/picomcp/reset") {
        request.head.forget_client(tables);
    } else if let Some(tables) = tables
        && method == "notifications/cancelled"
    {
        tables.cancel(Some(request.params().member("requestId")));
    }
}

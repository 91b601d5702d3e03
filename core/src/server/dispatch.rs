//! Checks a frame as JSON-RPC, and sorts it into requests, notifications and responses.

use super::builtin::{ACCEPTED, Builtin, FLUSH, Form};
use super::catalog::Server;
use super::client::Client;
use super::methods;
use super::peer::Tables;
use super::request::{Head, Request, is_id};
use super::transport::{Arrival, Gate};
use super::turn::Action;
use crate::json::{self, ErrorKind, Value, search};
use crate::wire::ErrorCode;
use crate::wire::envelope::Member;
use core::ops::Range;

const fn not_json(text: &'static str) -> Form {
    Form::error(ErrorCode::PARSE_ERROR, text)
}

static UNEXPECTED_BYTE: Form = not_json("invalid JSON: unexpected byte at offset ");
static UNEXPECTED_END: Form = not_json("invalid JSON: cut short at offset ");
static INVALID_ESCAPE: Form = not_json("invalid JSON: bad escape or lone surrogate at offset ");
static INVALID_UTF8: Form = not_json("invalid JSON: not UTF-8");
static TOO_DEEP: Form = Form::bad_request("nested too deeply: the limit is ");
static NOT_A_REQUEST: Form = Form::bad_request("invalid request: ");
static DUPLICATE: Form = Form::bad_request("duplicate member: ");
static DUPLICATE_PARAM: Form = Form::bad_params("duplicate member: ");

/// Decides what to do about an arrival. Also returns where in it lies the id that is owed a reply.
pub(crate) fn arrive<'a>(
    arrival: Arrival<'a>,
    has_gate: bool,
    head: &'a mut Head<'_>,
    tables: &mut Tables<'a>,
    server: &'a Server<'a>,
) -> (Request<'a>, Action<'a>, Range<usize>) {
    head.client = Client::MODERN;
    head.entry.set(None);
    let (frame, gate, refusal) = match arrival {
        Arrival::Frame { bytes, gate, .. } => (bytes, gate, None),
        Arrival::Refused { remnant, refusal } => (remnant, None, Some(refusal)),
        Arrival::Nothing | Arrival::Hangup => {
            if let Arrival::Hangup = arrival {
                tables.forget();
            }
            (Default::default(), None, Some(FLUSH.plain()))
        }
    };
    let (bytes, scanned) = head.envelope.scan(frame);
    let mut id_span = head.envelope.span(Member::Id);
    let id = match scanned {
        Ok(text) => text.get(id_span.clone()),
        Err(_) => bytes.get(id_span.clone()).and_then(search::text),
    };
    let id = id.filter(|id| is_id(Value::scanned(id)) && !head.envelope.id_is_ambiguous());
    // An unreadable line with a question's id is its answer. That fails the call that asked.
    #[cfg(feature = "legacy")]
    let id = id.filter(|id| match &mut tables.parking {
        Some(bay) if refusal.is_some() || scanned.is_err() => {
            !(bay.answer)(bay, Value::scanned(id), Value::NULL)
        }
        _ => true,
    });
    let outcome = match (refusal, scanned) {
        (Some(refusal), _) => Err(refusal),
        (None, Err(error)) => Err(syntax_error(error)),
        (None, Ok(text)) => {
            let gate = gate.filter(|_| has_gate);
            sort(text, id.is_some(), gate, head, tables, server)
        }
    };
    let (text, action) = match outcome {
        Ok((text, route)) => {
            let request = Request { text, head, server };
            return (
                request,
                route.follow(&request, tables).unwrap_or_else(Action::Send),
                id_span,
            );
        }
        Err(builtin) => (id.unwrap_or_default(), builtin),
    };
    if text.is_empty() || !super::frame::Members::purpose(&action).is_frame() {
        id_span = 0..0;
    }
    head.only_id(text.len());
    (
        Request { text, head, server },
        Action::Send(action),
        id_span,
    )
}

fn syntax_error(error: json::Error) -> Builtin<'static> {
    let form = match error.kind() {
        ErrorKind::UnexpectedByte => &UNEXPECTED_BYTE,
        ErrorKind::UnexpectedEnd => &UNEXPECTED_END,
        ErrorKind::InvalidEscape => &INVALID_ESCAPE,
        ErrorKind::InvalidUtf8 => return INVALID_UTF8.plain(),
        ErrorKind::TooDeep => return TOO_DEEP.at(json::MAX_DEPTH),
    };
    form.at(error.offset())
}

/// Finds the route of a request. Any other frame is dealt with here, and ends as an `Err`.
fn sort<'a>(
    text: &'a str,
    has_valid_id: bool,
    gate: Option<Gate<'a>>,
    head: &mut Head<'_>,
    tables: &mut Tables<'a>,
    server: &'a Server<'a>,
) -> Result<(&'a str, methods::Route), Builtin<'a>> {
    let envelope = &head.envelope;
    let member = |member| envelope.get(text, member);
    let has_id = envelope.has(Member::Id);
    if !envelope.has(Member::Method)
        && (envelope.has(Member::Result) || envelope.has(Member::Error))
    {
        #[cfg(feature = "legacy")]
        if let Some(bay) = &mut tables.parking {
            let outcome = if envelope.has(Member::Result) {
                member(Member::Result)
            } else {
                Value::NULL
            };
            (bay.answer)(bay, member(Member::Id), outcome);
        }
        return Err(ACCEPTED.plain());
    }
    let Some(method) = member(Member::Method).as_str() else {
        return Err(NOT_A_REQUEST
            .about("expected one object with a string `method`; batches are not supported"));
    };
    if member(Member::JsonRpc).as_str() != Some("2.0") {
        return Err(NOT_A_REQUEST.about("`jsonrpc` must be \"2.0\""));
    }
    match envelope.duplicate() {
        Some(twice) if !twice.is_in_params => return Err(DUPLICATE.about(twice.name)),
        Some(twice) if has_id => return Err(DUPLICATE_PARAM.about(twice.name)),
        _ => {}
    }
    if !has_id {
        match method {
            "notifications/cancelled" => {
                tables.cancel(Some(
                    member(Member::Params)
                        .get("requestId")
                        .unwrap_or(Value::NULL),
                ));
            }
            // `picomcp bridge` says so when a new host has the line.
            "notifications/picomcp/reset" => tables.forget(),
            _ => {}
        }
        return Err(ACCEPTED.plain());
    }
    if !has_valid_id {
        return Err(NOT_A_REQUEST.about("`id` must be a string or an integer"));
    }
    methods::route(text, method, gate, head, tables, server).map(|route| (text, route))
}

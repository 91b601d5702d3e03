//! Takes one incoming message to its outcome.

use super::definition::Server;
use super::methods::{Served, tools};
use super::outcome::Outcome;
use super::request::{Request, RequestInfo};
use super::router;
use super::tables::Tables;
use crate::catalog::Catalog;
use crate::json::{self, Value};
use crate::rpc::{Kind, envelope};
use crate::transport::{Incoming, IncomingKind, Receiver};
use crate::tuning;
use crate::wire::envelope::Member;

/// Scans `incoming` into `info`, and returns its text and whether that is JSON to be dispatched.
/// If it is not, the text is only its id, and `outcome` is set.
#[inline(always)]
pub(super) fn scan<'a>(
    incoming: Incoming<'a>,
    info: &mut RequestInfo<'_>,
    catalog: &Catalog<'_>,
    mut tables: Option<&mut Tables<'_>>,
    outcome: &mut Outcome<'a>,
) -> (&'a str, bool) {
    // Even what is refused unread is scanned, to find its id.
    let scanned = info.scan(incoming.bytes);
    info.is_pruned = incoming.is_pruned;
    if scanned.is_ok() {
        tools::prepare(incoming.bytes, info, catalog);
    }
    let bytes = &*incoming.bytes;
    *outcome = match incoming.kind {
        IncomingKind::Message => match envelope::text(bytes, scanned) {
            Ok(text) => return (text, true),
            Err(refusal) => Outcome::Refuse(refusal),
        },
        IncomingKind::Refused(refusal) => Outcome::Refuse(refusal),
        IncomingKind::Hangup => {
            forget_client(info, tables.as_deref_mut());
            Outcome::Idle
        }
        IncomingKind::Nothing => Outcome::Idle,
    };
    let id = info.only_id_of(bytes);
    // An unreadable message with a question's id is its response. That fails the call that asked.
    if tables.is_some_and(|tables| tables.take_response(Value::scanned(id), Value::NULL)) {
        return ("", false);
    }
    (id, false)
}

/// Acts on a message that is JSON, and that came on the transport `T` with those `headers`, if any.
#[tuning::for_speed(inline(always))]
#[tuning::for_size(inline(never))]
pub(super) fn dispatch<'a, 'b, T: Receiver<'b>, const HAS_TABLES: bool>(
    request: &Request<'a>,
    has_valid_id: bool,
    server: &Server<'_>,
    headers: Option<&'a [u8]>,
    tables: Option<&mut Tables<'_>>,
) -> Served<'a> {
    // The C library holds every pipeline, so there the optimiser cannot tell this by itself.
    let tables = tables.filter(|_| HAS_TABLES);
    let members = &request.info.envelope;
    let classified = envelope::classify(request.text, members, has_valid_id)?;
    #[cfg(feature = "http")]
    if let Some(lines) = headers.filter(|_| T::HAS_HEADERS)
        && !matches!(classified, (Kind::Request, _))
    {
        super::mcp_headers::check_version_line(lines)?;
    }
    match classified {
        (Kind::Request, method) => {
            let header_revision = match headers.filter(|_| T::HAS_HEADERS) {
                #[cfg(feature = "http")]
                Some(lines) => super::mcp_headers::check_lines(lines, request)?,
                _ => None,
            };
            return router::route::<HAS_TABLES>(request, method, server, header_revision, tables);
        }
        (Kind::Notification, method) => handle_notification(method, request, tables),
        (Kind::Response, _) => {
            if let Some(tables) = tables {
                let result = members
                    .has(Member::Result)
                    .then(|| request.member(Member::Result));
                tables.take_response(request.id(), result.unwrap_or(Value::NULL));
            }
        }
    }
    Ok(Outcome::Accepted)
}

#[inline(always)]
fn handle_notification(method: &str, request: &Request<'_>, tables: Option<&mut Tables<'_>>) {
    if tables.is_none() && !cfg!(feature = "legacy") {
        return;
    }
    // `picomcp bridge` sends this when another client takes over the port.
    if json::same(method, "notifications/picomcp/reset") {
        forget_client(request.info, tables);
    } else if let Some(tables) = tables
        && method == "notifications/cancelled"
    {
        tables.cancel(Some(request.params().member("requestId")));
    }
}

/// Ends the client's session, and all that it has open.
pub(super) fn forget_client(info: &RequestInfo<'_>, tables: Option<&mut Tables<'_>>) {
    info.end_session();
    if let Some(tables) = tables {
        tables.cancel(None);
    }
}

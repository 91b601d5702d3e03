//! Finds a request's era, and the code that serves its method.

use super::definition::Server;
use super::deprecated;
use super::methods::{Era, Method, Served, handshake, tools};
use super::refusals::{MODERN, REMOVED_METHOD, UNSUPPORTED_VERSION, VERSION_KEY};
use super::request::Request;
use super::tables::Tables;
use crate::json;
use crate::rpc::refusal::{ErrorTemplate, Refusal, WRONG_TYPE};
use crate::tuning;
use crate::wire::envelope::Member;
use crate::wire::{ErrorCode, Revision};

static UNKNOWN_METHOD: ErrorTemplate =
    ErrorTemplate::new(ErrorCode::METHOD_NOT_FOUND, "unknown method: ");
#[cfg(not(feature = "legacy"))]
use WRONG_TYPE as NO_VERSION;
#[cfg(feature = "legacy")]
static NO_VERSION: ErrorTemplate = ErrorTemplate::custom(
    ErrorCode::INVALID_PARAMS,
    "send `initialize` first, or in `_meta` ",
    |refusal, w| {
        refusal.write_message(w);
        // Tells a bridge that the request did not run, and that a handshake may mend it.
        w.raw(r#","data":{"handshake":"missing"}"#);
    },
);

/// Finds who sent `request`, and serves it as far as the engine can.
///
/// `header_revision` is the revision of a legacy client on a transport that has no sessions.
#[inline(always)]
pub(super) fn route<'a>(
    request: &Request<'a>,
    method: &'a str,
    server: &Server<'_>,
    header_revision: Option<Revision>,
    tables: Option<&mut Tables<'_>>,
) -> Served<'a> {
    let info = request.info;
    info.is_stateless.set(header_revision.is_some());
    let has_revision = if !info.envelope.has(Member::Version) {
        identify_legacy(request, header_revision)
    } else {
        check_meta(request, header_revision)?;
        true
    };
    // `tools::prepare` has already compared the method of a valid call.
    if has_revision && (info.is_call.get() || json::same(method, "tools/call")) {
        return tools::call(request);
    }
    route_other(request, method, server, has_revision, tables)
}

/// Everything but a call from a known client. It is kept apart, so that calls stay quick.
#[tuning::for_speed(inline(never))]
fn route_other<'a>(
    request: &Request<'a>,
    method: &'a str,
    server: &Server<'_>,
    has_revision: bool,
    tables: Option<&mut Tables<'_>>,
) -> Served<'a> {
    let info = request.info;
    let announces = tables.as_ref().is_some_and(|tables| tables.announces());
    info.announces.set(announces && !info.is_stateless.get());
    let is_modern = info.envelope.has(Member::Version) && !request.is_legacy();
    if json::same(method, "initialize") {
        if is_modern {
            return Err(REMOVED_METHOD.about(method));
        }
        let outcome = handshake::initialize(request)?;
        #[cfg(feature = "legacy")]
        begin_session(request, tables);
        return Ok(outcome);
    }
    let table = tables.and_then(|tables| tables.serving(method));
    let own = lookup(method, server);
    let era = own
        .map(|(era, _)| era)
        .or(table.as_ref().map(|(era, _)| *era));
    let template = match (era, is_modern) {
        (None, _) => &UNKNOWN_METHOD,
        (Some(Era::Legacy), true) => &REMOVED_METHOD,
        // Without `legacy`, the next arm gives this refusal.
        (Some(Era::Modern), false) if cfg!(feature = "legacy") => {
            return Err(WRONG_TYPE.about(VERSION_KEY));
        }
        (Some(_), _) => {
            // A client may ping before it shakes hands.
            let is_ping = || cfg!(feature = "legacy") && json::same(method, "ping");
            return match (own, table) {
                // A table of tasks has its own `server/discover`.
                #[cfg(feature = "tasks")]
                (_, Some((_, table))) if has_revision => table.serve(request),
                (Some((_, serve)), _) if has_revision || is_ping() => serve(request),
                #[cfg(not(feature = "tasks"))]
                (_, Some((_, table))) if has_revision => table.serve(request),
                _ => Err(NO_VERSION.about(VERSION_KEY)),
            };
        }
    };
    Err(deprecated::gate::refusal(method)
        .unwrap_or(template)
        .about(method))
}

#[inline(always)]
fn lookup(method: &str, server: &Server<'_>) -> Option<(Era, Method)> {
    if json::same(method, "tools/call") {
        // A known client's call was served by `route`.
        return Some((Era::Both, |_| Err(NO_VERSION.about(VERSION_KEY))));
    } else if json::same(method, "tools/list") {
        return Some((Era::Both, server.list_tools));
    } else if json::same(method, "server/discover") {
        return Some((Era::Modern, handshake::discover));
    }
    #[cfg(feature = "legacy")]
    if json::same(method, "ping") {
        return Some((Era::Legacy, handshake::ping));
    }
    #[cfg(all(feature = "legacy", feature = "deprecated-logging"))]
    if method == "logging/setLevel" {
        return Some((Era::Legacy, deprecated::logging::set_level));
    }
    Some((Era::Both, server.method(method)?))
}

/// Checks a `_meta` that names a revision, as that of every request of 2026-07-28 does.
#[inline(always)]
fn check_meta<'a>(
    request: &Request<'a>,
    header_revision: Option<Revision>,
) -> Result<(), Refusal<'a>> {
    if !request
        .info
        .envelope
        .is(request.text, Member::Version, MODERN)
    {
        let version = request
            .text(Member::Version)
            .ok_or(WRONG_TYPE.about(VERSION_KEY))?;
        // Some legacy clients repeat the revision of their session.
        if identify_legacy(request, header_revision)
            && json::same(version, request.revision().as_str())
        {
            return Ok(());
        }
        return Err(UNSUPPORTED_VERSION.about(version));
    }
    if request.initial(Member::Capabilities) != b'{'
        && !request.member(Member::Capabilities).is_object_like()
    {
        return Err(WRONG_TYPE.about("io.modelcontextprotocol/clientCapabilities"));
    }
    #[cfg(feature = "deprecated-logging")]
    deprecated::logging::read_level(request)?;
    Ok(())
}

/// Notes which legacy client sent `request`, and says whether that is known.
#[cfg(feature = "legacy")]
#[inline(always)]
fn identify_legacy(request: &Request<'_>, header_revision: Option<Revision>) -> bool {
    let legacy = |revision| super::client::Client::legacy(request.catalog, revision, 0);
    let known = request.info.session.get().or(header_revision.map(legacy));
    let client = known.unwrap_or(legacy(Revision::V2025_11_25));
    request.info.client.set(client);
    known.is_some()
}

#[cfg(not(feature = "legacy"))]
fn identify_legacy(_: &Request<'_>, _: Option<Revision>) -> bool {
    false
}

/// Remembers the client that has just shaken hands, unless the transport has no sessions.
#[cfg(feature = "legacy")]
fn begin_session(request: &Request<'_>, tables: Option<&mut Tables<'_>>) {
    let info = request.info;
    if info.is_stateless.get() {
        return;
    }
    let earlier = info.session.replace(Some(info.client.get()));
    if let Some(tables) = tables {
        // A board outlives its clients, so a second handshake comes from a new one.
        tables.begin_session(request, earlier.is_some());
    }
}

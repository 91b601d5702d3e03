//! Finds a request's era, and the code that serves its method.

use super::definition::Server;
use super::deprecated;
use super::methods::{Era, Method, Served, handshake, tools};
use super::outcome::Outcome;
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
pub(super) fn route<'a, const HAS_TABLES: bool>(
    request: &Request<'a>,
    method: &'a str,
    server: &Server<'_>,
    header_revision: Option<Revision>,
    tables: Option<&mut Tables<'_>>,
) -> Served<'a> {
    let info = request.info;
    info.is_stateless.set(header_revision.is_some());
    let has_revision = identify(request, header_revision)?;
    // `tools::prepare` has already compared the method of a valid call.
    if has_revision && info.is_call.get() {
        return Ok(Outcome::Call);
    } else if tuning::FOR_SPEED && has_revision && json::same(method, "tools/call") {
        return tools::call(request);
    }
    route_other::<HAS_TABLES>(request, method, server, has_revision, tables)
}

/// Everything but a call from a known client. It is kept apart, so that calls stay quick.
#[tuning::for_speed(inline(never))]
fn route_other<'a, const HAS_TABLES: bool>(
    request: &Request<'a>,
    method: &'a str,
    server: &Server<'_>,
    has_revision: bool,
    tables: Option<&mut Tables<'_>>,
) -> Served<'a> {
    let mut tables = tables.filter(|_| HAS_TABLES);
    let info = request.info;
    let announces = tables.as_ref().is_some_and(|tables| tables.announces());
    info.announces.set(announces && !info.is_stateless.get());
    let is_modern = info.envelope.has(Member::Version) && !request.is_legacy();
    let own = lookup(method, server);
    let table = tables.as_mut().and_then(|tables| tables.serving(method));
    let era = own
        .map(|(era, _)| era)
        .or(table.as_ref().map(|(era, _)| *era));
    let (template, subject) = match (era, is_modern) {
        (None, _) => (&UNKNOWN_METHOD, method),
        (Some(Era::Legacy | Era::Handshake), true) => (&REMOVED_METHOD, method),
        // Without `legacy`, the next arm gives this refusal.
        (Some(Era::Modern), false) if cfg!(feature = "legacy") => (&WRONG_TYPE, VERSION_KEY),
        (Some(era), _) if !has_revision && era != Era::Handshake => (&NO_VERSION, VERSION_KEY),
        _ => match (own, table) {
            // A table of tasks has its own `server/discover`.
            (_, Some((_, table))) => return table.serve(request),
            (Some((era, serve)), _) => {
                return serve_own(serve, request, tables.filter(|_| era == Era::Handshake));
            }
            _ => (&UNKNOWN_METHOD, method),
        },
    };
    Err(deprecated::gate::refusal(subject)
        .unwrap_or(template)
        .about(subject))
}

/// Runs `serve`, and tells the tables if that has begun a session.
#[inline(always)]
fn serve_own<'a>(
    serve: Method,
    request: &Request<'a>,
    tables: Option<&mut Tables<'_>>,
) -> Served<'a> {
    #[cfg(feature = "legacy")]
    if let Some(tables) = tables {
        let earlier = request.info.session.take();
        let served = serve(request);
        match request.info.session.get() {
            // A board outlives its clients, so a second handshake comes from a new one.
            Some(_) => tables.begin_session(request, earlier.is_some()),
            None => request.info.session.set(earlier),
        }
        return served;
    }
    #[cfg(not(feature = "legacy"))]
    let _ = tables;
    serve(request)
}

#[inline(never)]
fn lookup(method: &str, server: &Server<'_>) -> Option<(Era, Method)> {
    const METHODS: &[(&str, Era, Method)] = &[
        ("tools/call", Era::Both, tools::call),
        ("server/discover", Era::Modern, handshake::discover),
        ("initialize", Era::Handshake, handshake::initialize),
        #[cfg(feature = "legacy")]
        ("ping", Era::Handshake, handshake::ping),
        #[cfg(all(feature = "legacy", feature = "deprecated-logging"))]
        (
            "logging/setLevel",
            Era::Legacy,
            deprecated::logging::set_level,
        ),
    ];
    // An iterator's loop would be unrolled, and larger.
    let mut rows = METHODS;
    while let [(name, era, serve), rest @ ..] = rows {
        if json::same(name, method) {
            return Some((*era, *serve));
        }
        rows = rest;
    }
    if json::same(method, "tools/list") {
        return Some((Era::Both, server.list_tools));
    }
    Some((Era::Both, server.method(method)?))
}

/// Checks the revision in `_meta`, or else finds that of a legacy client. Says whether there is one.
#[inline(always)]
fn identify<'a>(
    request: &Request<'a>,
    header_revision: Option<Revision>,
) -> Result<bool, Refusal<'a>> {
    let envelope = &request.info.envelope;
    if !envelope.has(Member::Version) {
        return Ok(identify_legacy(request, header_revision));
    }
    if !envelope.is(request.text, Member::Version, MODERN) {
        let version = request
            .text(Member::Version)
            .ok_or(WRONG_TYPE.about(VERSION_KEY))?;
        // Some legacy clients repeat the revision of their session.
        if identify_legacy(request, header_revision)
            && json::same(version, request.revision().as_str())
        {
            return Ok(true);
        }
        return Err(UNSUPPORTED_VERSION.about(version));
    }
    if !request.member(Member::Capabilities).is_object_like() {
        return Err(WRONG_TYPE.about("io.modelcontextprotocol/clientCapabilities"));
    }
    #[cfg(feature = "deprecated-logging")]
    deprecated::logging::read_level(request)?;
    Ok(true)
}

/// Notes which legacy client sent `request`, and says whether that is known.
#[cfg(feature = "legacy")]
#[tuning::for_speed(inline(always))]
#[tuning::for_size(inline(never))]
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

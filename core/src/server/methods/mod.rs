//! Finds a request's era and the code that serves its method.

mod handshake;

use crate::catalog::{Server, tool};
use crate::json;
use crate::rpc::refusal::{Builtin, Form};
use crate::server::deprecated;
use crate::server::frame::Purpose;
use crate::server::request::Request;
use crate::server::tables::Tables;
use crate::server::turn::Routed;
use crate::texts::inside;
use crate::transport::Gate;
use crate::tuning;
use crate::wire::envelope::Member;
use crate::wire::{ErrorCode, Revision};

const REMOVED: &str = "removed in 2026-07-28: ";
pub(crate) const MODERN: &str = inside(REMOVED, Revision::V2026_07_28.as_str());

pub(crate) const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";

pub(crate) static WRONG_TYPE: Form = Form::bad_params("missing, or wrong type: ");
static UNKNOWN_METHOD: Form = Form::error(ErrorCode::METHOD_NOT_FOUND, "unknown method: ");
static REMOVED_METHOD: Form = Form::error(ErrorCode::METHOD_NOT_FOUND, REMOVED);
#[cfg(not(feature = "legacy"))]
use WRONG_TYPE as NO_VERSION;
#[cfg(feature = "legacy")]
static NO_VERSION: Form = Form::new(
    Purpose::Error(ErrorCode::INVALID_PARAMS),
    "send `initialize` first, or in `_meta` ",
    |builtin, _, w| {
        builtin.write_message(w);
        // Tells a bridge that the request did not run, and that a handshake may mend it.
        w.raw(r#","data":{"handshake":"missing"}"#);
    },
);
pub(crate) static UNSUPPORTED_VERSION: Form = Form::new(
    Purpose::Error(ErrorCode::UNSUPPORTED_PROTOCOL_VERSION),
    "this server speaks MCP 2026-07-28, not ",
    |builtin, _, w| {
        builtin.write_message(w);
        w.raw(r#","data":{"supported":["2026-07-28"],"requested":"#);
        w.string(builtin.subject());
        w.byte(b'}');
    },
);

pub(crate) type Serve = for<'a> fn(&Request<'a>, &mut Tables<'_>) -> Routed<'a>;

/// The code that serves a method, and for whom.
#[derive(Clone, Copy)]
pub(crate) enum Route {
    Both(Serve),
    Modern(Serve),
    #[cfg_attr(not(feature = "legacy"), expect(dead_code))]
    Legacy(Serve),
}

/// Finds who sent `request`, and serves it as far as the engine can.
#[tuning::for_speed(inline(always))]
#[tuning::for_size(inline(never))]
pub(crate) fn route<'a>(
    request: &Request<'a>,
    method: &'a str,
    gate: Option<&Gate<'a>>,
    tables: Option<&mut Tables<'_>>,
) -> Routed<'a> {
    let Request { text, head, server } = *request;
    if !matches!(request.initial(Member::Params), b'{' | b'n') {
        return Err(WRONG_TYPE.about("params"));
    }
    let stateless = match gate {
        Some(gate) => gate.admit(text, &head.envelope, server)?,
        None => None,
    };
    head.is_stateless.set(stateless.is_some());
    let has_subscriptions = tables
        .as_ref()
        .is_some_and(|tables| tables.subscriptions.is_some());
    head.announces.set(has_subscriptions && stateless.is_none());

    let is_modern = head.envelope.has(Member::Version);
    let is_known = if is_modern {
        check_modern(request)?;
        true
    } else {
        handshake::recall(request, stateless)
    };
    if tuning::FOR_SPEED && method == "tools/call" && is_known {
        return tool::call(request);
    }
    follow(request, method, is_known, tables)
}

/// A host has by now dealt with the one method that has to be fast.
#[tuning::for_speed(inline(never))]
fn follow<'a>(
    request: &Request<'a>,
    method: &'a str,
    is_known: bool,
    tables: Option<&mut Tables<'_>>,
) -> Routed<'a> {
    let is_modern = request.head.envelope.has(Member::Version);
    if json::same(method, "initialize") {
        return Err(if is_modern {
            REMOVED_METHOD.about(method)
        } else {
            handshake::initialize(request, tables)
        });
    }
    let form = match (lookup(method, tables.as_deref(), request.server), is_modern) {
        (None, _) => &UNKNOWN_METHOD,
        (Some(Route::Legacy(_)), true) => &REMOVED_METHOD,
        // Without `legacy`, the next arm gives this refusal.
        (Some(Route::Modern(_)), false) if cfg!(feature = "legacy") => {
            return Err(WRONG_TYPE.about(VERSION_KEY));
        }
        (Some(Route::Both(serve) | Route::Modern(serve) | Route::Legacy(serve)), _) => {
            // A client may ping before it shakes hands.
            let is_ping = || cfg!(feature = "legacy") && json::same(method, "ping");
            if !is_known && !is_ping() {
                return Err(NO_VERSION.about(VERSION_KEY));
            }
            return serve(request, tables.unwrap_or(&mut Tables::default()));
        }
    };
    Err(deprecated::refusal(method).unwrap_or(form).about(method))
}

#[inline(always)]
fn check_modern<'a>(request: &Request<'a>) -> Result<(), Builtin<'a>> {
    if !request.is_spelt(Member::Version, r#""2026-07-28""#) {
        let version = request
            .text(Member::Version)
            .ok_or(WRONG_TYPE.about(VERSION_KEY))?;
        if !json::same(version, MODERN) {
            return Err(UNSUPPORTED_VERSION.about(version));
        }
    }
    if request.initial(Member::Capabilities) != b'{' {
        return Err(WRONG_TYPE.about("io.modelcontextprotocol/clientCapabilities"));
    }
    #[cfg(feature = "deprecated-logging")]
    {
        let level = request.meta("io.modelcontextprotocol/logLevel");
        let level = level.filter(|level| !level.is_null());
        let log_level = level.map(deprecated::logging::level).transpose()?;
        request
            .head
            .client
            .update(|client| crate::server::client::Client {
                log_level,
                ..client
            });
    }
    Ok(())
}

#[inline(always)]
fn lookup(method: &str, tables: Option<&Tables<'_>>, server: &Server<'_>) -> Option<Route> {
    if json::same(method, "tools/call") {
        return Some(Route::Both(|request, _| tool::call(request)));
    } else if json::same(method, "tools/list") {
        return Some(Route::Both(server.list_tools));
    } else if json::same(method, "server/discover") {
        return Some(Route::Modern(|_, _| Err(handshake::DISCOVERY.plain())));
    }
    #[cfg(feature = "legacy")]
    if json::same(method, "ping") {
        return Some(Route::Legacy(|_, _| {
            Err(crate::rpc::refusal::EMPTY_RESULT.plain())
        }));
    }
    #[cfg(all(feature = "legacy", feature = "deprecated-logging"))]
    if method == "logging/setLevel" {
        return Some(Route::Legacy(deprecated::logging::set_level));
    }
    if let Some(registry) = tables.and_then(|tables| tables.subscriptions.as_ref())
        && let Some(route) = registry.route(method)
    {
        return Some(route);
    }
    server.route(method)
}

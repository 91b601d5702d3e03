//! Finds a request's era and the code that serves its method.

use super::builtin::{Builtin, Form};
use super::catalog::{Server, tool};
#[cfg(feature = "legacy")]
use super::client::Client;
use super::frame::Purpose;
use super::peer::Tables;
use super::request::{Head, Request};
use super::transport::Gate;
use super::turn::{Action, Routed};
use super::{deprecated, handshake};
use crate::json::Kind;
use crate::wire::envelope::Member;
use crate::wire::{ErrorCode, Revision};

pub(crate) const MODERN: &str = Revision::V2026_07_28.as_str();

pub(crate) static WRONG_TYPE: Form = Form::bad_params("missing or of the wrong type: ");
static UNKNOWN_METHOD: Form = Form::error(ErrorCode::METHOD_NOT_FOUND, "unknown method: ");
static REMOVED_METHOD: Form = Form::error(ErrorCode::METHOD_NOT_FOUND, "removed in 2026-07-28: ");
static NO_VERSION: Form = Form::new(
    Purpose::Error(ErrorCode::INVALID_PARAMS),
    if cfg!(feature = "legacy") {
        "send `initialize` first, or io.modelcontextprotocol/protocolVersion in `_meta`"
    } else {
        "`_meta` lacks io.modelcontextprotocol/protocolVersion"
    },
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
        w.raw("}");
    },
);

pub(crate) type Serve = for<'a> fn(&Request<'a>, &mut Tables<'_>) -> Routed<'a>;

/// The code that serves a method, and for whom.
#[derive(Clone, Copy)]
pub(crate) enum Route {
    Both(Serve),
    Modern(Serve),
    Legacy(Serve),
}

impl Route {
    pub(crate) fn follow<'a>(self, request: &Request<'a>, tables: &mut Tables<'_>) -> Routed<'a> {
        let (Self::Both(serve) | Self::Modern(serve) | Self::Legacy(serve)) = self;
        serve(request, tables)
    }
}

/// Sets `head.client`, and finds the route.
pub(crate) fn route<'a>(
    text: &'a str,
    method: &'a str,
    gate: Option<Gate<'a>>,
    head: &mut Head<'_>,
    tables: &mut Tables<'_>,
    server: &'a Server<'a>,
) -> Result<Route, Builtin<'a>> {
    if !matches!(
        head.envelope.get(text, Member::Params).kind(),
        Kind::Object | Kind::Null
    ) {
        return Err(WRONG_TYPE.about("params"));
    }
    let stateless_revision = match gate {
        Some(gate) if cfg!(feature = "http") => gate.admit(text, &head.envelope, server)?,
        _ => None,
    };
    let is_modern = head.envelope.has(Member::Version);
    if is_modern {
        check_modern(head, text)?;
    }
    head.is_stateless = stateless_revision.is_some();
    head.announces = tables.subscriptions.is_some() && !head.is_stateless;
    let route = lookup(method, tables, server);
    let Some(route) = route.filter(|route| !is_modern || !matches!(route, Route::Legacy(_))) else {
        let form = if route.is_some() {
            &REMOVED_METHOD
        } else {
            &UNKNOWN_METHOD
        };
        return Err(deprecated::refuse(method).unwrap_or(form.about(method)));
    };
    if is_modern {
        return Ok(route);
    }
    if let Route::Modern(_) = route {
        return Err(WRONG_TYPE.about("io.modelcontextprotocol/protocolVersion"));
    }
    #[cfg(feature = "legacy")]
    {
        let stateless = stateless_revision.map(|revision| server.legacy_client(revision, 0));
        let known = match method {
            "initialize" => Some(handshake::legacy_client(
                head.envelope.get(text, Member::Params),
                server,
            )?),
            // A client may ping before it shakes hands.
            "ping" => Some(Client::new(Revision::V2025_11_25, Some(0))),
            _ => stateless.or(*tables.session),
        };
        if let Some(client) = known {
            head.client = client;
            if method == "initialize" && stateless.is_none() {
                handshake::begin_session(client, tables, server);
            }
            return Ok(route);
        }
    }
    #[cfg(not(feature = "legacy"))]
    if method == "initialize" {
        let requested = head
            .envelope
            .get(text, Member::Params)
            .get("protocolVersion");
        return Err(UNSUPPORTED_VERSION.about(
            requested
                .and_then(|name| name.as_str())
                .unwrap_or("unknown"),
        ));
    }
    Err(NO_VERSION.plain())
}

fn check_modern<'a>(head: &mut Head<'_>, text: &'a str) -> Result<(), Builtin<'a>> {
    let version = head.envelope.get(text, Member::Version).as_str();
    let version = version.ok_or(WRONG_TYPE.about("io.modelcontextprotocol/protocolVersion"))?;
    if version != MODERN {
        return Err(UNSUPPORTED_VERSION.about(version));
    }
    if head.envelope.get(text, Member::Capabilities).kind() != Kind::Object {
        return Err(WRONG_TYPE.about("io.modelcontextprotocol/clientCapabilities"));
    }
    #[cfg(feature = "deprecated-logging")]
    {
        let level = head
            .envelope
            .get(text, Member::Meta)
            .get("io.modelcontextprotocol/logLevel");
        let level = level.filter(|level| !level.is_null());
        head.client.log_level = level.map(super::deprecated::logging::level).transpose()?;
    }
    Ok(())
}

fn lookup(method: &str, tables: &Tables<'_>, server: &Server<'_>) -> Option<Route> {
    Some(match method {
        "tools/call" => Route::Both(tool::call),
        "tools/list" => Route::Both(tool::list),
        "server/discover" => Route::Modern(|_, _| Ok(Action::Send(handshake::DISCOVERY.plain()))),
        #[cfg(feature = "legacy")]
        "initialize" => Route::Legacy(|_, _| Ok(Action::Send(handshake::WELCOME.plain()))),
        #[cfg(feature = "legacy")]
        "ping" => Route::Legacy(|_, _| Ok(Action::Send(super::builtin::EMPTY_RESULT.plain()))),
        #[cfg(not(feature = "legacy"))]
        "initialize" => Route::Legacy(|_, _| Err(NO_VERSION.plain())),
        #[cfg(all(feature = "legacy", feature = "deprecated-logging"))]
        "logging/setLevel" => Route::Legacy(super::deprecated::logging::set_level),
        _ => {
            let subscription = tables
                .subscriptions
                .as_ref()
                .and_then(|registry| registry.route(method));
            return subscription.or_else(|| server.route(method));
        }
    })
}

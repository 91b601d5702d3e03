//! `server/discover`, and the `initialize` of legacy clients.

use crate::json::Writer;
use crate::rpc::refusal::{Builtin, Form};
use crate::server::request::Request;
use crate::server::tables::Tables;
use crate::texts::inside;
use crate::wire::Revision;

const VERSION: &str = inside(crate::server::methods::VERSION_KEY, "protocolVersion");

pub(crate) static DISCOVERY: Form = Form::result(|_, request, w| {
    w.raw(r#""supportedVersions":["2026-07-28"],"capabilities":{"tools":{"#);
    write_offer(request, w);
    request.server.cache.write(request, w);
});

/// Writes the capabilities from within that of tools on.
fn write_offer(request: &Request<'_>, w: &mut Writer<'_>) {
    if request.head.announces.get() {
        w.raw(r#""listChanged":true"#);
    }
    w.byte(b'}');
    if cfg!(feature = "deprecated-logging") {
        w.raw(r#","logging":{}"#);
    }
    request.server.close_capabilities(request, w);
}

#[cfg(feature = "legacy")]
static WELCOME: Form = Form::result(|_, request, w| {
    w.quoted(r#""protocolVersion":""#, request.revision().as_str());
    w.raw(r#","serverInfo":"#);
    request.server.write_identity(w, request.revision());
    w.raw(r#","capabilities":{"tools":{"#);
    write_offer(request, w);
});

/// Notes which legacy client sent `request`, and says whether that is known.
#[cfg(feature = "legacy")]
#[inline(always)]
pub(crate) fn recall(request: &Request<'_>, stateless: Option<Revision>) -> bool {
    let legacy = |revision| request.server.legacy_client(revision, 0);
    let known = stateless.map(legacy).or(request.head.session.get());
    request
        .head
        .client
        .set(known.unwrap_or(legacy(Revision::V2025_11_25)));
    known.is_some()
}

#[cfg(not(feature = "legacy"))]
pub(crate) fn recall(_: &Request<'_>, _: Option<Revision>) -> bool {
    false
}

/// Begins a legacy client's session, unless it is stateless.
#[cfg(feature = "legacy")]
#[inline(always)]
pub(crate) fn initialize<'a>(
    request: &Request<'a>,
    tables: Option<&mut Tables<'_>>,
) -> Builtin<'a> {
    let (head, params) = (request.head, request.params());
    let Some(requested) = params.member(VERSION).as_str() else {
        return crate::server::methods::WRONG_TYPE.about(VERSION);
    };
    let revision = Revision::from_name(requested).filter(|revision| revision.is_legacy());
    let revision = revision.unwrap_or(Revision::V2025_11_25);
    let abilities = crate::server::client::abilities(params.member("capabilities"), revision);
    head.client
        .set(request.server.legacy_client(revision, abilities));
    if !head.is_stateless.get() {
        let earlier = head.session.replace(Some(head.client.get()));
        if let Some(tables) = tables {
            // A board outlives its clients, so a second handshake comes from a new one.
            if earlier.is_some() {
                tables.cancel(None);
            }
            if let Some(registry) = &mut tables.subscriptions {
                registry.begin_session(request.server);
            }
        }
    }
    WELCOME.plain()
}

#[cfg(not(feature = "legacy"))]
pub(crate) fn initialize<'a>(request: &Request<'a>, _: Option<&mut Tables<'_>>) -> Builtin<'a> {
    let requested = request.params().member(VERSION).as_str();
    crate::server::methods::UNSUPPORTED_VERSION
        .about(requested.unwrap_or(const { inside("unknown method: ", "unknown") }))
}

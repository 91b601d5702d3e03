//! `server/discover`, and the `initialize` and `ping` of legacy clients.

use super::Served;
use crate::json::Writer;
use crate::server::outcome::Outcome;
use crate::server::refusals::{SUPPORTED, VERSION_KEY};
use crate::server::request::Request;
use crate::texts::inside;
#[cfg(feature = "legacy")]
use crate::{
    rpc::refusal::WRONG_TYPE,
    server::client::{self, Client},
    wire::Revision,
};

const VERSION: &str = inside(VERSION_KEY, "protocolVersion");

pub(crate) fn discover<'a>(_: &Request<'a>) -> Served<'a> {
    Ok(Outcome::Answer(write_discovery))
}

pub(super) fn write_discovery(request: &Request<'_>, w: &mut Writer<'_>) {
    w.raw(r#""supportedVersions":"#);
    w.raw(SUPPORTED);
    request
        .catalog
        .write_capabilities(w, request.info.announces.get());
    request.catalog.cache.write(w, request.revision());
}

#[cfg(feature = "legacy")]
pub(crate) fn ping<'a>(_: &Request<'a>) -> Served<'a> {
    Ok(Outcome::EMPTY_RESULT)
}

/// Agrees on a revision with a legacy client, which becomes the request's, and begins its session.
#[cfg(feature = "legacy")]
pub(crate) fn initialize<'a>(request: &Request<'a>) -> Served<'a> {
    let params = request.params();
    let requested = params.member(VERSION);
    // xiaozhi's documented handshake names none.
    let oldest = requested
        .is_null()
        .then_some(Revision::V2024_11_05.as_str());
    let requested = requested
        .as_str()
        .or(oldest)
        .ok_or(WRONG_TYPE.about(VERSION))?;
    let revision = Revision::from_name(requested).filter(|revision| revision.is_legacy());
    let revision = revision.unwrap_or(Revision::V2025_11_25);
    let capabilities = client::capabilities(params.member("capabilities"), revision);
    let client = Client::legacy(request.catalog, revision, capabilities);
    request.info.client.set(client);
    if !request.info.is_stateless.get() {
        request.info.session.set(Some(client));
    }
    Ok(Outcome::Answer(|request, w| {
        w.quoted(r#""protocolVersion":""#, request.revision().as_str());
        w.raw(r#","serverInfo":"#);
        request.catalog.write_identity(w, request.revision());
        request
            .catalog
            .write_capabilities(w, request.info.announces.get());
    }))
}

#[cfg(not(feature = "legacy"))]
pub(crate) fn initialize<'a>(request: &Request<'a>) -> Served<'a> {
    let requested = request.params().member(VERSION).as_str();
    let requested = requested.unwrap_or(const { inside("unknown method: ", "unknown") });
    Err(crate::server::refusals::UNSUPPORTED_VERSION.about(requested))
}

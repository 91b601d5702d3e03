//! The refusals that several parts of the server give.

use super::request::Request;
use crate::rpc::refusal::{ErrorTemplate, Refusal};
use crate::texts::inside;
use crate::wire::{ErrorCode, Revision};

const REMOVED: &str = "removed in 2026-07-28: ";
pub(crate) const MODERN: &str = inside(REMOVED, Revision::V2026_07_28.as_str());
/// The revisions that are served, as JSON.
pub(crate) const SUPPORTED: &str = if cfg!(feature = "legacy") {
    Revision::ALL_NAMES
} else {
    r#"["2026-07-28"]"#
};
pub(crate) const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";

pub(crate) static REMOVED_METHOD: ErrorTemplate =
    ErrorTemplate::new(ErrorCode::METHOD_NOT_FOUND, REMOVED);
pub(crate) static UNSUPPORTED_VERSION: ErrorTemplate = ErrorTemplate::custom(
    ErrorCode::UNSUPPORTED_PROTOCOL_VERSION,
    "this server speaks MCP 2026-07-28, not ",
    |refusal, w| {
        refusal.write_message(w);
        w.raw(r#","data":{"supported":"#);
        w.raw(SUPPORTED);
        w.raw(r#","requested":"#);
        w.string(refusal.subject());
        w.byte(b'}');
    },
);

const fn not_found_as(code: ErrorCode) -> ErrorTemplate {
    ErrorTemplate::custom(code, "no such resource: ", |refusal, w| {
        refusal.write_message(w);
        w.raw(r#","data":{"uri":"#);
        w.string(refusal.subject());
        w.raw("}");
    })
}

/// Says that nothing is at the request's URI, with the code of the client's revision.
pub(crate) fn not_found<'a>(request: &Request<'a>) -> Refusal<'a> {
    static MODERN: ErrorTemplate = not_found_as(ErrorCode::INVALID_PARAMS);
    static LEGACY: ErrorTemplate = not_found_as(ErrorCode::LEGACY_RESOURCE_NOT_FOUND);
    let template = if request.is_legacy() {
        &LEGACY
    } else {
        &MODERN
    };
    template.about(request.uri())
}

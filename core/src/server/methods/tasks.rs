//! The methods of the tasks extension, as far as they need no table.

use super::handshake;
use crate::catalog::RawObject;
use crate::rpc::frame::Purpose;
use crate::rpc::refusal::{ErrorTemplate, Refusal, WRONG_TYPE};
use crate::server::client::Capability;
use crate::server::frame::end_meta;
use crate::server::outcome::{FrameTemplate, Outcome};
use crate::server::request::Request;
use crate::wire::ErrorCode;

pub(crate) static UNDECLARED: ErrorTemplate = ErrorTemplate::custom(
    ErrorCode::MISSING_CLIENT_CAPABILITY,
    "this request needs an extension that the client did not declare: ",
    |refusal, w| {
        w.quoted(refusal.text(), crate::wire::TASKS_EXTENSION);
        w.quoted(
            r#","data":{"requiredCapabilities":{"extensions":{""#,
            crate::wire::TASKS_EXTENSION,
        );
        w.raw(":{}}}}");
    },
);
static LEGACY: ErrorTemplate = ErrorTemplate::new(
    ErrorCode::METHOD_NOT_FOUND,
    "this server has tasks only as the extension of MCP 2026-07-28",
);

/// The result of `tasks/update` and `tasks/cancel`.
pub(crate) static ACKNOWLEDGED: FrameTemplate = FrameTemplate {
    purpose: Purpose::ExtendedResult,
    text: "",
    write: |_, _, w| end_meta("complete", w),
};

/// The result of `server/discover`, with the extension among the server's own.
pub(crate) const DISCOVER: Outcome<'static> = Outcome::Answer(|request, w| {
    let extensions = RawObject::with_tasks(request.catalog.extensions);
    let mut catalog = *request.catalog;
    catalog.extensions = Some(&extensions);
    catalog.link_optional_members();
    handshake::write_discovery(&request.info.request(request.text, &catalog), w);
});

/// What an engine with tasks serves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TaskMethod {
    Discover,
    Get,
    Update,
    Cancel,
}

impl TaskMethod {
    pub(crate) fn named(method: &str) -> Option<Self> {
        match method {
            "server/discover" => Some(Self::Discover),
            "tasks/get" => Some(Self::Get),
            "tasks/update" => Some(Self::Update),
            "tasks/cancel" => Some(Self::Cancel),
            _ => None,
        }
    }
}

/// The task that `request` is about, if its client may ask.
pub(crate) fn task_id<'a>(request: &Request<'a>) -> Result<&'a str, Refusal<'a>> {
    if request.is_legacy() {
        return Err(LEGACY.plain());
    }
    check_declared(request)?;
    let id = request.param("taskId").and_then(|id| id.as_str());
    id.ok_or(WRONG_TYPE.about("taskId"))
}

pub(crate) fn check_declared(request: &Request<'_>) -> Result<(), Refusal<'static>> {
    let is_declared = request.client_can(Capability::Tasks);
    is_declared.then_some(()).ok_or(UNDECLARED.plain())
}

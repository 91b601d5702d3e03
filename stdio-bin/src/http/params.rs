//! Learns which arguments are repeated in `Mcp-Param-` headers. Only a list of the tools tells, as
//! the server may be a board.

use super::link::{Backend, Link, Permit, lock};
use super::message::{self, find};
use picomcp::json::Value;
use picomcp::schema::Schema;
use picomcp::{ErrorCode, Revision, Tool, rpc};
use std::sync::{Arc, Mutex};
use tokio::sync::OnceCell;

const MAX_PAGES: usize = 1024;
const BRIDGE_ERROR: ErrorCode = ErrorCode(-31000);

/// The name and the input schema of each tool that has such an argument.
#[derive(Default)]
pub(super) struct Schemas(Vec<(String, String)>);

#[derive(Default)]
pub(super) struct Params(Mutex<Arc<OnceCell<Arc<Schemas>>>>);

impl Params {
    /// Call it when a client lists the tools, and so may see newer ones.
    pub(super) fn forget(&self) {
        *lock(&self.0) = Arc::default();
    }

    /// Fails with the cause if the server cannot be reached.
    pub(super) async fn schemas(
        &self,
        backend: &Backend,
        principal: &'static str,
        permit: &Permit,
    ) -> Result<Arc<Schemas>, String> {
        let known = Arc::clone(&lock(&self.0));
        let listed = known.get_or_try_init(|| list(backend, principal, permit));
        listed.await.cloned()
    }
}

async fn list(
    backend: &Backend,
    principal: &'static str,
    permit: &Permit,
) -> Result<Arc<Schemas>, String> {
    let link = Link::open(backend, principal);
    let (mut schemas, mut cursor) = (Schemas::default(), String::new());
    for _ in 0..MAX_PAGES {
        let params = format!(
            r#"{{{cursor}"_meta":{{"io.modelcontextprotocol/protocolVersion":"{}","io.modelcontextprotocol/clientCapabilities":{{}}}}}}"#,
            Revision::V2026_07_28.as_str()
        );
        let mut exchange = link.request(message::request("tools/list", params), false, permit);
        let mut frame = exchange.next().await.ok_or("the list was cancelled")?;
        let page = rpc::parse(&mut frame.json).map_err(|invalid| invalid.to_string())?;
        // Any other error comes from a server without tools or without such headers.
        if frame.error == Some(BRIDGE_ERROR) {
            let cause = find(&page, &["error", "message"]).and_then(Value::as_str);
            return Err(cause.unwrap_or_default().to_owned());
        }
        let tools = find(&page, &["result", "tools"]).and_then(Value::as_array);
        schemas
            .0
            .extend(tools.into_iter().flatten().filter_map(with_headers));
        match find(&page, &["result", "nextCursor"]).filter(|next| !next.is_null()) {
            Some(next) => cursor = format!(r#""cursor":{next},"#),
            None => return Ok(Arc::new(schemas)),
        }
    }
    Err(format!("there are more than {MAX_PAGES} pages"))
}

fn with_headers(tool: Value<'_>) -> Option<(String, String)> {
    let (name, schema) = (
        tool.get("name")?.as_str()?,
        tool.get("inputSchema")?.to_string(),
    );
    (schema.contains("x-mcp-header")).then(|| (name.to_owned(), schema))
}

impl Schemas {
    /// Gives `check` the tool `name`, if that has such an argument.
    pub(super) fn with_tool<R>(&self, name: &str, check: impl FnOnce(&[Tool<'_>]) -> R) -> R {
        let found = self.0.iter().find(|(own, _)| own == name);
        let schema = found.and_then(|(_, schema)| Schema::raw(schema));
        check(
            schema
                .as_ref()
                .map(|schema| Tool::new(name, schema))
                .as_slice(),
        )
    }
}

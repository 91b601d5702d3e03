//! Tells JSON-RPC messages from other JSON.
//!
//! The engine's `rpc::parse` refuses batches, a missing version and a request's faulty id, and takes
//! any object with a `result` for a response. An audit must see into the former and doubt the latter.

use picomcp::json::{self, Value};
use picomcp::rpc;

use crate::surrogates;

const MEMBERS: [&str; 6] = ["jsonrpc", "id", "method", "params", "result", "error"];

/// A message of either side. Some serialisers write what is absent as `null`, which reads as `None`.
pub struct Message<'a> {
    pub id: Option<Value<'a>>,
    pub body: Body<'a>,
}

pub enum Body<'a> {
    /// A request or a notification.
    Call { method: &'a str, params: Value<'a> },
    Response {
        result: Option<Value<'a>>,
        error: Option<Value<'a>>,
    },
}

impl<'a> Message<'a> {
    pub fn read(value: Value<'a>) -> Option<Self> {
        let member = |name| value.get(name).filter(|member| !member.is_null());
        let id = member("id");
        let (body, looks_like_mcp) = if let Some(method) = member("method") {
            let method = method.as_str()?;
            let params = member("params").unwrap_or(Value::NULL);
            let is_mcp = method.contains('/') || matches!(method, "initialize" | "ping");
            (Body::Call { method, params }, is_mcp)
        } else {
            let error = member("error").filter(|error| error.get("code").is_some());
            error.or(value.get("result"))?;
            let result = member("result");
            (Body::Response { result, error }, id.is_some_and(rpc::is_id))
        };
        // Structured logs have a `method` or a `result` too, but members of their own beside it.
        let has_version = member("jsonrpc").is_some();
        let is_bare = value.as_object()?.all(|(name, _)| MEMBERS.contains(&name));
        (has_version || is_bare && looks_like_mcp).then_some(Self { id, body })
    }
}

/// Parses `text` into `scratch`. Damage inside a string is replaced, as no rule reads a peer's prose.
pub fn parse<'a>(text: &[u8], scratch: &'a mut Vec<u8>) -> Result<Value<'a>, json::Error> {
    scratch.clear();
    scratch.extend_from_slice(String::from_utf8_lossy(text).as_bytes());
    surrogates::replace_lone(scratch);
    json::parse(scratch)
}

//! JSON-RPC as MCP uses it.

pub(crate) mod refusal;

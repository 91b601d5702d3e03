//! What a host sends, and checks on what it gets back.

use serde_json::{Value, json};

pub const REVISION: &str = "io.modelcontextprotocol/protocolVersion";
pub const SUBSCRIPTION: &str = "io.modelcontextprotocol/subscriptionId";

pub fn legacy(id: impl Into<Value>, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "method": method, "params": params})
}

pub fn modern(mut request: Value) -> Value {
    let meta = &mut request["params"]["_meta"];
    meta[REVISION] = json!("2026-07-28");
    meta["io.modelcontextprotocol/clientInfo"] = json!({"name": "test", "version": "1.0.0"});
    meta["io.modelcontextprotocol/clientCapabilities"] = json!({"elicitation": {"form": {}}});
    request
}

/// The board records `tag`, which is the id, each time that it runs the call.
pub fn legacy_call(id: u64, tool: &str, amount: u64) -> Value {
    let arguments = json!({"tag": id, "amount": amount});
    legacy(
        id,
        "tools/call",
        json!({"name": tool, "arguments": arguments}),
    )
}

pub fn call(id: u64, tool: &str, amount: u64) -> Value {
    modern(legacy_call(id, tool, amount))
}

pub fn with_progress(mut request: Value) -> Value {
    request["params"]["_meta"]["progressToken"] = json!("token");
    request
}

/// A call whose handler reports no progress, even if asked.
pub fn silent(request: Value) -> Value {
    with_argument(request, "silent", true)
}

pub fn listen(id: &str) -> Value {
    let filter = json!({"notifications": {"resourceSubscriptions": ["pin://0"]}});
    modern(legacy(id, "subscriptions/listen", filter))
}

pub fn handshake() -> [Value; 2] {
    let params = json!({"protocolVersion": "2025-11-25", "capabilities": {"elicitation": {}}});
    let initialized = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    [legacy("init", "initialize", params), initialized]
}

pub fn subscribe(uri: &str) -> Value {
    legacy(uri, "resources/subscribe", json!({"uri": uri}))
}

pub fn notification(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": format!("notifications/{method}"), "params": params})
}

pub fn cancel(id: impl Into<Value>) -> Value {
    notification("cancelled", json!({"requestId": id.into()}))
}

pub fn result(id: &Value, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "result": result})
}

pub fn error(id: &Value, error: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": error})
}

/// How a released board refuses a frame for its size.
pub fn too_long(limit: usize) -> Value {
    json!({"code": -32600, "message": format!("frame too long: the limit in bytes is {limit}")})
}

pub fn with_argument(mut request: Value, name: &str, value: impl Into<Value>) -> Value {
    request["params"]["arguments"][name] = value.into();
    request
}

pub fn accept(question: &Value) -> Value {
    result(&question["id"], json!({"action": "accept"}))
}

#[track_caller]
pub fn assert_ran(reply: &Value, id: u64) {
    let found = (&reply["id"], &reply["result"]["tag"]);
    assert_eq!(found, (&json!(id), &json!(id)), "{reply}");
}

#[track_caller]
pub fn assert_failed(reply: &Value, reason: &str, may_have_run: bool) {
    let data = json!({"reason": reason, "mayHaveRun": may_have_run});
    assert_eq!(reply["error"]["data"], data, "{reply}");
}

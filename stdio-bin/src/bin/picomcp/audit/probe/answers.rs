//! What the probe offers a server, and how it answers. It grants nothing.

use serde_json::Value;

use super::{MODERN, empty_object};

const CLIENT: &str = concat!(
    r#"{"name":"picomcp-probe","version":""#,
    env!("CARGO_PKG_VERSION"),
    r#""}"#
);

/// JSON that is written out here takes less code than `json!` does.
pub fn constant(text: &str) -> Value {
    serde_json::from_str(text).expect("constants are valid JSON")
}

fn capabilities(roots: &str) -> String {
    let others = r#""sampling":{"context":{},"tools":{}},"elicitation":{"form":{},"url":{}}"#;
    format!(r#"{{"roots":{roots},{others}}}"#)
}

/// The parameters of `initialize`.
pub fn handshake(revision: &str) -> Value {
    let capabilities = capabilities(r#"{"listChanged":true}"#);
    constant(&format!(
        r#"{{"protocolVersion":"{revision}","capabilities":{capabilities},"clientInfo":{CLIENT}}}"#
    ))
}

/// The `_meta` of a modern request.
pub fn meta() -> Value {
    const PREFIX: &str = "io.modelcontextprotocol";
    constant(&format!(
        r#"{{"{PREFIX}/protocolVersion":"{MODERN}","{PREFIX}/clientInfo":{CLIENT},
            "{PREFIX}/clientCapabilities":{},"{PREFIX}/logLevel":"debug"}}"#,
        capabilities("{}")
    ))
}

/// The result for a server's request, or for a member of `inputRequests`.
fn result(request: &Value) -> Option<Value> {
    Some(constant(match request["method"].as_str()? {
        "roots/list" => r#"{"roots":[]}"#,
        "sampling/createMessage" => {
            r#"{"role":"assistant","model":"picomcp-probe","stopReason":"endTurn",
                "content":{"type":"text","text":"This is a probe, which has no model."}}"#
        }
        "elicitation/create" => r#"{"action":"decline"}"#,
        "ping" => "{}",
        _ => return None,
    }))
}

pub fn response(request: &Value) -> Value {
    let mut response = constant(r#"{"jsonrpc":"2.0"}"#);
    response["id"] = request["id"].clone();
    match result(request) {
        Some(result) => response["result"] = result,
        None => response["error"] = constant(r#"{"code":-32601,"message":"Method not found"}"#),
    }
    response
}

/// `params` again, with the answers to an `input_required` result.
pub fn retry(params: &Value, asked: &Value) -> Value {
    let mut params = params.clone();
    if let Some(requests) = asked["inputRequests"].as_object() {
        params["inputResponses"] = empty_object();
        for (key, request) in requests {
            if let Some(result) = result(request) {
                params["inputResponses"][key.as_str()] = result;
            }
        }
    }
    if asked["requestState"].is_string() {
        params["requestState"] = asked["requestState"].clone();
    }
    params
}

/// The parameters of a `resources/read` that no server can serve.
pub fn missing_resource() -> Value {
    constant(r#"{"uri":"picomcp-probe://missing"}"#)
}

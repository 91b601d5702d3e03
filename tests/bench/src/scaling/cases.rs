//! The work that is scaled.

use crate::frames::{call, request};
use serde_json::json;

/// The server's one resource.
pub const URI: &str = "bench://a";
/// The text that makes a tool ask a question.
pub const ASK: &str = "ask";
const EMPTY_TEXT: &str = r#""text":"""#;
const HANDSHAKE: &str = concat!(
    r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","#,
    r#""capabilities":{"elicitation":{}},"clientInfo":{"name":"bench","version":"1"}}}"#
);

/// A server's shape, the lines that it is sent, and a text that it must write so many times.
pub struct Load {
    pub tools: usize,
    pub arguments: usize,
    pub frames: String,
    pub expected: (String, usize),
}

impl Load {
    fn new(frames: String, expected: &str, times: usize) -> Self {
        Self {
            tools: 1,
            arguments: 0,
            frames,
            expected: (expected.into(), times),
        }
    }
}

pub struct Case {
    pub name: &'static str,
    /// The smaller size, large enough that fixed costs cannot hide the growth.
    pub size: usize,
    pub load: fn(usize) -> Load,
}

pub const CASES: &[Case] = &[
    Case {
        name: "bytes of text, echoed",
        size: 10_000,
        load: |bytes| echo("plain text".repeat(bytes / 10)),
    },
    Case {
        name: "bytes of escaped text, echoed",
        size: 10_000,
        load: |bytes| echo("a \"b\"\n\u{1}é ".repeat(bytes / 10)),
    },
    Case {
        name: "tools, listed",
        size: 100,
        load: |tools| Load {
            tools,
            arguments: 2,
            ..Load::new(request(1, "tools/list", ""), r#""inputSchema""#, tools)
        },
    },
    Case {
        name: "tools, the last called",
        size: 100,
        load: |tools| Load {
            tools,
            ..Load::new(call(1, &name(tools - 1), "{}"), EMPTY_TEXT, 1)
        },
    },
    Case {
        name: "arguments, in declared order",
        size: 100,
        load: |count| arguments((0..count).collect()),
    },
    Case {
        name: "arguments, shuffled",
        size: 100,
        load: |count| {
            let mut order: Vec<_> = (0..count).collect();
            fastrand::Rng::with_seed(2026).shuffle(&mut order);
            arguments(order)
        },
    },
    Case {
        name: "repeats of a URI, acknowledged",
        size: 1000,
        load: |count| {
            let filter = json!({ "resourceSubscriptions": vec![URI; count] });
            let members = format!(r#""notifications":{filter},"#);
            Load::new(request(1, "subscriptions/listen", &members), URI, count)
        },
    },
    Case {
        name: "bytes of id and of a bad argument",
        size: 10_000,
        load: |bytes| {
            let arguments = json!({ name(0): vec![0; bytes / 2] }).to_string();
            let id = format!(r#""id":"{}""#, "i".repeat(bytes));
            let frame = call(1, &name(0), &arguments).replace(r#""id":1"#, &id);
            Load {
                arguments: 1,
                ..Load::new(frame, "got an array", 1)
            }
        },
    },
    Case {
        name: "calls that wait for an answer",
        size: 100,
        load: |count| Load::new(parked(count), "elicitation/create", count),
    },
    Case {
        name: "calls that wait, and are cancelled",
        size: 100,
        load: |count| {
            let cancel = |id| json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": id } });
            let lines = (1..=count).rev().map(|id| format!("\n{}", cancel(id)));
            Load::new(
                parked(count) + &lines.collect::<String>(),
                "elicitation/create",
                count,
            )
        },
    },
];

/// A legacy client's handshake, and so many calls that each ask it a question.
fn parked(count: usize) -> String {
    let params = json!({ "name": name(0), "arguments": { "text": ASK } });
    let call = |id| json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params });
    let calls = (1..=count).map(|id| format!("\n{}", call(id)));
    HANDSHAKE.to_owned() + &calls.collect::<String>()
}

pub fn name(index: usize) -> String {
    format!("n{index:04}")
}

fn echo(text: String) -> Load {
    let frame = call(1, &name(0), &json!({ "text": text }).to_string());
    Load::new(frame, &json!(text).to_string(), 1)
}

fn arguments(order: Vec<usize>) -> Load {
    let members: Vec<_> = order
        .iter()
        .map(|&index| format!(r#""{}":{index}"#, name(index)))
        .collect();
    let frame = call(1, &name(0), &format!("{{{}}}", members.join(",")));
    Load {
        arguments: order.len(),
        ..Load::new(frame, EMPTY_TEXT, 1)
    }
}

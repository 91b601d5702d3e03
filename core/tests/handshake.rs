//! What the feature `legacy` decides. Run it with `--no-default-features` too.

use picomcp::blocking::Connection;
use picomcp::{Buffers, Duplex, Engine, Server, Tools};

#[derive(Tools)]
enum Tool {
    /// Asks.
    Switch,
}

/// The replies to requests with these members.
fn replies(requests: &[&str]) -> Vec<String> {
    let line = |members: &&str| format!("{{\"jsonrpc\":\"2.0\",\"id\":1,{members}}}\n");
    let input: String = requests.iter().map(line).collect();
    let mut output = embedded_io_adapters::std::FromStd::new(Vec::new());
    let buffers = Buffers {
        frame: &mut [0; 512],
        output: &mut [0; 64],
        scratch: &mut [],
    };
    let server = Server::new("test", "1").tools(Tool::LIST);
    Connection::new(Duplex(input.as_bytes(), &mut output), Engine::new(buffers))
        .serve::<Tool>(&server, |Tool::Switch, reply| {
            let confirmed = reply.request().confirm("Sure?");
            reply.send(confirmed)
        })
        .unwrap();
    let output = String::from_utf8(output.into_inner()).unwrap();
    output.lines().map(String::from).collect()
}

#[test]
fn a_legacy_client_is_served_or_told_which_revision_to_speak() {
    let modern = r#""method":"tools/call","params":{"name":"switch","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}}"#;
    let unsupported = r#""code":-32022,"message":"this server speaks MCP 2026-07-28"#;
    let hello =
        r#""method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{}}"#;
    // A request, and part of its reply with and without the feature.
    let cases = [
        (hello, r#""protocolVersion":"2025-06-18""#, unsupported),
        (
            hello,
            "serverInfo",
            r#"{"supported":["2026-07-28"],"requested":"2025-06-18"}"#,
        ),
        (r#""method":"initialize""#, "2024-11-05", unsupported),
        (r#""method":"ping""#, r#""result":{}"#, "-32601"),
        (r#""method":"tools/list""#, "switch", "-32602"),
        (modern, "input_required", "input_required"),
    ];
    let replies = replies(&cases.map(|(request, ..)| request));
    assert_eq!(replies.len(), cases.len());
    for (reply, (_, with, without)) in replies.iter().zip(cases) {
        let expected = if cfg!(feature = "legacy") {
            with
        } else {
            without
        };
        assert!(reply.contains(expected), "{reply} lacks {expected}");
    }
}

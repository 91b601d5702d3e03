//! The tool `use_deprecated`.

use crate::{Server, picomcp, request, text};
use picomcp::lifecycle::COMPILED_IN;
use serde_json::{Value, json};

fn responses() -> Value {
    let sample =
        json!({"role": "assistant", "content": {"type": "text", "text": "Hi."}, "model": "m"});
    json!({"roots": {"roots": [{"uri": "file:///a"}]}, "sample": sample})
}

/// Has `converse` get as far as the log message, twice.
fn check(mut server: Server, converse: fn(&mut Server) -> Value) {
    for _ in 0..2 {
        assert_eq!(converse(&mut server)["method"], "notifications/message");
        let result = server.receive().unwrap();
        assert_eq!(
            text(&result),
            "roots: file:///a\nsample: Hi.\nlog: at level info"
        );
    }
    let warnings = COMPILED_IN.iter().map(|row| format!("warning: {row}\n"));
    assert_eq!(server.finish(), (vec![], warnings.collect()));
}

#[test]
fn a_modern_client_completes_it_and_each_feature_warns_once() {
    check(Server::start(&[]), |server| {
        let mut params = json!({"name": "use_deprecated", "_meta": {"io.modelcontextprotocol/logLevel": "info"}});
        let asked = server.ask(request(1, "tools/call", params.clone()));
        assert!(
            asked["result"]["inputRequests"]
                .as_object()
                .unwrap()
                .keys()
                .eq(["roots", "sample"])
        );
        params["inputResponses"] = responses();
        server.ask(request(2, "tools/call", params))
    });
}

#[test]
#[cfg(feature = "legacy")]
fn so_does_a_legacy_client() {
    let mut server = Server::start(&[]);
    let hello =
        json!({"protocolVersion": "2025-06-18", "capabilities": {"roots": {}, "sampling": {}}});
    server.ask(json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}));
    check(server, |server| {
        server.send(json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "use_deprecated"}}));
        for (key, method) in [
            ("roots", "roots/list"),
            ("sample", "sampling/createMessage"),
        ] {
            let question = server.receive().unwrap();
            assert_eq!(question["method"], method);
            server
                .send(json!({"jsonrpc": "2.0", "id": question["id"], "result": responses()[key]}));
        }
        server.receive().unwrap()
    });
}

#[test]
fn the_version_names_the_features() {
    let version = picomcp(&["--version"]).output().unwrap().stdout;
    assert!(version.ends_with(b"compiled in: roots, sampling, logging\n"));
}

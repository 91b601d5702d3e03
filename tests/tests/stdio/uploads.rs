//! An argument that is larger than the frame buffer.

use crate::{Server, gist};
use std::io::Write;
use std::process::Command;

#[test]
fn an_upload_streams_and_a_panic_in_a_piece_fails_its_call() {
    let mut server = Server::start(&mut Command::new(env!("CARGO_BIN_EXE_stdio-uploads")));
    let meta = &crate::request(0, "", serde_json::json!({}))["params"]["_meta"];
    let half = "x".repeat(100_000);
    for (middle, expected) in [("", "200000"), ("!", "-32603"), ("é", "200002")] {
        let params = format!(
            r#"{{"name":"count","arguments":{{"text":"{half}{middle}{half}"}},"_meta":{meta}}}"#
        );
        let stdin = server.child.stdin.as_mut().unwrap();
        writeln!(
            stdin,
            r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}"#
        )
        .unwrap();
        let reply = gist(&server.receive().unwrap());
        assert!(reply.starts_with(expected), "{reply}");
    }
}

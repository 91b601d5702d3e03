//! HTTP servers that misbehave.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

use serde_json::{Value, json};

use super::{PATIENT, probe, problems};
use crate::brief;

const EVENTS: &str = "200 OK\r\nContent-Type: text/event-stream";
const JSON: &str = "200 OK\r\nContent-Type: application/json";

struct Exchange {
    stream: TcpStream,
    /// In lower case.
    head: String,
    body: Value,
}

impl Exchange {
    fn read(stream: TcpStream) -> Self {
        let (mut reader, mut head) = (BufReader::new(&stream), String::new());
        while reader.read_line(&mut head).unwrap() > 2 {}
        let head = head.to_lowercase();
        let mut lines = head.lines();
        let length = lines.find_map(|line| line.strip_prefix("content-length: "));
        let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
        reader.read_exact(&mut body).unwrap();
        let body = serde_json::from_slice(&body).unwrap_or_default();
        Self { stream, head, body }
    }

    fn reply(&mut self, head: &str, body: &str) {
        let _ = write!(self.stream, "HTTP/1.1 {head}\r\n\r\n{body}");
    }

    /// Answers as a modern server that reads no header.
    fn serve(&mut self, head: &str) {
        let result = match self.body["method"].as_str() {
            Some("server/discover") => json!({
                "resultType": "complete", "supportedVersions": ["2026-07-28"], "capabilities": {},
            }),
            Some("initialize") | None => return self.reply("405 No", "<h1>No</h1>"),
            Some(_) => {
                let body = json!({"jsonrpc": "2.0", "id": null, "error": {"code": -32601}});
                return self.reply("404 No", &body.to_string());
            }
        };
        let body = json!({"jsonrpc": "2.0", "id": self.body["id"], "result": result});
        self.reply(head, &body.to_string());
    }

    fn hang(&mut self) {
        let _ = self.stream.read(&mut [0]);
    }
}

/// The argument that names a new mock.
fn mock(handle: fn(&mut Exchange)) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("--url=http://{}/mcp", listener.local_addr().unwrap());
    thread::spawn(move || {
        for stream in listener.incoming() {
            thread::spawn(move || handle(&mut Exchange::read(stream.unwrap())));
        }
    });
    url
}

#[test]
fn ignored_headers_are_named() {
    let report = probe(&[PATIENT, &mock(|it| it.serve(JSON))]);
    assert_eq!(
        report["probe"]["http"],
        json!({
            "sessions": false, "httpSse": null,
            "headersEnforced": {"MCP-Protocol-Version": false, "Mcp-Method": false, "Mcp-Name": null},
        })
    );
    assert_eq!(report["probe"]["revisions"], json!(["2026-07-28"]));
    assert_eq!(report["probe"]["ready"], false);
    assert_eq!(report["verdict"], "pass");
}

#[test]
fn a_session_in_the_modern_era_is_a_finding() {
    let url = mock(|it| it.serve(&format!("{JSON}\r\nMcp-Session-Id: 1")));
    assert_eq!(brief(&probe(&[PATIENT, &url])), "sessions used 1");
}

#[test]
fn credentials_are_asked_for_and_sent() {
    let url = mock(|it| match it.head.contains("authorization: bearer x") {
        true => it.serve(JSON),
        false => it.reply("401 Unauthorized", ""),
    });
    let report = probe(&[PATIENT, &url]);
    assert_eq!(problems(&report), "unauthorized at server/discover");
    let report = probe(&[PATIENT, &url, "--header=Authorization: Bearer x"]);
    assert_eq!(report["verdict"], "pass");
}

#[test]
fn a_web_page_is_no_server() {
    let url = mock(|it| it.reply("200 OK\r\nContent-Type: text/html", "<p>Hello</p>"));
    let report = probe(&[PATIENT, &url]);
    assert_eq!(report["probe"]["revisions"], json!([]));
    assert_eq!(report["verdict"], "unknown");
}

#[test]
fn a_server_that_hangs_dies_or_floods_is_a_problem() {
    let stalls = mock(|it| {
        it.reply(EVENTS, "data: {");
        it.hang();
    });
    let floods = mock(|it| {
        it.reply(EVENTS, "");
        while it.stream.write_all(b"data: x\n\n").is_ok() {}
    });
    for (url, timeout, expected) in [
        (mock(Exchange::hang), "--timeout=1", "timeout at initialize"),
        (stalls, "--timeout=1", "timeout at initialize"),
        (mock(|_| {}), PATIENT, "closed at initialize"),
        (floods, PATIENT, "flood at server/discover"),
    ] {
        assert_eq!(problems(&probe(&[timeout, &url])), expected);
    }
}

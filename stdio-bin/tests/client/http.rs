//! `--url`, against canned responses and against `picomcp serve --http`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use crate::script::{discovery, handshake, text, tool};
use crate::{Ran, run};

/// Answers each POST with the next response, and any other request with 405.
struct Canned {
    url: String,
    /// Each request, with its head in one line.
    requests: Arc<Mutex<Vec<String>>>,
}

impl Canned {
    fn new(responses: Vec<String>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/mcp", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let (seen, mut responses) = (Arc::clone(&requests), responses.into_iter());
        thread::spawn(move || {
            for stream in listener.incoming() {
                let mut stream = BufReader::new(stream.unwrap());
                let lines = (&mut stream).lines().map_while(Result::ok);
                let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
                let length = head
                    .iter()
                    .find_map(|line| line.strip_prefix("Content-Length: "));
                let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
                stream.read_exact(&mut body).unwrap();
                seen.lock().unwrap().push(head.join("|") + "|");
                let response = match body.is_empty() {
                    true => refusal("405 Method Not Allowed"),
                    false => responses.next().unwrap_or_default(),
                };
                let _ = stream.get_mut().write_all(response.as_bytes());
            }
        });
        Self { url, requests }
    }

    fn run(&self, words: &[&str]) -> Ran {
        run(&[words, &["--url", &self.url]].concat(), &[""; 0])
    }

    fn requests(&self, start: &str) -> Vec<String> {
        let mut requests = self.requests.lock().unwrap().clone();
        requests.retain(|request| request.starts_with(start));
        requests
    }
}

fn response(status: &str, headers: &str, body: &str) -> String {
    format!(
        "HTTP/1.1 {status}\r\n{headers}Content-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

fn refusal(status: &str) -> String {
    let error = json!({"jsonrpc": "2.0", "id": null, "error": {"code": -32000, "message": "No"}});
    response(status, "", &error.to_string())
}

fn result(id: u32, result: Value, headers: &str) -> String {
    response(
        "200 OK",
        headers,
        &json!({"jsonrpc": "2.0", "id": id, "result": result}).to_string(),
    )
}

#[test]
fn a_call_has_its_headers_and_may_be_answered_by_events() {
    let schema = json!({"properties": {
        "city": {"type": "string", "x-mcp-header": "City"},
        "more": {"type": "object", "properties": {"n": {"type": "integer", "x-mcp-header": "N"}}},
        "absent": {"type": "string", "x-mcp-header": "Absent"},
    }});
    let events = format!(
        "\u{feff}: hello\r\n\r\nid: 1\r\ndata:\r\n\r\nevent: message\r\ndata: {{\"id\":3,\r\ndata:\"result\":{}}}\r\n\r\n",
        text("ok")
    );
    let server = Canned::new(vec![
        result(1, discovery(), ""),
        result(2, tool(schema), ""),
        response(
            "200 OK",
            "content-type: text/event-stream; charset=utf-8\r\n",
            &events,
        ),
    ]);
    let words = [
        "call",
        "t",
        "city=a\r\nX: y",
        r#"more={"n":7}"#,
        "-H",
        "Authorization: Bearer test",
    ];
    assert_eq!(server.run(&words).text(), "ok\n");
    let call = &server.requests("POST /mcp ")[2];
    for header in [
        "MCP-Protocol-Version: 2026-07-28",
        "Mcp-Method: tools/call",
        "Mcp-Name: t",
        "Mcp-Param-City: =?base64?YQ0KWDogeQ==?=",
        "Mcp-Param-N: 7",
        "Authorization: Bearer test",
    ] {
        assert!(call.contains(&format!("|{header}|")), "{call}");
    }
    assert!(!call.contains("Absent"));
}

#[test]
fn a_tool_with_a_bad_header_annotation_is_left_out() {
    for property in [
        json!({"type": "string", "x-mcp-header": "A\r\nB"}),
        json!({"type": "number", "x-mcp-header": "A"}),
        json!({"type": "array", "items": {"type": "string", "x-mcp-header": "A"}}),
    ] {
        let mut tools_only = discovery();
        tools_only["capabilities"] = json!({"tools": {}});
        let tools = tool(json!({"properties": {"p": property}}));
        let ran = Canned::new(vec![result(1, tools_only, ""), result(2, tools, "")]).run(&["list"]);
        assert!(ran.stderr.contains("the tool \"t\" is left out"), "{ran:?}");
        assert_eq!(ran.stdout, b"scripted 1 (MCP 2026-07-28)\n");
    }
}

#[test]
fn a_legacy_session_is_kept_and_ended() {
    let server = Canned::new(vec![
        refusal("400 Bad Request"),
        result(2, handshake(), "mcp-session-id: s1\r\n"),
        response("202 Accepted", "", ""),
        result(3, tool(json!({})), ""),
        result(4, text("ok"), ""),
    ]);
    assert_eq!(server.run(&["call", "t"]).text(), "ok\n");
    let session = "|MCP-Protocol-Version: 2025-06-18|Mcp-Session-Id: s1|";
    let carry = |start| {
        Vec::from_iter(
            server
                .requests(start)
                .iter()
                .map(|head| head.contains(session)),
        )
    };
    assert_eq!(carry("POST"), [false, false, true, true, true]);
    crate::wait_until(|| carry("DELETE") == [true]);
}

#[test]
fn no_request_overtakes_the_end_of_the_handshake() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    let client = thread::spawn(move || {
        run(&["call", "t", "--era=legacy", "--url", &url], &[""; 0]);
    });
    let mut initialize = listener.accept().unwrap().0;
    let handshake = result(1, handshake(), "");
    initialize.write_all(handshake.as_bytes()).unwrap();
    let mut initialized = listener.accept().unwrap().0;
    thread::sleep(std::time::Duration::from_millis(300));
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err(), "a request came too early");

    let accepted = response("202 Accepted", "", "");
    initialized.write_all(accepted.as_bytes()).unwrap();
    crate::wait_until(|| listener.accept().is_ok());
    drop(listener);
    client.join().unwrap();
}

#[test]
fn a_refusal_gives_its_status() {
    let twice = |response: String| Canned::new(vec![response; 2]).run(&["list"]);
    let challenge = response(
        "401 Unauthorized",
        "WWW-Authenticate: Bearer\r\n",
        "Who\x1b?",
    );
    twice(challenge).fails(
        3,
        "HTTP 401 Unauthorized, WWW-Authenticate: Bearer: Who\\u{1b}?",
    );
    twice(response(
        "307 Temporary Redirect",
        "Location: /mcp/\r\n",
        "",
    ))
    .fails(3, "Location: /mcp/");
    twice(refusal("403 Forbidden")).fails(3, "HTTP 403 Forbidden: No");
    twice(response("200 OK", "", "<html>")).fails(3, "no reply in it");
    twice(String::new()).fails(3, "HTTP");
}

#[test]
fn a_bad_url_or_header_is_refused_before_any_request() {
    let server = Canned::new(Vec::new());
    server
        .run(&["list", "-H", "A: b\r\nC: d"])
        .fails(2, "control character");
    server.run(&["list", "-H", "A"]).fails(2, "Name: value");
    for (url, cause) in [
        (server.url.replace("http://", ""), "starts with http://"),
        (server.url.replace("/mcp", "/a b"), "percent-encoded"),
        (server.url.replace("://", "://me:secret@"), "--header"),
    ] {
        run(&["list", "--url", &url], &[""; 0]).fails(2, cause);
    }
    assert_eq!(server.requests(""), [""; 0]);
}

#[cfg(feature = "http")]
#[test]
fn the_commands_own_server_is_served_in_both_eras() {
    struct Running(std::process::Child);
    impl Drop for Running {
        fn drop(&mut self) {
            let _ = self.0.kill();
            let _ = self.0.wait();
        }
    }

    let mut command = crate::picomcp(&["serve", "--http", "0"], &[""; 0]);
    let mut server = Running(
        command
            .stdout(std::process::Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let mut stdout = BufReader::new(server.0.stdout.take().unwrap()).lines();
    let url = stdout.next().unwrap().unwrap();
    for (era, version) in [(&[][..], "2026-07-28"), (&["--era=legacy"], "2025-11-25")] {
        let run = |words: &[&str]| run(&[words, era, &["--url", &url]].concat(), &[""; 0]);
        let listing = run(&["list"]).text();
        assert!(
            listing.contains(version) && listing.contains("add a=<integer>"),
            "{listing}"
        );
        assert_eq!(run(&["call", "add", "a=20", "b=22"]).text(), "42\n");
        assert_eq!(run(&["call", "wait", "ms=300"]).text(), "Waited 300 ms.\n");
        run(&["call", "note_set", "key=k", "value=é"]).text();
        run(&["call", "note_clear"]).fails(1, "pass --yes");
        assert_eq!(run(&["read", "note://k"]).text(), "é");
        assert_eq!(
            run(&["call", "note_clear", "--yes"]).text(),
            "Notes deleted: 1.\n"
        );
    }
}

//! The status that each kind of request gets, in both eras.

use crate::request::{Post, VERSION};
use crate::rig::{Rig, SERVER, check_fatal, check_refused};
use serde_json::json;

#[test]
fn a_result_is_json_of_a_stated_length() {
    let mut rig = Rig::new();
    let response = rig.ask(Post::echo("é\n\"😀"));
    assert_eq!(
        (response.text().as_str(), &response.json()["id"]),
        ("é\n\"😀", &json!(1))
    );
    assert_eq!(
        response.header("Content-Length"),
        Some(&*response.body.len().to_string())
    );
    let list = rig.ask(Post::modern("tools/list", json!({}))).json();
    assert_eq!(list["result"]["tools"][0]["name"], "echo");
}

#[test]
fn what_needs_no_reply_is_accepted() {
    let mut rig = Rig::new();
    for body in [
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 4, "result": {}}),
    ] {
        let response = rig.ask(Post::of(body));
        assert_eq!((response.status, response.body.as_str()), (202, ""));
    }
    rig.check_alive();
}

#[test]
fn what_needs_no_reply_must_name_a_revision_that_is_served() {
    let notification = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    let response = json!({"jsonrpc": "2.0", "id": 4, "result": {}});
    for body in [notification, response] {
        let post = |version| Post::of(&body).add(VERSION, version);
        for served in ["2025-06-18", "2026-07-28"] {
            assert_eq!(Rig::new().ask(post(served)).status, 202);
        }
        check_refused(post("1999-01-01"), 400, -32022, "1999-01-01");

        let mut bytes = body.to_string().into_bytes();
        let parsed = picomcp::json::parse(&mut bytes).unwrap();
        let unserved = post("1999-01-01");
        let mismatch = picomcp::http::check_headers(unserved.headers(), parsed, &SERVER);
        assert_eq!(mismatch.unwrap_err().code().0, -32022);
    }
}

#[test]
fn modern_errors_have_their_statuses_and_ids() {
    let list = || Post::modern("tools/list", json!({}));
    for (request, status, code, cause) in [
        (Post::modern("nope", json!({})), 404, -32601, "nope"),
        (Post::modern("ping", json!({})), 404, -32601, "removed"),
        (Post::call("nope", json!({})), 400, -32602, "nope"),
        (
            list().edit("clientCapabilities", "other"),
            400,
            -32602,
            "clientCapabilities",
        ),
        (
            list().edit("protocolVersion", "other"),
            400,
            -32602,
            "protocolVersion",
        ),
        (
            list().edit("2026", "2099").set(VERSION, "2099-07-28"),
            400,
            -32022,
            "2099-07-28",
        ),
        (list().edit("2.0", "1.0"), 400, -32600, "jsonrpc"),
    ] {
        assert_eq!(check_refused(request, status, code, cause).json()["id"], 1);
    }
    check_refused(Post::of("{]"), 400, -32700, "offset 1");
    check_refused(Post::of(""), 400, -32700, "offset 0");
    check_refused(Post::of("[]"), 400, -32600, "batches");
}

#[test]
fn what_handlers_cause_has_its_status() {
    let mut rig = Rig::new();
    rig.ask(Post::call("confirm", json!({})))
        .check_error(400, -32021, "elicitation");
    rig.ask(Post::call("forget", json!({})))
        .check_error(200, -32603, "reply");
    assert!(
        rig.ask(Post::call("echo", json!({})))
            .text()
            .contains("missing")
    );
    let able = Post::call("confirm", json!({})).edit("ies\":{", "ies\":{\"elicitation\":{}");
    let response = rig.ask(able);
    assert_eq!(
        (response.status, &response.json()["result"]["resultType"]),
        (200, &json!("input_required"))
    );
}

#[test]
fn legacy_clients_are_served_without_a_session() {
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {"elicitation": {}}});
    let mut rig = Rig::new();
    let response = rig.ask(Post::legacy("initialize", hello).without(VERSION));
    let result = &response.json()["result"];
    assert_eq!(result["protocolVersion"], "2025-06-18");
    assert_eq!(
        result["capabilities"]["tools"],
        json!({}),
        "there is no stream to hear changes on"
    );
    assert_eq!(response.header("Mcp-Session-Id"), None);

    let confirm = Post::legacy("tools/call", json!({"name": "confirm"}));
    rig.ask(confirm).check_error(200, -32603, "2026-07-28");

    let echo = || {
        Post::legacy(
            "tools/call",
            json!({"name": "echo", "arguments": {"text": "hi"}}),
        )
    };
    for request in [
        echo(),
        echo().without(VERSION),
        echo().add("Mcp-Session-Id", "old"),
    ] {
        let result = &Rig::new().ask(request).json()["result"];
        assert_eq!(
            *result,
            json!({"content": [{"type": "text", "text": "hi"}]})
        );
    }
    check_refused(Post::legacy("nope", json!({})), 200, -32601, "nope");
    check_refused(
        Post::legacy("tools/call", json!({"name": "nope"})),
        200,
        -32602,
        "nope",
    );
    check_refused(echo().set(VERSION, "1999-01-01"), 400, -32022, "1999-01-01");
}

#[test]
fn only_a_post_of_json_to_the_endpoint_is_served() {
    let echo = || Post::echo("hi");
    let bare = |line| {
        Post::of("")
            .without("Content-Length")
            .without("Content-Type")
            .line(line)
    };
    for line in [
        "GET /mcp HTTP/1.1",
        "DELETE /mcp HTTP/1.1",
        "OPTIONS /mcp HTTP/1.1",
    ] {
        let response = check_refused(bare(line), 405, -32600, "HTTP+SSE");
        assert_eq!(
            (response.header("Allow"), response.json().get("id")),
            (Some("POST"), None)
        );
    }
    check_refused(bare("GET /sse HTTP/1.1"), 404, -32600, "POST to /mcp");
    check_refused(echo().line("POST /mcp/x HTTP/1.1"), 404, -32600, "/mcp");
    check_refused(
        echo().set("Content-Type", "text/plain"),
        415,
        -32600,
        "application/json",
    );
    check_refused(
        echo().without("Content-Type"),
        415,
        -32600,
        "application/json",
    );
    check_refused(
        echo().add("Content-Encoding", "gzip"),
        415,
        -32600,
        "uncompressed",
    );
    check_refused(
        echo().set("Accept", "text/html"),
        406,
        -32600,
        "application/json",
    );
    check_fatal(
        echo().without("Content-Length"),
        411,
        -32600,
        "Content-Length",
    );
}

#[test]
fn head_gets_no_body() {
    let mut rig = Rig::new();
    rig.send("HEAD /mcp HTTP/1.1\r\nHost: localhost\r\n\r\n");
    let response = rig.latest();
    assert_eq!((response.status, response.body.as_str()), (405, ""));
    rig.check_alive();
}

#[test]
fn every_valid_spelling_gets_the_same_response() {
    let echo = || Post::echo("hi");
    let expected = Rig::new().ask(echo());
    let pretty = format!(
        "\u{feff}\r\n{:#}\r\n",
        echo().body.parse::<serde_json::Value>().unwrap()
    );
    for request in [
        echo().line("POST /mcp?x=1 HTTP/1.1").to_string(),
        echo()
            .line("POST http://localhost:8080/mcp HTTP/1.1")
            .to_string(),
        echo()
            .set("Content-Type", "Application/JSON ; charset=utf-8")
            .to_string(),
        echo().without("Accept").to_string(),
        echo().set("Accept", "*/*").to_string(),
        echo()
            .set("Accept", "text/*;q=0.5")
            .add("Accept", "application/json")
            .to_string(),
        echo().add("Content-Length", echo().body.len()).to_string(),
        echo()
            .add("Connection", "keep-alive")
            .add("Cookie", "é")
            .add("Empty", "")
            .to_string(),
        echo().body(pretty).to_string(),
        echo().head().replace("\r\n", "\n") + &echo().body,
        echo()
            .head()
            .replace(": ", ":\t ")
            .replace("Mcp-Name", "mcp-NAME")
            + &echo().body,
        format!("\r\n\n{}\r\n", echo()),
    ] {
        assert_eq!(Rig::new().ask(&request), expected, "{request}");
    }
}

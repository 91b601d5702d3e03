//! HTTP as clients really speak it.

use crate::request::Post;
use crate::response::{Response, text};
use crate::rig::{FRAME, LOCAL, Rig, SERVER, check_fatal, check_refused};
use picomcp::http::{Endpoint, Token};
use serde_json::json;

const GUARDED: Endpoint = LOCAL.tokens(&[Token::new("s3cret", "ada")]);
const ALLOW_ORIGIN: &str = "Access-Control-Allow-Origin";

fn reporting() -> Post {
    Post::call("stream", json!({"parts": ["a", "b"], "report": true}))
}

fn listen() -> Post {
    let filter = json!({"notifications": {"toolsListChanged": true}});
    Post::modern("subscriptions/listen", filter)
}

#[test]
fn a_client_that_takes_only_json_gets_its_answer_without_notifications() {
    for accept in [
        "application/json",
        "application/json, text/plain",
        "text/html,Application/JSON;charset=utf-8;q=0.9",
        "application/*",
        "application/json, */*;q=0",
        "*/*, text/event-stream; q=0.0",
    ] {
        let mut rig = Rig::new();
        let response = rig.ask(reporting().set("Accept", accept));
        assert_eq!(response.text(), "ab", "{accept}");
        rig.check_alive();
    }
    for accept in ["application/json, text/plain, */*", "*/*;q=0.01", ""] {
        let response = Rig::new().ask(reporting().set("Accept", accept));
        assert_eq!(response.events().len(), 2, "{accept}");
    }
}

#[test]
fn a_client_that_takes_only_json_gets_no_comments() {
    let mut rig = Rig::new();
    rig.send(Post::call("slow", json!({})).set("Accept", "application/json"));
    assert_eq!(rig.responses(), []);
    assert!(rig.mcp.engine().keep_alive());
    assert_eq!(rig.responses(), []);
    let reply = rig.mcp.resume(&SERVER, rig.tickets[0]).unwrap();
    reply.send("late").unwrap();
    assert_eq!(rig.latest().text(), "late");
}

#[test]
fn a_subscription_needs_a_stream() {
    let mut rig = Rig::new();
    let response = rig.ask(listen().set("Accept", "application/json"));
    response.check_error(406, -32600, "text/event-stream");
    assert_eq!(response.json()["id"], 1);
    // The table's one entry is free again.
    let acknowledged = rig.ask(listen().edit(r#""id":1"#, r#""id":2"#)).events();
    let method = &acknowledged[0]["method"];
    assert_eq!(method, "notifications/subscriptions/acknowledged");
}

#[test]
fn a_client_that_takes_only_streams_gets_its_answer_as_an_event() {
    let mut rig = Rig::new();
    for accept in ["text/event-stream", "*/*, application/json;q=0"] {
        let response = rig.ask(Post::echo("hi").set("Accept", accept));
        assert!(response.is_whole);
        assert_eq!(text(&response.events()[0]), "hi");
    }
    let neither = Post::echo("hi").set("Accept", "application/json;q=0, text/html");
    check_refused(neither, 406, -32600, "Accept");
}

#[test]
fn a_trailing_slash_or_a_query_names_the_same_endpoint() {
    for (path, same, others) in [
        ("/mcp", ["/mcp/", "/mcp/?a=/b", "/mcp?"], ["/mcp//", "/"]),
        ("/mcp/", ["/mcp", "/mcp/", "/mcp?a"], ["/mcp/a", "/mcpa"]),
        ("/", ["/", "/?a", "http://localhost"], ["/mcp", "//"]),
    ] {
        let mut rig = Rig::at(Endpoint::new(path));
        let mut ask = |target| rig.ask(Post::echo("").line(&format!("POST {target} HTTP/1.1")));
        assert_eq!(same.map(|target| ask(target).status), [200; 3], "{path}");
        assert_eq!(others.map(|target| ask(target).status), [404; 2], "{path}");
    }
}

fn preflight(origin: &str) -> String {
    format!(
        "OPTIONS /mcp HTTP/1.1\r\nHost: localhost\r\nOrigin: {origin}\r\n\
         Access-Control-Request-Method: POST\r\n\
         Access-Control-Request-Headers: authorization,content-type,mcp-param-region\r\n\r\n"
    )
}

#[test]
fn a_page_on_a_listed_origin_can_connect() {
    let mut rig = Rig::at(GUARDED.origins(&["https://App.example", "http://localhost:*"]));
    for origin in [
        "https://app.example",
        "http://localhost",
        "http://localhost:6274",
    ] {
        let answer = rig.ask(preflight(origin));
        assert_eq!((answer.status, answer.closes()), (204, false));
        assert_eq!(answer.header("Content-Length"), None);
        assert_eq!(answer.header(ALLOW_ORIGIN), Some(origin));
        let allowed = |what| answer.header(&format!("Access-Control-Allow-{what}"));
        assert_eq!(allowed("Methods"), Some("POST, GET, DELETE"));
        assert_eq!(allowed("Headers"), Some("Authorization, *"));

        // The page may read answers, streams and refusals alike.
        let known = |post: Post| post.add("Authorization", "Bearer s3cret");
        for (post, status) in [
            (known(Post::echo("hi")), 200),
            (known(reporting()), 200),
            (Post::echo("hi"), 401),
        ] {
            let response = rig.ask(post.add("Origin", origin));
            assert_eq!(response.status, status);
            assert_eq!(response.header(ALLOW_ORIGIN), Some(origin));
            assert_eq!(response.header("Access-Control-Expose-Headers"), Some("*"));
            assert_eq!(response.header("Vary"), Some("Origin"));
        }
    }
}

#[test]
fn no_other_client_gets_cors_headers() {
    let mut rig = Rig::new();
    rig.ask(preflight("http://localhost:1"));
    for (request, status) in [
        (Post::echo("hi").to_string(), 200),
        (preflight("http://other.example"), 403),
        (preflight("null"), 403),
        (Post::echo("").add("Origin", "null").to_string(), 403),
    ] {
        let response = rig.ask(request);
        assert_eq!(response.status, status);
        assert_eq!(response.header(ALLOW_ORIGIN), None);
    }
}

#[test]
fn a_long_header_that_is_never_read_is_skipped() {
    let expected = [Rig::new().ask(Post::echo("hi"))];
    // Some lengths put the line's ending at the very end of the buffer.
    for length in (FRAME - 120..FRAME + 2).chain([7000]) {
        let post = Post::echo("hi")
            .add("Cookie", "é".to_owned() + &"x".repeat(length))
            .add("Authorization", "x".repeat(length))
            .to_string();
        for size in [1, 100, post.len()] {
            let mut rig = Rig::new();
            rig.mcp.io().packets = post.as_bytes().chunks(size).map(Vec::from).collect();
            assert_eq!(rig.responses(), expected, "{length} in pieces of {size}");
        }
    }
}

#[test]
fn a_skipped_header_is_still_checked_and_counted() {
    let with = |name, end: &str| Post::echo("hi").add(name, "x".repeat(2 * FRAME) + end);
    check_fatal(with("Cookie", &"x".repeat(15_000)), 431, -32600, "16384");
    check_fatal(with("Cookie", "\rHost: a"), 400, -32600, "header");
    check_fatal(with("Cookie", "\0"), 400, -32600, "header");
    for name in ["Origin", "Mcp-Param-A", "Transfer-Encoding ", " Folded"] {
        check_fatal(with(name, ""), 431, -32600, "1024");
    }
    let token = Rig::at(GUARDED).ask(with("Authorization", ""));
    assert_eq!(token.status, 431);
}

#[test]
fn a_401_says_what_was_wrong_and_where_to_learn_more() {
    let challenge = |endpoint, credentials: Option<&str>| {
        let post = Post::echo("hi").add("Origin", "http://localhost");
        let post = credentials.into_iter().fold(post, |post, credentials| {
            post.add("Authorization", credentials)
        });
        let response: Response = Rig::at(endpoint).ask(post);
        response.header("WWW-Authenticate").map(str::to_owned)
    };
    let realm = r#"Bearer realm="mcp""#;
    let invalid = format!(r#"{realm}, error="invalid_token""#);
    assert_eq!(challenge(GUARDED, None).unwrap(), realm);
    assert_eq!(challenge(GUARDED, Some("Basic YTpi")).unwrap(), realm);
    assert_eq!(challenge(GUARDED, Some("Bearer old")).unwrap(), invalid);

    let described = GUARDED.resource_metadata("https://door.example/a?\"\\\r\né");
    let url = r#"resource_metadata="https://door.example/a?%22%5c%0d%0a%c3%a9""#;
    let both = challenge(described, Some("Bearer old")).unwrap();
    assert_eq!(both, format!("{invalid}, {url}"));
    let first = challenge(described, None).unwrap();
    assert_eq!(first, format!("{realm}, {url}"));
    assert_eq!(challenge(described, Some("Bearer s3cret")), None);
}

#[test]
fn http_1_0_needs_no_host() {
    let old = || Post::echo("hi").line("POST /mcp HTTP/1.0");
    assert_eq!(Rig::new().ask(old().without("Host")).text(), "hi");
    let response = Rig::new().ask(old().set("Host", "other.example"));
    response.check_error(403, -32600, "Host");
}

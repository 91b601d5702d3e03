//! Who is let in, and the habits of real clients.

use crate::client::{Request, notification, text};
use crate::command::serve;
use serde_json::json;

#[test]
fn the_habits_of_real_clients_are_served() {
    let (_process, site) = serve(&[]);
    let at = |target| {
        let mut request = Request::add();
        request.target = target;
        request
    };
    let mut old = Request::add().without("Host");
    old.version = "HTTP/1.0";
    let mut chunked = Request::add().with("Transfer-Encoding", "chunked");
    let (start, end) = chunked.body.split_at(16);
    chunked.body = format!("10\r\n{start}\r\n{:x}\r\n{end}\r\n0\r\n\r\n", end.len());
    for request in [
        Request::add().with("Accept", "application/json"),
        Request::add().with("Accept", "text/html, application/json;q=0.9"),
        Request::add().with("Accept", "*/*"),
        Request::add().without("Accept"),
        Request::add().with("Content-Type", "Application/JSON; charset=utf-8"),
        Request::add().with("Cookie", &"c".repeat(7000)),
        Request::add().with("Host", site.address()),
        at("/mcp/"),
        at("/mcp?key=1"),
        at("http://localhost/mcp/?key=1"),
        old,
        chunked,
    ] {
        let mut response = site.send(&request);
        assert_eq!(response.status, 200, "{}", request.head());
        assert_eq!(text(&response.next().unwrap()), "42");
    }
}

#[test]
fn a_refusal_names_its_cause() {
    let (_process, site) = serve(&[]);
    let mut elsewhere = Request::add();
    elsewhere.target = "/sse";
    let notice = Request::post(notification("initialized", json!({})));
    for (request, wanted, word) in [
        (Request::add().with("Host", "rebound.example"), 403, "Host"),
        (Request::add().without("Host"), 400, "Host"),
        (
            Request::add().with("Origin", "https://page.example"),
            403,
            "Origin",
        ),
        (Request::add().with("Origin", "null"), 403, "Origin"),
        (
            Request::bodiless("DELETE").with("Origin", "https://page.example"),
            403,
            "Origin",
        ),
        (
            Request::add().with("Content-Type", "text/plain"),
            415,
            "application/json",
        ),
        (Request::add().with("Accept", "text/html"), 406, "Accept"),
        (elsewhere, 404, "/mcp"),
        (Request::bodiless("PUT"), 405, "POST"),
        (Request::bodiless("GET"), 405, "HTTP+SSE"),
        (
            notice.with("MCP-Protocol-Version", "1999-01-01"),
            400,
            "1999-01-01",
        ),
    ] {
        let response = site.send(&request);
        assert_eq!(response.header("access-control-allow-origin"), None);
        let (status, _, cause) = response.refusal();
        assert!(
            status == wanted && cause.contains(word),
            "{status} {cause}\n{}",
            request.head()
        );
    }
}

#[test]
fn a_page_on_a_listed_origin_can_connect() {
    const ORIGIN: &str = "http://localhost:6274";
    let (_process, site) = serve(&[]);
    let preflight = Request::bodiless("OPTIONS")
        .with("Access-Control-Request-Method", "DELETE")
        .with(
            "Access-Control-Request-Headers",
            "content-type,mcp-param-region,mcp-session-id",
        );
    let response = site.send(&preflight.clone().with("Origin", ORIGIN));
    assert_eq!(response.status / 100, 2);
    assert_eq!(response.header("access-control-allow-origin"), Some(ORIGIN));
    assert!(
        response
            .header("access-control-allow-methods")
            .unwrap()
            .contains("DELETE")
    );
    let headers = response.header("access-control-allow-headers").unwrap();
    assert!(
        headers.contains("mcp-param-region") || headers.contains('*'),
        "{headers}"
    );

    let stranger = site.send(&preflight.with("Origin", "https://page.example"));
    assert_eq!(
        (
            stranger.status,
            stranger.header("access-control-allow-origin")
        ),
        (403, None)
    );

    for request in [
        Request::initialize(),
        Request::post("{"),
        Request::bodiless("PUT"),
    ] {
        let response = site.send(&request.with("Origin", ORIGIN));
        assert_eq!(response.header("access-control-allow-origin"), Some(ORIGIN));
        let exposed = response
            .header("access-control-expose-headers")
            .unwrap()
            .to_lowercase();
        assert!(
            exposed.contains("mcp-session-id") || exposed == "*",
            "{exposed}"
        );
    }
}

#[test]
fn a_body_is_invited_only_if_its_head_is_let_in() {
    let (_process, site) = serve(&[]);
    let request = Request::add().with("Expect", "100-continue");
    let mut connection = site.connect();
    connection.write(&request.head());
    let mut invitation = connection.response();
    assert_eq!(invitation.status, 100);
    invitation.connection.write(&request.body);
    assert_eq!(
        text(&invitation.connection.response().next().unwrap()),
        "42"
    );

    let mut connection = site.connect();
    connection.write(&request.with("Host", "rebound.example").head());
    assert_eq!(connection.response().status, 403);
}

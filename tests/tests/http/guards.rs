//! Who is let in, and what is refused before a body is read.

use crate::request::Post;
use crate::rig::{FRAME, LOCAL, Rig, check_fatal, check_refused};
use picomcp::http::{Endpoint, Token};
use serde_json::json;

const TOKENS: &[Token] = &[
    Token::new("s3cret", "ada"),
    Token::new("other", "bob"),
    Token::new("", "nobody"),
];

#[track_caller]
fn check_list(endpoint: Endpoint<'static>, header: &str, admitted: &[&str], refused: &[&str]) {
    let mut rig = Rig::at(endpoint);
    for value in admitted {
        assert_eq!(rig.ask(Post::echo(value).set(header, value)).text(), *value);
    }
    for value in refused {
        rig.ask(Post::echo(value).set(header, value))
            .check_error(403, -32600, header);
    }
    assert_eq!(rig.calls, admitted.len());
}

#[test]
fn hosts_are_checked_against_the_list() {
    let admitted = [
        "localhost",
        "LocalHost:1",
        "127.0.0.1:80",
        "[::1]",
        "[::1]:80",
    ];
    let refused = [
        "",
        "evil.example",
        "localhost.evil.example",
        "localhost:80@evil.example",
        "xlocalhost",
        "192.0.2.1",
    ];
    check_list(LOCAL, "Host", &admitted, &refused);
    let listed = LOCAL.hosts(&["door.local", "gate.local:81"]);
    check_list(
        listed,
        "Host",
        &["door.local:5", "gate.local:81"],
        &["localhost", "gate.local", "gate.local:810"],
    );
    let refused = ["", "192.0.2.1.evil.example", "dead.beef", "[evil.example]"];
    check_list(
        LOCAL.any_ip_address(),
        "Host",
        &["192.0.2.1:80", "[2001:db8::1]:80", "localhost"],
        &refused,
    );

    check_refused(Post::echo("").without("Host"), 400, -32600, "one Host");
    check_refused(
        Post::echo("").add("Host", "localhost"),
        400,
        -32600,
        "one Host",
    );
    check_refused(
        Post::echo("").line("POST http://evil.example/mcp HTTP/1.1"),
        403,
        -32600,
        "Host",
    );
}

#[test]
fn origins_are_checked_against_the_list() {
    let refused = [
        "null",
        "",
        "http://evil.example",
        "http://localhost.evil.example",
        "http://localhost:1.evil.example",
    ];
    check_list(
        LOCAL,
        "Origin",
        &["http://localhost", "http://127.0.0.1:6274"],
        &refused,
    );
    let listed = LOCAL
        .origins(&["https://app.example", "http://door.local:*"])
        .any_ip_address();
    let refused = [
        "https://app.example:8443",
        "http://app.example",
        "http://localhost",
        "http://192.0.2.1",
    ];
    check_list(
        listed,
        "Origin",
        &["https://app.example", "http://door.local:81"],
        &refused,
    );

    let twice = Post::echo("")
        .add("Origin", "http://evil.example")
        .add("Origin", "http://localhost");
    check_refused(twice, 403, -32600, "Origin");
}

#[test]
fn a_token_names_the_principal_of_its_own_request() {
    let who = |credentials: &str| Post::call("who", json!({})).add("Authorization", credentials);
    let mut rig = Rig::at(LOCAL.tokens(TOKENS));
    let pipelined = format!("{}{}", who("Bearer s3cret"), who("bearer  other"));
    let names: Vec<_> = rig
        .send(pipelined)
        .responses()
        .iter()
        .map(|response| response.text())
        .collect();
    assert_eq!(names, ["ada", "bob"]);

    let wrong = [
        "Bearer s3cre",
        "Bearer s3crett",
        "Bearer S3CRET",
        "Bearer ",
        "s3cret",
        "Basic s3cret",
    ]
    .map(who);
    let absent = Post::call("who", json!({}));
    let lost = absent.clone().line("GET /elsewhere HTTP/1.1");
    for request in wrong.into_iter().chain([absent, lost]) {
        let response = rig.ask(request);
        response.check_error(401, -32600, "token");
        assert!(response.header("WWW-Authenticate").is_some());
    }
    assert_eq!(rig.calls, 2);
    assert_eq!(
        Rig::at(LOCAL.tokens(&[])).ask(who("Bearer s3cret")).status,
        401
    );
    assert!(!format!("{:?}", LOCAL.tokens(TOKENS)).contains("s3cret"));
}

#[test]
fn without_tokens_the_application_names_the_principal() {
    let mut rig = Rig::new();
    rig.mcp.engine().set_principal("wifi");
    assert_eq!(
        rig.ask(Post::call("who", json!({})).add("Authorization", "Bearer x"))
            .text(),
        "wifi"
    );
}

#[test]
fn a_doubtful_length_closes_the_connection() {
    let echo = || Post::echo("hi");
    let length = echo().body.len();
    for value in [
        "",
        "-1",
        "+5",
        "0x10",
        "1 2",
        &format!("{length}, {length}"),
    ] {
        check_fatal(echo().set("Content-Length", value), 400, -32600, "length");
    }
    check_fatal(echo().add("Content-Length", 0), 400, -32600, "length");
    check_fatal(
        echo().chunked(9).add("Content-Length", length),
        400,
        -32600,
        "length",
    );
    check_fatal(
        echo().chunked(9).line("POST /mcp HTTP/1.0"),
        400,
        -32600,
        "length",
    );
    check_fatal(
        echo().chunked(9).add("Transfer-Encoding", "chunked"),
        501,
        -32600,
        "chunked",
    );
    for coding in ["gzip", "gzip, chunked", "xchunked"] {
        check_fatal(
            echo().chunked(9).set("Transfer-Encoding", coding),
            501,
            -32600,
            "chunked",
        );
    }
}

#[test]
fn a_malformed_head_closes_the_connection() {
    let echo = || Post::echo("hi");
    for line in [
        "POST /mcp",
        "POST  /mcp HTTP/1.1",
        "PRI * HTTP/2.0",
        "\u{16}\u{3}\u{1}",
        "{\"id\":1}",
    ] {
        check_fatal(echo().line(line), 400, -32600, "HTTP/1.1");
    }
    for (name, value) in [
        ("Content-Length ", "0"),
        (" Folded", "x"),
        ("A", "b\rHost: c"),
        ("A", "\0"),
        ("", "x"),
    ] {
        check_fatal(echo().add(name, value), 400, -32600, "header");
    }
    check_fatal(echo().set("Mcp-Name", "ec\u{1}ho"), 400, -32020, "Mcp-");
}

#[test]
fn a_head_may_outgrow_the_buffer_but_not_its_limits() {
    let padded = |lines| {
        (0..lines).fold(Post::echo("hi"), |post, _| {
            post.add("Padding", "x".repeat(489))
        })
    };
    assert_eq!(Rig::new().ask(padded(32)).text(), "hi");
    check_fatal(padded(33), 431, -32600, "16384");
    check_fatal("\r\n".repeat(9000), 431, -32600, "16384");
    check_fatal(
        Post::echo("hi").add("Accept", "x".repeat(FRAME)),
        431,
        -32600,
        "1024",
    );
    let kept = (0..3).fold(Post::echo("hi"), |post, _| {
        post.add("Mcp-Param-X", "x".repeat(400))
    });
    check_fatal(kept, 431, -32600, "1024");
}

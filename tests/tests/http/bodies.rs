//! How requests are cut out of the byte stream.

use crate::request::Post;
use crate::response::Response;
use crate::rig::{FRAME, LOCAL, Rig, check_fatal, check_refused, engine, leak};
use picomcp::Hub;
use serde_json::json;

/// Every form of request and of response, on one connection.
pub fn conversation() -> Vec<u8> {
    let requests = [
        Post::echo("first é"),
        Post::echo("second").chunked(7),
        Post::of(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#),
        Post::echo("lost")
            .line("POST /elsewhere HTTP/1.1")
            .chunked(100),
        Post::echo(&"x".repeat(FRAME)),
        Post::call("stream", json!({"parts": ["a", "", "b"], "report": true})),
        Post::call("stream", json!({"parts": ["\n", "c"]})),
        Post::echo("last").add("Connection", "TE, Close"),
        Post::echo("too late"),
    ];
    requests.map(|request| request.to_string()).concat().into()
}

pub fn serve<'a>(packets: impl IntoIterator<Item = &'a [u8]>, output: usize) -> Vec<u8> {
    let mut rig = Rig::on(engine(LOCAL, leak(Hub::new()), output));
    rig.mcp.io().packets = packets.into_iter().map(Vec::from).collect();
    rig.run().unwrap();
    assert!(rig.has_ended());
    rig.mcp.into_parts().0.written
}

#[test]
fn pipelined_requests_are_answered_in_order() {
    let responses = Response::all(&serve([&conversation()[..]], 64));
    let statuses: Vec<_> = responses.iter().map(|response| response.status).collect();
    assert_eq!(statuses, [200, 200, 202, 404, 413, 200, 200, 200]);
    assert_eq!(
        [0, 1, 6, 7].map(|at| responses[at].text()),
        ["first é", "second", "\nc", "last"]
    );
    assert_eq!(responses.iter().position(Response::closes), Some(7));
}

#[test]
fn no_boundary_changes_a_byte_of_the_output() {
    let input = conversation();
    let expected = serve([&input[..]], 4096);
    for at in 1..input.len() {
        assert!(
            serve([&input[..at], &input[at..]], 4096) == expected,
            "split at {at}"
        );
    }
    for size in 1..100 {
        assert!(
            serve(input.chunks(size), 5 + size) == expected,
            "pieces of {size}"
        );
    }
}

#[test]
fn chunks_may_have_extensions_and_trailers() {
    let body = Post::echo("hi").body;
    let (start, rest) = body.split_at(26);
    let chunks = format!(
        "001A;a=\"b\"\r\n{start}\r\n{:x}\r\n{rest}\r\n0;z\r\nMcp-Name: other\r\n\r\n",
        rest.len()
    );
    let mut rig = Rig::new();
    assert_eq!(rig.ask(Post::echo("").chunks(chunks)).text(), "hi");
    rig.check_alive();
}

#[test]
fn a_malformed_chunk_closes_the_connection() {
    for chunks in [
        "\r\n\r\n",
        "x\r\n",
        "-1\r\n",
        "2\n{}\n0\n\n",
        "2;a\n{}\r\n",
        "1\r\n{}\r\n",
        "2\r\n{}\n",
        "10000000000000000\r\n",
    ] {
        check_fatal(Post::echo("").chunks(chunks), 400, -32600, "chunk");
    }
    let endless = format!("1;{}\r\n \r\n", "x".repeat(500)).repeat(40);
    check_fatal(Post::echo("").chunks(endless), 431, -32600, "16384");
}

#[test]
fn the_body_and_the_mcp_headers_may_fill_the_buffer() {
    let head = Post::echo("").head();
    let kept = head
        .split_inclusive('\n')
        .filter(|line| line.to_lowercase().starts_with("mcp-"));
    let longest = "x".repeat(FRAME - kept.map(str::len).sum::<usize>() - Post::echo("").body.len());
    assert_eq!(Rig::new().ask(Post::echo(&longest)).text(), longest);
    check_refused(Post::echo(&(longest + "x")), 413, -32600, "1024");
    check_refused(
        Post::echo(&"x".repeat(5000)).chunked(300),
        413,
        -32600,
        "1024",
    );
}

#[test]
fn a_long_body_is_refused_before_all_of_it_comes() {
    let mut rig = Rig::new();
    let request = Post::echo(&"x".repeat(5000));
    let (start, rest) = request.body.split_at(2 * FRAME);
    assert_eq!(rig.ask(request.head() + start).status, 413);
    assert_eq!(rig.send(rest).responses().len(), 1);
    rig.check_alive();

    for length in ["1048577", "99999999999999999999999999"] {
        check_fatal(
            Post::echo("").set("Content-Length", length),
            413,
            -32600,
            "1024",
        );
    }
    check_fatal(
        Post::echo("").chunks("ffffffffffffffff\r\n"),
        413,
        -32600,
        "1024",
    );
}

#[test]
fn a_client_that_waits_is_told_to_continue() {
    let mut rig = Rig::new();
    let request = Post::echo("hi").add("Expect", "100-continue");
    assert_eq!(rig.ask(request.head()).status, 100);
    assert_eq!(rig.ask(&request.body).text(), "hi");
    check_fatal(
        request.set("Host", "evil.example").head(),
        403,
        -32600,
        "Host",
    );
}

#[test]
fn a_request_that_is_cut_short_never_runs() {
    for request in [
        Post::echo("hi").to_string(),
        Post::echo("hi").chunked(100).to_string(),
    ] {
        for length in 1..=request.len() {
            let mut rig = Rig::new();
            rig.mcp.io().ending = Some(Ok(0));
            let response = rig.ask(&request[..length]);
            if length == request.len() {
                assert_eq!(response.text(), "hi");
            } else {
                response.check_error(400, -32600, "cut short");
                assert_eq!(rig.calls, 0);
            }
            assert!(rig.has_ended());
        }
    }
}

#[test]
fn http_1_0_gets_no_chunks_and_one_response() {
    let mut rig = Rig::new();
    let request = Post::call("stream", json!({"parts": ["a", "b"]})).line("POST /mcp HTTP/1.0");
    let response = rig.ask(request);
    assert_eq!(
        (
            response.text().as_str(),
            response.header("Transfer-Encoding")
        ),
        ("ab", None)
    );
    assert!(rig.has_ended());
}

#[test]
fn a_reset_engine_forgets_half_a_request() {
    let mut rig = Rig::new();
    assert_eq!(rig.send(Post::echo("old").head()).responses(), []);
    rig.mcp.engine().reset();
    rig.check_alive();
}

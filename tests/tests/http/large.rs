//! Bodies that are longer than the frame buffer.

use crate::request::{Post, VERSION};
use crate::response::Response;
use crate::rig::*;
use crate::socket::Socket;
use picomcp::blocking::{Connection, Event};
use picomcp::{Engine, Hub, Server, StreamedText, Tools, Transport, Uploads};
use serde_json::json;

fn with_metadata(text: &str) -> Post {
    let meta = json!({"example.com/turn": {"trace": "t".repeat(7000), "dirty": [false, 1.5]}});
    Post::modern(
        "tools/call",
        json!({"name": "echo", "arguments": {"text": text}, "_meta": meta}),
    )
}

#[test]
fn foreign_metadata_is_dropped_as_it_passes() {
    let post = with_metadata("hi");
    let marked = post.clone().body(format!("\u{feff}{}", post.body));
    let chunked = [1, 7, 300, 5000]
        .into_iter()
        .chain(940..960)
        .map(|size| post.clone().chunked(size));
    let mut rig = Rig::new();
    for post in [post.clone(), marked].into_iter().chain(chunked) {
        assert_eq!(rig.ask(post).text(), "hi");
    }
    check_refused(post.edit("1.5", "1.e"), 400, -32700, "invalid JSON");
    check_refused(with_metadata(&"x".repeat(FRAME)), 413, -32600, "1024");
}

#[test]
fn a_legacy_client_may_repeat_its_version() {
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2025-11-25"});
    let post = Post::legacy(
        "tools/call",
        json!({"name": "echo", "arguments": {"text": "hi"}, "_meta": meta}),
    );
    assert_eq!(Rig::new().ask(post.clone()).text(), "hi");
    check_refused(
        post.set(VERSION, "2025-06-18"),
        400,
        -32020,
        "Protocol-Version",
    );
}

#[derive(Tools)]
#[allow(dead_code, reason = "its content comes as events")]
enum Store {
    /// Stores text.
    Store { data: StreamedText<2_000_000> },
}

/// The responses to `packets`, and what became of each upload.
fn upload(packets: &[&str]) -> (Vec<Response>, Vec<Option<String>>) {
    upload_to(engine(LOCAL, leak(Hub::new()), 64), packets)
}

pub fn upload_to(
    engine: Engine<'static, impl Transport<'static>>,
    packets: &[&str],
) -> (Vec<Response>, Vec<Option<String>>) {
    static SERVER: Server = Server::new("store", "1").tools(Store::LIST);
    let engine = engine.uploads(leak(Uploads::new()));
    let mut mcp = Connection::new(Socket::default(), engine);
    mcp.io()
        .packets
        .extend(packets.iter().map(|packet| packet.to_string().into()));
    let (mut staged, mut ends) = (Vec::new(), Vec::new());
    while mcp.poll().unwrap() {
        match mcp.next(&SERVER).unwrap() {
            Some(Event::Upload(piece)) => staged.extend(piece.bytes),
            Some(Event::UploadAborted) => ends.push(None),
            Some(Event::Call(reply)) => {
                ends.push(String::from_utf8(std::mem::take(&mut staged)).ok());
                reply.send("stored").unwrap();
            }
            _ => {}
        }
    }
    (Response::all(&mcp.io().written), ends)
}

#[test]
fn an_upload_is_known_by_its_header_when_its_name_comes_last() {
    for length in (600..900).step_by(7).chain([1_100_000]) {
        let data =
            String::from_iter((0..length).map(|place| char::from(b'a' + (place % 26) as u8)));
        let post = Post::call("store", json!({"data": data}));
        assert!(post.body.find("\"name\"") > post.body.find("\"data\""));
        for post in [post.clone(), post.chunked(length / 9)] {
            let (responses, ends) = upload(&[&post.to_string()]);
            assert_eq!(responses[0].text(), "stored");
            assert!(ends == [Some(data.clone())]);
        }
    }
}

#[test]
fn an_upload_whose_request_fails_is_aborted() {
    let post = Post::call("store", json!({"data": "x".repeat(9000)}));
    let (responses, ends) = upload(&[&post.clone().edit("\"store\"", "\"other\"").to_string()]);
    responses[0].check_error(400, -32020, "Mcp-Name");
    assert_eq!(ends, [None]);

    let (responses, ends) = upload(&[&post.to_string()[..5000], ""]);
    responses[0].check_error(400, -32600, "cut short");
    assert_eq!(ends, [None]);

    let (responses, ends) = upload(&[
        &post.clone().edit("xxxxxxxx", r"xxxxxx\q").to_string(),
        &post.to_string(),
    ]);
    responses[0].check_error(400, -32700, "JSON string");
    assert_eq!((responses[1].text(), ends.len()), ("stored".into(), 1));

    let (responses, ends) = upload(&[&post.without("Mcp-Name").to_string()]);
    responses[0].check_error(413, -32600, "send `name` before");
    assert_eq!(ends, []);
}

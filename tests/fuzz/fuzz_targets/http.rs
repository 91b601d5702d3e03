//! The HTTP binding on arbitrary bytes: well-formed responses, the same however the bytes arrive,
//! and no handler without the token.

#![no_main]

#[allow(dead_code, reason = "shared with the tests")]
#[path = "../../tests/http/response.rs"]
mod response;
#[path = "../../tests/http/socket.rs"]
mod socket;

use picomcp::blocking::{Connection, Event, Reply};
use picomcp::http::{Endpoint, Token};
use picomcp::{
    Buffers, Calls, Engine, Error, Hub, Progress, Resource, Server, Subscriptions, Ticket, Tools,
    kind,
};
use response::Response;
use serde_json::{Value, json};
use socket::Socket;

#[derive(Tools)]
enum Tool<'a> {
    /// Returns the text.
    Echo {
        #[schema(header = "Text")]
        text: &'a str,
        #[schema(header = "Times")]
        times: Option<u8>,
    },
    /// Is deferred.
    Slow,
    /// Is never answered.
    Forget,
}

static SERVER: Server = Server::new("fuzz", "1")
    .tools(Tool::LIST)
    .resources(&[Resource::new("a:b", "fails")]);
static ENDPOINT: Endpoint = Endpoint::new("/mcp")
    .any_ip_address()
    .tokens(&[Token::new("key", "owner")]);

libfuzzer_sys::fuzz_target!(init: picomcp_fuzz::sow(seeds()), |input: &[u8]| {
    let bytes = with_lengths(input);
    let written = serve(&bytes, usize::MAX, 4096);
    assert!(written == serve(&bytes, 1 + input.len() % 7, 6 + input.len() % 11));
    // The answer to `HEAD` states a length but has no body, which only its client can know.
    if !holds(&bytes, b"HEAD ") && !holds_vast_number(&bytes) {
        check(&Response::all(&written), holds(&bytes, b"key"));
    }
});

fn seeds() -> Vec<Vec<u8>> {
    let head = "POST /mcp HTTP/1.1\nHost: localhost\nAuthorization: Bearer key\nContent-Type: application/json\n";
    let frame =
        |method, params| json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    let legacy = |method, params| format!("{head}<{}>", frame(method, params));
    let modern = |method, mut params: Value, headers| {
        params["_meta"]["io.modelcontextprotocol/protocolVersion"] = "2026-07-28".into();
        params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
        let body = frame(method, params);
        format!("{head}MCP-Protocol-Version: 2026-07-28\nMcp-Method: {method}\n{headers}<{body}>")
    };
    let ping = frame("ping", json!({})).to_string();
    let chunks = format!("{:x};a\r\n{ping}\r\n0\r\nA: b\r\n\r\n", ping.len());
    let seeds = [
        modern(
            "tools/call",
            json!({"name": "echo", "arguments": {"text": "hi", "times": 2}, "_meta": {"progressToken": 1}}),
            "Mcp-Name: echo\nMcp-Param-Text: =?base64?aGk=?=\nMcp-Param-Times: 2.0\n",
        ),
        modern(
            "subscriptions/listen",
            json!({"notifications": {"toolsListChanged": true}}),
            "Origin: http://localhost:1\nAccept: text/*, application/json\n",
        ),
        legacy("tools/call", json!({"name": "slow"}))
            + &legacy("tools/call", json!({"name": "forget"})),
        legacy("resources/read", json!({"uri": "a:b"})),
        format!("{head}Expect: 100-continue\nTransfer-Encoding: chunked\n\n{chunks}"),
        "GET http://[::1]/mcp?a HTTP/1.0\nConnection: close\n\n".into(),
    ];
    seeds.map(Vec::from).into()
}

fn holds(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}

/// An id such as `1e999` is sent back as it came, and is more than serde_json can read.
fn holds_vast_number(bytes: &[u8]) -> bool {
    String::from_utf8_lossy(bytes)
        .split(|c| !"0123456789+-.eE".contains(c))
        .any(|number| number.parse().is_ok_and(f64::is_infinite))
}

/// Turns `<body>` into the end of a head and that body, so that mutating a body keeps its length right.
fn with_lengths(input: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for request in input.split(|byte| *byte == b'>') {
        let mut parts = request.splitn(2, |byte| *byte == b'<');
        bytes.extend(parts.next().unwrap());
        if let Some(body) = parts.next() {
            bytes.extend(format!("Content-Length: {}\r\n\r\n", body.len()).bytes());
            bytes.extend(body);
        }
    }
    bytes
}

fn check(responses: &[Response], has_token: bool) {
    for (place, response) in responses.iter().enumerate() {
        let is_last = place + 1 == responses.len();
        assert!(
            is_last || (response.is_whole && !response.closes()),
            "{response:?}"
        );
        assert!(has_token || response.status >= 400, "{response:?}");
        let frames = match response.header("Content-Type") {
            Some("text/event-stream") => response.events(),
            Some(_) if response.header("Content-Length").is_some() => vec![response.json()],
            // A streamed answer is readable if, and only if, it was finished.
            Some(_) => {
                let frame = serde_json::from_str(&response.body).ok();
                assert_eq!(
                    frame.is_some(),
                    !response.body.ends_with("torn") || !is_last,
                    "{response:?}"
                );
                frame.into_iter().collect()
            }
            None => Vec::new(),
        };
        assert!(frames.iter().all(|frame| frame["jsonrpc"] == "2.0"));
        assert!(
            frames
                .iter()
                .rev()
                .skip(1)
                .all(|frame| frame["method"].is_string())
        );
    }
}

fn serve(bytes: &[u8], packet: usize, output: usize) -> Vec<u8> {
    let hub: Hub = Hub::new();
    let (mut calls, mut subscriptions) = (Calls::<1>::new(&hub), Subscriptions::<1, 2>::new(&hub));
    let buffers = Buffers {
        frame: &mut [0; 512],
        output: &mut vec![0; output],
        scratch: &mut [],
    };
    let engine = Engine::http(buffers, &ENDPOINT)
        .calls(&mut calls)
        .subscriptions(&mut subscriptions);
    let packets = bytes.chunks(packet).map(Vec::from).collect();
    let mut mcp = Connection::new(
        Socket {
            packets,
            ending: Some(Ok(0)),
            ..Socket::default()
        },
        engine,
    );
    while mcp.wait().unwrap() {
        let ticket = match mcp.next(&SERVER).unwrap() {
            Some(Event::Call(reply)) => call(reply).unwrap(),
            Some(Event::Read(reply)) => {
                let mut stream = reply.stream_text().unwrap();
                stream.write("torn").unwrap();
                stream.fail("on purpose").unwrap();
                None
            }
            _ => None,
        };
        if let Some(ticket) = ticket {
            assert!(mcp.engine().keep_alive());
            mcp.flush(&SERVER).unwrap();
            mcp.resume(&SERVER, ticket).unwrap().send("done").unwrap();
        }
    }
    mcp.into_parts().0.written
}

fn call(mut reply: Reply<'_, kind::Call, Socket>) -> Result<Option<Ticket>, Error> {
    assert_eq!(reply.request().principal(), "owner");
    match reply.request().parse::<Tool>().unwrap() {
        Tool::Echo { text, times: None } => reply.send(text)?,
        Tool::Echo {
            text,
            times: Some(times),
        } => {
            reply.notify(Progress::new(1))?;
            let mut stream = reply.stream_text()?;
            (0..times % 4).try_for_each(|_| stream.write(text))?;
            stream.finish()?;
        }
        Tool::Slow => return Ok(reply.defer()),
        Tool::Forget => {}
    }
    Ok(None)
}

#![no_main]

//! Both readers of the checked link. The input is a list of parts, each a kind, a length and bytes.

#[allow(dead_code, unused_imports, reason = "only its reader is fuzzed")]
#[path = "../../../stdio-bin/src/bin/picomcp/bridge/machine/mod.rs"]
mod machine;

use std::time::Duration;

use machine::{Bridge, Input, Output, Peer, STDIO, Settings};
use picomcp::blocking::Connection;
use picomcp::{Buffers, Engine, Server, Tools};

const ETB: u8 = 0x17;
const ENQ: u8 = 0x05;
const DATA: u8 = 0xfc;
const REPORT: u8 = 0xfd;
const PING: &[u8] = b"{\"jsonrpc\":\"2.0\",\"id\":7,\"method\":\"ping\"}\n";
const CALL: &[u8] = br#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":{"text":"150"},"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}
"#;

#[derive(Tools)]
enum Tool<'a> {
    /// Returns the text.
    Echo { text: &'a str },
}

static SERVER: Server = Server::new("fuzz", "1").tools(Tool::LIST);

fn parts(mut input: &[u8]) -> Vec<(u8, &[u8])> {
    let mut parts = Vec::new();
    while let Some(&[kind, length]) = input.split_off(..2) {
        let length = input.len().min(length.into());
        parts.push((kind, input.split_off(..length).unwrap()));
    }
    parts
}

fn digits(value: u32, count: usize) -> Vec<u8> {
    Vec::from_iter((0..count).map(|place| 0x7c + (value >> (7 * place) & 0x7f) as u8))
}

fn piece(fields: &[&[u8]], ending: u8) -> Vec<u8> {
    let bytes = fields.concat();
    [&bytes[..], &digits(crc32fast::hash(&bytes), 5), &[ending]].concat()
}

fn opening() -> Vec<u8> {
    [vec![ETB], piece(&[b"1"], ENQ)].concat()
}

/// What the board writes, and the texts that its handler gets.
fn serve(input: &[u8]) -> (Vec<u8>, Vec<String>) {
    let buffers = Buffers {
        frame: &mut [0; 256],
        output: &mut [0; 32],
        scratch: &mut [],
    };
    let (mut output, mut texts) = (Vec::new(), Vec::new());
    let stream = picomcp::Duplex(input, &mut output);
    Connection::new(stream, Engine::checked(buffers))
        .serve::<Tool>(&SERVER, |Tool::Echo { text }, reply| {
            texts.push(text.to_owned());
            reply.send(text)
        })
        .unwrap();
    (output, texts)
}

/// After any bytes and any pieces, a plain client is served.
fn board_recovers(parts: &[(u8, &[u8])]) {
    let mut input = opening();
    for (number, &(kind, bytes)) in (0..).zip(parts) {
        input.extend(match kind % 4 {
            0 => bytes.to_vec(),
            1 => piece(&[bytes], ENQ),
            sort => piece(
                &[&digits(number % 64 + 64 * u32::from(sort - 2), 1), bytes],
                ETB,
            ),
        });
    }
    let (output, _) = serve(&[&input, &b"\n"[..], PING].concat());
    let last = output.trim_ascii_end().rsplit(|&byte| byte == b'\n').next();
    assert!(last.unwrap().starts_with(br#"{"jsonrpc":"2.0","id":7,"#));
}

/// With junk and damaged copies between its pieces, a call runs once and as it was sent.
fn board_is_not_misled(parts: &[(u8, &[u8])]) {
    let symbols = Vec::from_iter(CALL.iter().map(|&byte| match byte {
        b'{' => 0xc0,
        b'\n' => 0xc1,
        _ => byte,
    }));
    let chunks = (0..).zip(symbols.chunks(49));
    let pieces =
        Vec::from_iter(chunks.map(|(number, text)| piece(&[&digits(number, 1), text], ETB)));
    let mut input = opening();
    for (number, good) in pieces.iter().enumerate() {
        for &(kind, bytes) in parts.iter().skip(number).step_by(pieces.len()) {
            let mut copy = pieces[usize::from(kind) % pieces.len()].clone();
            let at = usize::from(kind) % copy.len();
            // A brace may rightly begin a plain line.
            copy.splice(at..at, bytes.iter().copied().filter(|&byte| byte != b'{'));
            input.extend(copy);
        }
        input.extend(good);
    }
    assert_eq!(serve(&input).1, ["150"]);
}

/// Whatever the board writes, the host gets JSON, and one reply to its request.
fn bridge_keeps_its_word(parts: &[(u8, &[u8])]) {
    let mut bridge = Bridge::new(Settings {
        timeout: Duration::from_secs(30),
        keepalive: None,
        byte_time: Duration::ZERO,
        seed: 0,
        requires_checked: false,
    });
    let (mut now, mut replies) = (Duration::ZERO, 0);
    let mut handle = |input, pause| {
        now += pause;
        let (mut outputs, mut written) = (bridge.handle(now, input), Vec::new());
        while let Some(output) = outputs.pop() {
            match output {
                Output::Board(bytes) => {
                    written.extend(bytes);
                    outputs.extend(bridge.handle(now, Input::Written));
                }
                Output::Host(_, line) => {
                    let mut line = line.into_bytes();
                    let members = picomcp::json::parse(&mut line).unwrap().as_object();
                    let mut ids = members.unwrap().filter(|(name, _)| *name == "id");
                    replies += usize::from(ids.any(|(_, id)| id.as_str() == Some("host")));
                }
                _ => {}
            }
        }
        written
    };
    let greeting = handle(Input::Opened(Peer::Board), Duration::ZERO);
    let opening = handle(Input::Board(serve(&greeting).0), Duration::ZERO);
    handle(Input::Board(serve(&opening).0), Duration::ZERO);
    let request = String::from_utf8_lossy(CALL).replace(r#""id":1"#, r#""id":"host""#);
    let sent = handle(Input::Host(STDIO, request.into()), Duration::ZERO);
    assert_eq!(sent.last(), Some(&ETB));
    let mut number = 0;
    for &(kind, bytes) in parts {
        number += u32::from(kind >> 6 == 3);
        let head = digits(number, 2);
        let wire = match kind % 4 {
            0 => bytes.to_vec(),
            1 => piece(&[&[REPORT], &head, bytes], b'\n'),
            2 => {
                let rest = bytes
                    .iter()
                    .map(|&byte| byte.clamp(0x20, 0xfb))
                    .chain([0x7c; 70]);
                piece(&[&[REPORT], &head, &Vec::from_iter(rest.take(70))], b'\n')
            }
            _ => {
                number += 1;
                piece(&[&[DATA], &head, bytes], b'\n')
            }
        };
        handle(
            Input::Board(wire),
            Duration::from_millis(u64::from(kind >> 2 & 15) * 10),
        );
    }
    for _ in 0..8 {
        handle(Input::Tick, Duration::from_secs(31));
    }
    assert_eq!(replies, 1);
}

fn seeds() -> Vec<Vec<u8>> {
    let part = |kind, bytes: &[u8]| [&[kind, bytes.len() as u8], bytes].concat();
    let reply = b"\xf6\xbf\x921,\"result\":\xc0}}\xc1";
    vec![
        part(0, CALL),
        part(2, b"\xf6\xbf\x927,\"method\":\"ping\"}\xc1"),
        [part(3, b"\"name\""), part(2, b"\xf7\x8e\x82\xc1")].concat(),
        [part(1, b"\x7d\x7c"), part(3, reply)].concat(),
        [part(0xc3, reply), part(2, b"\x7d\xbd")].concat(),
        part(1, b"\xbd\x7c"),
    ]
}

libfuzzer_sys::fuzz_target!(init: picomcp_fuzz::sow(seeds()), |input: &[u8]| {
    let parts = parts(input);
    board_recovers(&parts);
    board_is_not_misled(&parts);
    bridge_keeps_its_word(&parts);
});

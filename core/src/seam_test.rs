//! A transport that the engine has never heard of, to show that the seam is all that one needs.

use crate::blocking::{Connection, Event};
use crate::json::{Encode, Writer};
use crate::server::Transport;
use crate::transport::{Framing, Incoming, IncomingKind, Piece, Receiver};
use crate::{Calls, Duplex, Engine, Hub, Parking, Server, Tools};
use core::ops::Range;
use std::{format, string::String, vec::Vec};

/// Messages end with a zero byte. Those that go out are followed by the sum of their bytes.
struct Zeros {
    buffer: [u8; 512],
    length: usize,
    is_whole: bool,
    taken: usize,
}

impl Transport<'_> for Zeros {}

impl Receiver<'_> for Zeros {
    type Framing = Sum;

    fn space(&mut self) -> &mut [u8] {
        &mut self.buffer[self.length..=self.length]
    }
    fn received(&mut self, _: usize) {
        self.is_whole = self.buffer[self.length] == 0;
        self.length += usize::from(!self.is_whole);
    }
    fn lost(&mut self) {}
    fn set_ended(&mut self, _: bool) {}
    fn has_ended(&self) -> bool {
        false
    }
    fn is_ready(&self, _: &Sum) -> bool {
        self.is_whole
    }
    fn take(&mut self, _: &mut Sum) -> Incoming<'_> {
        self.taken = self.length;
        self.reset();
        Incoming::new(IncomingKind::Message, self.taken())
    }
    fn taken(&mut self) -> &mut [u8] {
        &mut self.buffer[..self.taken]
    }
    fn reset(&mut self) {
        (self.length, self.is_whole) = (0, false);
    }
}

struct Sum(u8);

impl Framing for Sum {
    const RESERVED: usize = 2;

    fn begin(&mut self, _: Piece, _: &dyn Encode) {}
    fn wrap(&self, piece: Piece, body: &dyn Encode, w: &mut Writer<'_>) {
        if piece.purpose.is_frame() {
            body.encode(w);
        }
    }
    fn encoded(&mut self, buffer: &mut [u8], fresh: Range<usize>, done: Option<Piece>) -> usize {
        self.0 = sum(self.0, &buffer[fresh.clone()]);
        if !done.is_some_and(|piece| piece.last && piece.purpose.is_frame()) {
            return fresh.end;
        }
        buffer[fresh.end..][..2].copy_from_slice(&[0, core::mem::take(&mut self.0)]);
        fresh.end + 2
    }
    fn reset(&mut self, _: bool) {}
}

fn sum(start: u8, bytes: &[u8]) -> u8 {
    bytes
        .iter()
        .fold(start, |sum, byte| sum.wrapping_add(*byte))
}

#[derive(Tools)]
enum Pump {
    /// Runs the pump, which takes a while.
    Run,
}

#[test]
fn another_transport_serves_a_legacy_question_and_a_deferred_call() {
    static SERVER: Server = Server::new("pump", "1").tools(Pump::LIST);
    static HUB: Hub = Hub::new();
    let input = [
        r#""id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{"elicitation":{}}}"#,
        "\"id\":2,\n\"method\":\"tools/call\",\"params\":{\"name\":\"run\"}",
        r#""id":1000000001,"result":{"action":"accept","content":{"confirm":true}}"#,
    ];
    let input = input
        .map(|members| format!("{{\"jsonrpc\":\"2.0\",{members}}}\0"))
        .concat();
    let (mut calls, mut parking) = (Calls::<1>::new(&HUB), Parking::new([0; 256]));
    let (mut output, mut written) = ([0; 16], [0; 1024]);
    let zeros = Zeros {
        buffer: [0; 512],
        length: 0,
        is_whole: false,
        taken: 0,
    };
    let engine = Engine::on(zeros, Sum(0), &mut output, &mut []);
    let engine = engine.calls(&mut calls).parking(&mut parking);
    let mut mcp = Connection::new(Duplex(input.as_bytes(), &mut written[..]), engine);
    let ticket = loop {
        assert_eq!(mcp.wait(), Ok(true));
        if let Some(Event::Call(reply)) = mcp.next(&SERVER).unwrap() {
            assert!(matches!(reply.request().parse::<Pump>(), Some(Pump::Run)));
            match reply.request().confirm("Sure?") {
                Ok(_) => break reply.defer().unwrap(),
                Err(question) => reply.send(question).unwrap(),
            }
        }
    };
    mcp.resume(&SERVER, ticket).unwrap().send("ran").unwrap();

    let (mut rest, mut messages) = (&written[..], Vec::new());
    while let Some(end @ 1..) = rest.iter().position(|&byte| byte == 0) {
        assert_eq!(rest[end + 1], sum(0, &rest[..end]));
        messages.push(String::from_utf8(rest[..end].to_vec()).unwrap());
        rest = &rest[end + 2..];
    }
    let [_, question, answer] = &messages[..] else {
        panic!("{messages:?}");
    };
    assert!(
        question.starts_with(r#"{"jsonrpc":"2.0","id":1000000001,"method":"elicitation/create","#)
    );
    assert_eq!(
        answer,
        r#"{"jsonrpc":"2.0","id":2,"result":{"content":[{"type":"text","text":"ran"}]}}"#
    );
    assert!(!messages.concat().contains('\n'));
}

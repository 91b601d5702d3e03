//! Counts the instructions of `minimal`'s tools.
//!
//! It prints the ticks of one parse beside serde-json-core's, and then serves and times each line.

#![no_std]
#![no_main]

use core::hint::black_box;
use embedded_io::Write;
use images::{Clock, Memory, read_line};
use microbit::Uart;
use nrf51_pac::Peripherals;
use picomcp::{Buffers, Engine, Server, Tools, blocking::Connection};
use serde::{Deserialize, Serialize};

const LINE: &[u8] = concat!(
    r#"{"method":"tools/call","params":{"name":"echo","arguments":{"text":"hello"},"_meta":{"#,
    r#""io.modelcontextprotocol/protocolVersion":"2026-07-28","#,
    r#""io.modelcontextprotocol/clientInfo":{"name":"client","version":"1.0.0"},"#,
    r#""io.modelcontextprotocol/clientCapabilities":{"elicitation":{"form":{}}}}},"#,
    r#""jsonrpc":"2.0","id":7}"#,
    "\n"
)
.as_bytes();
const _: () = assert!(LINE.len() == 311 + 1);
const FRAME: &[u8; 311] = LINE.first_chunk().unwrap();

#[derive(Serialize)]
struct Ticks {
    nothing: u32,
    thousand: u32,
    parse: u32,
    peer: u32,
}

/// The members that a server needs, in the one shape that this request has.
#[derive(Deserialize)]
struct Request<'a> {
    jsonrpc: &'a str,
    id: u32,
    method: &'a str,
    params: Params<'a>,
}

#[derive(Deserialize)]
struct Params<'a> {
    name: &'a str,
    arguments: Arguments<'a>,
    #[serde(rename = "_meta")]
    meta: Meta<'a>,
}

#[derive(Deserialize)]
struct Arguments<'a> {
    text: &'a str,
}

#[derive(Deserialize)]
struct Meta<'a> {
    #[serde(rename = "io.modelcontextprotocol/protocolVersion")]
    version: &'a str,
}

// The harness checks that these are the tools of `minimal`.
#[derive(Tools)]
enum Board<'a> {
    /// Returns the text unchanged.
    Echo { text: &'a str },
    /// Adds two integers.
    Add { a: i32, b: i32 },
    /// Switches the LED.
    SetLed {
        on: bool,
        /// In percent.
        #[schema(range = 0..=100, default = 100)]
        brightness: u8,
    },
}

static SERVER: Server = Server::new("microbit", "0.1.0").tools(Board::LIST);

/// From before the first read until the reply is flushed, with the buffers of `minimal`.
#[inline(never)]
fn call(clock: &Clock, uart: &mut Uart, line: &[u8]) {
    let buffers = Buffers {
        frame: &mut [0; 1024],
        output: &mut [0; 64],
        scratch: &mut [],
    };
    let mut mcp = Connection::new(Memory::new(clock, line), Engine::new(buffers));
    mcp.io().start();
    mcp.serve::<Board>(&SERVER, |tool, reply| match tool {
        Board::Echo { text } => reply.send(text),
        Board::Add { a, b } => reply.send(i64::from(a) + i64::from(b)),
        Board::SetLed { on, brightness } => {
            black_box((on, brightness));
            reply.send("ok")
        }
    })
    .unwrap();
    mcp.io().report(uart);
}

/// This also checks the envelope, the revision and the tool's schema, which the peer does not.
#[inline(never)]
fn parse(clock: &Clock) -> u32 {
    let mut engine = Engine::new(Buffers {
        frame: &mut [],
        output: &mut [],
        scratch: &mut [],
    });
    let mut frame = *FRAME;
    let mut length = 0;
    let ticks = clock.time(&mut || {
        let (request, is_call) = engine.__examine(black_box(&mut frame), &SERVER);
        if is_call && let Some(Board::Echo { text }) = request.parse::<Board>() {
            length = black_box(text).len();
        }
    });
    assert!(length == "hello".len());
    ticks
}

#[inline(never)]
fn peer(clock: &Clock) -> u32 {
    let frame = *FRAME;
    let mut length = 0;
    let ticks = clock.time(&mut || {
        if let Ok((request, _)) = serde_json_core::from_slice::<Request>(black_box(&frame)) {
            let params = request.params;
            black_box((request.jsonrpc, request.id, request.method));
            black_box((params.name, params.meta.version));
            length = black_box(params.arguments.text).len();
        }
    });
    assert!(length == "hello".len());
    ticks
}

#[cortex_m_rt::entry]
fn main() -> ! {
    // SAFETY: nothing else takes the peripherals.
    let chip = unsafe { Peripherals::steal() };
    let mut uart = Uart::new(chip.UART0, &chip.CLOCK, &chip.GPIO);
    let clock = Clock::start(chip.TIMER0);
    let ticks = Ticks {
        nothing: clock.time(&mut || ()),
        // SAFETY: these do nothing.
        thousand: clock.time(&mut || unsafe { core::arch::asm!(".rept 1000", "nop", ".endr") }),
        parse: parse(&clock),
        peer: peer(&clock),
    };
    let mut json = [0; 128];
    let length = serde_json_core::to_slice(&ticks, &mut json).unwrap();
    uart.write_all(&json[..length]).unwrap();
    uart.write_all(b"\n").unwrap();
    call(&clock, &mut uart, LINE);
    loop {
        let line = read_line(&mut uart);
        call(&clock, &mut uart, &line);
    }
}

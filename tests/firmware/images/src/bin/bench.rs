//! Times one `tools/call`, and serde-json-core on the same bytes, in ticks of TIMER0.
//!
//! Under `-icount`, ticks are proportional to instructions. It prints the reply, then the ticks.

#![no_std]
#![no_main]

use core::convert::Infallible;
use core::hint::black_box;
use embedded_io::{ErrorType, Read, Write};
use microbit::Uart;
use nrf51_pac::{Peripherals, TIMER0};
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
    call: u32,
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

struct Clock(TIMER0);

impl Clock {
    fn start(timer: TIMER0) -> Self {
        timer.bitmode.write(|w| w.bitmode()._32bit());
        // SAFETY: 0 is a prescaler, and 1 triggers a task.
        unsafe {
            timer.prescaler.write(|w| w.bits(0));
            timer.tasks_start.write(|w| w.bits(1));
        }
        Self(timer)
    }

    #[inline(never)]
    fn now(&self) -> u32 {
        // SAFETY: 1 triggers a task.
        self.0.tasks_capture[0].write(|w| unsafe { w.bits(1) });
        self.0.cc[0].read().bits()
    }

    #[inline(never)]
    fn time(&self, work: &mut dyn FnMut()) -> u32 {
        let start = self.now();
        black_box(work)();
        self.now() - start
    }
}

/// A stream in memory, which notes when it is first flushed.
struct Memory<'a> {
    clock: &'a Clock,
    input: &'a [u8],
    output: heapless::Vec<u8, 512>,
    flushed: Option<u32>,
}

impl ErrorType for Memory<'_> {
    type Error = Infallible;
}

impl Read for Memory<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Infallible> {
        self.input.read(buffer)
    }
}

impl Write for Memory<'_> {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        let start = self.output.len();
        self.output.spare_capacity_mut()[..bytes.len()].write_copy_of_slice(bytes);
        // SAFETY: those bytes have just been written.
        unsafe { self.output.set_len(start + bytes.len()) };
        Ok(bytes.len())
    }

    fn flush(&mut self) -> Result<(), Infallible> {
        self.flushed.get_or_insert_with(|| self.clock.now());
        Ok(())
    }
}

/// From before the first read until the reply is flushed, with the buffers of `minimal`.
#[inline(never)]
fn call(clock: &Clock, uart: &mut Uart) -> u32 {
    let memory = Memory {
        clock,
        input: black_box(LINE),
        output: heapless::Vec::new(),
        flushed: None,
    };
    let buffers = Buffers {
        frame: &mut [0; 1024],
        output: &mut [0; 64],
        scratch: &mut [],
    };
    let mut mcp = Connection::new(memory, Engine::new(buffers));
    let start = clock.now();
    mcp.serve::<Board>(&SERVER, |tool, reply| match tool {
        Board::Echo { text } => reply.send(text),
        Board::Add { a, b } => reply.send(i64::from(a) + i64::from(b)),
        Board::SetLed { on, brightness } => {
            black_box((on, brightness));
            reply.send("ok")
        }
    })
    .unwrap();
    uart.write_all(&mcp.io().output).unwrap();
    mcp.io().flushed.unwrap() - start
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
        call: call(&clock, &mut uart),
        parse: parse(&clock),
        peer: peer(&clock),
    };
    let mut json = [0; 128];
    let length = serde_json_core::to_slice(&ticks, &mut json).unwrap();
    uart.write_all(&json[..length]).unwrap();
    uart.write_all(b"\n").unwrap();
    loop {
        Uart::sleep();
    }
}

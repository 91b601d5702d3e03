//! Counts the instructions of `board`'s list and of its float. It serves and times each line.

#![no_std]
#![no_main]

#[expect(dead_code, reason = "only the schema of a pin is needed")]
#[path = "../../../../../core/examples/firmware/microbit/src/bin/board/pins.rs"]
mod pins;

use images::{Clock, Memory, read_line};
use microbit::Uart;
use picomcp::blocking::{Connection, Event};
use picomcp::{
    Buffers, Calls, Describe, Engine, Hub, Resource, Server, StreamedBytes, Structured,
    Subscriptions, Tools,
};
use pins::Pin;

// The harness checks that these are the tools of `board`.
#[expect(dead_code, reason = "most tools are only listed")]
#[derive(Tools)]
enum Tool<'a> {
    /// Returns the text unchanged.
    #[tool(read_only)]
    Echo { text: &'a str },
    /// Adds two integers.
    #[tool(read_only)]
    Add { a: i32, b: i32 },
    /// Says whether a pin is high or low.
    #[tool(read_only)]
    GpioRead { pin: Pin },
    /// Makes a pin an output, and drives it.
    #[tool(idempotent)]
    GpioWrite { pin: Pin, high: bool },
    /// Drives a pin high for a time, and then low. Cancelling ends the pulse early.
    Pulse {
        pin: Pin,
        /// Milliseconds.
        #[schema(range = 10..=60_000)]
        ms: u32,
    },
    /// Dims the LED, and returns the nearest level that it can show.
    #[tool(idempotent, output = Dimmed)]
    SetLedLevel {
        /// From dark to full brightness.
        #[schema(range = 0.0..=1.0)]
        level: f32,
    },
    /// Takes a file, and returns its length and CRC-32.
    Store { data: StreamedBytes<1_000_000> },
}

#[derive(Describe, serde::Serialize)]
struct Dimmed {
    percent: u8,
    level: f32,
}

const PINS_URI: &str = "gpio://pins";

static SERVER: Server = Server::new("microbit-board", "0.1.0")
    .tools(Tool::LIST)
    .resources(&[Resource::new(PINS_URI, "pins")
        .description("The levels of pins 0, 1 and 2, as three digits.")
        .mime_type("text/plain")]);

static HUB: Hub = Hub::new();

/// From before the first read until the reply is flushed, with the buffers and tables of `board`.
#[inline(never)]
fn serve(clock: &Clock, uart: &mut Uart, line: &[u8]) {
    let buffers = Buffers {
        frame: &mut [0; 1024],
        output: &mut [0; 64],
        scratch: &mut [0; 64],
    };
    let mut calls = Calls::<{ pins::COUNT }>::new(&HUB);
    let mut subscriptions = Subscriptions::<2, 2>::new(&HUB);
    let engine = Engine::new(buffers)
        .calls(&mut calls)
        .subscriptions(&mut subscriptions);
    let mut mcp = Connection::new(Memory::new(clock, line), engine);
    mcp.io().start();
    while mcp.wait().unwrap() {
        if let Some(Event::Call(reply)) = mcp.next(&SERVER).unwrap()
            && let Some(Tool::SetLedLevel { level }) = reply.request().parse::<Tool>()
        {
            let percent = (level * 100.0 + 0.5) as u8;
            let level = f32::from(percent) / 100.0;
            reply.send(Structured(Dimmed { percent, level })).unwrap();
        }
    }
    mcp.io().report(uart);
}

#[cortex_m_rt::entry]
fn main() -> ! {
    // SAFETY: nothing else takes the peripherals.
    let chip = unsafe { nrf51_pac::Peripherals::steal() };
    let mut uart = Uart::new(chip.UART0, &chip.CLOCK, &chip.GPIO);
    let clock = Clock::start(chip.TIMER0);
    loop {
        let line = read_line(&mut uart);
        serve(&clock, &mut uart, &line);
    }
}

//! Counts the instructions of `board`'s `store`, for a line that the harness has put into flash.

#![no_std]
#![no_main]

#[path = "../../../../../core/examples/firmware/microbit/src/bin/board/checksum.rs"]
mod checksum;

use checksum::Checksum;
use embedded_io::{ErrorType, Read};
use images::{Clock, Memory};
use microbit::Uart;
use picomcp::blocking::{Connection, Event};
use picomcp::{Buffers, Duplex, Engine, Server, StreamedBytes, Tools, Uploads};

const LINE: core::ops::Range<usize> = 0x1_0000..0x4_0000;

#[expect(dead_code, reason = "the bytes come as events")]
#[derive(Tools)]
enum Tool {
    /// Takes a file, and returns its length and CRC-32.
    Store { data: StreamedBytes<1_000_000> },
}

static SERVER: Server = Server::new("microbit-board", "0.1.0").tools(Tool::LIST);

/// Gives a byte at a time, as the UART does. That is the dearest way.
struct Trickle(&'static [u8]);

impl ErrorType for Trickle {
    type Error = core::convert::Infallible;
}

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Self::Error> {
        self.0.read(&mut buffer[..1])
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    // SAFETY: nothing else takes the peripherals.
    let chip = unsafe { nrf51_pac::Peripherals::steal() };
    let mut uart = Uart::new(chip.UART0, &chip.CLOCK, &chip.GPIO);
    let clock = Clock::start(chip.TIMER0);
    // SAFETY: this is flash, which nothing writes.
    let flash = unsafe { core::slice::from_raw_parts(LINE.start as *const u8, LINE.len()) };
    let line = flash.split_inclusive(|&byte| byte == b'\n').next().unwrap();

    let buffers = Buffers {
        frame: &mut [0; 1024],
        output: &mut [0; 64],
        scratch: &mut [0; 64],
    };
    let (mut uploads, mut upload) = (Uploads::new(), Checksum::default());
    let io = Duplex(Trickle(line), Memory::new(&clock, &[]));
    let mut mcp = Connection::new(io, Engine::new(buffers).uploads(&mut uploads));
    mcp.io().1.start();
    while mcp.wait().unwrap() {
        match mcp.next(&SERVER).unwrap() {
            Some(Event::Upload(piece)) => upload.add(piece),
            Some(Event::Call(reply)) => reply.send(format_args!("{upload}")).unwrap(),
            _ => {}
        }
    }
    mcp.io().1.report(&mut uart);
    loop {
        Uart::sleep();
    }
}

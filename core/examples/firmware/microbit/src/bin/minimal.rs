//! Three tools on the micro:bit's serial port.

#![no_std]
#![no_main]

use microbit::{Led, Uart};
use picomcp::blocking::Connection;
use picomcp::{Buffers, Engine, Server, Tools};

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

#[cortex_m_rt::entry]
fn main() -> ! {
    // SAFETY: nothing else takes the peripherals.
    let chip = unsafe { nrf51_pac::Peripherals::steal() };
    let uart = Uart::new(chip.UART0, &chip.CLOCK, &chip.GPIO);
    let mut led = Led::new(chip.TIMER2, &chip.GPIO);

    let buffers = Buffers {
        frame: &mut [0; 1024],
        output: &mut [0; 64],
        scratch: &mut [],
    };
    let mut mcp = Connection::new(uart, Engine::new(buffers));
    loop {
        // This returns only after a long run of line errors, as from an unplugged wire.
        _ = mcp.serve::<Board>(&SERVER, |tool, reply| match tool {
            Board::Echo { text } => reply.send(text),
            Board::Add { a, b } => reply.send(i64::from(a) + i64::from(b)),
            Board::SetLed { on, brightness } => {
                led.set(if on { brightness } else { 0 });
                reply.send("ok")
            }
        });
    }
}

//! GPIO, a float and a structured result, a deferred call, an upload, and a resource with subscriptions.

#![no_std]
#![no_main]

mod checksum;
mod clock;
mod pins;

use checksum::Checksum;
use microbit::{Led, Uart};
use picomcp::blocking::{CheckedConnection, Connection, Event, Reply};
use picomcp::{
    Buffers, Calls, Change, Describe, Engine, Error, Failure, Hub, Resource, Server, StreamedBytes,
    Structured, Subscriptions, Ticket, Tools, Uploads, kind,
};
use pins::{Pin, Pins};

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

#[derive(Clone, Copy)]
struct Pulse {
    ticket: Ticket,
    pin: Pin,
    began: u32,
    ms: u32,
}

struct Board {
    led: Led,
    pins: Pins,
    /// The levels that were last announced.
    levels: [u8; pins::COUNT],
    pulses: [Option<Pulse>; pins::COUNT],
    upload: Checksum,
}

impl Board {
    /// Does what is due, and then serves one request or sleeps until an interrupt.
    fn turn(&mut self, mcp: &mut CheckedConnection<Uart>) -> Result<(), Error> {
        let now = clock::now_ms();
        if let Some(ticket) = self.end_pulse(|pulse| now.wrapping_sub(pulse.began) > pulse.ms)
            && let Some(reply) = mcp.resume(&SERVER, ticket)
        {
            reply.send("done")?;
        }
        let levels = self.pins.levels();
        if core::mem::replace(&mut self.levels, levels) != levels {
            HUB.announce(Change::Resource(PINS_URI));
        }
        if !mcp.poll()? {
            Uart::sleep();
            return Ok(());
        }
        match mcp.next(&SERVER)? {
            Some(Event::Call(reply)) => self.call(reply)?,
            Some(Event::Read(reply)) => {
                reply.send(str::from_utf8(&self.pins.levels()).unwrap_or_default())?;
            }
            Some(Event::Cancelled(ticket)) => _ = self.end_pulse(|pulse| pulse.ticket == ticket),
            Some(Event::Upload(piece)) => self.upload.add(piece),
            _ => {}
        }
        Ok(())
    }

    fn call(&mut self, reply: Reply<kind::Call, Uart>) -> Result<(), Error> {
        let Some(tool) = reply.request().parse::<Tool>() else {
            return Ok(());
        };
        match tool {
            Tool::Echo { text } => reply.send(text),
            Tool::Add { a, b } => reply.send(i64::from(a) + i64::from(b)),
            Tool::GpioRead { pin } => reply.send(if self.pins.read(pin) { "high" } else { "low" }),
            Tool::GpioWrite { pin, .. } | Tool::Pulse { pin, .. } if self.is_pulsing(pin) => {
                reply.send(Failure("the pin is in a pulse: wait for it, or cancel it"))
            }
            Tool::GpioWrite { pin, high } => {
                self.pins.write(pin, high);
                reply.send("ok")
            }
            Tool::Pulse { pin, ms } => {
                if let Some(slot) = self.pulses.iter_mut().find(|slot| slot.is_none())
                    && let Some(ticket) = reply.defer()
                {
                    self.pins.write(pin, true);
                    let began = clock::now_ms();
                    *slot = Some(Pulse {
                        ticket,
                        pin,
                        began,
                        ms,
                    });
                }
                Ok(())
            }
            Tool::SetLedLevel { level } => {
                let percent = (level * 100.0 + 0.5) as u8;
                self.led.set(percent);
                let level = f32::from(percent) / 100.0;
                reply.send(Structured(Dimmed { percent, level }))
            }
            Tool::Store { data: _streamed } => reply.send(format_args!("{}", self.upload)),
        }
    }

    fn is_pulsing(&self, pin: Pin) -> bool {
        self.pulses.iter().flatten().any(|pulse| pulse.pin == pin)
    }

    fn end_pulse(&mut self, is_over: impl Fn(&Pulse) -> bool) -> Option<Ticket> {
        let mut slots = self.pulses.iter_mut();
        let pulse = slots.find_map(|slot| slot.take_if(|pulse| is_over(pulse)))?;
        self.pins.write(pulse.pin, false);
        Some(pulse.ticket)
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    // SAFETY: nothing else takes the peripherals.
    let chip = unsafe { nrf51_pac::Peripherals::steal() };
    let uart = Uart::new(chip.UART0, &chip.CLOCK, &chip.GPIO);
    let led = Led::new(chip.TIMER2, &chip.GPIO);
    let pins = Pins::new(chip.GPIO);
    clock::start(chip.TIMER1);
    let mut board = Board {
        led,
        levels: pins.levels(),
        pins,
        pulses: [None; pins::COUNT],
        upload: Checksum::default(),
    };

    let buffers = Buffers {
        frame: &mut [0; 1024],
        output: &mut [0; 64],
        scratch: &mut [0; 64],
    };
    let mut calls = Calls::<{ pins::COUNT }>::new(&HUB);
    let mut subscriptions = Subscriptions::<2, 2>::new(&HUB);
    let mut uploads = Uploads::new();
    let engine = Engine::checked(buffers)
        .calls(&mut calls)
        .subscriptions(&mut subscriptions)
        .uploads(&mut uploads);
    let mut mcp = Connection::new(uart, engine);
    loop {
        // A turn fails only after a long run of line errors, as from an unplugged wire.
        _ = board.turn(&mut mcp);
    }
}

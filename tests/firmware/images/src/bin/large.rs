//! Replies larger than the chip's RAM: a list of 40 tools, and a 64 KB image.

#![no_std]
#![no_main]

use microbit::Uart;
use picomcp::blocking::Connection;
use picomcp::{Buffers, Describe, Engine, Server, Tools};

#[derive(Describe, serde::Deserialize)]
#[expect(dead_code, reason = "these tools are only listed")]
struct Setting {
    /// Whether the channel drives its load. A channel that is off keeps its other settings.
    on: bool,
    /// The share of each period for which the load is driven, in percent.
    #[schema(range = 0..=100)]
    duty: u8,
    /// How long the channel takes to reach the new duty, in milliseconds.
    ramp_ms: Option<u16>,
}

macro_rules! rig {
    ($($channel:ident)*) => {
        #[derive(Tools)]
        #[expect(dead_code, reason = "these tools are only listed")]
        enum Rig {
            /// Takes a picture.
            Photo,
            $(
                /// Sets one channel of the rig.
                $channel(Setting),
            )*
        }
    };
}

rig! {
    Channel1 Channel2 Channel3 Channel4 Channel5 Channel6 Channel7 Channel8
    Channel9 Channel10 Channel11 Channel12 Channel13 Channel14 Channel15 Channel16
    Channel17 Channel18 Channel19 Channel20 Channel21 Channel22 Channel23 Channel24
    Channel25 Channel26 Channel27 Channel28 Channel29 Channel30 Channel31 Channel32
    Channel33 Channel34 Channel35 Channel36 Channel37 Channel38 Channel39
}

static SERVER: Server = Server::new("large", "0.1.0").tools(Rig::LIST);

#[cortex_m_rt::entry]
fn main() -> ! {
    // SAFETY: nothing else takes the peripherals.
    let chip = unsafe { nrf51_pac::Peripherals::steal() };
    let uart = Uart::new(chip.UART0, &chip.CLOCK, &chip.GPIO);
    let buffers = Buffers {
        frame: &mut [0; 1024],
        output: &mut [0; 64],
        scratch: &mut [],
    };
    let mut mcp = Connection::new(uart, Engine::new(buffers));
    loop {
        _ = mcp.serve::<Rig>(&SERVER, |tool, reply| {
            let Rig::Photo = tool else {
                return reply.send("ok");
            };
            let mut image = reply.stream_image("image/png")?;
            for row in 0..256 {
                image.write(core::array::from_fn::<u8, 256, _>(|x| {
                    ((row * 256 + x) % 251) as u8
                }))?;
            }
            image.finish()
        });
    }
}

//! The tools on a Raspberry Pi Pico's USB port, with Embassy.
//!
//! This has run under the emulator rp2040js, but not on hardware.

#![no_std]
#![no_main]

use embassy_executor::Spawner;
use embassy_rp::adc::{self, Adc};
use embassy_rp::gpio::{Level, Output};
use embassy_rp::{bind_interrupts, peripherals, usb};
use picomcp::asynch::Connection;
use picomcp::usb::{CdcAcm, State};
use picomcp::{Buffers, Checked, Engine, Tables};
use tools::{App, Board, HUB, SERVER};

bind_interrupts!(struct Irqs {
    USBCTRL_IRQ => usb::InterruptHandler<peripherals::USB>;
});

struct Pico {
    led: Output<'static>,
    adc: Adc<'static, adc::Blocking>,
    sensor: adc::Channel<'static>,
}

impl Board for Pico {
    fn set_led(&mut self, on: bool) {
        self.led.set_level(on.into());
    }

    fn led(&self) -> bool {
        self.led.is_set_high()
    }

    fn celsius(&mut self) -> Option<f32> {
        let volts = f32::from(self.adc.blocking_read(&mut self.sensor).ok()?) * 3.3 / 4096.0;
        Some(27.0 - (volts - 0.706) / 0.001721)
    }
}

#[embassy_executor::main]
async fn main(_spawner: Spawner) {
    let chip = embassy_rp::init(Default::default());
    let mut app = App(Pico {
        // A Pico W has no LED on this pin: wire one to another.
        led: Output::new(chip.PIN_25, Level::Low),
        adc: Adc::new_blocking(chip.ADC, Default::default()),
        sensor: adc::Channel::new_temp_sensor(chip.ADC_TEMP_SENSOR),
    });

    // These are pid.codes' ids for testing. A product needs its own.
    let mut config = embassy_usb::Config::new(0x1209, 0x0001);
    config.product = Some(env!("CARGO_PKG_NAME"));
    let (mut descriptors, mut bos, mut control) = ([0; 256], [0; 32], [0; 128]);
    let mut state = State::default();
    let driver = usb::Driver::new(chip.USB, Irqs);
    let mut builder = embassy_usb::Builder::new(
        driver,
        config,
        &mut descriptors,
        &mut bos,
        &mut [],
        &mut control,
    );
    let port = CdcAcm::new(&mut builder, &mut state);

    let buffers = Buffers {
        frame: &mut [0; 8192],
        output: &mut [0; 64],
        scratch: &mut [0; 1024],
    };
    let mut tables: Tables = Tables::new(&HUB);
    // USB holds the host back by itself, so the bridge may send well ahead.
    let engine = Engine::<Checked>::checked_with_credit(buffers, 1024);
    let mut mcp = Connection::new(port, engine.tables(&mut tables));
    let server = async {
        loop {
            // This returns when the client has gone, and has forgotten it.
            _ = mcp.run(&SERVER, &mut app).await;
        }
    };
    embassy_futures::join::join(builder.build().run(), server).await;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    cortex_m::peripheral::SCB::sys_reset()
}

//! The tools on an ESP32-C6-DevKitC-1's port marked USB, with esp-hal.
//!
//! This has been linked, but not run. The USB Serial/JTAG driver does not tell when the port is closed,
//! so what one client leaves is still there for the next.

#![no_std]
#![no_main]

use esp_hal::gpio::Level::{High, Low};
use esp_hal::rmt::{Channel, PulseCode, Rmt, Tx, TxChannelConfig, TxChannelCreator};
use esp_hal::tsens::TemperatureSensor;
use esp_hal::usb::usb_serial_jtag::UsbSerialJtag;
use esp_hal::{Blocking, time::Rate};
use picomcp::asynch::Connection;
use picomcp::{Buffers, Engine, Tables};
use tools::{App, Board, HUB, SERVER};

esp_bootloader_esp_idf::esp_app_desc!();

struct DevKit {
    /// The LED is a WS2812, which takes its colour as pulses.
    pulses: Channel<'static, Blocking, Tx>,
    is_lit: bool,
    sensor: TemperatureSensor<'static>,
}

impl Board for DevKit {
    fn set_led(&mut self, on: bool) {
        // Green, red and blue, from the top bit down, in ticks of 12.5 ns. Each gets 15 of 255.
        let mut codes = [PulseCode::end_marker(); 25];
        for (bit, code) in codes[..24].iter_mut().enumerate() {
            let high = if on && bit % 8 >= 4 { 64 } else { 28 };
            *code = PulseCode::new(High, high, Low, 100 - high);
        }
        let sending = self.pulses.reborrow().transmit(&codes);
        if sending.is_ok_and(|sending| sending.wait().is_ok()) {
            self.is_lit = on;
        }
    }

    fn led(&self) -> bool {
        self.is_lit
    }

    fn celsius(&mut self) -> Option<f32> {
        Some(self.sensor.get_temperature().to_celsius())
    }
}

#[esp_hal::main]
fn main() -> ! {
    let chip = esp_hal::init(Default::default());
    let rmt = Rmt::new(chip.RMT, Rate::from_mhz(80)).unwrap();
    let config = TxChannelConfig::default()
        .with_clk_divider(1)
        .with_idle_output(true);
    let mut app = App(DevKit {
        pulses: rmt
            .channel0
            .configure_tx(&config)
            .unwrap()
            .with_pin(chip.GPIO8),
        is_lit: false,
        sensor: TemperatureSensor::new(chip.TSENS, Default::default()).unwrap(),
    });

    let port = UsbSerialJtag::new(chip.USB_DEVICE).into_async();
    let buffers = Buffers {
        frame: &mut [0; 8192],
        output: &mut [0; 64],
        scratch: &mut [0; 1024],
    };
    let mut tables: Tables = Tables::new(&HUB);
    let mut mcp = Connection::new(port, Engine::checked(buffers).tables(&mut tables));
    loop {
        // This spins while it waits. For sleep and other tasks, await it on esp-rtos's executor.
        _ = embassy_futures::block_on(mcp.run(&SERVER, &mut app));
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    esp_hal::system::software_reset()
}

//! The tools on a Raspberry Pi Pico's USB port, served from the interrupt of an RTIC application.
//!
//! This has run under the emulator rp2040js, but not on hardware.

#![no_std]
#![no_main]

use embedded_hal::digital::OutputPin;
use embedded_io::Write;
use picomcp::blocking::{Handler, Reply};
use picomcp::{Decimal, Error, Failure, Server, Tools, kind};
use rp2040_hal::adc::{Adc, TempSense};
use rp2040_hal::gpio::{FunctionSioOutput, Pin, PullDown, bank0::Gpio25};
use tools::Tool;

#[unsafe(link_section = ".boot2")]
#[used]
static BOOT2: [u8; 256] = rp2040_boot2::BOOT_LOADER_W25Q080;

static SERVER: Server = Server::new("pico-rtic", "0.1.0").tools(Tool::LIST);

pub struct Pico {
    led: Pin<Gpio25, FunctionSioOutput, PullDown>,
    adc: Adc,
    sensor: TempSense,
}

impl Handler for Pico {
    type Tools = Tool;

    fn call(&mut self, tool: Tool, reply: Reply<kind::Call, impl Write>) -> Result<(), Error> {
        match tool {
            Tool::SetLed { on } => {
                let Ok(()) = self.led.set_state(on.into());
                reply.send("ok")
            }
            Tool::ReadTemperature => match self.adc.read(&mut self.sensor) {
                Ok(raw) => {
                    let volts = f32::from(raw) * 3.3 / 4096.0;
                    reply.send(Decimal::new(27.0 - (volts - 0.706) / 0.001721, 1))
                }
                Err(_) => reply.send(Failure("The sensor gave no reading.")),
            },
        }
    }
}

#[rtic::app(device = rp2040_hal::pac)]
mod app {
    use super::{Pico, SERVER};
    use picomcp::{Buffers, Engine, blocking::Connection, usb::Serial};
    use rp2040_hal::{self as hal, usb::UsbBus};
    use usb_device::{bus::UsbBusAllocator, prelude::*};

    #[shared]
    struct Shared {}

    #[local]
    struct Local {
        pico: Pico,
        mcp: Connection<'static, Serial<'static, UsbBus>>,
    }

    #[init(local = [
        bus: Option<UsbBusAllocator<UsbBus>> = None,
        frame: [u8; 8192] = [0; 8192],
        output: [u8; 64] = [0; 64],
    ])]
    fn init(cx: init::Context) -> (Shared, Local) {
        let mut chip = cx.device;
        let resets = &mut chip.RESETS;
        let mut watchdog = hal::Watchdog::new(chip.WATCHDOG);
        let clocks = hal::clocks::init_clocks_and_plls(
            12_000_000,
            chip.XOSC,
            chip.CLOCKS,
            chip.PLL_SYS,
            chip.PLL_USB,
            resets,
            &mut watchdog,
        )
        .unwrap();
        let gpio = hal::Sio::new(chip.SIO).gpio_bank0;
        let pins = hal::gpio::Pins::new(chip.IO_BANK0, chip.PADS_BANK0, gpio, resets);
        let mut adc = hal::Adc::new(chip.ADC, resets);
        let sensor = adc.take_temp_sensor().unwrap();
        let pico = Pico {
            led: pins.gpio25.into_push_pull_output(),
            adc,
            sensor,
        };

        let bus = UsbBus::new(
            chip.USBCTRL_REGS,
            chip.USBCTRL_DPRAM,
            clocks.usb_clock,
            true,
            resets,
        );
        let bus = cx.local.bus.insert(UsbBusAllocator::new(bus));
        let port = usbd_serial::SerialPort::new(bus);
        // These are pid.codes' ids for testing. A product needs its own.
        let device = UsbDeviceBuilder::new(bus, UsbVidPid(0x1209, 0x0001)).composite_with_iads();
        let port = Serial::new(device.max_packet_size_0(64).unwrap().build(), port);
        let buffers = Buffers {
            frame: cx.local.frame,
            output: cx.local.output,
            scratch: &mut [],
        };
        let mcp = Connection::new(port, Engine::new(buffers));
        (Shared {}, Local { pico, mcp })
    }

    #[idle]
    fn idle(_: idle::Context) -> ! {
        loop {
            cortex_m::asm::wfi();
        }
    }

    /// Tasks of a higher priority interrupt this one, however long a reply takes.
    #[task(binds = USBCTRL_IRQ, priority = 1, local = [pico, mcp])]
    fn usb(cx: usb::Context) {
        while cx.local.mcp.run_once(&SERVER, cx.local.pico) != Ok(false) {}
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    cortex_m::peripheral::SCB::sys_reset()
}

//! A server on usb-device and usbd-serial.

use crate::host::Bus;
use crate::{HUB, SERVER, Tool};
use embedded_io::Write;
use picomcp::blocking::{Connection, Event, Handler, Reply};
use picomcp::usb::Serial;
use picomcp::{Buffers, Engine, Tables, kind};
use std::mem::take;
use usb_device::bus::{PollResult, UsbBus, UsbBusAllocator};
use usb_device::endpoint::{EndpointAddress, EndpointType};
use usb_device::prelude::*;
use usb_device::{Result, UsbDirection};

const BULK: usize = 2;

pub fn device(bus: Bus) {
    let allocator = UsbBusAllocator::new(bus.clone());
    let port = usbd_serial::SerialPort::new(&allocator);
    let device = UsbDeviceBuilder::new(&allocator, UsbVidPid(0x1209, 1)).build();
    let buffers = Buffers {
        frame: &mut [0; 700],
        output: &mut [0; 64],
        scratch: &mut [],
    };
    let mut tables: Tables = Tables::new(&HUB);
    let mut mcp = Connection::new(
        Serial::new(device, port),
        Engine::new(buffers).tables(&mut tables),
    );
    loop {
        if let Err(error) = mcp.run_once(&SERVER, &mut bus.clone()) {
            crate::hung_up(&bus, error);
        }
    }
}

type Handled = std::result::Result<(), picomcp::Error>;

impl Handler for Bus {
    type Tools = Tool<'static>;

    fn call(&mut self, tool: Tool, reply: Reply<kind::Call, impl Write>) -> Handled {
        match tool {
            Tool::Echo { text } => reply.send(text),
            Tool::Defer => self.with(|wires| {
                wires.deferred = reply.defer();
                Ok(())
            }),
            Tool::Block => unreachable!("the device would not be polled"),
        }
    }

    fn event(&mut self, event: Event<impl Write>) -> Handled {
        if let Event::Cancelled(ticket) = event {
            self.with(|wires| wires.deferred.take_if(|deferred| *deferred == ticket));
        }
        Ok(())
    }
}

impl UsbBus for Bus {
    const QUIRK_SET_ADDRESS_BEFORE_STATUS: bool = true;

    fn alloc_ep(
        &mut self,
        direction: UsbDirection,
        _: Option<EndpointAddress>,
        kind: EndpointType,
        _: u16,
        _: u8,
    ) -> Result<EndpointAddress> {
        let index = match kind {
            EndpointType::Control => 0,
            EndpointType::Bulk => BULK,
            _ => 1,
        };
        Ok(EndpointAddress::from_parts(index, direction))
    }

    fn write(&self, address: EndpointAddress, packet: &[u8]) -> Result<usize> {
        self.with(|wires| {
            match address.index() {
                0 => wires.accepted = true,
                _ if wires.reset || wires.to_host.is_some() => return Err(UsbError::WouldBlock),
                _ => wires.to_host = Some(packet.to_vec()),
            }
            Ok(packet.len())
        })
    }

    fn read(&self, address: EndpointAddress, buffer: &mut [u8]) -> Result<usize> {
        let packet = self.with(|wires| match address.index() {
            0 => wires.setup.take().map(Vec::from),
            _ => wires.to_device.take(),
        });
        let packet = packet.ok_or(UsbError::WouldBlock)?;
        buffer[..packet.len()].copy_from_slice(&packet);
        Ok(packet.len())
    }

    fn poll(&self) -> PollResult {
        self.exit_if_stopped();
        std::thread::sleep(std::time::Duration::from_micros(50));
        self.with(|wires| {
            if take(&mut wires.reset) {
                return PollResult::Reset;
            }
            PollResult::Data {
                ep_out: u16::from(wires.to_device.is_some()) << BULK,
                ep_in_complete: u16::from(take(&mut wires.sent)) << BULK,
                ep_setup: wires.setup.is_some().into(),
            }
        })
    }

    fn is_stalled(&self, _: EndpointAddress) -> bool {
        false
    }

    fn enable(&mut self) {}
    fn reset(&self) {}
    fn set_device_address(&self, _: u8) {}
    fn set_stalled(&self, _: EndpointAddress, _: bool) {}
    fn suspend(&self) {}
    fn resume(&self) {}
}

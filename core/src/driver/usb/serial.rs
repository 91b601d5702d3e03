//! The adapter for usbd-serial.

use super::hangup::Hangup;
use embedded_io::{ErrorKind, ErrorType, Read, ReadReady, Write};
use usb_device::UsbError;
use usb_device::bus::UsbBus;
use usb_device::class::UsbClass;
use usb_device::device::{UsbDevice, UsbDeviceState};
use usbd_serial::SerialPort;

/// A usb-device device whose only class is a usbd-serial port.
///
/// Every read and write polls the device, and spins until it can go on. usb-device wants a poll every
/// 10 ms, so call [`run_once`](crate::blocking::Connection::run_once) from the USB interrupt or a
/// main loop, and defer slow calls.
///
/// ```
/// use picomcp::{Engine, blocking::Connection, usb::Serial};
/// use usb_device::{bus::UsbBus, bus::UsbBusAllocator, prelude::*};
///
/// fn connect<'a, B: UsbBus>(bus: &'a UsbBusAllocator<B>, engine: Engine<'a>) -> Connection<'a, Serial<'a, B>> {
///     let port = usbd_serial::SerialPort::new(bus);
///     let device = UsbDeviceBuilder::new(bus, UsbVidPid(0x1209, 0x0001)).composite_with_iads().build();
///     Connection::new(Serial::new(device, port), engine)
/// }
/// ```
pub struct Serial<'a, B: UsbBus> {
    device: UsbDevice<'a, B>,
    port: SerialPort<'a, B>,
    hangup: Hangup,
    is_configured: bool,
    /// The port can only show that it has input by giving some up.
    peeked: Option<u8>,
}

impl<'a, B: UsbBus> Serial<'a, B> {
    /// Joins a device and its port.
    pub fn new(device: UsbDevice<'a, B>, port: SerialPort<'a, B>) -> Self {
        Self {
            device,
            port,
            hangup: Hangup::default(),
            is_configured: false,
            peeked: None,
        }
    }

    /// Polls the device, and says whether the client is still there.
    fn poll(&mut self) -> bool {
        self.device.poll(&mut [&mut self.port]);
        let was_configured = self.is_configured;
        self.is_configured = match self.device.state() {
            UsbDeviceState::Suspend => was_configured,
            state => state == UsbDeviceState::Configured,
        };
        if self.hangup.sample_dtr(self.port.dtr()) || was_configured && !self.is_configured {
            self.hangup.set();
            self.peeked = None;
            // The first empties the port's buffers, so that the read empties the endpoint.
            self.port.reset();
            _ = self.port.read(&mut [0; 64]);
        }
        !self.hangup.is_pending()
    }

    /// Repeats a step of writing until it is done. `None` if the client has gone.
    fn send<T>(
        &mut self,
        step: impl Fn(&mut SerialPort<'a, B>) -> Result<T, UsbError>,
    ) -> Result<Option<T>, ErrorKind> {
        while self.poll() {
            match step(&mut self.port) {
                Err(UsbError::WouldBlock) => {}
                outcome => return outcome.map(Some).map_err(|_| ErrorKind::Other),
            }
        }
        self.hangup.discard_write().map(|()| None)
    }
}

impl<B: UsbBus> ErrorType for Serial<'_, B> {
    type Error = ErrorKind;
}

impl<B: UsbBus> ReadReady for Serial<'_, B> {
    fn read_ready(&mut self) -> Result<bool, ErrorKind> {
        if self.poll() && self.is_configured && self.peeked.is_none() {
            let mut byte = 0;
            match self.port.read(core::slice::from_mut(&mut byte)) {
                Ok(1..) => self.peeked = Some(byte),
                Ok(0) | Err(UsbError::WouldBlock) => {}
                Err(_) => return Err(ErrorKind::Other),
            }
        }
        Ok(self.hangup.is_pending() || self.peeked.is_some())
    }
}

impl<B: UsbBus> Read for Serial<'_, B> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        let Some((first, rest)) = buffer.split_first_mut() else {
            return Ok(0);
        };
        while !self.read_ready()? {}
        *first = self.peeked.take().ok_or_else(|| self.hangup.fail_read())?;
        // An error that lasts is met again by the next read, after this byte.
        Ok(1 + self.port.read(rest).unwrap_or(0))
    }
}

impl<B: UsbBus> Write for Serial<'_, B> {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        if bytes.is_empty() {
            return Ok(0);
        }
        Ok(self.send(|port| port.write(bytes))?.unwrap_or(bytes.len()))
    }

    /// The port adds the empty packet itself.
    fn flush(&mut self) -> Result<(), ErrorKind> {
        self.send(SerialPort::flush).map(drop)
    }
}

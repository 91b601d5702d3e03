//! The adapter for embassy-usb.

use super::hangup::Hangup;
use core::cell::{Cell, OnceCell};
use core::future::poll_fn;
use core::ops::Range;
use core::pin::pin;
use core::task::Poll;
use embassy_usb::class::cdc_acm::{self, CdcAcmClass, ControlChanged, Receiver, Sender};
use embassy_usb::control::{OutResponse, Request};
use embassy_usb::driver::Driver;
use embassy_usb::{Builder, Handler};
use embedded_io_async::{ErrorKind, ErrorType, Read, Write};

/// The largest bulk packet at full speed.
const PACKET: usize = 64;

/// The memory that a [`CdcAcm`] shares with its device. Declare it before the device's builder.
#[derive(Default)]
pub struct State<'d> {
    class: cdc_acm::State<'d>,
    line: Line<'d>,
    observer: Option<Observer<'d>>,
}

#[derive(Default)]
struct Line<'d> {
    control: OnceCell<ControlChanged<'d>>,
    hangup: Hangup,
    /// DTR fell, and no bus reset has emptied the endpoints since.
    may_hold_old_input: Cell<bool>,
}

impl Line<'_> {
    fn dtr(&self) -> bool {
        self.control.get().is_some_and(ControlChanged::dtr)
    }

    fn sample_dtr(&self) {
        if self.hangup.sample_dtr(self.dtr()) {
            self.may_hold_old_input.set(true);
        }
    }

    fn has_hung_up(&self) -> bool {
        self.sample_dtr();
        self.hangup.is_pending()
    }

    /// Runs a transfer, unless the client goes first. Not every driver ends a transfer at a bus
    /// reset, and none does when the port is closed.
    async fn while_connected<T, E>(
        &self,
        transfer: impl Future<Output = Result<T, E>>,
    ) -> Option<T> {
        let mut transfer = pin!(transfer);
        poll_fn(|context| {
            if let Some(control) = self.control.get() {
                // The waker is only registered once no change is left to report.
                while pin!(control.control_changed()).poll(context).is_ready() {}
            }
            if self.has_hung_up() {
                return Poll::Ready(None);
            }
            let outcome = transfer.as_mut().poll(context);
            // The buffers fit a packet, so an error means that the endpoint is disabled.
            outcome.map(|outcome| outcome.map_err(|_| self.hangup.set()).ok())
        })
        .await
    }
}

/// Runs in the device's task, so that it sees a port that is closed and opened again while the
/// server is busy in a handler.
struct Observer<'d>(&'d Line<'d>);

impl Handler for Observer<'_> {
    fn reset(&mut self) {
        // The class is about to lower DTR, which must not pass for the port being closed.
        self.0.hangup.sample_dtr(false);
        self.0.may_hold_old_input.set(false);
        self.0.hangup.set();
    }

    fn enabled(&mut self, enabled: bool) {
        self.configured(enabled);
    }

    fn configured(&mut self, configured: bool) {
        if !configured {
            self.0.hangup.set();
        }
    }

    /// This comes before the class applies the request, so no level of DTR goes unsampled.
    fn control_out(&mut self, _: Request, _: &[u8]) -> Option<OutResponse> {
        self.0.sample_dtr();
        None
    }
}

/// A full-speed serial port of an embassy-usb device. Its reads are safe to drop if the driver's are.
///
/// ```
/// use embassy_usb::{Builder, UsbDevice, driver::Driver};
/// use picomcp::usb::{CdcAcm, State};
/// use picomcp::{Engine, asynch::Connection};
///
/// /// Run the device beside the connection, with `join` or in a task of the same executor.
/// fn connect<'d, D: Driver<'d>>(
///     mut builder: Builder<'d, D>,
///     state: &'d mut State<'d>,
///     engine: Engine<'d>,
/// ) -> (UsbDevice<'d, D>, Connection<'d, CdcAcm<'d, D>>) {
///     let port = CdcAcm::new(&mut builder, state);
///     (builder.build(), Connection::new(port, engine))
/// }
/// ```
pub struct CdcAcm<'d, D: Driver<'d>> {
    sender: Sender<'d, D>,
    receiver: Receiver<'d, D>,
    line: &'d Line<'d>,
    packet: [u8; PACKET],
    unread: Range<usize>,
    /// The last packet sent was full, so the host waits for more.
    in_transfer: bool,
}

impl<'d, D: Driver<'d>> CdcAcm<'d, D> {
    /// Adds the port to a device. It takes two of the builder's handlers and two interfaces.
    pub fn new(builder: &mut Builder<'d, D>, state: &'d mut State<'d>) -> Self {
        let line = &state.line;
        builder.handler(state.observer.insert(Observer(line)));
        let class = CdcAcmClass::new(builder, &mut state.class, PACKET as u16);
        let (sender, receiver, control) = class.split_with_control();
        line.control.get_or_init(|| control);
        Self {
            sender,
            receiver,
            line,
            packet: [0; PACKET],
            unread: 0..0,
            in_transfer: false,
        }
    }

    async fn send(&mut self, packet: &[u8]) -> Result<(), ErrorKind> {
        let sent = self
            .line
            .while_connected(self.sender.write_packet(packet))
            .await;
        self.in_transfer = sent.is_some() && packet.len() == PACKET;
        sent.map_or_else(|| self.line.hangup.discard_write(), Ok)
    }

    /// Drops what the old client sent. Once the port is open again, a packet in the endpoint may be
    /// the new client's, and is kept.
    async fn discard_input(&mut self) {
        self.unread = 0..0;
        if self.line.may_hold_old_input.take() && !self.line.dtr() {
            let mut read = pin!(receive(&mut self.receiver, &mut self.packet));
            _ = poll_fn(|context| Poll::Ready(read.as_mut().poll(context))).await;
        }
    }
}

async fn receive<'d, D: Driver<'d>>(
    receiver: &mut Receiver<'d, D>,
    packet: &mut [u8],
) -> Result<usize, embassy_usb::driver::EndpointError> {
    receiver.wait_connection().await;
    receiver.read_packet(packet).await
}

impl<'d, D: Driver<'d>> ErrorType for CdcAcm<'d, D> {
    type Error = ErrorKind;
}

impl<'d, D: Driver<'d>> Read for CdcAcm<'d, D> {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        while self.line.has_hung_up() || self.unread.is_empty() && !buffer.is_empty() {
            let packet = receive(&mut self.receiver, &mut self.packet);
            let Some(length) = self.line.while_connected(packet).await else {
                self.discard_input().await;
                return Err(self.line.hangup.fail_read());
            };
            self.unread = 0..length;
        }
        let mut unread = self.packet.get(self.unread.clone()).unwrap_or_default();
        let Ok(count) = embedded_io::Read::read(&mut unread, buffer);
        self.unread.start += count;
        Ok(count)
    }
}

impl<'d, D: Driver<'d>> Write for CdcAcm<'d, D> {
    async fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        let packet = bytes.get(..PACKET).unwrap_or(bytes);
        if !packet.is_empty() {
            self.send(packet).await?;
        }
        Ok(packet.len())
    }

    async fn flush(&mut self) -> Result<(), ErrorKind> {
        if self.in_transfer {
            self.send(&[]).await?;
        }
        Ok(())
    }
}

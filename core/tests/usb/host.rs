//! A mock bus, and the host at its end. Each endpoint holds one packet, as in hardware.

use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::task::Waker;
use std::thread::{self, JoinHandle};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Wires {
    pub reset: bool,
    pub setup: Option<[u8; 8]>,
    pub accepted: bool,
    pub enabled: bool,
    pub to_device: Option<Vec<u8>>,
    pub to_host: Option<Vec<u8>>,
    pub sent: bool,
    /// The device waits for the bulk endpoints to change. Nothing else on the bus wakes this.
    pub endpoint_waker: Option<Waker>,
    pub control_waker: Option<Waker>,
    /// A handler is waiting for this to be cleared.
    pub busy: bool,
    /// How often the server has been told that its client has gone.
    pub hangups: usize,
    pub deferred: Option<picomcp::Ticket>,
    pub stopped: bool,
}

#[derive(Clone, Default)]
pub struct Bus(Arc<(Mutex<Wires>, Condvar)>);

impl Bus {
    pub fn with<T>(&self, change: impl FnOnce(&mut Wires) -> T) -> T {
        let outcome = change(&mut self.0.0.lock().unwrap());
        self.0.1.notify_all();
        outcome
    }

    /// Ends the device's thread once the test is over.
    pub fn exit_if_stopped(&self) {
        if self.with(|wires| wires.stopped) {
            std::panic::resume_unwind(Box::new("stopped"));
        }
    }

    #[track_caller]
    pub fn until(&self, holds: impl Fn(&Wires) -> bool) -> MutexGuard<'_, Wires> {
        let (wires, changed) = &*self.0;
        let waiting = changed.wait_timeout_while(wires.lock().unwrap(), PATIENCE, |w| !holds(w));
        let (wires, wait) = waiting.unwrap();
        if wait.timed_out() {
            drop(wires);
            panic!("the device did not go on");
        }
        wires
    }
}

pub fn wake(waker: &mut Option<Waker>) {
    if let Some(waker) = waker.take() {
        waker.wake();
    }
}

pub struct Host {
    pub bus: Bus,
    device: JoinHandle<()>,
}

impl Host {
    /// Starts a device and enumerates it.
    pub fn new(device: fn(Bus)) -> Self {
        let bus = Bus::default();
        let device = thread::spawn({
            let bus = bus.clone();
            move || device(bus)
        });
        let host = Self { bus, device };
        host.replug();
        host
    }

    pub fn replug(&self) {
        self.bus.with(|wires| {
            (wires.reset, wires.enabled) = (true, false);
            (wires.to_device, wires.to_host) = (None, None);
            wake(&mut wires.control_waker);
        });
        drop(self.bus.until(|wires| !wires.reset));
        self.control([0x00, 5, 1, 0, 0, 0, 0, 0]); // SET_ADDRESS
        self.control([0x00, 9, 1, 0, 0, 0, 0, 0]); // SET_CONFIGURATION
    }

    pub fn set_dtr(&self, on: bool) {
        self.control([0x21, 0x22, on.into(), 0, 0, 0, 0, 0]);
    }

    fn control(&self, setup: [u8; 8]) {
        self.bus.with(|wires| {
            (wires.setup, wires.accepted) = (Some(setup), false);
            wake(&mut wires.control_waker);
        });
        drop(self.bus.until(|wires| wires.accepted));
    }

    /// Leaves a packet in the device's endpoint.
    pub fn send_packet(&self, packet: &[u8]) {
        let mut wires = self.bus.until(|wires| wires.to_device.is_none());
        wires.to_device = Some(packet.to_vec());
        wake(&mut wires.endpoint_waker);
    }

    /// Returns when the device has taken all of it.
    pub fn send(&self, text: &str) {
        for packet in text.as_bytes().chunks(64) {
            self.send_packet(packet);
        }
        drop(self.bus.until(|wires| wires.to_device.is_none()));
    }

    pub fn receive_packet(&self) -> Vec<u8> {
        let mut wires = self.bus.until(|wires| wires.to_host.is_some());
        wires.sent = true;
        wake(&mut wires.endpoint_waker);
        wires.to_host.take().unwrap()
    }

    /// Reads to the end of a line. As with a real host, nothing arrives until a short packet does.
    pub fn receive(&self) -> String {
        let mut bytes = Vec::new();
        loop {
            let packet = self.receive_packet();
            assert!(packet.len() <= 64);
            bytes.extend(&packet);
            if packet.len() < 64 && bytes.ends_with(b"}\n") {
                return String::from_utf8(bytes).unwrap();
            }
        }
    }

    pub fn ask(&self, text: &str) -> String {
        self.send(text);
        self.receive()
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.bus.with(|wires| wires.stopped = true);
        self.device.thread().unpark();
    }
}

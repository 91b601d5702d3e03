//! The tool `wait`: a deferred call on a thread that sleeps.

use picomcp::{Progress, Ticket};
use picomcp_stdio::Handle;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// How many times a wait reports progress.
const STEPS: u32 = 10;

pub struct Waits {
    handle: Handle,
    running: Vec<(Ticket, Sender<()>, JoinHandle<()>)>,
}

impl Waits {
    pub fn new(handle: Handle) -> Self {
        Self {
            handle,
            running: Vec::new(),
        }
    }

    pub fn start(&mut self, ticket: Ticket, ms: u32) {
        self.running.retain(|(.., thread)| !thread.is_finished());
        let (stop, stopped) = mpsc::channel();
        let (handle, start) = (self.handle.clone(), Instant::now());
        let thread = thread::spawn(move || {
            for done in (1..=STEPS).map(|step| ms * step / STEPS) {
                let left = || Duration::from_millis(done.into()).saturating_sub(start.elapsed());
                match stopped.recv_timeout(left()) {
                    Ok(()) => return,
                    // The input has ended, so nobody can cancel any more.
                    Err(RecvTimeoutError::Disconnected) => thread::sleep(left()),
                    Err(RecvTimeoutError::Timeout) => {}
                }
                handle.resume(ticket, move |mut reply| {
                    reply.notify(Progress::new(done).total(ms))
                });
            }
            handle.resume(ticket, move |reply| {
                reply.send(format_args!("Waited {ms} ms."))
            });
        });
        self.running.push((ticket, stop, thread));
    }

    pub fn stop(&self, ticket: Ticket) {
        if let Some((_, stop, _)) = self.running.iter().find(|(held, ..)| *held == ticket) {
            _ = stop.send(());
        }
    }
}

//! A call that runs until it is cancelled, and a resource that shows it.

use crate::{HUB, Reply};
use picomcp::kind::Call;
use picomcp::{Change, Ticket};
use std::sync::{Mutex, PoisonError};

pub const URI: &str = "test://pump";

static RUNNING: Mutex<Vec<Ticket>> = Mutex::new(Vec::new());

fn change(edit: impl FnOnce(&mut Vec<Ticket>)) {
    let mut running = RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
    let before = running.len();
    edit(&mut running);
    if running.len() != before {
        HUB.announce(Change::Resource(URI));
    }
}

pub fn start(reply: Reply<'_, Call>) {
    change(|running| running.extend(reply.defer()));
}

pub fn stop(ticket: Ticket) {
    change(|running| running.retain(|known| *known != ticket));
}

/// How many calls are running.
pub fn count() -> usize {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner).len()
}

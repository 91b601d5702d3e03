//! Whether a connection is in use, and since when it is not.

use super::link::lock;
use std::sync::{Arc, Mutex};
use tokio::time::Instant;

/// When a connection's last response ended, or `None` during a request.
pub(super) type IdleSince = Arc<Mutex<Option<Instant>>>;

/// Marks a connection as in use, until it is dropped.
pub(super) struct Busy(IdleSince);

impl Busy {
    pub(super) fn new(idle_since: &IdleSince) -> Self {
        *lock(idle_since) = None;
        Self(Arc::clone(idle_since))
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        *lock(&self.0) = Some(Instant::now());
    }
}

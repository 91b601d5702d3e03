//! Notices that the client has gone, and fails the right reads and writes.

use core::cell::Cell;
use embedded_io::ErrorKind;

#[derive(Default)]
pub(super) struct Hangup {
    dtr: Cell<bool>,
    /// The client has gone, and no read has said so yet.
    pending: Cell<bool>,
    has_failed_write: Cell<bool>,
}

impl Hangup {
    pub fn set(&self) {
        self.pending.set(true);
    }

    pub fn is_pending(&self) -> bool {
        self.pending.get()
    }

    /// Takes the level of DTR, and says whether it fell.
    pub fn sample_dtr(&self, dtr: bool) -> bool {
        let fell = self.dtr.replace(dtr) && !dtr;
        if fell {
            self.set();
        }
        fell
    }

    /// The error for a read. Whatever is read after it comes from a new client.
    pub fn fail_read(&self) -> ErrorKind {
        self.pending.set(false);
        self.has_failed_write.set(false);
        ErrorKind::NotConnected
    }

    /// The outcome of a write that nobody will read. Only the first fails: a caller that tried again
    /// for ever would never come to the read that ends the hangup.
    pub fn discard_write(&self) -> Result<(), ErrorKind> {
        if self.has_failed_write.replace(true) {
            Ok(())
        } else {
            Err(ErrorKind::NotConnected)
        }
    }
}

//! The application's callbacks as the engine's stream.

use core::ffi::c_void;
use embedded_io::{ErrorKind, ErrorType, Write};

pub type WriteCallback = extern "C" fn(*mut c_void, *const u8, usize) -> bool;
pub type FlushCallback = extern "C" fn(*mut c_void) -> bool;

#[derive(Clone, Copy)]
pub struct Callbacks {
    pub write: WriteCallback,
    pub flush: Option<FlushCallback>,
    pub context: *mut c_void,
}

impl Callbacks {
    pub fn write(&self, bytes: &[u8]) -> bool {
        (self.write)(self.context, bytes.as_ptr(), bytes.len())
    }

    pub fn flush(&self) -> bool {
        self.flush.is_none_or(|flush| flush(self.context))
    }
}

/// After a failure it calls back no more, until the link has been reset.
pub struct Port {
    callbacks: Callbacks,
    pub has_failed: bool,
}

impl Port {
    pub fn new(callbacks: Callbacks) -> Self {
        Self {
            callbacks,
            has_failed: false,
        }
    }

    fn attempt(&mut self, call: impl FnOnce(&Callbacks) -> bool) -> Result<(), ErrorKind> {
        self.has_failed = self.has_failed || !call(&self.callbacks);
        hangup_unless(!self.has_failed)
    }
}

/// A callback that fails says that the client has gone.
pub fn hangup_unless(succeeded: bool) -> Result<(), ErrorKind> {
    succeeded.then_some(()).ok_or(ErrorKind::BrokenPipe)
}

impl ErrorType for Port {
    type Error = ErrorKind;
}

impl Write for Port {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        self.attempt(|callbacks| callbacks.write(bytes))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> Result<(), ErrorKind> {
        self.attempt(Callbacks::flush)
    }
}

//! The process's stdout, kept for the protocol.

use embedded_io::{ErrorType, Write};
use std::io::{self, BufWriter, Write as _};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{fmt, panic, thread};

/// The longest that a finished reply waits for others to share its write.
const LONGEST_WAIT: Duration = Duration::from_millis(1);

/// Where replies go: the real stdout, or a client over HTTP. While a server has stdout on Unix, what
/// the program prints goes to stderr.
pub struct Output(Target);

enum Target {
    Stdout(Batches),
    #[cfg(feature = "http")]
    Client(crate::http::Replies),
}

impl Output {
    pub(crate) fn new(capacity: usize) -> io::Result<Self> {
        Ok(Self(Target::Stdout(Batches::new(capacity)?)))
    }

    #[cfg(feature = "http")]
    pub(crate) fn to_client(replies: crate::http::Replies) -> Self {
        Self(Target::Client(replies))
    }

    pub(crate) fn set_batching(&mut self, is_batching: bool) {
        match &mut self.0 {
            Target::Stdout(stdout) => stdout.set_batching(is_batching),
            #[cfg(feature = "http")]
            Target::Client(_) => {}
        }
    }
}

// As without `http`. A panic cannot leave a client's channel half changed.
impl panic::UnwindSafe for Output {}
impl panic::RefUnwindSafe for Output {}

impl ErrorType for Output {
    type Error = io::Error;
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.0 {
            Target::Stdout(stdout) => stdout.write(bytes),
            #[cfg(feature = "http")]
            Target::Client(replies) => replies.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match &mut self.0 {
            Target::Stdout(stdout) => stdout.flush(),
            #[cfg(feature = "http")]
            Target::Client(replies) => replies.flush(),
        }
    }
}

/// Stdout, on which the replies to a burst of requests share their writes.
struct Batches {
    shared: Arc<Shared>,
    /// Whether more requests are waiting, so that flushing is left to the timer.
    is_batching: bool,
    has_timer: bool,
}

struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    writer: BufWriter<redirect::Stdout>,
    /// Whether the timer is to flush.
    is_due: bool,
    has_ended: bool,
}

impl Batches {
    fn new(capacity: usize) -> io::Result<Self> {
        let shared = Arc::new(Shared {
            state: Mutex::new(State {
                writer: BufWriter::with_capacity(capacity, redirect::take()?),
                is_due: false,
                has_ended: false,
            }),
            changed: Condvar::new(),
        });
        // Under `panic = "abort"`, this is the last chance for the replies that are waiting.
        let (weak, report) = (Arc::downgrade(&shared), panic::take_hook());
        panic::set_hook(Box::new(move |panic| {
            if let Some(shared) = weak.upgrade() {
                _ = shared.lock().writer.flush();
            }
            report(panic);
        }));
        Ok(Self {
            shared,
            is_batching: false,
            has_timer: false,
        })
    }

    /// Lets replies wait for each other, or else stops that. What waits goes with the next flush.
    fn set_batching(&mut self, is_batching: bool) {
        if is_batching && !self.has_timer {
            let shared = Arc::clone(&self.shared);
            self.has_timer = thread::Builder::new()
                .spawn(move || shared.run_timer())
                .is_ok();
        }
        self.is_batching = is_batching && self.has_timer;
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Flushes what has waited long enough, as when the next request's handler is slow.
    fn run_timer(&self) {
        loop {
            let woken = self
                .changed
                .wait_while(self.lock(), |state| !state.is_due && !state.has_ended);
            if !woken.is_ok_and(|state| !state.has_ended) {
                return;
            }
            thread::sleep(LONGEST_WAIT);
            let mut state = self.lock();
            state.is_due = false;
            // The bytes are kept if this fails, so the server's next flush meets the error.
            _ = state.writer.flush();
        }
    }
}

impl Batches {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut state = self.shared.lock();
        if self.is_batching && !std::mem::replace(&mut state.is_due, true) {
            self.shared.changed.notify_one();
        }
        state.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.is_batching {
            Ok(())
        } else {
            self.shared.lock().writer.flush()
        }
    }
}

impl Drop for Batches {
    fn drop(&mut self) {
        let mut state = self.shared.lock();
        state.has_ended = true;
        _ = state.writer.flush();
        redirect::restore(state.writer.get_ref());
        self.shared.changed.notify_one();
    }
}

impl fmt::Debug for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Output").finish_non_exhaustive()
    }
}

#[cfg(unix)]
mod redirect {
    use rustix::stdio::dup2_stdout;
    use std::io::{self, Write};
    use std::os::fd::AsFd;

    pub type Stdout = std::fs::File;

    /// Points descriptor 1 at stderr, and returns what it was. Child processes inherit that too.
    pub fn take() -> io::Result<Stdout> {
        let real = io::stdout().as_fd().try_clone_to_owned()?;
        dup2_stdout(io::stderr())?;
        Ok(real.into())
    }

    pub fn restore(real: &Stdout) {
        // An unfinished line that was printed still belongs to stderr.
        _ = io::stdout().flush();
        _ = dup2_stdout(real);
    }
}

#[cfg(not(unix))]
mod redirect {
    pub use std::io::Stdout;

    pub fn take() -> std::io::Result<Stdout> {
        Ok(std::io::stdout())
    }

    pub fn restore(_: &Stdout) {}
}

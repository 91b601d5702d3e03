//! Puts off the end of this process until its server has been told, or stopped.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::signal;

/// The signal that was received, or 0.
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static WATCHING: AtomicBool = AtomicBool::new(false);
static TAKEN: AtomicBool = AtomicBool::new(false);

pub fn watch() -> io::Result<()> {
    let signals = [
        signal::SIGINT,
        signal::SIGTERM,
        #[cfg(unix)]
        signal::SIGHUP,
    ];
    if !WATCHING.swap(true, Ordering::SeqCst) {
        for number in signals {
            signal_hook::flag::register_usize(number, Arc::clone(&RECEIVED), number as usize)?;
        }
    }
    Ok(())
}

/// True once, after a signal.
pub fn take() -> bool {
    RECEIVED.load(Ordering::SeqCst) != 0 && !TAKEN.swap(true, Ordering::SeqCst)
}

/// Dies of the signal that was received, if one was, as the parent expects.
pub fn reraise() {
    if let number @ 1.. = RECEIVED.load(Ordering::SeqCst) {
        let _ = signal_hook::low_level::emulate_default_handler(number as i32);
    }
}

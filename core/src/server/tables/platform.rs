//! What tasks and sessions need from the application.

/// The clock and the randomness of a table of `Tasks` or of `http::Sessions`, and how long it
/// keeps them.
///
/// Its methods are called outside the table's critical section.
///
/// ```
/// use picomcp::Platform;
///
/// struct Board;
///
/// impl Platform for Board {
///     fn now_ms(&self) -> u64 {
///         milliseconds_since_reset()
///     }
///
///     fn random(&self) -> [u8; 16] {
///         read_hardware_generator()
///     }
///
///     fn ttl_ms(&self) -> u32 {
///         60_000 // A small table is free again sooner.
///     }
/// }
/// # fn milliseconds_since_reset() -> u64 { 0 }
/// # fn read_hardware_generator() -> [u8; 16] { [0; 16] }
/// ```
pub trait Platform: Sync {
    /// Milliseconds since any fixed moment, such as the last reset. It must never go back.
    fn now_ms(&self) -> u64;

    /// The id of a task or a session. Whoever can guess it, and has the same principal, can use it.
    /// It must also differ after a reset, so take it from a hardware or cryptographic generator.
    fn random(&self) -> [u8; 16];

    /// The Unix time, in milliseconds, at which [`now_ms`](Self::now_ms) was 0. It dates tasks for
    /// the client, and has no effect on their expiry. Without it they are dated in 1970.
    fn epoch_ms(&self) -> u64 {
        0
    }

    /// How long a task is kept after its last change, or after the last poll while it is
    /// unfinished. Ten minutes by default.
    fn ttl_ms(&self) -> u32 {
        600_000
    }

    /// How often clients are asked to poll. Every second by default.
    fn poll_interval_ms(&self) -> u32 {
        1000
    }

    /// How long a session is kept while it has no request and no stream. Thirty minutes by default.
    fn session_idle_ms(&self) -> u32 {
        1_800_000
    }
}

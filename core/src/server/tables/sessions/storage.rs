//! The memory of the sessions, and the lock on it.

use super::shared::Shared;
use super::slots::{RequestSlot, SessionSlot};
use crate::server::tables::platform::Platform;
use crate::server::tables::rows::Inline;
use core::cell::RefCell;
use critical_section::Mutex;

/// Room for the sessions of legacy clients, which [every connection](crate::Engine::http_with_sessions)
/// shares. With one, such a client can cancel a call, be asked questions, and hear of changes.
///
/// | Parameter | Room for |
/// | --- | --- |
/// | `SESSIONS` | Sessions |
/// | `OPEN` | Their calls and GET streams that are open at once. One for each socket is enough. |
/// | `URIS` | Bytes of a session's principal and subscribed URIs, with 4 more for each |
/// | `RESPONSES` | Bytes of a call's id and the responses to a round of its questions, with 18 more for each |
///
/// ```
/// use picomcp::http::{Endpoint, Sessions};
/// use picomcp::{Buffers, Engine, Hub, Platform, Tables};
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
/// }
///
/// static ENDPOINT: Endpoint = Endpoint::new("/mcp");
/// static HUB: Hub = Hub::new();
/// static SESSIONS: Sessions<Board, 2, 4> = Sessions::new(Board);
///
/// // For each connection:
/// let buffers = Buffers { frame: &mut [0; 1024], output: &mut [0; 64], scratch: &mut [] };
/// let mut tables = Tables::<1>::new(&HUB);
/// let engine = Engine::http_with_sessions(buffers, &ENDPOINT, &SESSIONS, &HUB).tables(&mut tables);
/// # fn milliseconds_since_reset() -> u64 { 0 }
/// # fn read_hardware_generator() -> [u8; 16] { [0; 16] }
/// ```
pub struct Sessions<
    P,
    const SESSIONS: usize,
    const OPEN: usize,
    const URIS: usize = 128,
    const RESPONSES: usize = 256,
> {
    platform: P,
    sessions: Guarded<Inline<SessionSlot, SESSIONS, URIS>>,
    requests: Guarded<Inline<RequestSlot, OPEN, RESPONSES>>,
}

type Guarded<T> = Mutex<RefCell<T>>;

impl<
    P: Platform,
    const SESSIONS: usize,
    const OPEN: usize,
    const URIS: usize,
    const RESPONSES: usize,
> Sessions<P, SESSIONS, OPEN, URIS, RESPONSES>
{
    /// An empty table. It needs a `critical-section` implementation.
    pub const fn new(platform: P) -> Self {
        Self {
            platform,
            sessions: Mutex::new(RefCell::new(Inline::new([SessionSlot::EMPTY; SESSIONS]))),
            requests: Mutex::new(RefCell::new(Inline::new([RequestSlot::EMPTY; OPEN]))),
        }
    }
}

/// A table of any size.
pub(crate) trait AnySessions: Sync {
    fn platform(&self) -> &dyn Platform;
    /// Runs `work` in a critical section. It must call nothing of the application's.
    fn lock(&self, work: &mut dyn FnMut(&mut Shared<'_>));
}

impl<
    P: Platform,
    const SESSIONS: usize,
    const OPEN: usize,
    const URIS: usize,
    const RESPONSES: usize,
> AnySessions for Sessions<P, SESSIONS, OPEN, URIS, RESPONSES>
{
    fn platform(&self) -> &dyn Platform {
        &self.platform
    }

    fn lock(&self, work: &mut dyn FnMut(&mut Shared<'_>)) {
        critical_section::with(|token| {
            if let Ok(mut sessions) = self.sessions.borrow(token).try_borrow_mut()
                && let Ok(mut requests) = self.requests.borrow(token).try_borrow_mut()
            {
                work(&mut Shared {
                    sessions: &mut *sessions,
                    requests: &mut *requests,
                });
            }
        });
    }
}

impl dyn AnySessions + '_ {
    /// Runs `work` under the lock. `None` also if it cannot be had.
    pub(crate) fn with<R>(&self, work: impl FnOnce(&mut Shared<'_>) -> Option<R>) -> Option<R> {
        let (mut work, mut outcome) = (Some(work), None);
        self.lock(&mut |shared| outcome = work.take().and_then(|work| work(shared)));
        outcome
    }

    /// Wakes the connections that have been given something to do.
    pub(crate) fn wake(&self) {
        while let Some(waker) = self.with(|shared| shared.take_waker()) {
            waker.wake();
        }
    }
}

//! What the links of one application share.

use crate::server::pending::Ticket;
use core::cell::RefCell;
use core::task::Waker;
use critical_section::Mutex;

/// Something that subscribed clients want to hear of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Change<'a> {
    /// The list of tools changed.
    Tools,
    /// The list of prompts changed.
    Prompts,
    /// The list of resources changed.
    Resources,
    /// The contents of the resource at this URI changed.
    Resource(&'a str),
}

impl Change<'_> {
    /// Stands for the change in the hub, so that no URI is stored there. The lists are 0 to 2.
    pub(crate) fn digest(self) -> u32 {
        match self {
            Self::Tools => 0,
            Self::Prompts => 1,
            Self::Resources => 2,
            Self::Resource(uri) => hash(uri).max(3),
        }
    }
}

/// FNV-1a.
pub(crate) fn hash(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    })
}

/// Carries announcements to every link of an application, and keeps their tickets distinct.
///
/// It may be used from any task, thread or interrupt, and needs a `critical-section`
/// implementation. A link that falls more than `CHANGES` announcements behind reports everything
/// as changed. `WAITERS` is how many async connections sleep on it at once: with more, they poll.
///
/// ```
/// use picomcp::{Change, Hub};
///
/// static HUB: Hub = Hub::new();
/// HUB.announce(Change::Resource("sensor://door"));
/// ```
pub struct Hub<const CHANGES: usize = 16, const WAITERS: usize = 4> {
    shared: Mutex<RefCell<Shared<CHANGES, WAITERS>>>,
}

struct Shared<const CHANGES: usize, const WAITERS: usize> {
    tickets: u64,
    announced: usize,
    /// The latest digests, in a ring whose next place is `next`.
    recent: [u32; CHANGES],
    next: usize,
    wakers: [Option<Waker>; WAITERS],
}

impl<const CHANGES: usize, const WAITERS: usize> Hub<CHANGES, WAITERS> {
    /// A hub at which nothing has been announced.
    pub const fn new() -> Self {
        let wakers = [const { None }; WAITERS];
        let shared = Shared {
            tickets: 0,
            announced: 0,
            recent: [0; CHANGES],
            next: 0,
            wakers,
        };
        Self {
            shared: Mutex::new(RefCell::new(shared)),
        }
    }

    /// Has every link notify the clients that subscribed to `change`, and wakes those that sleep.
    pub fn announce(&self, change: Change<'_>) {
        let digest = change.digest();
        let wakers = self.with(|shared| {
            if let Some(slot) = shared.recent.get_mut(shared.next) {
                *slot = digest;
            }
            shared.next = if shared.next + 1 < CHANGES {
                shared.next + 1
            } else {
                0
            };
            shared.announced = shared.announced.wrapping_add(1);
            core::mem::replace(&mut shared.wakers, [const { None }; WAITERS])
        });
        wakers.into_iter().flatten().flatten().for_each(Waker::wake);
    }

    /// Has `waker` woken once, by the next announcement. For event loops of your own.
    pub fn wake_on_change(&self, waker: &Waker) {
        let evicted = self.with(|shared| {
            if shared
                .wakers
                .iter()
                .flatten()
                .any(|known| known.will_wake(waker))
            {
                return None;
            }
            // Some may belong to tasks that have ended. All are woken, and the others ask again.
            let is_full = shared.wakers.iter().all(Option::is_some);
            let evicted =
                is_full.then(|| core::mem::replace(&mut shared.wakers, [const { None }; WAITERS]));
            if let Some(slot) = shared.wakers.iter_mut().find(|slot| slot.is_none()) {
                *slot = Some(waker.clone());
            }
            evicted
        });
        let evicted = evicted.flatten().into_iter().flatten();
        evicted.flatten().for_each(Waker::wake);
        if WAITERS == 0 {
            waker.wake_by_ref();
        }
    }

    /// For picomcp-stdio, and no part of the API: the ticket that was given out last.
    #[doc(hidden)]
    pub fn __last_ticket(&self) -> Ticket {
        let number = self.with(|shared| shared.tickets).unwrap_or_default();
        Ticket([(number >> 32) as u32, number as u32])
    }

    fn with<R>(&self, work: impl FnOnce(&mut Shared<CHANGES, WAITERS>) -> R) -> Option<R> {
        critical_section::with(|token| {
            Some(work(&mut *self.shared.borrow(token).try_borrow_mut().ok()?))
        })
    }
}

impl<const CHANGES: usize, const WAITERS: usize> Default for Hub<CHANGES, WAITERS> {
    fn default() -> Self {
        Self::new()
    }
}

/// A [`Hub`] of any size.
pub(crate) trait AnyHub: Sync {
    fn next_ticket(&self) -> u64;
    fn announced(&self) -> usize;
    /// The digest of the announcement that `number` others came before, if it is still kept.
    fn digest(&self, number: usize) -> Option<u32>;
    fn register(&self, waker: &Waker);
}

impl<const CHANGES: usize, const WAITERS: usize> AnyHub for Hub<CHANGES, WAITERS> {
    fn next_ticket(&self) -> u64 {
        let next = self.with(|shared| {
            shared.tickets += 1;
            shared.tickets
        });
        next.unwrap_or_default()
    }

    fn announced(&self) -> usize {
        self.with(|shared| shared.announced).unwrap_or_default()
    }

    fn digest(&self, number: usize) -> Option<u32> {
        self.with(|shared| {
            let age = shared.announced.wrapping_sub(number);
            let place = shared.next + CHANGES.checked_sub(age)?;
            shared
                .recent
                .get(place.checked_sub(CHANGES).unwrap_or(place))
                .copied()
        })?
    }

    fn register(&self, waker: &Waker) {
        self.wake_on_change(waker);
    }
}

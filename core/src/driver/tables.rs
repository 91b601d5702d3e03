//! The three usual tables as one value.

use crate::server::{Calls, Engine, Hub, Subscriptions, Transport};

/// Room for deferred calls, subscriptions and questions to legacy clients, all at once.
///
/// It holds [`Calls<CALLS>`](Calls), [`Subscriptions<2, URIS>`](Subscriptions) and, with the feature
/// `legacy`, `PARKED` bytes of parking. To link only some of them, give the engine those alone.
///
/// ```
/// use picomcp::{Buffers, Engine, Hub, Tables};
///
/// static HUB: Hub = Hub::new();
///
/// let buffers = Buffers { frame: &mut [0; 1024], output: &mut [0; 64], scratch: &mut [] };
/// let mut tables: Tables = Tables::new(&HUB);
/// let engine = Engine::new(buffers).tables(&mut tables);
/// ```
pub struct Tables<'h, const CALLS: usize = 4, const URIS: usize = 8, const PARKED: usize = 1024> {
    calls: Calls<'h, CALLS>,
    /// The bridge opens a new stream before it cancels the old.
    subscriptions: Subscriptions<'h, 2, URIS>,
    #[cfg(feature = "legacy")]
    parking: crate::server::Parking<[u8; PARKED]>,
}

impl<'h, const CALLS: usize, const URIS: usize, const PARKED: usize>
    Tables<'h, CALLS, URIS, PARKED>
{
    /// Empty tables, whose tickets and announcements come from `hub`.
    pub const fn new<const CHANGES: usize, const WAITERS: usize>(
        hub: &'h Hub<CHANGES, WAITERS>,
    ) -> Self {
        Self {
            calls: Calls::new(hub),
            subscriptions: Subscriptions::new(hub),
            #[cfg(feature = "legacy")]
            parking: crate::server::Parking::new([0; PARKED]),
        }
    }
}

impl<'b, T: Transport<'b>> Engine<'b, T> {
    /// Lets handlers defer calls and ask questions of any client, and clients subscribe.
    pub fn tables<const CALLS: usize, const URIS: usize, const PARKED: usize>(
        self,
        tables: &'b mut Tables<'_, CALLS, URIS, PARKED>,
    ) -> Self {
        let engine = self.calls(&mut tables.calls);
        #[cfg(feature = "legacy")]
        let engine = engine.parking(&mut tables.parking);
        engine.subscriptions(&mut tables.subscriptions)
    }
}

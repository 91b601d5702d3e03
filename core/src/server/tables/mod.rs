//! What is remembered of a client between its frames.
//!
//! The tables are trait objects, so that their code is linked only if the application has them.

pub(crate) mod calls;
pub(crate) mod hub;
#[cfg(feature = "legacy")]
pub(crate) mod parking;
pub(crate) mod subscriptions;

use crate::json::{Value, search};
use crate::rpc::refusal::Builtin;
use crate::server::tables::calls::Ledger;
#[cfg(feature = "legacy")]
use crate::server::tables::parking::{Bay, Lot};
use crate::server::tables::subscriptions::Registry;
use crate::server::turn::{PendingReply, Scratch};
use core::ops::Range;

/// A frame that is due: the id that it concerns, the frame, and the pending that sending it settles.
pub(crate) type Duty<'a> = (Value<'a>, Builtin<'a>, &'a mut PendingReply);

#[derive(Default)]
pub(crate) struct Peer<'b> {
    chores: Option<&'static Chores>,
    pub(crate) calls: Option<&'b mut dyn Ledger>,
    pub(crate) subscriptions: Option<&'b mut dyn Registry>,
    #[cfg(feature = "legacy")]
    pub(crate) parking: Option<&'b mut dyn Lot>,
}

/// What the drivers ask of the tables. It is named only where a table is added.
struct Chores {
    has_work: fn(&Peer<'_>, bool) -> bool,
    close: fn(&mut Peer<'_>) -> bool,
}

/// A [`Peer`] while one frame is served.
#[derive(Default)]
pub(crate) struct Tables<'a> {
    pub(crate) calls: Option<&'a mut dyn Ledger>,
    pub(crate) subscriptions: Option<&'a mut dyn Registry>,
    #[cfg(feature = "legacy")]
    pub(crate) parking: Option<Bay<'a>>,
}

impl Peer<'_> {
    /// Must follow the adding of a table.
    pub(crate) fn enable(&mut self) {
        self.chores = Some(&Chores {
            has_work: |peer, counts_news| peer.tables_have_work(counts_news),
            close: |peer| peer.close_tables(),
        });
    }

    /// Lends the tables, and the frame of a parked call that has all its answers.
    pub(crate) fn open(&mut self) -> (Tables<'_>, Option<&mut [u8]>) {
        #[cfg(feature = "legacy")]
        let (parking, replay) = self.parking.as_mut().map(|lot| lot.open()).unzip();
        #[cfg(not(feature = "legacy"))]
        let replay = None;
        let calls = self.calls.as_mut();
        let subscriptions = self.subscriptions.as_mut();
        let tables = Tables {
            calls: calls.map(|calls| &mut **calls as _),
            subscriptions: subscriptions.map(|registry| &mut **registry as _),
            #[cfg(feature = "legacy")]
            parking,
        };
        (tables, replay.flatten())
    }

    pub(crate) fn forget(&mut self) {
        #[cfg(feature = "legacy")]
        if let Some(lot) = &mut self.parking {
            lot.clear();
        }
        self.open().0.cancel(None);
    }

    pub(crate) fn has_work(&self, counts_news: bool) -> bool {
        self.chores
            .is_some_and(|chores| (chores.has_work)(self, counts_news))
    }

    fn tables_have_work(&self, counts_news: bool) -> bool {
        #[cfg(feature = "legacy")]
        if self.parking.as_ref().is_some_and(|lot| lot.has_replay()) {
            return true;
        }
        let has_news = || {
            self.subscriptions
                .as_ref()
                .is_some_and(|registry| registry.has_news())
        };
        self.has_duty()
            || self
                .calls
                .as_ref()
                .is_some_and(|calls| calls.has_cancelled())
            || counts_news && has_news()
    }

    pub(crate) fn collect_changes(&mut self) {
        if let Some(registry) = &mut self.subscriptions {
            registry.collect();
        }
    }

    /// Makes a last frame due for everything that is open, and says whether there was any.
    pub(crate) fn close(&mut self) -> bool {
        self.chores.is_some_and(|chores| (chores.close)(self))
    }

    fn close_tables(&mut self) -> bool {
        self.collect_changes();
        if let Some(calls) = &mut self.calls {
            calls.close();
        }
        if let Some(registry) = &mut self.subscriptions {
            registry.close();
        }
        #[cfg(feature = "legacy")]
        if let Some(lot) = &mut self.parking {
            lot.close();
        }
        self.has_duty()
    }

    pub(crate) fn has_duty(&self) -> bool {
        #[cfg(feature = "legacy")]
        if self.parking.as_ref().is_some_and(|lot| lot.has_duty()) {
            return true;
        }
        self.calls.as_ref().is_some_and(|calls| calls.has_duty())
            || self
                .subscriptions
                .as_ref()
                .is_some_and(|registry| registry.has_duty())
    }

    pub(crate) fn duty(&mut self) -> Option<Duty<'_>> {
        #[cfg(feature = "legacy")]
        if let Some(duty) = self.parking.as_mut().and_then(|lot| lot.duty()) {
            return Some(duty);
        }
        let call = self.calls.as_mut().and_then(|calls| calls.duty());
        call.or_else(|| self.subscriptions.as_mut()?.duty())
    }

    /// Undoes what the last frame began, as it will get an error instead, and returns its id.
    pub(crate) fn abandon<'a>(&'a mut self, frame: &'a [u8], id: Range<usize>) -> Value<'a> {
        #[cfg(feature = "legacy")]
        let frame = self
            .parking
            .as_mut()
            .and_then(|lot| lot.abandon())
            .unwrap_or(frame);
        let id = Value::scanned(frame.get(id).and_then(search::text).unwrap_or_default());
        if let Some(registry) = &mut self.subscriptions {
            registry.cancel(Some(id));
        }
        id
    }
}

impl<'a> Tables<'a> {
    /// Takes a legacy client's response, and says whether a question was waiting for it.
    #[cfg(feature = "legacy")]
    pub(crate) fn answer(&mut self, id: Value<'_>, result: Value<'_>) -> bool {
        self.parking
            .as_mut()
            .is_some_and(|bay| bay.answer(id, result))
    }

    #[cfg(not(feature = "legacy"))]
    pub(crate) fn answer(&mut self, _: Value<'_>, _: Value<'_>) -> bool {
        false
    }

    /// Cancels the request `id`, or all of them.
    pub(crate) fn cancel(&mut self, id: Option<Value<'_>>) {
        if let Some(calls) = &mut self.calls {
            calls.cancel(id);
        }
        if let Some(registry) = &mut self.subscriptions {
            registry.cancel(id);
        }
        #[cfg(feature = "legacy")]
        if let Some(bay) = &mut self.parking {
            bay.cancel(id);
        }
    }

    pub(crate) fn into_desk(
        self,
        scratch: &'a mut [u8],
    ) -> (Scratch<'a>, Option<&'a mut dyn Ledger>) {
        let scratch = Scratch {
            buffer: scratch,
            #[cfg(feature = "legacy")]
            parking: self.parking,
        };
        (scratch, self.calls)
    }
}

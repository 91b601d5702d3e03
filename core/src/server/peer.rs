//! What is remembered of a client between its frames.
//!
//! The tables are trait objects, so that their code is linked only if the application has them.

use super::builtin::Builtin;
use super::calls::Ledger;
#[cfg(feature = "legacy")]
use super::client::Client;
#[cfg(feature = "legacy")]
use super::parking::{Bay, Lot};
use super::subscriptions::Registry;
use super::turn::{Debt, Desk};
use crate::json::{Value, search};
use core::ops::Range;

/// A frame that is due: the id that it concerns, the frame, and the debt that sending it settles.
pub(crate) type Duty<'a> = (Value<'a>, Builtin<'a>, &'a mut Debt);

#[derive(Default)]
pub(crate) struct Peer<'b> {
    pub(crate) calls: Option<&'b mut dyn Ledger>,
    pub(crate) subscriptions: Option<&'b mut dyn Registry>,
    #[cfg(feature = "legacy")]
    pub(crate) parking: Option<&'b mut dyn Lot>,
    /// The client that sent `initialize`.
    #[cfg(feature = "legacy")]
    session: Option<Client>,
}

/// A [`Peer`] while one frame is served.
pub(crate) struct Tables<'a> {
    pub(crate) calls: Option<&'a mut dyn Ledger>,
    pub(crate) subscriptions: Option<&'a mut dyn Registry>,
    #[cfg(feature = "legacy")]
    pub(crate) parking: Option<Bay<'a>>,
    #[cfg(feature = "legacy")]
    pub(crate) session: &'a mut Option<Client>,
}

impl Peer<'_> {
    /// Lends the tables, and the frame of a parked call that has all its answers.
    pub(crate) fn open(&mut self) -> (Tables<'_>, Option<&mut [u8]>) {
        #[cfg(feature = "legacy")]
        let (parking, replay) = self.parking.as_mut().map(|lot| lot.open()).unzip();
        #[cfg(not(feature = "legacy"))]
        let replay = None;
        let tables = Tables {
            calls: self.calls.as_mut().map(|calls| &mut **calls as _),
            subscriptions: self
                .subscriptions
                .as_mut()
                .map(|registry| &mut **registry as _),
            #[cfg(feature = "legacy")]
            parking,
            #[cfg(feature = "legacy")]
            session: &mut self.session,
        };
        (tables, replay.flatten())
    }

    pub(crate) fn forget(&mut self) {
        #[cfg(feature = "legacy")]
        if let Some(lot) = &mut self.parking {
            lot.clear();
        }
        self.open().0.forget();
    }

    pub(crate) fn has_replay(&self) -> bool {
        #[cfg(feature = "legacy")]
        if let Some(lot) = &self.parking {
            return lot.has_replay();
        }
        false
    }

    /// Makes a last frame due for everything that is open.
    pub(crate) fn close(&mut self) {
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
            (bay.cancel)(bay, id);
        }
    }

    pub(crate) fn forget(&mut self) {
        self.cancel(None);
        #[cfg(feature = "legacy")]
        self.session.take();
    }

    pub(crate) fn into_desk(self, scratch: &'a mut [u8]) -> (Desk<'a>, Option<&'a mut dyn Ledger>) {
        let desk = Desk {
            scratch,
            #[cfg(feature = "legacy")]
            parking: self.parking,
        };
        (desk, self.calls)
    }
}

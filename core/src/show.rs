//! `Debug` and `defmt::Format` for the types that hold buffers, streams or keys.
//!
//! They show none of those, and so ask nothing of their type parameters.

use crate::json::{Encoder, Writer};
use crate::{Calls, Engine, Hub, Lines, Subscriptions, Transport, asynch, blocking};
use core::fmt;

/// Shows a name, and then the value of an `Option`, if there is one.
macro_rules! show {
    ([$($generics:tt)*] $type:ty, $name:literal) => {
        show!([$($generics)*] $type, |_this| ($name, None::<bool>));
    };
    ([$($generics:tt)*] $type:ty, |$this:ident| $parts:expr) => {
        impl<$($generics)*> fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let $this = self;
                match $parts {
                    (name, Some(value)) => f.debug_tuple(name).field(&value).finish(),
                    (name, None) => f.debug_struct(name).finish_non_exhaustive(),
                }
            }
        }

        #[cfg(feature = "defmt")]
        impl<$($generics)*> defmt::Format for $type {
            fn format(&self, f: defmt::Formatter<'_>) {
                let $this = self;
                match $parts {
                    (name, Some(value)) => defmt::write!(f, "{=str}({})", name, value),
                    (name, None) => defmt::write!(f, "{=str} {{ .. }}", name),
                }
            }
        }
    };
}

show!([] Encoder<'_>, "Encoder");
show!([] Writer<'_>, "Writer");
show!([] Lines<'_>, "Lines");
#[cfg(feature = "http")]
show!([] crate::http::Http<'_>, "Http");
show!(['b, T: Transport<'b>] Engine<'b, T>, "Engine");
show!([const CHANGES: usize, const WAITERS: usize] Hub<CHANGES, WAITERS>, "Hub");
show!([const CALLS: usize, const ID: usize] Calls<'_, CALLS, ID>, "Calls");
show!(
    [const STREAMS: usize, const URIS: usize, const LEN: usize] Subscriptions<'_, STREAMS, URIS, LEN>,
    "Subscriptions"
);
show!([] crate::CallTable<'_>, "CallTable");
show!([] crate::Uploads, "Uploads");
show!([] crate::CallSlot, "CallSlot");
show!([] crate::SubscriptionTable<'_>, "SubscriptionTable");
show!([] crate::StreamSlot, "StreamSlot");
show!([] crate::UriSlot, "UriSlot");
show!([B] crate::rpc::IdFinder<B>, "IdFinder");
#[cfg(feature = "legacy")]
show!([B] crate::Parking<B>, "Parking");
#[cfg(feature = "sealed-state")]
show!([const ONCE: usize] crate::Seal<'_, ONCE>, "Seal");

#[cfg(feature = "tasks")]
const _: () = {
    show!([P, const TASKS: usize, const BYTES: usize] crate::Tasks<P, TASKS, BYTES>, "Tasks");
    show!([const CALLS: usize, const BYTES: usize, const ID: usize] crate::TaskCalls<'_, CALLS, BYTES, ID>, "TaskCalls");
    show!([P] crate::TaskTable<'_, P>, "TaskTable");
    show!([] crate::TaskCallTable<'_>, "TaskCallTable");
    show!([] crate::TaskSlot, "TaskSlot");
};

macro_rules! driver {
    ($driver:ident) => {
        show!(['b, Io, T: Transport<'b>] $driver::Connection<'b, Io, T>, "Connection");
        show!([Io] $driver::Stream<'_, Io>, "Stream");
        show!([K, Io] $driver::Reply<'_, K, Io>, |reply| ("Reply", Some(reply.request())));
        show!([Io] $driver::Event<'_, Io>, |event| match event {
            Self::Call(reply) => ("Call", Some(reply.request())),
            Self::Read(reply) => ("Read", Some(reply.request())),
            Self::ListResources(reply) => ("ListResources", Some(reply.request())),
            Self::Prompt(reply) => ("Prompt", Some(reply.request())),
            Self::Complete(reply) => ("Complete", Some(reply.request())),
            Self::Upload(_) => ("Upload", None),
            Self::UploadAborted => ("UploadAborted", None),
            Self::Cancelled(_) => ("Cancelled", None),
            #[cfg(feature = "tasks")]
            Self::Responded(_) => ("Responded", None),
            Self::Deprecated(_) => ("Deprecated", None),
        });
    };
}

driver!(blocking);
driver!(asynch);

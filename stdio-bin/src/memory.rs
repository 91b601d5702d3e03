//! The buffers and tables of an engine on a host.

use crate::handle::SharedHub;
use crate::session::CHUNK;
#[cfg(feature = "tasks")]
use crate::tasks::{Host, Link, LinkMemory, TaskLimits};
use picomcp::{Buffers, CallSlot, CallTable, Engine, Subscriptions, Uploads};
use std::marker::PhantomData;

pub(crate) const DEFAULT_MAX_FRAME: usize = 4 << 20;
const CALLS: usize = 64;
const STREAMS: usize = 8;
const URIS: usize = 128;
const ID_OR_URI: usize = 256;

#[derive(Clone, Copy)]
pub(crate) struct Sizes {
    pub(crate) max_frame: usize,
    pub(crate) max_calls: usize,
    /// A pointer, so that a server without uploads does not link them.
    pub(crate) add_uploads: Option<for<'b> fn(Engine<'b>, &'b mut Uploads) -> Engine<'b>>,
    #[cfg(feature = "tasks")]
    pub(crate) tasks: TaskLimits,
}

impl Default for Sizes {
    fn default() -> Self {
        Self {
            max_frame: DEFAULT_MAX_FRAME,
            max_calls: CALLS,
            add_uploads: None,
            #[cfg(feature = "tasks")]
            tasks: TaskLimits::default(),
        }
    }
}

/// What all engines of a server share.
pub(crate) struct Common<'t> {
    pub(crate) hub: SharedHub,
    #[cfg(feature = "tasks")]
    pub(crate) tasks: Option<picomcp::TaskTable<'t, Host>>,
    pub(crate) memory: PhantomData<&'t ()>,
}

/// One engine's bytes. The system gives them only as they are filled.
pub(crate) struct Memory {
    sizes: Sizes,
    slots: Vec<CallSlot>,
    ids: Vec<u8>,
    #[cfg(feature = "tasks")]
    tasks: LinkMemory,
}

/// One engine's buffers and tables, some of which borrow its [`Memory`].
pub(crate) struct Tables<'m> {
    sizes: Sizes,
    buffers: [Vec<u8>; 3],
    #[cfg(feature = "tasks")]
    calls: Link<'m>,
    #[cfg(not(feature = "tasks"))]
    calls: CallTable<'m>,
    subscriptions: Subscriptions<'m, STREAMS, URIS, ID_OR_URI>,
    #[cfg(feature = "legacy")]
    parking: picomcp::Parking<Vec<u8>>,
    uploads: Uploads,
}

impl Memory {
    pub(crate) fn new(sizes: Sizes) -> Self {
        Self {
            sizes,
            slots: vec![CallSlot::EMPTY; sizes.max_calls],
            ids: vec![0; sizes.max_calls * ID_OR_URI],
            #[cfg(feature = "tasks")]
            tasks: LinkMemory::new(sizes.tasks, ID_OR_URI),
        }
    }

    #[inline(always)] // Each move of the tables would touch their 35 KB on the stack once more.
    pub(crate) fn tables<'m>(&'m mut self, common: &'m Common<'_>) -> Tables<'m> {
        let room = self.sizes.max_frame.max(DEFAULT_MAX_FRAME);
        let calls = CallTable::new(&common.hub, &mut self.slots, &mut self.ids);
        Tables {
            sizes: self.sizes,
            buffers: [self.sizes.max_frame, CHUNK, room].map(|size| vec![0; size]),
            #[cfg(feature = "tasks")]
            calls: self.tasks.link(calls, common.tasks.as_ref()),
            #[cfg(not(feature = "tasks"))]
            calls,
            subscriptions: Subscriptions::new(&common.hub),
            #[cfg(feature = "legacy")]
            parking: picomcp::Parking::new(vec![0; room]),
            uploads: Uploads::new(),
        }
    }
}

impl Tables<'_> {
    pub(crate) fn engine(&mut self) -> Engine<'_> {
        let [frame, output, scratch] = &mut self.buffers;
        let buffers = Buffers {
            frame,
            output,
            scratch,
        };
        let engine = Engine::new(buffers).subscriptions(&mut self.subscriptions);
        #[cfg(feature = "tasks")]
        let engine = self.calls.add_to(engine);
        #[cfg(not(feature = "tasks"))]
        let engine = engine.call_table(&mut self.calls);
        #[cfg(feature = "legacy")]
        let engine = engine.parking(&mut self.parking);
        match self.sizes.add_uploads {
            Some(add_uploads) => add_uploads(engine, &mut self.uploads),
            None => engine,
        }
    }
}

//! The memory, the clock and the ids of tasks on a host.

use picomcp::{CallTable, Engine, Platform, TaskCallTable, TaskSlot, TaskTable};
use std::time::{Instant, UNIX_EPOCH};

/// How many tasks there may be, and the bytes of each. With none, the extension is not offered.
#[derive(Clone, Copy, Default)]
pub(crate) struct TaskLimits {
    pub(crate) count: usize,
    pub(crate) bytes: usize,
}

/// What all engines of a server share.
pub(crate) struct TaskMemory {
    slots: Vec<TaskSlot>,
    text: Vec<u8>,
}

impl TaskMemory {
    pub(crate) fn new(limits: TaskLimits) -> Self {
        Self {
            slots: vec![TaskSlot::EMPTY; limits.count],
            text: vec![0; limits.count.saturating_mul(limits.bytes)],
        }
    }

    pub(crate) fn table(&mut self) -> Option<TaskTable<'_, Host>> {
        (!self.slots.is_empty())
            .then(|| TaskTable::new(Host::new(), &mut self.slots, &mut self.text))
    }
}

/// What each engine has of its own.
pub(crate) struct LinkMemory {
    id: Vec<u8>,
    buffer: Vec<u8>,
}

impl LinkMemory {
    pub(crate) fn new(limits: TaskLimits, longest_id: usize) -> Self {
        Self {
            id: vec![0; longest_id],
            buffer: vec![0; limits.bytes.saturating_mul(2)],
        }
    }

    pub(crate) fn link<'a>(
        &'a mut self,
        calls: CallTable<'a>,
        tasks: Option<&'a TaskTable<'_, Host>>,
    ) -> Link<'a> {
        match tasks {
            Some(tasks) => {
                let table = TaskCallTable::new(calls, tasks, &mut self.id, &mut self.buffer);
                Link::Tasks(Box::new(table))
            }
            None => Link::Calls(calls),
        }
    }
}

/// One engine's table of deferred calls.
pub(crate) enum Link<'a> {
    Calls(CallTable<'a>),
    Tasks(Box<TaskCallTable<'a>>),
}

impl Link<'_> {
    pub(crate) fn add_to<'b>(&'b mut self, engine: Engine<'b>) -> Engine<'b> {
        match self {
            Self::Calls(calls) => engine.call_table(calls),
            Self::Tasks(calls) => engine.task_table(calls),
        }
    }
}

pub(crate) struct Host {
    start: Instant,
    epoch_ms: u64,
}

impl Host {
    fn new() -> Self {
        Self {
            start: Instant::now(),
            epoch_ms: UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64,
        }
    }
}

impl Platform for Host {
    fn now_ms(&self) -> u64 {
        self.start.elapsed().as_millis() as u64
    }

    fn random(&self) -> [u8; 16] {
        let mut id = [0; _];
        getrandom::fill(&mut id).expect("the system gives random bytes for a task's id");
        id
    }

    fn epoch_ms(&self) -> u64 {
        self.epoch_ms
    }

    /// A poll costs a host little.
    fn poll_interval_ms(&self) -> u32 {
        200
    }
}

//! The engine with tasks.

use super::Engine;
use crate::server::tables::Slot;
use crate::server::tables::tasks::{TaskCallTable, TaskCalls};
use crate::server::transport::Transport;

impl<'b, T: Transport<'b>> Engine<'b, T> {
    /// Like [`calls`](Self::calls), but a deferred call becomes a [task](crate::Tasks) if its client
    /// declares that extension. It replaces an earlier table of calls, such as that of
    /// [`tables`](Self::tables).
    ///
    /// Tasks outlive a [reset](Self::reset) and do not count as [in flight](Self::in_flight). Any
    /// engine with the same `Tasks` can resume them, and may be the one to get their events.
    pub fn tasks<const CALLS: usize, const BYTES: usize, const ID: usize>(
        self,
        calls: &'b mut TaskCalls<'_, CALLS, BYTES, ID>,
    ) -> Self {
        self.with_table(Slot::Calls, calls.table())
    }

    /// Like [`tasks`](Self::tasks), for tables in slices.
    pub fn task_table(self, calls: &'b mut TaskCallTable<'_>) -> Self {
        self.with_table(Slot::Calls, calls.table())
    }
}

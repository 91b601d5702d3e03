//! The requests that the board has been sent and has not answered, indexed so that no event has to
//! search them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::{Job, Role, Serial, Time};

pub struct Call {
    pub id: u64,
    pub job: Job,
    /// How many bytes it had as it was sent.
    pub length: usize,
    /// Less the time that had been refunded when it was set.
    deadline: Option<Time>,
}

#[derive(Default)]
pub struct Calls {
    by_id: BTreeMap<u64, Call>,
    by_serial: BTreeMap<Serial, u64>,
    deadlines: BTreeSet<(Time, u64)>,
    refunded: Duration,
    /// The hosts' requests that depend on the legacy session, oldest first.
    legacy: BTreeSet<(Serial, u64)>,
    /// Those whose reply seems to have broken off.
    cut: BTreeSet<u64>,
}

impl Calls {
    pub fn insert(&mut self, id: u64, job: Job, length: usize) {
        self.by_serial.insert(job.serial, id);
        if job.role == Role::Request && job.message.is_legacy() {
            self.legacy.insert((job.serial, id));
        }
        let call = Call {
            id,
            job,
            length,
            deadline: None,
        };
        self.by_id.insert(id, call);
    }

    pub fn remove(&mut self, id: u64) -> Option<Call> {
        self.set_deadline(id, None);
        let call = self.by_id.remove(&id)?;
        self.by_serial.remove(&call.job.serial);
        self.legacy.remove(&(call.job.serial, id));
        self.cut.remove(&id);
        Some(call)
    }

    pub fn get(&self, id: u64) -> Option<&Job> {
        self.by_id.get(&id).map(|call| &call.job)
    }

    pub fn id_of(&self, serial: Serial) -> Option<u64> {
        self.by_serial.get(&serial).copied()
    }

    pub fn is_empty(&self) -> bool {
        self.by_id.is_empty()
    }

    /// The id of the one call, if there is just one.
    pub fn only(&self) -> Option<u64> {
        (self.by_id.len() == 1).then(|| self.by_serial.values().next().copied())?
    }

    pub fn jobs(&self) -> impl Iterator<Item = &Job> {
        self.by_id.values().map(|call| &call.job)
    }

    /// Every id, oldest request first.
    pub fn ids(&self) -> Vec<u64> {
        self.by_serial.values().copied().collect()
    }

    pub fn legacy(&self) -> impl DoubleEndedIterator<Item = u64> {
        self.legacy.iter().map(|&(_, id)| id)
    }

    pub fn is_legacy(&self, id: u64) -> bool {
        (self.get(id)).is_some_and(|job| self.legacy.contains(&(job.serial, id)))
    }

    /// Returns whether there is such a call.
    pub fn mark_cut(&mut self, id: u64) -> bool {
        let exists = self.by_id.contains_key(&id);
        self.cut.extend(exists.then_some(id));
        exists
    }

    pub fn take_cut(&mut self) -> BTreeSet<u64> {
        std::mem::take(&mut self.cut)
    }

    pub fn has_deadline(&self, id: u64) -> bool {
        (self.by_id.get(&id)).is_some_and(|call| call.deadline.is_some())
    }

    pub fn set_deadline(&mut self, id: u64, deadline: Option<Time>) {
        let Some(call) = self.by_id.get_mut(&id) else {
            return;
        };
        let deadline = deadline.map(|at| at.saturating_sub(self.refunded));
        if let Some(old) = std::mem::replace(&mut call.deadline, deadline) {
            self.deadlines.remove(&(old, id));
        }
        self.deadlines.extend(deadline.map(|at| (at, id)));
    }

    /// Moves every deadline later.
    pub fn refund(&mut self, time: Duration) {
        self.refunded += time;
    }

    pub fn next_deadline(&self) -> Option<(Time, u64)> {
        let &(at, id) = self.deadlines.first()?;
        Some((at + self.refunded, id))
    }
}

//! The table that all links share.

use super::slot::TaskSlot;
use crate::server::tables::platform::Platform;
use crate::server::tables::rows::{Borrowed, Inline, Rows};
use core::cell::RefCell;
use critical_section::Mutex;

pub(super) type TaskRows<'r> = dyn Rows<Slot = TaskSlot> + 'r;

/// Room for `TASKS` tasks, which all engines share. Each has `BYTES` for its principal and its
/// result, or else its questions and their responses.
///
/// A call that a handler [defers](crate::blocking::Reply::defer) becomes a task if its client
/// declares the extension `io.modelcontextprotocol/tasks`. The client then polls for the answer,
/// on any connection of the same [principal](crate::Request::principal).
///
/// ```
/// use picomcp::{Buffers, Engine, Hub, TaskCalls, Platform, Tasks};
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
/// static HUB: Hub = Hub::new();
/// static TASKS: Tasks<Board, 4, 256> = Tasks::new(Board);
///
/// let buffers = Buffers { frame: &mut [0; 1024], output: &mut [0; 64], scratch: &mut [] };
/// let mut calls: TaskCalls<2, 256> = TaskCalls::new(&HUB, &TASKS);
/// let engine = Engine::new(buffers).tasks(&mut calls);
/// # fn milliseconds_since_reset() -> u64 { 0 }
/// # fn read_hardware_generator() -> [u8; 16] { [0; 16] }
/// ```
pub struct Tasks<P, const TASKS: usize, const BYTES: usize>(
    pub(super) Guarded<P, Inline<TaskSlot, TASKS, BYTES>>,
);

impl<P: Platform, const TASKS: usize, const BYTES: usize> Tasks<P, TASKS, BYTES> {
    /// An empty table. It needs a `critical-section` implementation.
    pub const fn new(platform: P) -> Self {
        Self(Guarded::new(
            platform,
            Inline::new([TaskSlot::EMPTY; TASKS]),
        ))
    }
}

/// [`Tasks`] in slices, for sizes that are known only at run time.
pub struct TaskTable<'a, P>(pub(super) Guarded<P, Borrowed<'a, TaskSlot>>);

impl<'a, P: Platform> TaskTable<'a, P> {
    /// An empty table with a task in each of `slots`. They share `text` evenly.
    pub fn new(platform: P, slots: &'a mut [TaskSlot], text: &'a mut [u8]) -> Self {
        slots.fill(TaskSlot::EMPTY);
        Self(Guarded::new(platform, Borrowed::new(slots, text)))
    }
}

pub(super) struct Guarded<P, R> {
    platform: P,
    rows: Mutex<RefCell<R>>,
}

impl<P, R> Guarded<P, R> {
    const fn new(platform: P, rows: R) -> Self {
        let rows = Mutex::new(RefCell::new(rows));
        Self { platform, rows }
    }
}

/// A table of any size.
pub(super) trait AnyTasks: Sync {
    fn platform(&self) -> &dyn Platform;
    /// Runs `work` in a critical section. It must call nothing of the application's.
    fn lock(&self, work: &mut dyn FnMut(&mut TaskRows<'_>));
}

impl<P: Platform, R: Rows<Slot = TaskSlot>> AnyTasks for Guarded<P, R> {
    fn platform(&self) -> &dyn Platform {
        &self.platform
    }

    fn lock(&self, work: &mut dyn FnMut(&mut TaskRows<'_>)) {
        critical_section::with(|token| {
            if let Ok(mut rows) = self.rows.borrow(token).try_borrow_mut() {
                work(&mut *rows);
            }
        });
    }
}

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
/// use picomcp::{Buffers, Engine, Hub, Platform, TaskCalls, Tasks};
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
///
/// ```
/// use picomcp::{Buffers, CallSlot, CallTable, Engine, Hub, Platform};
/// use picomcp::{TaskCallTable, TaskSlot, TaskTable};
///
/// static HUB: Hub = Hub::new();
///
/// fn serve(platform: impl Platform, count: usize, bytes: usize) {
///     let (mut slots, mut text) = (vec![TaskSlot::EMPTY; count], vec![0; count * bytes]);
///     let tasks = TaskTable::new(platform, &mut slots, &mut text);
///
///     // Each engine has the rest for itself.
///     let (mut call_slots, mut ids) = ([CallSlot::EMPTY; 2], [0; 2 * 80]);
///     let calls = CallTable::new(&HUB, &mut call_slots, &mut ids);
///     let (mut id, mut buffer) = ([0; 80], vec![0; 2 * bytes]);
///     let mut calls = TaskCallTable::new(calls, &tasks, &mut id, &mut buffer);
///     let buffers = Buffers { frame: &mut [0; 1024], output: &mut [0; 64], scratch: &mut [] };
///     let engine = Engine::new(buffers).task_table(&mut calls);
/// }
/// ```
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

/// A closure on the table. The vtable of a `dyn FnMut` would link a second copy of its code.
pub(super) trait Work<A> {
    fn run(&mut self, rows: &mut TaskRows<'_>, argument: A);
}

impl<A, F: FnMut(&mut TaskRows<'_>, A)> Work<A> for F {
    fn run(&mut self, rows: &mut TaskRows<'_>, argument: A) {
        self(rows, argument);
    }
}

/// A table of any size.
pub(super) trait AnyTasks: Sync {
    fn platform(&self) -> &dyn Platform;
    /// Runs `work` in a critical section. It must call nothing of the application's.
    fn lock(&self, work: &mut dyn Work<()>);
}

impl<P: Platform, R: Rows<Slot = TaskSlot>> AnyTasks for Guarded<P, R> {
    fn platform(&self) -> &dyn Platform {
        &self.platform
    }

    fn lock(&self, work: &mut dyn Work<()>) {
        critical_section::with(|token| {
            if let Ok(mut rows) = self.rows.borrow(token).try_borrow_mut() {
                work.run(&mut *rows, ());
            }
        });
    }
}

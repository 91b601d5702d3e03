//! A server on stdin and stdout: its settings, buffers and tables.

use crate::handle::{Handle, SharedHub};
use crate::session::{self, AfterStep, CHUNK, lock, to_io};
#[cfg(feature = "tasks")]
use crate::tasks::{LinkMemory, TaskLimits, TaskMemory};
use crate::worker::Worker;
use crate::{Event, Output, Reply};
use picomcp::blocking::Connection;
use picomcp::{
    Buffers, CallSlot, CallTable, Engine, Error, ErrorCode, RpcError, Server, Subscriptions, Tools,
    Uploads,
};
use std::io::{self, ErrorKind};
use std::sync::{Mutex, mpsc};

const CALLS: usize = 64;
const STREAMS: usize = 8;
const URIS: usize = 128;
pub(crate) const ID_OR_URI: usize = 256;

pub(crate) const UNHANDLED: RpcError = RpcError::new(
    ErrorCode::INTERNAL_ERROR,
    "no handler takes this tool with these arguments",
);

/// A server on stdin and stdout, with room for 64 deferred calls, 8 open subscriptions and 128
/// subscribed URIs. A stored id or URI may be 256 bytes long.
///
/// ```no_run
/// use picomcp::{Server, Tools};
/// use picomcp_stdio::Stdio;
/// use std::{thread, time::Duration};
///
/// #[derive(Tools)]
/// enum Kettle {
///     /// Boils the water, which takes a while.
///     Boil,
/// }
///
/// static SERVER: Server = Server::new("kettle", "1.0.0").tools(Kettle::LIST);
///
/// let mut stdio = Stdio::new();
/// let handle = stdio.handle();
/// stdio.serve::<Kettle>(&SERVER, move |Kettle::Boil, reply| {
///     let (Some(ticket), handle) = (reply.defer(), handle.clone()) else { return Ok(()) };
///     thread::spawn(move || {
///         thread::sleep(Duration::from_secs(5));
///         handle.resume(ticket, |reply| reply.send("Boiled."));
///     });
///     Ok(())
/// })?;
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Stdio {
    max_frame: usize,
    pub(crate) max_calls: usize,
    /// A pointer, so that a server without uploads does not link them.
    add_uploads: Option<for<'b> fn(Engine<'b>, &'b mut Uploads) -> Engine<'b>>,
    #[cfg(feature = "tasks")]
    tasks: TaskLimits,
    hub: SharedHub,
    worker: Option<Box<dyn Worker>>,
}

impl Stdio {
    /// The frame limit unless another is set: 4 MiB.
    pub const DEFAULT_MAX_FRAME: usize = 4 << 20;

    /// A server that has not started.
    pub fn new() -> Self {
        Self {
            max_frame: Self::DEFAULT_MAX_FRAME,
            max_calls: CALLS,
            add_uploads: None,
            #[cfg(feature = "tasks")]
            tasks: TaskLimits::default(),
            hub: SharedHub::default(),
            worker: None,
        }
    }

    /// Sets the longest request, in bytes. Memory is taken from the system only as it is filled.
    pub fn max_frame(self, max_frame: usize) -> Self {
        Self { max_frame, ..self }
    }

    /// Lets tools have a [streamed argument](picomcp::Uploads), whose pieces [`run`](Self::run)
    /// gives as events.
    pub fn uploads(mut self) -> Self {
        self.add_uploads = Some(|engine, uploads| engine.uploads(uploads));
        self
    }

    /// Makes a [task](picomcp::Tasks) of each deferred call whose client declares that extension.
    /// There is room for `count` of them, whose results are kept for ten minutes and may each have
    /// `bytes` of JSON. Memory is taken from the system only as it is filled.
    ///
    /// The end of input does not wait for tasks, since nobody could ask for their results.
    ///
    /// ```
    /// let stdio = picomcp_stdio::Stdio::new().tasks(256, 64 * 1024);
    /// ```
    #[cfg(feature = "tasks")]
    pub fn tasks(mut self, count: usize, bytes: usize) -> Self {
        self.tasks = TaskLimits { count, bytes };
        self
    }

    /// A way for other threads to answer deferred calls and to announce changes.
    pub fn handle(&mut self) -> Handle {
        let worker = self.worker.get_or_insert_with(|| {
            let ((jobs, receiver), hub) = (mpsc::channel(), self.hub.clone());
            Box::new((
                Handle {
                    hub,
                    jobs,
                    origin: None,
                },
                receiver,
            ))
        });
        worker.handle()
    }

    /// Like [`run`](Self::run), for a server that has only the tools of `S`.
    pub fn serve<S: Tools>(
        self,
        server: &Server<'_>,
        mut handler: impl for<'a> FnMut(S::Call<'a>, Reply<'a>) -> Result<(), Error>,
    ) -> io::Result<()> {
        self.run(server, move |event| {
            let Event::Call(reply) = event else {
                return Ok(());
            };
            match reply.request().parse::<S>() {
                Some(call) => handler(call, reply),
                None => reply.send(UNHANDLED),
            }
        })
    }

    /// Gives each event to `handler` until stdin ends or stdout is closed. The first use of a
    /// deprecated feature is also reported on stderr. If `handler` panics, its request gets error
    /// -32603 and the next one is served.
    ///
    /// At the end of input it drops `handler`, and waits until every deferred call is answered or
    /// every [`Handle`] is dropped.
    pub fn run(
        self,
        server: &Server<'_>,
        handler: impl FnMut(Event<'_>) -> Result<(), Error>,
    ) -> io::Result<()> {
        let handler = crate::uploads::abort_after_panic(handler);
        let room = self.max_frame.max(Self::DEFAULT_MAX_FRAME);
        let (mut frame, mut output, mut scratch) =
            (vec![0; self.max_frame], vec![0; CHUNK], vec![0; room]);
        let (mut slots, mut ids) = (
            vec![CallSlot::EMPTY; self.max_calls],
            vec![0; self.max_calls * ID_OR_URI],
        );
        let calls = CallTable::new(&self.hub, &mut slots, &mut ids);
        #[cfg(feature = "tasks")]
        let (mut task_memory, mut link_memory) =
            (TaskMemory::new(self.tasks), LinkMemory::new(self.tasks));
        #[cfg(feature = "tasks")]
        let tasks = task_memory.table();
        #[cfg(feature = "tasks")]
        let calls = link_memory.link(calls, tasks.as_ref());
        let mut calls = calls;
        let mut subscriptions = Subscriptions::<STREAMS, URIS, ID_OR_URI>::new(&self.hub);
        #[cfg(feature = "legacy")]
        let mut parking = picomcp::Parking::new(vec![0; room]);
        let mut uploads = Uploads::new();
        let buffers = Buffers {
            frame: &mut frame,
            output: &mut output,
            scratch: &mut scratch,
        };
        let engine = Engine::new(buffers).subscriptions(&mut subscriptions);
        #[cfg(feature = "tasks")]
        let engine = calls.add_to(engine);
        #[cfg(not(feature = "tasks"))]
        let engine = engine.call_table(&mut calls);
        #[cfg(feature = "legacy")]
        let engine = engine.parking(&mut parking);
        let engine = match self.add_uploads {
            Some(add_uploads) => add_uploads(engine, &mut uploads),
            None => engine,
        };
        let shared = &Mutex::new(Connection::new(Output::new(CHUNK)?, engine));
        // The handler is dropped at the end of input, and its handles with it.
        let mut handler = Some(handler);
        let mut read = |after_step: AfterStep<'_>| {
            handler.take().map_or(Ok(()), |handler| {
                session::read(shared, server, handler, after_step)
            })
        };
        let outcome = match self.worker {
            Some(worker) => worker.run_beside(shared, server, &mut read),
            None => read(&mut |_, _| Ok(())),
        };
        match outcome.and_then(|()| lock(shared).close(server).map_err(to_io)) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            outcome => outcome,
        }
    }
}

impl std::fmt::Debug for Stdio {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Stdio")
            .field("max_frame", &self.max_frame)
            .finish_non_exhaustive()
    }
}

impl Default for Stdio {
    fn default() -> Self {
        Self::new()
    }
}

//! A server on stdin and stdout: its settings, buffers and tables.

use crate::handle::{Handle, SharedHub};
use crate::memory::{Common, DEFAULT_MAX_FRAME, Memory, Sizes};
use crate::session::{self, AfterStep, CHUNK, lock, to_io};
#[cfg(feature = "tasks")]
use crate::tasks::{TaskLimits, TaskMemory};
use crate::worker::{self, Worker};
use crate::{Event, Output, Reply};
use picomcp::blocking::Connection;
use picomcp::{Error, ErrorCode, RpcError, Server, Tools};
use std::io::{self, ErrorKind};
use std::marker::PhantomData;
use std::sync::Mutex;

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
    pub(crate) sizes: Sizes,
    hub: SharedHub,
    worker: Option<Box<dyn Worker>>,
    #[cfg(feature = "http")]
    listener: Option<(crate::http::Listener, crate::http::engines::Run)>,
}

impl Stdio {
    /// The frame limit unless another is set: 4 MiB.
    pub const DEFAULT_MAX_FRAME: usize = DEFAULT_MAX_FRAME;

    /// A server that has not started.
    pub fn new() -> Self {
        Self {
            sizes: Sizes::default(),
            hub: SharedHub::default(),
            worker: None,
            #[cfg(feature = "http")]
            listener: None,
        }
    }

    /// Sets the longest request, in bytes. Memory is taken from the system only as it is filled.
    pub fn max_frame(mut self, max_frame: usize) -> Self {
        self.sizes.max_frame = max_frame;
        self
    }

    /// Lets tools have a [streamed argument](picomcp::Uploads), whose pieces [`run`](Self::run)
    /// gives as events.
    pub fn uploads(mut self) -> Self {
        self.sizes.add_uploads = Some(|engine, uploads| engine.uploads(uploads));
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
        self.sizes.tasks = TaskLimits { count, bytes };
        self
    }

    /// Serves the clients of `listener`, and leaves stdin and stdout alone. The server then runs
    /// until its handler returns an error. See [`http`](crate::http).
    #[cfg(feature = "http")]
    pub fn http(mut self, listener: crate::http::Listener) -> Self {
        self.listener = Some((listener, crate::http::engines::run));
        self
    }

    /// A way for other threads to answer deferred calls and to announce changes.
    pub fn handle(&mut self) -> Handle {
        let worker = (self.worker).get_or_insert_with(|| worker::new(self.hub.clone()));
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
        #[cfg(feature = "http")]
        if let Some((listener, run)) = self.listener {
            let worker = self.worker.unwrap_or_else(|| worker::new(self.hub));
            let (handle, jobs) = worker.into_parts();
            return run(listener, self.sizes, handle, &jobs, server, &mut {
                handler
            });
        }
        #[cfg(feature = "tasks")]
        let mut task_memory = TaskMemory::new(self.sizes.tasks);
        let common = Common {
            hub: self.hub,
            #[cfg(feature = "tasks")]
            tasks: task_memory.table(),
            memory: PhantomData,
        };
        let mut memory = Memory::new(self.sizes);
        let mut tables = memory.tables(&common);
        let engine = tables.engine();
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
            .field("max_frame", &self.sizes.max_frame)
            .finish_non_exhaustive()
    }
}

impl Default for Stdio {
    fn default() -> Self {
        Self::new()
    }
}

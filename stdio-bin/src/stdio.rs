//! The loop that reads stdin, and the thread that works for handles.

use crate::handle::{Handle, Job, SharedHub};
use crate::{Event, Output, Reply};
use picomcp::blocking::Connection;
use picomcp::{Buffers, Calls, Engine, Error, ErrorCode, RpcError, Server, Subscriptions, Tools};
use std::io::{self, ErrorKind, Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

/// Some fifty requests. A burst keeps three times this resident, and more is hardly faster.
const CHUNK: usize = 16 * 1024;
const CALLS: usize = 64;
const STREAMS: usize = 8;
const URIS: usize = 128;
const ID_OR_URI: usize = 256;

type Shared<'b> = Mutex<Connection<'b, Output>>;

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
    hub: SharedHub,
    channel: Option<(Handle, Receiver<Job>)>,
}

impl Stdio {
    /// The frame limit unless another is set: 4 MiB.
    pub const DEFAULT_MAX_FRAME: usize = 4 << 20;

    /// A server that has not started.
    pub fn new() -> Self {
        Self {
            max_frame: Self::DEFAULT_MAX_FRAME,
            hub: SharedHub::default(),
            channel: None,
        }
    }

    /// Sets the longest request, in bytes. Memory is taken from the system only as it is filled.
    pub fn max_frame(self, max_frame: usize) -> Self {
        Self { max_frame, ..self }
    }

    /// A way for other threads to answer deferred calls and to announce changes.
    pub fn handle(&mut self) -> Handle {
        let (handle, _) = self.channel.get_or_insert_with(|| {
            let (jobs, receiver) = mpsc::channel();
            (
                Handle {
                    hub: self.hub.clone(),
                    jobs,
                },
                receiver,
            )
        });
        handle.clone()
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
                None => reply.send(RpcError::new(
                    ErrorCode::INTERNAL_ERROR,
                    "no handler takes this tool with these arguments",
                )),
            }
        })
    }

    /// Gives each event to `handler` until stdin ends or stdout is closed. The first use of a
    /// deprecated feature is also reported on stderr.
    ///
    /// At the end of input it drops `handler`, and waits until every deferred call is answered or
    /// every [`Handle`] is dropped.
    pub fn run(
        self,
        server: &Server<'_>,
        handler: impl FnMut(Event<'_>) -> Result<(), Error>,
    ) -> io::Result<()> {
        let room = self.max_frame.max(Self::DEFAULT_MAX_FRAME);
        let (mut frame, mut output, mut scratch) =
            (vec![0; self.max_frame], vec![0; CHUNK], vec![0; room]);
        let mut calls = Calls::<CALLS, ID_OR_URI>::new(&self.hub);
        let mut subscriptions = Subscriptions::<STREAMS, URIS, ID_OR_URI>::new(&self.hub);
        #[cfg(feature = "legacy")]
        let mut parking = picomcp::Parking::new(vec![0; room]);
        let buffers = Buffers {
            frame: &mut frame,
            output: &mut output,
            scratch: &mut scratch,
        };
        let engine = Engine::new(buffers)
            .calls(&mut calls)
            .subscriptions(&mut subscriptions)
            .batched();
        #[cfg(feature = "legacy")]
        let engine = engine.parking(&mut parking);
        let shared = Mutex::new(Connection::new(Output::new(), engine));

        let outcome = thread::scope(|scope| {
            let shared = &shared;
            let worker = self.channel.map(|(handle, jobs)| {
                (
                    Farewell(handle, shared),
                    scope.spawn(move || work(shared, server, jobs)),
                )
            });
            read(shared, server, handler).inspect_err(|_| lock(shared).engine().reset())?;
            if let Some((farewell, worker)) = worker {
                drop(farewell);
                worker
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                    .map_err(to_io)?;
            }
            lock(shared).close(server).map_err(to_io)
        });
        match outcome {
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

/// Lets the worker end, however the reading does: a scope waits for its threads even in a panic.
struct Farewell<'s, 'b>(Handle, &'s Shared<'b>);

impl Drop for Farewell<'_, '_> {
    fn drop(&mut self) {
        if thread::panicking() {
            lock(self.1).engine().reset();
        }
        self.0.post(Job::StdinClosed);
    }
}

fn lock<'s, 'b>(shared: &'s Shared<'b>) -> MutexGuard<'s, Connection<'b, Output>> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

fn to_io(error: Error) -> io::Error {
    match error {
        Error::Write(kind) => io::Error::new(kind.into(), error),
        _ => io::Error::other(error),
    }
}

/// Reads outside the lock, so that the worker can write while the client is silent.
fn read(
    shared: &Shared<'_>,
    server: &Server<'_>,
    mut handler: impl FnMut(Event<'_>) -> Result<(), Error>,
) -> io::Result<()> {
    let mut stdin = io::stdin().lock();
    let mut chunk = vec![0; CHUNK];
    loop {
        let count = match stdin.read(&mut chunk) {
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            count => count?,
        };
        let mut connection = lock(shared);
        if count == 0 {
            connection.engine().end_input();
            return catch_up(&mut connection, server, &mut handler).map_err(to_io);
        }
        let mut rest = &chunk[..count];
        while !rest.is_empty() {
            rest = &rest[connection.engine().feed(rest)..];
            catch_up(&mut connection, server, &mut handler).map_err(to_io)?;
        }
    }
}

fn catch_up(
    connection: &mut Connection<'_, Output>,
    server: &Server<'_>,
    handler: &mut impl FnMut(Event<'_>) -> Result<(), Error>,
) -> Result<(), Error> {
    while connection.engine().is_busy() {
        if let Some(event) = connection.next(server)? {
            if let Event::Deprecated(feature) = event {
                _ = writeln!(io::stderr(), "warning: {feature}");
            }
            handler(event)?;
        }
    }
    Ok(())
}

fn work(shared: &Shared<'_>, server: &Server<'_>, jobs: Receiver<Job>) -> Result<(), Error> {
    let mut input_ended = false;
    for job in jobs {
        let mut connection = lock(shared);
        match job {
            Job::Resume(ticket, work) => connection.resume(server, ticket).map_or(Ok(()), work)?,
            Job::Flush => {}
            Job::StdinClosed => input_ended = true,
        }
        connection.flush(server)?;
        if input_ended && connection.engine().in_flight() == 0 {
            break;
        }
    }
    Ok(())
}

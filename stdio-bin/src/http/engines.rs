//! Runs the handler for all clients on one thread, with an engine for each link.

use super::{Listener, Replies, Traffic};
use crate::deferred::{Deferred, Resume};
use crate::handle::{Handle, IS_SERVING, Job};
use crate::memory::{Common, Memory, Sizes};
use crate::session::{catch_up, to_io};
use crate::{Event, Output, Reply};
use picomcp::blocking::Connection;
use picomcp::{Engine, Error, Server, Ticket};
use std::collections::BTreeMap;
use std::io;
use std::marker::PhantomData;
use std::sync::mpsc::{Receiver, RecvTimeoutError};

type Link = Connection<'static, Output>;
type Handler<'h> = &'h mut dyn FnMut(Event<'_>) -> Result<(), Error>;

/// [`run`] is reached only through this pointer, so a server that stays on stdio links no HTTP.
pub(crate) type Run =
    fn(Listener, Sizes, Handle, &Receiver<Job>, &Server<'_>, Handler<'_>) -> io::Result<()>;

#[derive(Default)]
struct Engines {
    open: BTreeMap<u64, Link>,
    /// Those of links that have closed. Once there is one, there is always an engine for a task.
    spare: Vec<Link>,
}

impl Engines {
    fn all(&mut self) -> impl Iterator<Item = &mut Link> {
        self.open.values_mut().chain(&mut self.spare)
    }
}

impl Resume for Engines {
    fn resume<'a>(&'a mut self, server: &'a Server<'a>, ticket: Ticket) -> Option<Reply<'a>> {
        let at = (self.all()).position(|link| link.resume(server, ticket).is_some())?;
        self.all().nth(at)?.resume(server, ticket)
    }
}

/// The link that is being served, and the others.
impl Resume for (&mut Connection<'_, Output>, &mut Engines) {
    fn resume<'a>(&'a mut self, server: &'a Server<'a>, ticket: Ticket) -> Option<Reply<'a>> {
        let own = self.0.resume(server, ticket);
        own.or_else(|| self.1.resume(server, ticket))
    }
}

struct Pool<'s> {
    server: &'s Server<'s>,
    handler: Handler<'s>,
    new_engine: &'s dyn Fn() -> Engine<'static>,
    engines: Engines,
    deferred: Deferred,
}

pub(crate) fn run(
    listener: Listener,
    sizes: Sizes,
    handle: Handle,
    jobs: &Receiver<Job>,
    server: &Server<'_>,
    handler: Handler<'_>,
) -> io::Result<()> {
    // Engines are made as more clients come at once, and are used again until the process ends.
    let common = &*Box::leak(Box::new(Common {
        hub: handle.hub.clone(),
        #[cfg(feature = "tasks")]
        tasks: Box::leak(Box::new(crate::tasks::TaskMemory::new(sizes.tasks))).table(),
        memory: PhantomData,
    }));
    let new_engine = &|| {
        let memory = Box::leak(Box::new(Memory::new(sizes)));
        Box::leak(Box::new(memory.tables(common))).engine()
    };
    let mut pool = Pool {
        server,
        handler,
        new_engine,
        engines: Engines::default(),
        deferred: Deferred::new(handle.hub.clone()),
    };
    let _serving = listener.__start(sizes.max_frame, move |traffic| {
        handle.post(Job::Traffic(traffic))
    })?;
    IS_SERVING.set(true);
    let outcome = pool.serve(jobs);
    IS_SERVING.set(false);
    outcome.map_err(to_io)
}

impl Pool<'_> {
    fn serve(&mut self, jobs: &Receiver<Job>) -> Result<(), Error> {
        let (server, mut deadline) = (self.server, None);
        loop {
            match crate::worker::next_job(jobs, deadline) {
                Ok(Job::Traffic(traffic)) => self.take(traffic)?,
                Ok(Job::Resume(ticket, work)) => {
                    self.deferred
                        .resume(&mut self.engines, server, ticket, work)?
                }
                Ok(Job::Died(origin)) => {
                    self.deferred.note_death(&mut self.engines, server, origin)
                }
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
                _ => {}
            }
            deadline = self.deferred.expire(&mut self.engines, server)?;
            for link in self.engines.open.values_mut() {
                if link.engine().is_ready() {
                    link.flush(server)?;
                }
            }
        }
    }

    fn take(&mut self, traffic: Traffic) -> Result<(), Error> {
        match traffic {
            Traffic::Opened(number, principal, replies) => {
                let mut link = (self.engines.spare.pop())
                    .unwrap_or_else(|| Connection::new(nowhere(), (self.new_engine)()));
                // What was announced before now is not for this client.
                link.flush(self.server)?;
                link.engine().set_principal(principal);
                *link.io() = Output::to_client(replies);
                self.engines.open.insert(number, link);
            }
            Traffic::Line(number, line) => {
                if let Some(mut link) = self.engines.open.remove(&number) {
                    let mut rest = &line.bytes[..];
                    while !rest.is_empty() {
                        rest = &rest[link.engine().feed(rest)..];
                        self.catch_up(&mut link)?;
                    }
                    self.engines.open.insert(number, link);
                }
            }
            Traffic::Closed(number) => {
                if let Some(mut link) = self.engines.open.remove(&number) {
                    *link.io() = nowhere();
                    link.engine().reset();
                    self.catch_up(&mut link)?;
                    self.engines.spare.push(link);
                }
            }
        }
        Ok(())
    }

    fn catch_up(&mut self, link: &mut Link) -> Result<(), Error> {
        let (server, others, deferred) = (self.server, &mut self.engines, &mut self.deferred);
        catch_up(
            link,
            server,
            &mut self.handler,
            &mut |link, has_panicked| {
                deferred.after_handler(&mut (link, &mut *others), server, has_panicked)
            },
        )
    }
}

fn nowhere() -> Output {
    Output::to_client(Replies::default())
}

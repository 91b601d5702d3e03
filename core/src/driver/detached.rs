//! Answers to tasks from code that has no connection.

use super::blocking::Reply;
use crate::server::context::{Destination, ReplyContext, Room};
use crate::server::{RequestInfo, Resumer};
use crate::transport::lines::LineEnds;
use crate::transport::output::Output;
use crate::{Platform, Server, Tasks, Ticket, kind};
use core::convert::Infallible;

/// The stream of a reply that has no connection. A task's answer goes into its table, so nothing
/// is written here.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Detached;

impl embedded_io::ErrorType for Detached {
    type Error = Infallible;
}

impl embedded_io::Write for Detached {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        Ok(bytes.len())
    }

    fn flush(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}

impl<P: Platform, const TASKS: usize, const BYTES: usize> Tasks<P, TASKS, BYTES> {
    /// Runs `work` on the reply to a task, from any thread and while no connection is open. `None`
    /// if the task has ended, or `ticket` is not a task's.
    ///
    /// That reply never waits, so async code may use it too. `scratch` is as in
    /// [`Buffers`](crate::Buffers::scratch). It takes twice `BYTES` of the stack.
    ///
    /// ```
    /// use picomcp::{Platform, Server, Tasks, Ticket};
    ///
    /// fn finish(tasks: &Tasks<impl Platform, 4, 256>, server: &Server, ticket: Ticket) {
    ///     tasks.resume(server, ticket, &mut [], |reply| reply.send("Calibrated."));
    /// }
    /// ```
    pub fn resume<R>(
        &self,
        server: &Server<'_>,
        ticket: Ticket,
        scratch: &mut [u8],
        work: impl FnOnce(Reply<'_, kind::Call, Detached>) -> R,
    ) -> Option<R> {
        let (mut resumer, mut info) = (Resumer::on(self), RequestInfo::default());
        let resumed = resumer.resume(ticket, &mut info, &server.catalog)?;
        let context: ReplyContext<'_, Output<'_, LineEnds>> = ReplyContext {
            request: info.request(resumed.text, &server.catalog),
            destination: Destination::Task(resumed.sink?),
            pending: resumed.pending,
            room: Room::new(scratch),
        };
        let outcome = work(Reply::new(&mut Detached, context));
        resumer.fail_unfinished();
        Some(outcome)
    }
}

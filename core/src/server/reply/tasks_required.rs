//! The answer of a tool that runs only as a task.

use super::Answer;
use crate::rpc::refusal::Refusal;
use crate::server::context::Scratch;
use crate::server::frame::Members;
use crate::server::kind::Call;
use crate::server::methods::tasks::UNDECLARED;
use crate::server::request::Request;

/// Refuses a call with error -32021, which tells the client to declare the tasks extension.
///
/// ```
/// use picomcp::blocking::Reply;
/// use picomcp::{Capability, Error, TasksRequired, Ticket, kind};
///
/// fn update(reply: Reply<kind::Call, impl embedded_io::Write>) -> Result<Option<Ticket>, Error> {
///     match reply.request().client_can(Capability::Tasks) {
///         true => Ok(reply.defer()),
///         false => reply.send(TasksRequired).map(|()| None),
///     }
/// }
/// ```
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct TasksRequired;

impl Answer<Call> for TasksRequired {
    fn prepare<'s>(&'s self, _: &Request<'s>, _: Scratch<'s>) -> Result<impl Members, Refusal<'s>> {
        Err::<Refusal<'s>, _>(UNDECLARED.plain())
    }
}

//! The request that a handler has, and what it can read from it.

use crate::foreign::{String, Text, buffer};
use crate::link::{Link, State};
use crate::port::Port;
use crate::status::{Result, Status, given, status};
use crate::value::Value;
use core::ffi::c_void;
use picomcp::{Request, blocking, kind};

pub type Handler = extern "C" fn(&Link);
pub type Event<'a> = blocking::Event<'a, Port>;
pub type Reply<'a, K> = blocking::Reply<'a, K, Port>;

/// A request and the means to answer it. It lies on the stack below the handler.
pub struct Exchange<'e, 'a> {
    pub request: Request<'a>,
    /// `None` once an answer has begun.
    pub event: &'e mut Option<Event<'a>>,
    pub stream: Option<blocking::Stream<'a, Port>>,
}

/// Defines a method that takes the reply, if the request is of that kind.
macro_rules! take {
    ($method:ident, $kind:ident) => {
        #[inline(always)]
        pub fn $method(&mut self) -> Result<Reply<'a, kind::$kind>> {
            if let Some(Event::$kind(_)) = self.event
                && let Some(Event::$kind(reply)) = self.event.take()
            {
                return Ok(reply);
            }
            Err(self.refusal())
        }
    };
}

impl<'a> Exchange<'_, 'a> {
    take!(call, Call);
    take!(read, Read);
    take!(prompt, Prompt);

    /// Why an answer cannot be given.
    pub fn refusal(&self) -> Status {
        match self.event {
            Some(_) => Status::ErrorUnsupported,
            None => Status::ErrorAnswered,
        }
    }
}

/// Evaluates `$body` with the reply of whichever kind `$event` is, or returns why there is none.
macro_rules! any_reply {
    ($event:expr, |$reply:ident| $body:expr) => {
        match $event {
            Some($crate::request::Event::Call($reply)) => $body,
            Some($crate::request::Event::Read($reply)) => $body,
            Some($crate::request::Event::Prompt($reply)) => $body,
            _ => return Err($crate::status::Status::ErrorAnswered),
        }
    };
}
pub(crate) use any_reply;

/// The request of an event that has one.
#[inline(always)]
pub fn of<'a>(event: &Option<Event<'a>>) -> Option<Request<'a>> {
    (|| Ok(any_reply!(event, |reply| reply.request())))().ok()
}

/// Runs a `handler`, during which the link stands for the request.
#[inline(always)]
pub fn handle<'a>(
    link: &Link,
    request: Request<'a>,
    event: &mut Option<Event<'a>>,
    handler: impl FnOnce(),
) {
    let mut exchange = Exchange {
        request,
        event,
        stream: None,
    };
    link.exchange.set((&raw mut exchange).cast());
    link.state.set(State::Handling);
    handler();
    link.state.set(State::Busy);
}

/// Lends the exchange until the link's state is set back to `Handling`.
#[inline(never)]
#[expect(clippy::mut_from_ref, reason = "the state is the lock")]
fn borrow(link: Option<&Link>) -> Result<(&Link, &mut Exchange<'static, 'static>)> {
    let link = given(link)?;
    match link.state.get() {
        State::Idle => return Err(Status::ErrorStale),
        State::Busy => return Err(Status::ErrorBusy),
        State::Handling => link.state.set(State::Busy),
    }
    // SAFETY: in that state `handle` is on the stack with the exchange, and nothing else has it.
    // The header says that what is read from it ends with the handler.
    Ok((link, unsafe { &mut *link.exchange.get().cast() }))
}

#[inline(always)]
fn try_with<T>(
    request: Option<&Link>,
    work: impl FnOnce(&mut Exchange<'static, 'static>) -> Result<T>,
) -> Result<T> {
    let (link, exchange) = borrow(request)?;
    let outcome = work(exchange);
    link.state.set(State::Handling);
    outcome
}

/// Runs the body of an exported function that only a handler may call.
#[inline(always)]
pub fn with(
    request: Option<&Link>,
    work: impl FnOnce(&mut Exchange<'static, 'static>) -> Result,
) -> Status {
    status(|| try_with(request, work))
}

fn get(request: Option<&Link>) -> Result<Request<'static>> {
    try_with(request, |exchange| Ok(exchange.request))
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_context(request: Option<&Link>) -> *mut c_void {
    request.map_or(core::ptr::null_mut(), |link| link.context)
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_argument(request: Option<&Link>, name: Text) -> Value {
    let argument = || get(request).ok()?.arguments().get(name.required().ok()?);
    argument().into()
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_uri(request: Option<&Link>) -> String {
    get(request).map_or(String::ABSENT, |request| request.uri().into())
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_principal(request: Option<&Link>) -> String {
    get(request).map_or(String::ABSENT, |request| request.principal().into())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn picomcp_variable(
    request: Option<&Link>,
    name: Text,
    to: *mut u8,
    size: usize,
) -> Status {
    status(|| {
        // SAFETY: the header asks for `size` bytes.
        let to = unsafe { buffer(to, size) }?;
        let (request, name) = (get(request)?, name.required()?);
        let (_, room) = to.split_last_mut().ok_or(Status::ErrorSize)?;
        let error = match request.variable(name, room) {
            Some(value) if value.bytes().all(|byte| byte != 0) => return Ok(()),
            Some(_) => Status::ErrorText,
            None => Status::ErrorMissing,
        };
        room.fill(0);
        Err(error)
    })
}

//! A link to one client, whatever its transport, and the rule against calling it from a callback.

use crate::arena::Arena;
use crate::endpoint::Endpoint;
use crate::foreign::{Out, String, array};
use crate::port::{Callbacks, FlushCallback, WriteCallback};
use crate::server::Server;
use crate::status::{Result, Status, ensure, given, status};
use core::cell::Cell;
use core::ffi::c_void;
use picomcp::Buffers;

/// A checked link needs so many bytes of output buffer.
const LEAST_OUTPUT: usize = 32;
/// No request is shorter.
const LEAST_FRAME: usize = 64;

#[repr(C)]
pub struct Config {
    transport: Option<&'static Transport>,
    write: Option<WriteCallback>,
    frame_size: usize,
    output_size: usize,
    scratch_size: usize,
    flush: Option<FlushCallback>,
    context: *mut c_void,
    pub credit: usize,
    pub endpoint: Option<&'static Endpoint>,
    pub uploader: Option<&'static Uploader>,
}

#[repr(C)]
pub struct Uploader {
    pub piece: Option<extern "C" fn(*mut c_void, String, usize, *const u8, usize)>,
    pub aborted: Option<extern "C" fn(*mut c_void)>,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Ticket {
    opaque: [u32; 2],
}

impl From<picomcp::Ticket> for Ticket {
    fn from(ticket: picomcp::Ticket) -> Self {
        // SAFETY: a ticket is two `u32`, and `transmute` checks the size.
        unsafe { core::mem::transmute(ticket) }
    }
}

impl From<Ticket> for picomcp::Ticket {
    fn from(ticket: Ticket) -> Self {
        // SAFETY: a ticket is two `u32` of any value. The engine refuses one that it does not know.
        unsafe { core::mem::transmute(ticket) }
    }
}

pub type CancelCallback = extern "C" fn(*mut c_void, Ticket);
pub type ResumeCallback = extern "C" fn(&Link, *mut c_void);

/// The code for one type of engine. A program links those that its configurations name.
pub struct Transport {
    /// Puts the connection in the arena.
    pub open: fn(&Config, &mut Arena, Callbacks, Buffers<'static>) -> Result<*mut ()>,
    pub feed: fn(&Link, &[u8]) -> Result,
    /// `None` for plain lines, whose controls are linked one by one as they are used.
    pub control: Option<fn(&Link, Control) -> Result>,
    pub has_uploads: bool,
}

/// All that is done to a connection besides feeding it.
pub enum Control {
    LoseInput,
    EndInput,
    EndMessage,
    KeepAlive,
    Reset,
    Attach(picomcp::__bindings::AnyTable<'static>),
    Resume(Ticket, ResumeCallback, *mut c_void),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Idle,
    /// The engine is at work, and any call comes from one of its callbacks.
    Busy,
    /// A handler is running, and may use its request.
    Handling,
}

/// C knows it by two names: as a `picomcp_link`, and in a handler as a `picomcp_request`.
pub struct Link {
    pub state: Cell<State>,
    pub transport: &'static Transport,
    pub server: &'static Server,
    /// Of the type that the transport's `open` put there.
    pub connection: *mut (),
    /// The handler's `Exchange`, while there is one.
    pub exchange: Cell<*mut ()>,
    pub context: *mut c_void,
    pub uploader: Option<&'static Uploader>,
    pub cancelled: Cell<Option<CancelCallback>>,
}

impl Link {
    /// Runs `work`, which has the connection to itself.
    #[inline(always)]
    pub fn enter(link: Option<&Self>, work: impl FnOnce(&Self) -> Result) -> Result {
        let link = given(link)?;
        ensure(link.state.get() == State::Idle, Status::ErrorBusy)?;
        link.state.set(State::Busy);
        let outcome = work(link);
        link.state.set(State::Idle);
        outcome
    }
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_open(
    arena: Option<&mut Arena>,
    server: Option<&'static Server>,
    config: Option<&Config>,
    link: Out<Option<&'static Link>>,
) -> Status {
    Arena::create(arena, link, |arena| {
        let (server, config) = (given(server)?, given(config)?);
        let transport = given(config.transport)?;
        let callbacks = Callbacks {
            write: given(config.write)?,
            flush: config.flush,
            context: config.context,
        };
        // Its handler would run without ever having had the upload.
        ensure(
            transport.has_uploads || !server.has_upload,
            Status::ErrorUnsupported,
        )?;
        ensure(
            config.frame_size >= LEAST_FRAME && config.output_size >= LEAST_OUTPUT,
            Status::ErrorSize,
        )?;
        let slot = arena.slot()?;
        let buffers = Buffers {
            frame: arena.bytes(config.frame_size)?,
            output: arena.bytes(config.output_size)?,
            scratch: arena.bytes(config.scratch_size)?,
        };
        let connection = (transport.open)(config, arena, callbacks, buffers)?;
        server.share();
        Ok(slot.write(Link {
            state: Cell::new(State::Idle),
            transport,
            server,
            connection,
            exchange: Cell::default(),
            context: config.context,
            uploader: config.uploader,
            cancelled: Cell::new(None),
        }))
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn picomcp_feed(link: Option<&Link>, bytes: *const u8, length: usize) -> Status {
    status(|| {
        // SAFETY: the header asks for bytes and their count.
        let bytes = unsafe { array(bytes, length) }?;
        Link::enter(link, |link| (link.transport.feed)(link, bytes))
    })
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_poll(link: Option<&Link>) -> Status {
    status(|| Link::enter(link, |link| (link.transport.feed)(link, &[])))
}

//! The transports that a configuration can name, and the functions that control a link.
//!
//! The engine is compiled for each transport: plain, with tables, and with uploads too. A linker
//! cannot keep only the combinations in use unless each has a name, so each is a symbol.

use crate::arena::Arena;
use crate::link::{Config, Control, Link, Transport};
use crate::medium::Medium;
use crate::port::{Callbacks, Port};
use crate::serving::{self, Connection, connection};
use crate::status::{Result, Status, given, status};
use crate::{http, messages};
use picomcp::{Buffers, Checked, Engine, Lines, Uploads};

struct PlainLines;

impl Medium for PlainLines {
    type Core = Lines<'static>;

    #[inline(always)]
    fn engine(
        _: &Config,
        _: &mut Arena,
        _: &mut Callbacks,
        buffers: Buffers<'static>,
    ) -> Result<Engine<'static>> {
        Ok(Engine::new(buffers))
    }
}

struct CheckedLink;

impl Medium for CheckedLink {
    type Core = Checked<'static>;

    fn engine(
        config: &Config,
        _: &mut Arena,
        _: &mut Callbacks,
        buffers: Buffers<'static>,
    ) -> Result<Engine<'static, Self::Core>> {
        Ok(match u16::try_from(config.credit).unwrap_or(u16::MAX) {
            0 => Engine::checked(buffers),
            credit => Engine::checked_with_credit(buffers, credit),
        })
    }
}

fn open<M: Medium, const UPLOADS: bool>(
    config: &Config,
    arena: &mut Arena,
    mut callbacks: Callbacks,
    buffers: Buffers<'static>,
) -> Result<*mut ()> {
    let slot = arena.slot::<Connection<M::Core>>()?;
    let mut engine = M::engine(config, arena, &mut callbacks, buffers)?;
    if UPLOADS {
        given(given(config.uploader)?.piece)?;
        engine = engine.uploads(arena.put(Uploads::new())?);
    }
    let connection = slot.write(Connection::new(Port::new(callbacks), engine));
    Ok(core::ptr::from_mut(connection).cast())
}

fn feed<M: Medium, const TABLES: bool>(link: &Link, bytes: &[u8]) -> Result {
    // SAFETY: `transport` pairs this with `open` of the same medium, and the link was entered.
    let connection = unsafe { connection::<M::Core>(link) };
    M::input(bytes, |bytes| {
        serving::feed::<_, TABLES>(link, connection, bytes)
    })
}

#[inline(always)]
fn control<M: Medium, const TABLES: bool>(link: &Link, control: Control) -> Result {
    // SAFETY: as in `feed`.
    let connection = unsafe { connection::<M::Core>(link) };
    match M::control(connection.engine(), &control) {
        Some(input) => serving::feed::<_, TABLES>(link, connection, input),
        None => serving::control::<_, TABLES>(link, connection, control),
    }
}

const fn transport<M: Medium, const TABLES: bool, const UPLOADS: bool>() -> Transport {
    Transport {
        open: open::<M, UPLOADS>,
        feed: feed::<M, TABLES>,
        control: Some(control::<M, TABLES>),
        has_uploads: UPLOADS,
    }
}

#[unsafe(no_mangle)]
static picomcp_lines: Transport = Transport {
    control: None,
    ..transport::<PlainLines, false, false>()
};
#[unsafe(no_mangle)]
static picomcp_lines_with_tables: Transport = transport::<PlainLines, true, false>();
#[unsafe(no_mangle)]
static picomcp_lines_with_uploads: Transport = transport::<PlainLines, true, true>();
#[unsafe(no_mangle)]
static picomcp_checked: Transport = transport::<CheckedLink, false, false>();
#[unsafe(no_mangle)]
static picomcp_checked_with_tables: Transport = transport::<CheckedLink, true, false>();
#[unsafe(no_mangle)]
static picomcp_checked_with_uploads: Transport = transport::<CheckedLink, true, true>();
#[unsafe(no_mangle)]
static picomcp_messages: Transport = transport::<messages::Link, false, false>();
#[unsafe(no_mangle)]
static picomcp_messages_with_tables: Transport = transport::<messages::Link, true, false>();
#[unsafe(no_mangle)]
static picomcp_messages_with_uploads: Transport = transport::<messages::Link, true, true>();
#[unsafe(no_mangle)]
static picomcp_http: Transport = transport::<http::Socket, false, false>();
#[unsafe(no_mangle)]
static picomcp_http_with_tables: Transport = transport::<http::Socket, true, false>();
#[unsafe(no_mangle)]
static picomcp_http_with_uploads: Transport = transport::<http::Socket, true, true>();

/// Applies a control to a link that has been entered.
#[inline(always)]
pub fn apply(link: &Link, wanted: Control) -> Result {
    match link.transport.control {
        Some(control) => control(link, wanted),
        None => control::<PlainLines, false>(link, wanted),
    }
}

/// Applies a control, and serves what follows from it.
#[inline(always)]
pub fn apply_and_serve(link: Option<&Link>, control: Control) -> Status {
    status(|| {
        Link::enter(link, |link| {
            apply(link, control)?;
            (link.transport.feed)(link, &[])
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_lose_input(link: Option<&Link>) -> Status {
    apply_and_serve(link, Control::LoseInput)
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_end_input(link: Option<&Link>) -> Status {
    apply_and_serve(link, Control::EndInput)
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_end_message(link: Option<&Link>) -> Status {
    apply_and_serve(link, Control::EndMessage)
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_keep_alive(link: Option<&Link>) -> Status {
    apply_and_serve(link, Control::KeepAlive)
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_reset(link: Option<&Link>) -> Status {
    apply_and_serve(link, Control::Reset)
}

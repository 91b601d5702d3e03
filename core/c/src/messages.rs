//! A link that carries whole messages, through the core's [`Messages`] in each direction.

use crate::arena::Arena;
use crate::link::{Config, Control};
use crate::medium::Medium;
use crate::port::{Callbacks, hangup_unless};
use crate::status::{Result, given};
use core::ffi::c_void;
use embedded_io::{ErrorKind, ErrorType, Read, Write};
use picomcp::blocking::MessageLink;
use picomcp::{Buffers, Engine, Lines, Messages, Part};

/// One direction: the bytes that are being fed, or the callbacks.
pub enum Link<'a> {
    Incoming(&'a [u8]),
    Outgoing(Callbacks),
}

impl ErrorType for Link<'_> {
    type Error = ErrorKind;
}

impl MessageLink for Link<'_> {
    fn read_part(&mut self, buffer: &mut [u8]) -> core::result::Result<Part, ErrorKind> {
        let Self::Incoming(bytes) = self else {
            return Err(ErrorKind::Unsupported);
        };
        Ok(Part::More(bytes.read(buffer).unwrap_or_default()))
    }

    fn write_part(
        &mut self,
        bytes: &[u8],
        is_last: bool,
    ) -> core::result::Result<usize, ErrorKind> {
        let Self::Outgoing(callbacks) = self else {
            return Err(ErrorKind::Unsupported);
        };
        hangup_unless(bytes.is_empty() || callbacks.write(bytes))?;
        hangup_unless(!is_last || callbacks.flush())?;
        Ok(bytes.len())
    }
}

/// The write callback that the engine gets, with the outgoing adapter as its context.
extern "C" fn write(adapter: *mut c_void, bytes: *const u8, length: usize) -> bool {
    // SAFETY: `engine` made this the context, and only the port calls this, with a slice.
    let (adapter, mut rest) = unsafe {
        (
            &mut *adapter.cast::<Messages<Link<'static>>>(),
            core::slice::from_raw_parts(bytes, length),
        )
    };
    while !rest.is_empty() {
        match adapter.write(rest) {
            Ok(count @ 1..) => rest = rest.get(count..).unwrap_or_default(),
            _ => return false,
        }
    }
    true
}

impl Medium for Link<'static> {
    type Core = Lines<'static>;

    fn engine(
        _: &Config,
        arena: &mut Arena,
        callbacks: &mut Callbacks,
        buffers: Buffers<'static>,
    ) -> Result<Engine<'static>> {
        // It is what ends a message.
        given(callbacks.flush)?;
        let adapter = arena.put(Messages::new(Link::Outgoing(*callbacks)))?;
        *callbacks = Callbacks {
            write,
            flush: None,
            context: core::ptr::from_mut(adapter).cast(),
        };
        Ok(Engine::new(buffers))
    }

    fn input(bytes: &[u8], mut feed: impl FnMut(&[u8]) -> Result) -> Result {
        let (mut adapter, mut part) = (Messages::new(Link::Incoming(bytes)), [0; 64]);
        loop {
            let count = adapter.read(&mut part).unwrap_or_default();
            feed(part.get(..count).unwrap_or_default())?;
            if count < part.len() {
                return Ok(());
            }
        }
    }

    fn control(_: &mut Engine<'static>, control: &Control) -> Option<&'static [u8]> {
        matches!(control, Control::EndMessage).then_some(b"\n")
    }
}

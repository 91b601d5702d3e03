//! Streamable HTTP on one socket.

use crate::arena::Arena;
use crate::link::{Config, Control};
use crate::medium::Medium;
use crate::port::Callbacks;
use crate::status::{Result, given};
use picomcp::http::Http;
use picomcp::{Buffers, Engine};

pub struct Socket;

impl Medium for Socket {
    type Core = Http<'static>;

    fn engine(
        config: &Config,
        arena: &mut Arena,
        _: &mut Callbacks,
        buffers: Buffers<'static>,
    ) -> Result<Engine<'static, Self::Core>> {
        let endpoint = given(config.endpoint)?.convert(arena)?;
        Ok(Engine::http(buffers, arena.put(endpoint)?))
    }

    fn control(
        engine: &mut Engine<'static, Self::Core>,
        control: &Control,
    ) -> Option<&'static [u8]> {
        let Control::KeepAlive = control else {
            return None;
        };
        if !engine.keep_alive() {
            engine.end_input();
        }
        Some(&[])
    }
}

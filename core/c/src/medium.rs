//! What sets one transport apart.

use crate::arena::Arena;
use crate::link::{Config, Control};
use crate::port::Callbacks;
use crate::status::Result;
use picomcp::{Buffers, Engine};

pub trait Medium {
    type Core: picomcp::Transport<'static> + 'static;

    /// Makes the engine. It may put an adapter between that and the `callbacks`.
    fn engine(
        config: &Config,
        arena: &mut Arena,
        callbacks: &mut Callbacks,
        buffers: Buffers<'static>,
    ) -> Result<Engine<'static, Self::Core>>;

    /// Passes the application's `bytes` on to `feed`.
    #[inline(always)]
    fn input(bytes: &[u8], mut feed: impl FnMut(&[u8]) -> Result) -> Result {
        feed(bytes)
    }

    /// Acts on a control that is its own, and returns the input that stands for it.
    #[inline(always)]
    fn control(_: &mut Engine<'static, Self::Core>, _: &Control) -> Option<&'static [u8]> {
        None
    }
}

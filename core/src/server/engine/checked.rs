//! The engine on a checked serial link.

use super::{Buffers, Engine};
use crate::transport::checked::receiver::Checked;
use crate::transport::checked::sender::Sender;
use crate::transport::clamp;
use crate::transport::lines::Lines;

impl<'b> Engine<'b, Checked<'b>> {
    /// An engine for a serial link on which `picomcp bridge` checks, repairs and shortens all that
    /// travels. Any other peer is served in plain lines, as by [`Engine::new`].
    ///
    /// The stream's driver must hold 128 bytes while the engine is not reading. The link takes 24
    /// bytes of the output buffer, which must have 32 or more.
    ///
    /// ```
    /// use picomcp::blocking::{CheckedConnection, Connection};
    /// use picomcp::{Buffers, Engine};
    ///
    /// fn connect<Uart>(uart: Uart, buffers: Buffers) -> CheckedConnection<Uart> {
    ///     Connection::new(uart, Engine::checked(buffers))
    /// }
    /// ```
    #[inline(always)]
    pub fn checked(buffers: Buffers<'b>) -> Self {
        Self::checked_with_credit(buffers, 128)
    }
}

impl<'b, const MEMORY: usize> Engine<'b, Checked<'b, MEMORY>> {
    /// Like [`checked`](Engine::checked), for a driver that holds `credit` bytes, or for another
    /// size of memory: `Engine::<Checked<512>>::checked_with_credit(buffers, 1024)`.
    ///
    /// More credit makes long requests faster. The bridge takes less than 32 as 32.
    #[inline(always)]
    pub fn checked_with_credit(buffers: Buffers<'b>, credit: u16) -> Self {
        let input = Checked::new(Lines::new(clamp(buffers.frame)));
        Self::on(input, Sender::new(credit), buffers.output, buffers.scratch)
    }
}

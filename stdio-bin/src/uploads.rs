//! Keeps a call from committing an upload of which the handler lost a piece to a panic.

use crate::Event;
use picomcp::Error;

/// Gives `handler` an abort in place of such a call, whose dropped reply becomes error -32603.
pub(crate) fn abort_after_panic(
    mut handler: impl FnMut(Event<'_>) -> Result<(), Error>,
) -> impl FnMut(Event<'_>) -> Result<(), Error> {
    // It stays set only if the handler unwinds.
    let mut is_in_piece = false;
    move |event| {
        let event = match event {
            Event::Upload(_) if is_in_piece => return Ok(()),
            Event::Call(_) | Event::UploadAborted if std::mem::take(&mut is_in_piece) => {
                Event::UploadAborted
            }
            event => event,
        };
        let is_piece = matches!(event, Event::Upload(_));
        is_in_piece |= is_piece;
        let outcome = handler(event);
        is_in_piece &= !is_piece;
        outcome
    }
}

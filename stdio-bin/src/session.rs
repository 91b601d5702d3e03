//! The loop that reads stdin and runs the handler.

use crate::{Event, Output};
use picomcp::blocking::Connection;
use picomcp::{Error, Server};
use std::io::{self, ErrorKind, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Some fifty requests. A burst keeps four times this resident, and more is hardly faster.
pub(crate) const CHUNK: usize = 16 * 1024;
/// How far back from a chunk's end its last line is looked for. A longer line ends no batch.
const LAST_LINE: usize = 2048;

/// The connection, which the worker writes to as well.
pub(crate) type Shared<'b> = Mutex<Connection<'b, Output>>;

/// Runs after each step, and is told whether the handler panicked.
pub(crate) type AfterStep<'f> =
    &'f mut dyn FnMut(&mut Connection<'_, Output>, bool) -> Result<(), Error>;

pub(crate) fn lock<'s, 'b>(shared: &'s Shared<'b>) -> MutexGuard<'s, Connection<'b, Output>> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn to_io(error: Error) -> io::Error {
    match error {
        Error::Write(kind) => io::Error::new(kind.into(), error),
        _ => io::Error::other(error),
    }
}

/// Reads outside the lock, so that the worker can write while the client is silent.
pub(crate) fn read(
    shared: &Shared<'_>,
    server: &Server<'_>,
    mut handler: impl FnMut(Event<'_>) -> Result<(), Error>,
    after_step: AfterStep<'_>,
) -> io::Result<()> {
    let mut stdin = io::stdin().lock();
    let mut chunk = vec![0; CHUNK];
    loop {
        let count = match stdin.read(&mut chunk) {
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            count => count?,
        };
        let mut connection = lock(shared);
        if count == 0 {
            connection.engine().end_input();
            return catch_up(&mut connection, server, &mut handler, after_step).map_err(to_io);
        }
        // The reply to the last line is written at once, and takes those before it along.
        let (earlier, last) = split_last_line(&chunk[..count]);
        for (mut rest, is_batching) in [(earlier, !earlier.is_empty()), (last, false)] {
            connection.io().set_batching(is_batching);
            while !rest.is_empty() {
                rest = &rest[connection.engine().feed(rest)..];
                catch_up(&mut connection, server, &mut handler, after_step).map_err(to_io)?;
            }
        }
        embedded_io::Write::flush(connection.io())?;
    }
}

fn split_last_line(bytes: &[u8]) -> (&[u8], &[u8]) {
    let mut end = bytes.len().saturating_sub(1);
    // `contains` looks at many bytes at once, and `rposition` at one.
    for block in bytes[..end].rchunks(64).take(LAST_LINE / 64) {
        end -= block.len();
        if block.contains(&b'\n')
            && let Some(place) = block.iter().rposition(|&byte| byte == b'\n')
        {
            return bytes.split_at(end + place + 1);
        }
    }
    (&[], bytes)
}

pub(crate) fn catch_up(
    connection: &mut Connection<'_, Output>,
    server: &Server<'_>,
    handler: &mut impl FnMut(Event<'_>) -> Result<(), Error>,
    after_step: AfterStep<'_>,
) -> Result<(), Error> {
    while connection.engine().is_busy() {
        // A panic drops the reply, and the engine answers a dropped reply with an error.
        let outcome = catch_unwind(AssertUnwindSafe(|| match connection.next(server)? {
            Some(event) => {
                if let Event::Deprecated(feature) = event {
                    _ = writeln!(io::stderr(), "warning: {feature}");
                }
                handler(event)
            }
            None => Ok(()),
        }));
        after_step(connection, outcome.is_err())?;
        outcome.unwrap_or(Ok(()))?;
    }
    Ok(())
}

//! Drives a connection, and hands its events to the application's callbacks.

use crate::link::{Control, Link};
use crate::port::Port;
use crate::request::{self, Event};
use crate::status::{Result, Status};
use picomcp::{__bindings as bindings, Transport};

pub type Connection<T> = picomcp::blocking::Connection<'static, Port, T>;

/// The connection of a link that has been [entered](Link::enter).
///
/// # Safety
/// The link's transport must have opened it with this `T`, and no other reference may be in use.
pub unsafe fn connection<T: Transport<'static>>(link: &Link) -> &'static mut Connection<T> {
    // SAFETY: the caller's promise.
    unsafe { &mut *link.connection.cast() }
}

/// Takes all of `bytes` and serves what they complete. If the client has gone, the link starts over.
pub fn feed<T: Transport<'static>, const TABLES: bool>(
    link: &Link,
    connection: &mut Connection<T>,
    mut bytes: &[u8],
) -> Result {
    let mut outcome = Ok(());
    loop {
        let taken = connection.engine().feed(bytes);
        bytes = bytes.get(taken..).unwrap_or_default();
        serve::<T, TABLES>(link, connection);
        let gone = if connection.io().has_failed {
            Status::ErrorWrite
        } else if connection.engine().has_ended() {
            if TABLES {
                _ = connection.close(link.server.definition());
            }
            Status::Closed
        } else if bytes.is_empty() {
            return outcome;
        } else {
            continue;
        };
        connection.engine().reset();
        connection.io().has_failed = false;
        if !TABLES || outcome.is_err() {
            return Err(gone);
        }
        // One more round tells the application of the calls and the upload that were cancelled.
        (bytes, outcome) = (&[], Err(gone));
    }
}

/// Serves until there is nothing left to do, or a write has failed.
#[inline(always)]
fn serve<T: Transport<'static>, const TABLES: bool>(link: &Link, connection: &mut Connection<T>) {
    let mut has_advanced = true;
    while !connection.io().has_failed && connection.engine().is_ready() {
        if TABLES {
            // Announcements may come faster than they can be sent. So they get one round between
            // other steps, and a step that only sent one more ends the loop.
            _ = connection.flush(link.server.definition());
            if !has_advanced || !connection.engine().is_busy() {
                return;
            }
            has_advanced = bindings::holds_input(connection.engine());
        }
        if let Ok(event @ Some(_)) = &mut connection.next(link.server.definition()) {
            has_advanced = true;
            dispatch::<TABLES>(link, event);
        }
    }
}

#[inline(never)] // Its stack is then free while the engine takes a step.
fn dispatch<const TABLES: bool>(link: &Link, event: &mut Option<Event<'_>>) {
    let (server, uploader) = (link.server, link.uploader);
    match event {
        Some(Event::Cancelled(ticket)) if TABLES => {
            if let Some(cancelled) = link.cancelled.get() {
                cancelled(link.context, (*ticket).into());
            }
        }
        Some(Event::Upload(upload)) if TABLES => {
            if let Some(piece) = uploader.and_then(|uploader| uploader.piece) {
                let (bytes, length) = (upload.bytes.as_ptr(), upload.bytes.len());
                piece(
                    link.context,
                    upload.tool.into(),
                    upload.offset,
                    bytes,
                    length,
                );
            }
        }
        Some(Event::UploadAborted) if TABLES => {
            if let Some(aborted) = uploader.and_then(|uploader| uploader.aborted) {
                aborted(link.context);
            }
        }
        _ => {
            let handler = |request: &picomcp::Request<'_>| {
                let entry = bindings::entry(request)?;
                match event {
                    Some(Event::Call(_)) => server.tools.get(entry)?.handler,
                    Some(Event::Read(_)) => server.offers.get()?.reader(entry),
                    _ => server.offers.get()?.prompter(entry),
                }
            };
            if let Some(request) = request::of(event)
                && let Some(handler) = handler(&request)
            {
                request::handle(link, request, event, || handler(link));
            }
        }
    }
}

/// The controls that all transports share.
#[inline(always)]
pub fn control<T: Transport<'static>, const TABLES: bool>(
    link: &Link,
    connection: &mut Connection<T>,
    control: Control,
) -> Result {
    match control {
        Control::LoseInput => connection.engine().lose_input(),
        Control::EndInput => connection.engine().end_input(),
        Control::Reset => connection.engine().reset(),
        // A second table of a kind would drop what the first holds.
        Control::Attach(table) if TABLES && !table.is_second(connection.engine()) => {
            let engine = core::ptr::from_mut(connection.engine());
            // SAFETY: the engine is put back before anything can see that it was moved out.
            unsafe { engine.write(table.attach(engine.read())) };
        }
        Control::Resume(ticket, handler, data) if TABLES => {
            let reply = connection.resume(link.server.definition(), ticket.into());
            let reply = reply.ok_or(Status::ErrorStale)?;
            let (request, event) = (reply.request(), &mut Some(Event::Call(reply)));
            request::handle(link, request, event, || handler(link, data));
        }
        _ => return Err(Status::ErrorUnsupported),
    }
    Ok(())
}

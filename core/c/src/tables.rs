//! Deferred calls, subscriptions, and questions to legacy clients.

use crate::arena::Arena;
use crate::foreign::{Out, Text};
use crate::link::{CancelCallback, Control, Link, ResumeCallback, Ticket};
use crate::request;
use crate::status::{Result, Status, ensure, given, status};
use crate::transports::{apply, apply_and_serve};
use core::ffi::c_void;
use picomcp::__bindings::AnyTable;
use picomcp::{CallSlot, CallTable, Change, StreamSlot, SubscriptionTable, UriSlot};

/// Nothing sleeps on it.
pub type Hub = picomcp::Hub<16, 0>;

/// These are the core's defaults. The bridge opens a new stream before it cancels the old.
const ID_BYTES: usize = 80;
const URI_BYTES: usize = 64;
const STREAMS: usize = 2;

#[unsafe(no_mangle)]
extern "C" fn picomcp_hub_new(arena: Option<&mut Arena>, hub: Out<Option<&'static Hub>>) -> Status {
    Arena::create(arena, hub, |arena| Ok(arena.put(Hub::new())?))
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_announce(hub: Option<&Hub>, uri: Text) -> Status {
    status(|| {
        given(hub)?.announce(Change::Resource(uri.required()?));
        Ok(())
    })
}

fn attach(
    link: Option<&Link>,
    arena: Option<&mut Arena>,
    make: impl FnOnce(&mut Arena) -> Result<AnyTable<'static>>,
) -> Status {
    Arena::undo_on_error(arena, |arena| {
        Link::enter(link, |link| apply(link, Control::Attach(make(arena)?)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_add_calls(
    link: Option<&Link>,
    arena: Option<&mut Arena>,
    hub: Option<&'static Hub>,
    count: usize,
    cancelled: Option<CancelCallback>,
) -> Status {
    let status = attach(link, arena, |arena| {
        ensure(count != 0, Status::ErrorSize)?;
        let slots = arena.fill(count, |_, _| Ok(CallSlot::EMPTY))?;
        let ids = arena.bytes(count.saturating_mul(ID_BYTES))?;
        let table = CallTable::new(given(hub)?, slots, ids);
        Ok(AnyTable::calls(arena.put(table)?))
    });
    if let (Status::Ok, Some(link)) = (status, link) {
        link.cancelled.set(cancelled);
    }
    status
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_add_subscriptions(
    link: Option<&Link>,
    arena: Option<&mut Arena>,
    hub: Option<&'static Hub>,
    uris: usize,
) -> Status {
    attach(link, arena, |arena| {
        let streams = arena.fill(STREAMS, |_, _| Ok(StreamSlot::EMPTY))?;
        let slots = arena.fill(uris, |_, _| Ok(UriSlot::EMPTY))?;
        let text = arena.bytes((STREAMS + uris).saturating_mul(URI_BYTES))?;
        let table = SubscriptionTable::new(given(hub)?, streams, slots, text);
        Ok(AnyTable::subscriptions(arena.put(table)?))
    })
}

#[cfg(feature = "legacy")]
#[unsafe(no_mangle)]
extern "C" fn picomcp_add_parking(
    link: Option<&Link>,
    arena: Option<&mut Arena>,
    bytes: usize,
) -> Status {
    attach(link, arena, |arena| {
        let parking = picomcp::Parking::new(arena.bytes(bytes)?);
        Ok(AnyTable::parking(arena.put(parking)?))
    })
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_defer(request: Option<&Link>, ticket: Out<Ticket>) -> Status {
    request::with(request, |exchange| {
        let out = given(ticket)?;
        out.write(exchange.call()?.defer().ok_or(Status::ErrorFull)?.into());
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_resume(
    link: Option<&Link>,
    ticket: Ticket,
    handler: Option<ResumeCallback>,
    data: *mut c_void,
) -> Status {
    match handler {
        Some(handler) => apply_and_serve(link, Control::Resume(ticket, handler, data)),
        None => Status::ErrorNull,
    }
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_same_ticket(a: Ticket, b: Ticket) -> bool {
    picomcp::Ticket::from(a) == b.into()
}

//! Puts an [`Exchange`] between plain HTTP and the engine.

use super::exchange::{Exchange, named_session};
use crate::server::outcome::Outcome;
use crate::server::request::{Request, RequestInfo};
use crate::server::tables::Tables;
use crate::server::transport::{OwnFrame, Transport};
use crate::transport::http::receiver::Http;
use crate::transport::{Incoming, IncomingKind, Partial, Receiver};
use core::task::Waker;

/// The transport of an engine that serves [HTTP with sessions](crate::Engine::http_with_sessions).
pub struct HttpWithSessions<'b>(pub(crate) Http<'b>);

#[allow(private_interfaces, reason = "the hooks are no part of the API")]
impl<'b> Transport<'b> for HttpWithSessions<'b> {
    fn receive<'a>(
        &'a mut self,
        exchange: &mut Exchange<'b>,
        info: &RequestInfo<'_>,
        tables: Option<&mut Tables<'_>>,
    ) -> (Incoming<'a>, Option<OwnFrame<'a>>) {
        let responder = &exchange.responder;
        if responder.is_open() && !responder.is_torn() && !self.has_ended() {
            // The request has been served, so its bytes are no longer needed.
            return (Incoming::default(), exchange.deliver(self.space(), tables));
        }
        exchange.finish();
        info.end_session();
        let mut incoming = Incoming::default();
        let has_session = |lines| !matches!(named_session(lines), Ok(None));
        let entered = if !exchange.responder.is_open()
            && self.0.legacy_get_or_delete().is_some_and(has_session)
        {
            let request = self.0.admit(&mut exchange.responder);
            let announces = tables.is_some_and(|tables| tables.announces());
            exchange.serve_bodiless(request, info, announces)
        } else {
            incoming = self.take(exchange);
            exchange.enter(incoming.headers, info)
        };
        if let Err(refused) = entered {
            incoming.kind = IncomingKind::Refused(exchange.refuse(refused));
        }
        (incoming, None)
    }

    fn after_dispatch<'a>(
        exchange: &mut Exchange<'b>,
        request: &Request<'a>,
        mut tables: Option<&mut Tables<'_>>,
        outcome: &mut Outcome<'a>,
    ) {
        Http::after_dispatch(
            &mut exchange.responder,
            request,
            tables.as_deref_mut(),
            outcome,
        );
        if let Err(refused) = exchange.follow(request, tables, outcome) {
            *outcome = Outcome::Refuse(exchange.refuse(refused));
        }
    }

    fn poll_ready(exchange: &Exchange<'b>, waker: &Waker) -> bool {
        exchange.has_delivery(Some(waker))
    }
}

impl<'b> Receiver<'b> for HttpWithSessions<'b> {
    type Framing = Exchange<'b>;

    const IS_CONNECTION: bool = true;
    const HAS_HEADERS: bool = true;

    fn space(&mut self) -> &mut [u8] {
        self.0.space()
    }

    fn received(&mut self, count: usize) {
        self.0.received(count);
    }

    fn lost(&mut self) {
        self.0.lost();
    }

    fn set_ended(&mut self, ended: bool) {
        self.0.set_ended(ended);
    }

    fn has_ended(&self) -> bool {
        self.0.has_ended()
    }

    fn is_ready(&self, exchange: &Exchange<'b>) -> bool {
        self.0.is_ready(&exchange.responder) || exchange.has_delivery(None)
    }

    fn take(&mut self, exchange: &mut Exchange<'b>) -> Incoming<'_> {
        self.0.take(&mut exchange.responder)
    }

    fn taken(&mut self) -> &mut [u8] {
        self.0.taken()
    }

    fn reset(&mut self) {
        self.0.reset();
    }

    fn is_mid_message(&mut self) -> bool {
        self.0.is_mid_message()
    }

    fn pause_when_full(&mut self) {
        self.0.pause_when_full();
    }

    fn relieve(&mut self, make_room: &mut dyn FnMut(Partial<'_>) -> bool) {
        self.0.relieve(make_room);
    }

    fn principal(&self) -> Option<&'b str> {
        self.0.principal()
    }
}

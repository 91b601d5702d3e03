//! Chooses what the engine does next.

use super::Engine;
use crate::catalog::Server;
use crate::json::Value;
use crate::lifecycle::COMPILED_IN;
use crate::rpc::refusal::{Builtin, FLUSH};
use crate::server::client::Client;
use crate::server::dispatch;
use crate::server::frame::Members;
use crate::server::request::{Head, Request};
use crate::server::tables::Tables;
use crate::server::tables::calls::Ticket;
use crate::server::turn::{Action, FORGOTTEN, PendingReply, Port, Routed, Scratch, Turn};
use crate::transport::{Incoming, Receiver, Transport};

/// What to do comes back through the last parameter, so that the turn is built in its place.
pub(super) type Step<'b, T> =
    for<'a> fn(&'a mut Engine<'b, T>, &'a Server<'a>, &mut Routed<'a>) -> Turn<'a>;

impl<'b, T: Transport<'b>> Engine<'b, T> {
    /// Takes one step. `action` must come in as `Ok`.
    #[inline(always)]
    pub(crate) fn step<'a>(
        &'a mut self,
        server: &'a Server<'a>,
        action: &mut Routed<'a>,
    ) -> Turn<'a> {
        (self.step)(self, server, action)
    }

    pub(super) fn step_without_tables<'a>(
        &'a mut self,
        server: &'a Server<'a>,
        action: &mut Routed<'a>,
    ) -> Turn<'a> {
        if let Some(warning) = self.warning() {
            *action = Ok(warning);
            return self.idle(server);
        }
        let mut gate = None;
        let text = if let Some(form) = self.pending.owed() {
            *action = Err(form.plain());
            self.head.only_id_of(self.input.taken())
        } else {
            let incoming = take(
                &mut self.input,
                &mut self.output.framing,
                &mut self.head,
                None,
            );
            gate = incoming.gate.filter(|_| T::HAS_GATE);
            dispatch::read(incoming, &mut self.head, None, action)
        };
        let has_id = dispatch::validate_id(text, &mut self.head);
        let request = Request {
            text,
            head: &self.head,
            server,
        };
        if action.is_ok() {
            *action = dispatch::decide(&request, has_id, gate.as_ref(), None);
        }
        self.pending = pending(has_id, action);
        Turn {
            request,
            port: Port {
                scratch: Scratch::with_scratch(self.scratch),
                ..Port::bare(&mut self.output, &mut self.pending)
            },
        }
    }

    pub(super) fn step_with_tables<'a>(
        &'a mut self,
        server: &'a Server<'a>,
        action: &mut Routed<'a>,
    ) -> Turn<'a> {
        let has_frame = self.input.is_ready(&self.output.framing);
        // Taking turns with the input keeps a flood of changes from starving it.
        if !core::mem::replace(&mut self.has_collected, true) || !has_frame {
            self.collect_changes();
        }
        if self.has_duty() {
            let (builtin, turn) = self.duty(server);
            *action = Err(builtin);
            return turn;
        }
        let cancelled = self
            .peer
            .calls
            .as_mut()
            .and_then(|calls| calls.take_cancelled());
        if let Some(news) = cancelled.map(Action::Cancelled).or_else(|| self.warning()) {
            *action = Ok(news);
            return self.idle(server);
        }
        self.has_collected = false;

        let (mut tables, replay) = self.peer.open();
        let incoming = match replay {
            Some(bytes) => Incoming::frame(bytes),
            None => take(
                &mut self.input,
                &mut self.output.framing,
                &mut self.head,
                Some(&mut tables),
            ),
        };
        self.output.backlog.hold = self.batches & incoming.more;
        let gate = incoming.gate.filter(|_| T::HAS_GATE);
        let text = dispatch::read(incoming, &mut self.head, Some(&mut tables), action);
        let has_id = dispatch::validate_id(text, &mut self.head);
        let request = Request {
            text,
            head: &self.head,
            server,
        };
        if action.is_ok() {
            *action = dispatch::decide(&request, has_id, gate.as_ref(), Some(&mut tables));
        }
        self.pending = pending(has_id, action);
        let (scratch, calls) = tables.into_desk(self.scratch);
        Turn {
            request,
            port: Port {
                scratch,
                calls,
                ..Port::bare(&mut self.output, &mut self.pending)
            },
        }
    }

    /// The first use of a deprecated feature, if the application has yet to hear of it.
    fn warning(&mut self) -> Option<Action> {
        let unreported = self.unreported();
        let (index, feature) = COMPILED_IN
            .iter()
            .enumerate()
            .find(|(index, _)| unreported & 1 << index != 0)?;
        self.deprecated_reported |= 1 << index;
        #[cfg(all(feature = "defmt", target_os = "none"))]
        defmt::println!("warning: deprecated MCP feature in use: {}", feature);
        Some(Action::Deprecated(feature))
    }

    /// A turn that concerns no request.
    fn idle<'a>(&'a mut self, server: &'a Server<'a>) -> Turn<'a> {
        Turn {
            request: Request {
                text: "",
                head: &self.head,
                server,
            },
            port: Port::bare(&mut self.output, &mut self.pending),
        }
    }

    /// A frame that is due, or else only a flush.
    pub(crate) fn duty<'a>(&'a mut self, server: &'a Server<'a>) -> (Builtin<'a>, Turn<'a>) {
        self.output.backlog.hold = false;
        self.head.client.set(Client::MODERN);
        let (id, builtin, pending) = if let Some(form) = self.pending.owed() {
            let id = self.peer.abandon(self.input.taken(), self.head.id.clone());
            (id, form.plain(), &mut self.pending)
        } else {
            self.peer
                .duty()
                .unwrap_or((Value::NULL, FLUSH.plain(), &mut self.pending))
        };
        self.head.only_id(id.source().len());
        let request = Request {
            text: id.source(),
            head: &self.head,
            server,
        };
        let port = Port::bare(&mut self.output, pending);
        (builtin, Turn { request, port })
    }

    /// For benchmarks, and no part of the API: all that an engine without tables does to a frame
    /// between finding its end and answering it. Also says whether it is a valid call of a tool.
    #[doc(hidden)]
    #[inline]
    pub fn __examine<'a>(
        &'a mut self,
        bytes: &'a mut [u8],
        server: &'a Server<'a>,
    ) -> (Request<'a>, bool) {
        let mut action = Ok(Action::Call);
        let text = dispatch::read(Incoming::frame(bytes), &mut self.head, None, &mut action);
        let has_id = dispatch::validate_id(text, &mut self.head);
        let request = Request {
            text,
            head: &self.head,
            server,
        };
        if action.is_ok() {
            action = dispatch::decide(&request, has_id, None, None);
        }
        (request, matches!(action, Ok(Action::Call)))
    }

    pub(crate) fn resume<'a>(
        &'a mut self,
        server: &'a Server<'a>,
        ticket: Ticket,
    ) -> Option<Turn<'a>> {
        let calls = self.peer.calls.as_mut()?;
        let (text, pending) = calls.resume(ticket, &mut self.head, server)?;
        self.output.backlog.hold = false;
        Some(Turn {
            request: Request {
                text,
                head: &self.head,
                server,
            },
            port: Port {
                scratch: Scratch::with_scratch(self.scratch),
                ..Port::bare(&mut self.output, pending)
            },
        })
    }
}

/// Takes what the transport has, if anything.
#[inline(always)]
fn take<'a, 'b, T: Receiver<'b>>(
    input: &'a mut T,
    framing: &mut T::Framing,
    head: &mut Head<'b>,
    tables: Option<&mut Tables<'_>>,
) -> Incoming<'a> {
    if !input.is_ready(framing) {
        return Incoming::nothing();
    }
    if let Some(principal) = input.principal() {
        head.principal = principal;
    }
    let incoming = input.take(framing);
    if incoming.hangup {
        head.forget_client(tables);
    }
    incoming
}

/// A request is owed an error until its reply has been written.
#[inline(always)]
fn pending(has_id: bool, action: &Routed<'_>) -> PendingReply {
    match action {
        _ if !has_id => PendingReply::default(),
        Err(builtin) if !builtin.purpose().is_frame() => PendingReply::default(),
        _ => PendingReply::owing(&FORGOTTEN),
    }
}

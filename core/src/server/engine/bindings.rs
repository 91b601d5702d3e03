//! What picomcp-c needs of the engine. It is no part of the API.

use super::Engine;
use crate::catalog::Tool;
#[cfg(feature = "legacy")]
use crate::server::tables::parking::Parking;
use crate::server::tables::{Slot, Table};
use crate::server::transport::Transport;
use crate::server::{CallTable, Request, Server, SubscriptionTable};

/// A table of any kind. Code that only passes it on links no kind, and its maker links no transport.
pub struct AnyTable<'b>(Slot, &'b mut dyn Table);

impl<'b> AnyTable<'b> {
    pub fn calls(table: &'b mut CallTable<'_>) -> Self {
        Self(Slot::Calls, table.table())
    }

    pub fn subscriptions(table: &'b mut SubscriptionTable<'_>) -> Self {
        Self(Slot::Subscriptions, table.table())
    }

    #[cfg(feature = "legacy")]
    pub fn parking(table: &'b mut Parking<&mut [u8]>) -> Self {
        Self(Slot::Parking, table)
    }

    /// Whether `engine` has a table of this kind already.
    pub fn is_second<T: Transport<'b>>(&self, engine: &Engine<'b, T>) -> bool {
        engine.tables.get(self.0).is_some()
    }

    /// Gives the table to `engine`, as its own setter would.
    pub fn attach<T: Transport<'b>>(self, engine: Engine<'b, T>) -> Engine<'b, T> {
        engine.with_table(self.0, self.1)
    }
}

/// A server whose `tools` are known to be shallow enough to list. At run time, [`Server::tools`]
/// would link the code for those that are not, and for pages.
#[inline(always)]
pub fn server<'a>(name: &'a str, version: &'a str, tools: &'a [Tool<'a>]) -> Server<'a> {
    let mut server = Server::new(name, version);
    server.catalog.tools = tools;
    server
}

/// `bytes` as text, by the check that the engine links anyway.
#[inline(always)]
pub fn text(bytes: &[u8]) -> Option<&str> {
    crate::json::search::text(bytes)
}

/// Whether `engine` takes no more input until it has had a step.
pub fn holds_input<'b, T: Transport<'b>>(engine: &Engine<'b, T>) -> bool {
    engine.holds_input()
}

/// The place in its list of the tool or prompt that `request` names. For a read, the templates
/// count after the resources.
pub fn entry(request: &Request<'_>) -> Option<usize> {
    request.info.entry.get()
}

//! `server/discover`, and the `initialize` of legacy clients.

use super::builtin::Form;
use super::request::Request;
use crate::json::Writer;

pub(crate) static DISCOVERY: Form = Form::result(|_, request, w| {
    w.raw(r#""supportedVersions":["2026-07-28"]"#);
    write_offer(request, w);
    request.server.cache.write(request, w);
});

fn write_offer(request: &Request<'_>, w: &mut Writer<'_>) {
    let server = request.server;
    let changes = if request.head.announces {
        r#"{"listChanged":true}"#
    } else {
        "{}"
    };
    w.raw(r#","capabilities":{"tools":"#);
    w.raw(changes);
    for part in server.parts.iter().flatten() {
        (part.advertise)(request, w);
    }
    if cfg!(feature = "deprecated-logging") {
        w.raw(r#","logging":{}"#);
    }
    w.raw("}");
    w.optional(r#","instructions":"#, server.instructions);
}

#[cfg(feature = "legacy")]
pub(crate) use legacy::*;

#[cfg(feature = "legacy")]
mod legacy {
    use super::{Form, write_offer};
    use crate::json::Value;
    use crate::server::builtin::Builtin;
    use crate::server::catalog::Server;
    use crate::server::client::{self, Client};
    use crate::server::methods::WRONG_TYPE;
    use crate::server::peer::Tables;
    use crate::wire::Revision;

    pub(crate) static WELCOME: Form = Form::result(|_, request, w| {
        w.optional(r#""protocolVersion":"#, request.revision().as_str());
        w.raw(r#","serverInfo":"#);
        request.server.write_identity(w, request.revision());
        write_offer(request, w);
    });

    /// The client that sent `initialize` with these parameters.
    pub(crate) fn legacy_client(
        params: Value<'_>,
        server: &Server<'_>,
    ) -> Result<Client, Builtin<'static>> {
        let requested = params.get("protocolVersion").and_then(Value::as_str);
        let requested = Revision::from_name(requested.ok_or(WRONG_TYPE.about("protocolVersion"))?);
        let revision = requested
            .filter(|revision| revision.is_legacy())
            .unwrap_or(Revision::V2025_11_25);
        let declared = params.get("capabilities").unwrap_or(Value::NULL);
        Ok(server.legacy_client(revision, client::abilities(declared, revision)))
    }

    pub(crate) fn begin_session(client: Client, tables: &mut Tables<'_>, server: &Server<'_>) {
        // A board outlives its clients, so a second handshake comes from a new one.
        if tables.session.replace(client).is_some() {
            tables.cancel(None);
        }
        if let Some(registry) = &mut tables.subscriptions {
            registry.begin_session(server);
        }
    }
}

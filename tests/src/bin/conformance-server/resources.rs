//! The resources and the template.

use crate::media::PNG;
use crate::{Reply, Sent, pump};
use picomcp::kind::Read;
use picomcp::{NotFound, Resource, Template};
use serde_json::json;

pub const LIST: &[Resource] = &[
    Resource::new("test://static-text", "text")
        .description("A text that never changes.")
        .mime_type("text/plain"),
    Resource::new("test://static-binary", "binary")
        .description("A picture that never changes.")
        .mime_type("image/png"),
    Resource::new("test://watched-resource", "watched")
        .description("A text to subscribe to.")
        .mime_type("text/plain"),
    Resource::new(pump::URI, "pump")
        .description("How many calls of `run_pump` are running.")
        .mime_type("text/plain"),
];

pub const TEMPLATES: &[Template] = &[Template::new("test://template/{id}/data", "data")
    .description("The data of an id.")
    .mime_type("application/json")];

pub fn read(reply: Reply<'_, Read>) -> Sent {
    let request = reply.request();
    match (request.name(), request.variable("id", &mut [0; 64])) {
        ("text", _) => reply.send("This is the content of the static text resource."),
        ("watched", _) => reply.send("Nothing has happened."),
        ("pump", _) => reply.send(pump::count()),
        // In pieces, so that the suite reads a chunked body too.
        ("binary", _) => reply.stream_blob()?.finish_from(PNG),
        (_, Some(id)) => {
            let data =
                json!({"id": id, "templateTest": true, "data": format!("Data for ID: {id}")});
            reply.send(format_args!("{data}"))
        }
        _ => reply.send(NotFound),
    }
}

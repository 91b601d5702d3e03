//! The requests that open subscriptions, and the frames that are sent on them.

use super::Lists;
use crate::json::{Kind, Value, Writer};
use crate::rpc::refusal::{Builtin, Form};
use crate::server::frame::Purpose;
use crate::server::methods::{Route, WRONG_TYPE};
use crate::server::request::Request;
use crate::server::tables::Tables;
use crate::server::turn::Routed;

const LIST_FILTERS: [&str; 3] = [
    "toolsListChanged",
    "promptsListChanged",
    "resourcesListChanged",
];
const URI_FILTER: &str = "resourceSubscriptions";
const SUBSCRIPTION_ID: &str = r#""io.modelcontextprotocol/subscriptionId":"#;

const fn list_changed(method: &'static str) -> Form {
    Form::new(Purpose::Notice, method, |builtin, request, w| {
        open_notice(builtin, request, w);
        w.raw("}");
    })
}

pub(super) static LIST_CHANGED: [Form; 3] = [
    list_changed("tools/list_changed"),
    list_changed("prompts/list_changed"),
    list_changed("resources/list_changed"),
];

pub(super) static UPDATED: Form = Form::new(
    Purpose::Notice,
    "resources/updated",
    |builtin, request, w| {
        open_notice(builtin, request, w);
        w.raw(if request.id().is_null() {
            r#""uri":"#
        } else {
            r#","uri":"#
        });
        w.string(builtin.subject());
        w.raw("}");
    },
);

pub(super) static FAREWELL: Form = Form::new(Purpose::RestOfResult, "", |_, request, w| {
    w.raw(",");
    w.raw(SUBSCRIPTION_ID);
    w.scalar(request.id());
    w.raw(r#"},"resultType":"complete""#);
});

pub(super) static TORN_DOWN: Form =
    Form::new(Purpose::Notice, "cancelled", |builtin, request, w| {
        open_notice(builtin, request, w);
        w.raw(r#","requestId":"#);
        w.value(request.id());
        w.raw("}");
    });

/// Its number has a bit for each list that is honoured, and its request the URIs.
static ACKNOWLEDGED: Form = Form::new(
    Purpose::Notice,
    "subscriptions/acknowledged",
    |builtin, request, w| {
        open_notice(builtin, request, w);
        w.raw(r#","notifications":{"#);
        let mut separator = "\"";
        for (bit, name) in LIST_FILTERS.iter().enumerate() {
            if builtin.number() & 1 << bit != 0 {
                w.raw(core::mem::replace(&mut separator, ",\""));
                w.raw(name);
                w.raw("\":true");
            }
        }
        let uris = honoured_uris(request);
        if !uris.is_null() {
            w.raw(separator);
            w.raw(URI_FILTER);
            w.raw("\":");
            w.value(uris);
        }
        w.raw("}}");
    },
);

/// Writes a notification up to the end of its `_meta`, which a legacy client's lacks.
fn open_notice(builtin: &Builtin<'_>, request: &Request<'_>, w: &mut Writer<'_>) {
    w.raw(r#""method":"notifications/"#);
    w.raw(builtin.text());
    w.raw(r#"","params":{"#);
    if !request.id().is_null() {
        w.raw(r#""_meta":{"#);
        w.raw(SUBSCRIPTION_ID);
        w.value(request.id());
        w.raw("}");
    }
}

pub(super) fn route(method: &str) -> Option<Route> {
    match method {
        "subscriptions/listen" => Some(Route::Modern(listen)),
        #[cfg(feature = "legacy")]
        "resources/subscribe" | "resources/unsubscribe" => Some(Route::Legacy(subscribe)),
        _ => None,
    }
}

fn filter<'a>(request: &Request<'a>) -> Value<'a> {
    request.param("notifications").unwrap_or(Value::NULL)
}

fn honoured_uris<'a>(request: &Request<'a>) -> Value<'a> {
    let [.., has_resources] = request.server.lists();
    filter(request)
        .get(URI_FILTER)
        .filter(|_| has_resources)
        .unwrap_or(Value::NULL)
}

fn listen<'a>(request: &Request<'a>, tables: &mut Tables<'_>) -> Routed<'a> {
    let filter = filter(request);
    if filter.kind() != Kind::Object {
        return Err(WRONG_TYPE.about("notifications"));
    }
    let mut lists: Lists = request.server.lists();
    let mut bits = 0;
    for (bit, (name, honoured)) in LIST_FILTERS.iter().zip(&mut lists).enumerate() {
        let wanted = filter.get(name).filter(|wanted| !wanted.is_null());
        *honoured &= wanted
            .map_or(Some(false), Value::as_bool)
            .ok_or(WRONG_TYPE.about(name))?;
        bits |= usize::from(*honoured) << bit;
    }
    let uris = honoured_uris(request);
    if !uris.is_null()
        && !uris
            .as_array()
            .is_some_and(|mut uris| uris.all(|uri| uri.as_str().is_some()))
    {
        return Err(WRONG_TYPE.about(URI_FILTER));
    }
    if let Some(registry) = &mut tables.subscriptions {
        registry.listen(request.id(), lists, uris)?;
    }
    Err(ACKNOWLEDGED.at(bits))
}

#[cfg(feature = "legacy")]
fn subscribe<'a>(request: &Request<'a>, tables: &mut Tables<'_>) -> Routed<'a> {
    let uri = request
        .member(crate::wire::envelope::Member::Uri)
        .as_str()
        .ok_or(WRONG_TYPE.about("uri"))?;
    // Over HTTP a legacy client has no stream to hear on, so there is nothing to remember.
    if let Some(registry) = tables
        .subscriptions
        .as_mut()
        .filter(|_| request.head.announces.get())
    {
        registry.subscribe(uri, request.method() == "resources/subscribe")?;
    }
    Err(crate::rpc::refusal::EMPTY_RESULT.plain())
}

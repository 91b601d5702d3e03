//! The requests that open subscriptions, and the frames that are sent on them.

use super::Era;
use crate::catalog::{Catalog, Feature};
use crate::json::{Value, Writer};
use crate::rpc::frame::Purpose;
use crate::rpc::refusal::{Refusal, WRONG_TYPE};
use crate::server::frame::end_meta;
use crate::server::outcome::{FrameTemplate, Outcome, TableFrame};
use crate::server::request::Request;

/// In the order of the bits of [`Lists`].
const LIST_FILTERS: [&str; 3] = [
    "toolsListChanged",
    "promptsListChanged",
    "resourcesListChanged",
];
const URI_FILTER: &str = "resourceSubscriptions";
const SUBSCRIPTION_ID: &str = r#""io.modelcontextprotocol/subscriptionId":"#;

/// A bit for each of the lists of tools, prompts and resources.
pub(crate) type Lists = u8;

/// The lists that a server has.
pub(crate) fn lists(catalog: &Catalog<'_>) -> Lists {
    1 | Lists::from(catalog.offers(Feature::Prompts)) << 1
        | Lists::from(catalog.offers(Feature::Resources)) << 2
}

pub(crate) fn era(method: &str) -> Option<Era> {
    match method {
        "subscriptions/listen" => Some(Era::Modern),
        #[cfg(feature = "legacy")]
        "resources/subscribe" | "resources/unsubscribe" => Some(Era::Legacy),
        _ => None,
    }
}

/// What a `subscriptions/listen` asks for, less what the server does not have.
pub(crate) struct Filter<'a> {
    pub(crate) lists: Lists,
    /// An array of strings, or `null`.
    pub(crate) uris: Value<'a>,
}

impl<'a> Filter<'a> {
    pub(crate) fn parse(request: &Request<'a>) -> Result<Self, Refusal<'static>> {
        let filter = request
            .param("notifications")
            .filter(|filter| filter.is_object_like());
        let filter = filter.ok_or(WRONG_TYPE.about("notifications"))?;
        // Tasks are only polled, which the acknowledgement shows by leaving these out.
        #[cfg(feature = "tasks")]
        if !filter.member("taskIds").is_null() {
            super::tasks::check_declared(request)?;
        }
        let mut wanted = 0;
        for (bit, name) in LIST_FILTERS.iter().enumerate() {
            let flag = filter.member(name);
            if !flag.is_null() && flag.as_bool().ok_or(WRONG_TYPE.about(name))? {
                wanted |= 1 << bit;
            }
        }
        let uris = match request.catalog.offers(Feature::Resources) {
            true => filter.member(URI_FILTER),
            false => Value::NULL,
        };
        let all_text = |mut uris: crate::json::Array<'_>| uris.all(|uri| uri.as_str().is_some());
        if !uris.is_null() && !uris.as_array().is_some_and(all_text) {
            return Err(WRONG_TYPE.about(URI_FILTER));
        }
        Ok(Self {
            lists: wanted & lists(request.catalog),
            uris,
        })
    }

    /// The first frame of the stream. It keeps what was found here, as it may be written many times.
    pub(crate) fn acknowledge(self, request: &Request<'_>) -> Outcome<'a> {
        request.info.entry.set(Some(self.lists.into()));
        ACKNOWLEDGED.about(self.uris.source())
    }
}

const fn notification(
    method: &'static str,
    write: fn(&TableFrame<'_>, &Request<'_>, &mut Writer<'_>),
) -> FrameTemplate {
    FrameTemplate {
        purpose: Purpose::Unsolicited,
        text: method,
        write,
    }
}

const fn list_changed(method: &'static str) -> FrameTemplate {
    notification(method, |frame, request, w| {
        open_notification(frame, request, w);
        w.raw("}");
    })
}

/// In the order of the bits of [`Lists`].
pub(crate) static LIST_CHANGED: [FrameTemplate; 3] = [
    list_changed("tools/list_changed"),
    list_changed("prompts/list_changed"),
    list_changed("resources/list_changed"),
];

pub(crate) static UPDATED: FrameTemplate =
    notification("resources/updated", |frame, request, w| {
        open_notification(frame, request, w);
        w.raw(if request.id().is_null() {
            r#""uri":"#
        } else {
            r#","uri":"#
        });
        w.string(frame.subject);
        w.raw("}");
    });

/// The result that ends a stream gracefully.
pub(crate) static COMPLETED: FrameTemplate = FrameTemplate {
    purpose: Purpose::ExtendedResult,
    text: "",
    write: |_, request, w| {
        w.raw(",");
        w.raw(SUBSCRIPTION_ID);
        w.scalar(request.id());
        end_meta("complete", w);
    },
};

pub(crate) static CANCELLED: FrameTemplate = notification("cancelled", |frame, request, w| {
    open_notification(frame, request, w);
    w.raw(r#","requestId":"#);
    w.value(request.id());
    w.raw("}");
});

/// Its subject is the URIs that are honoured, and its request's entry the lists.
static ACKNOWLEDGED: FrameTemplate =
    notification("subscriptions/acknowledged", |frame, request, w| {
        open_notification(frame, request, w);
        w.raw(r#","notifications":{"#);
        let lists = request.info.entry.get().unwrap_or_default();
        let mut separator = "\"";
        for (bit, name) in LIST_FILTERS.iter().enumerate() {
            if lists & 1 << bit != 0 {
                w.raw(core::mem::replace(&mut separator, ",\""));
                w.raw(name);
                w.raw("\":true");
            }
        }
        let uris = Value::scanned(frame.subject);
        if !uris.is_null() {
            w.raw(separator);
            w.raw(URI_FILTER);
            w.raw("\":");
            w.value(uris);
        }
        w.raw("}}");
    });

/// Writes a notification up to the end of its `_meta`, which a legacy client's lacks.
fn open_notification(frame: &TableFrame<'_>, request: &Request<'_>, w: &mut Writer<'_>) {
    w.raw(r#""method":"notifications/"#);
    w.raw(frame.template.text);
    w.raw(r#"","params":{"#);
    if !request.id().is_null() {
        w.raw(r#""_meta":{"#);
        w.raw(SUBSCRIPTION_ID);
        w.value(request.id());
        w.raw("}");
    }
}

//! JSON that a program writes out for the protocol's open-ended members.

use crate::json::Writer;
use crate::schema::raw_json;
#[cfg(feature = "tasks")]
use crate::wire::TASKS_EXTENSION;
use core::fmt;

/// A JSON object as text, for a `_meta` or for `Server::extensions`. It is sent
/// as written, but for line breaks, which become spaces.
///
/// ```
/// use picomcp::{RawObject, Resource};
///
/// const BORDER: RawObject = RawObject::new(r#"{"ui": {"prefersBorder": true}}"#).unwrap();
/// const VIEW: Resource = Resource::new("ui://clock/face", "face").meta(&BORDER);
/// ```
#[derive(Clone, Copy)]
pub struct RawObject<'a> {
    json: &'a str,
    /// A pointer, so that a program without one links no code for it.
    write: fn(&mut Writer<'_>, &[u8]),
    /// Found when a constant is made, so that boards link no search.
    #[cfg(feature = "tasks")]
    has_tasks: bool,
}

impl<'a> RawObject<'a> {
    /// `None` unless `json` is a valid JSON object.
    pub const fn new(json: &'a str) -> Option<Self> {
        match raw_json::object(json) {
            Some(json) => Some(Self {
                json,
                write: raw_json::write_on_one_line,
                #[cfg(feature = "tasks")]
                has_tasks: raw_json::member(json.as_bytes(), TASKS_EXTENSION).is_some(),
            }),
            None => None,
        }
    }

    /// The `extensions` of a server, with that for tasks among them.
    #[cfg(feature = "tasks")]
    pub(crate) fn with_tasks(extensions: Option<&Self>) -> Self {
        match extensions {
            Some(&extensions) if extensions.has_tasks => extensions,
            _ => Self {
                json: extensions.map_or("{}", |extensions| extensions.json),
                write: |w, json| {
                    let rest = json.get(1..).unwrap_or_default().trim_ascii_start();
                    w.quoted("{\"", TASKS_EXTENSION);
                    w.raw(if matches!(rest, [b'}']) {
                        ":{}"
                    } else {
                        ":{},"
                    });
                    raw_json::write_on_one_line(w, rest);
                },
                has_tasks: true,
            },
        }
    }

    /// Writes `prefix`, such as `,"_meta":`, and the object.
    pub(crate) fn write(&self, prefix: &str, w: &mut Writer<'_>) {
        w.raw(prefix);
        (self.write)(w, self.json.as_bytes());
    }
}

impl fmt::Debug for RawObject<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.json)
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for RawObject<'_> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "{=str}", self.json);
    }
}

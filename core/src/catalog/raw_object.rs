//! JSON that a program writes out for the protocol's open-ended members.

use crate::json::Writer;
use crate::schema::raw_json;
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
}

impl<'a> RawObject<'a> {
    /// `None` unless `json` is a valid JSON object.
    pub const fn new(json: &'a str) -> Option<Self> {
        match raw_json::object(json) {
            Some(json) => Some(Self {
                json,
                write: raw_json::write_on_one_line,
            }),
            None => None,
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

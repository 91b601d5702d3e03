//! Schemas given as JSON text.

use crate::json::Writer;
use crate::schema::node::{Rules, Schema, Shape};
use crate::schema::raw_json::{member, object, write_on_one_line};
use crate::texts::same;

static RULES: Rules = Rules {
    accepts: |_, _, _| true,
    open,
    expected: |_, _| {},
    got: |_, _, _| {},
};

impl<'a> Schema<'a> {
    /// A schema passed on as written, but for line breaks, which become spaces. It accepts every
    /// value: the handler must validate.
    ///
    /// `None` unless `json` is a valid JSON object, nested at most [`MAX_DEPTH`](crate::json::MAX_DEPTH) deep.
    ///
    /// ```
    /// use picomcp::schema::Schema;
    ///
    /// const EITHER: Schema = Schema::raw(r#"{"type": "object", "minProperties": 1}"#).unwrap();
    /// assert!(Schema::raw(r#"{"type": "object",}"#).is_none());
    /// ```
    pub const fn raw(json: &'a str) -> Option<Self> {
        let Some(json) = object(json) else {
            return None;
        };
        let text = json.as_bytes();
        let describes_object =
            matches!(member(text, "type"), Some(kind) if same(kind, br#""object""#));
        Some(Self {
            rules: &RULES,
            shape: Shape::Raw {
                json,
                describes_object,
                #[cfg(feature = "http")]
                headers: crate::schema::headers::visitor_of(text),
            },
        })
    }
}

fn open(schema: &Schema<'_>, w: &mut Writer<'_>) {
    let Shape::Raw { json, .. } = schema.shape else {
        return;
    };
    let [unclosed @ .., _] = json.as_bytes() else {
        return;
    };
    write_on_one_line(w, unclosed);
}

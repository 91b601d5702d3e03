//! Schemas given as JSON text.

use crate::json::Writer;
use crate::schema::node::{Rules, Schema, Shape};
use crate::schema::raw_json::{member, object, write_on_one_line};
use crate::schema::violation::write_value;
use crate::texts::same;

static RULES: Rules = Rules {
    accepts: |_, _, _| true,
    coerce: |_, _| {},
    open,
    // Only a result can fail it, by being no object.
    expected: |_, w| w.raw("an object"),
    got: write_value,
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
    if let Shape::Raw { json, .. } = schema.shape {
        open_text(json, w);
    }
}

/// A type whose schema is made when the program runs, as by schemars. Its `Deserialize` validates.
pub trait Generated {
    /// The schema of an object, as JSON that ends with its closing brace.
    fn json() -> &'static str;
}

/// The raw schema that `T` gives.
pub const fn generated<T: Generated>() -> Schema<'static> {
    Schema {
        rules: &const {
            Rules {
                open: |_, w| open_text(T::json(), w),
                ..RULES
            }
        },
        shape: Shape::Raw {
            json: "",
            describes_object: true,
            #[cfg(feature = "http")]
            headers: None,
        },
    }
}

fn open_text(json: &str, w: &mut Writer<'_>) {
    if let [unclosed @ .., _] = json.as_bytes() {
        write_on_one_line(w, unclosed);
    }
}

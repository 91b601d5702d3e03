use crate::schema::node::{Rules, Schema, Shape};
use crate::schema::violation::write_value;

static RULES: Rules = Rules {
    accepts: |_, value, _| value.as_bool().is_some(),
    coerce: super::scalar::coerce,
    open: |_, w| w.raw(r#"{"type":"boolean""#),
    expected: |_, w| w.raw("true or false"),
    got: write_value,
};

impl Schema<'_> {
    /// `true` or `false`.
    pub const fn boolean() -> Self {
        Self {
            rules: &RULES,
            shape: Shape::Boolean,
        }
    }
}

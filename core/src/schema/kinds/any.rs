use crate::schema::node::{Rules, Schema, Shape};

static RULES: Rules = Rules {
    accepts: |_, _, _| true,
    coerce: |_, _| {},
    // The keyword allows everything. It is there so that a description can follow its comma.
    open: |_, w| w.raw(r#"{"additionalProperties":true"#),
    expected: |_, w| w.raw("any value"),
    got: |_, _, _| {},
};

impl Schema<'_> {
    /// Any JSON value.
    pub(in crate::schema) const fn any() -> Self {
        Self {
            rules: &RULES,
            shape: Shape::Any,
        }
    }
}

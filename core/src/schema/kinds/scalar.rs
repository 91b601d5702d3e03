//! What booleans and numbers share.

use crate::json::edit;
use crate::schema::node::{Schema, Shape};

pub(super) fn coerce(schema: &Schema<'_>, value: &mut [u8]) {
    edit::unquote(value, matches!(schema.shape, Shape::Boolean));
}

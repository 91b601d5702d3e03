//! Limits on the length of a string or an array.

use super::string;
use crate::schema::limits::Length;
use crate::schema::node::{Schema, Shape};
use core::ops::RangeInclusive;

impl Schema<'_> {
    /// Limits the characters of a [string](Self::string) or the items of an [array](Self::array).
    /// An end of `usize::MAX` is no limit. Other schemas are left as they are.
    pub const fn length(mut self, range: RangeInclusive<usize>) -> Self {
        let (min, max) = (*range.start(), *range.end());
        match &mut self.shape {
            Shape::String {
                characters,
                capacity,
            } => {
                *characters = Length {
                    min,
                    max: if max < *capacity { max } else { *capacity },
                };
                self.rules = &string::LIMITED;
            }
            Shape::Array { length, .. } | Shape::Map { length, .. } => {
                *length = Length { min, max };
            }
            _ => {}
        }
        self
    }
}

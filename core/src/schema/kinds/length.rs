//! Limits on the length of a string or an array.

use super::string;
use crate::json::Writer;
use crate::schema::node::{Schema, Shape};
use core::ops::RangeInclusive;

/// A `max` of `usize::MAX` is no limit.
#[derive(Clone, Copy)]
pub(in crate::schema) struct Length {
    pub min: usize,
    pub max: usize,
}

impl Length {
    pub const ANY: Self = Self {
        min: 0,
        max: usize::MAX,
    };

    pub const fn admits(self, length: usize) -> bool {
        self.min <= length && length <= self.max
    }

    /// Writes `min{keyword}` and `max{keyword}`.
    pub fn write_keywords(self, w: &mut Writer<'_>, keyword: &str) {
        for (prefix, limit, none) in [(",\"min", self.min, 0), (",\"max", self.max, usize::MAX)] {
            if limit != none {
                w.raw(prefix);
                w.raw(keyword);
                w.raw("\":");
                w.unsigned(limit as u64);
            }
        }
    }

    /// Writes such words as " of at most 8 items".
    pub fn write_words(self, w: &mut Writer<'_>, unit: &str) {
        let count = match (self.min, self.max) {
            (0, usize::MAX) => return,
            (min, max) if min == max => (" of ", min),
            (0, max) => (" of at most ", max),
            (min, usize::MAX) => (" of at least ", min),
            (min, max) => {
                w.raw(" of ");
                w.unsigned(min as u64);
                (" to ", max)
            }
        };
        w.raw(count.0);
        write_count(w, count.1, unit);
    }
}

/// Writes such words as "1 item" and "2 items".
pub(super) fn write_count(w: &mut Writer<'_>, count: usize, unit: &str) {
    w.unsigned(count as u64);
    w.raw(" ");
    w.raw(unit);
    w.raw(if count == 1 { "" } else { "s" });
}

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
            Shape::Array { length, .. } => {
                *length = Length { min, max };
            }
            _ => {}
        }
        self
    }
}

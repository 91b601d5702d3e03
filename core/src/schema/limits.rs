//! The bounds of numbers and of lengths.

use crate::json::Writer;

/// The bits of two `i64` or two `u64`. Packing keeps a node to six words on 32-bit processors.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub(super) struct IntegerRange {
    pub min: u64,
    pub max: u64,
}

impl IntegerRange {
    pub const fn bounds(self, signed: bool) -> (i128, i128) {
        if signed {
            (self.min as i64 as i128, self.max as i64 as i128)
        } else {
            (self.min as i128, self.max as i128)
        }
    }
}

/// The bits of two `f32` or two `f64`. An infinite end is no bound.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub(super) struct FloatRange {
    pub min: u64,
    pub max: u64,
}

impl FloatRange {
    pub const fn bounds(self, single: bool) -> (f64, f64) {
        (Self::widen(self.min, single), Self::widen(self.max, single))
    }

    pub const fn widen(bits: u64, single: bool) -> f64 {
        if single {
            f32::from_bits(bits as u32) as f64
        } else {
            f64::from_bits(bits)
        }
    }
}

/// llama.cpp turns a length into repetitions in its grammar, and fails at this many.
const UNLISTED: usize = 2000;

/// A `max` of `usize::MAX` is no limit.
#[derive(Clone, Copy)]
pub(super) struct Length {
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

    /// Writes `min{keyword}` and `max{keyword}`, unless they are too large to list.
    pub fn write_keywords(self, w: &mut Writer<'_>, keyword: &str) {
        for (prefix, limit, least) in [(",\"min", self.min, 1), (",\"max", self.max, 0)] {
            if (least..UNLISTED).contains(&limit) {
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

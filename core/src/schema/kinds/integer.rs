use crate::json::{Value, Writer};
use crate::schema::node::{Rules, Schema, Shape};
use crate::schema::violation::{Finding, write_value};
use core::ops::RangeInclusive;

/// The bits of two `i64` or two `u64`. Packing keeps a node to six words on 32-bit processors.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub(in crate::schema) struct IntegerRange {
    min: u64,
    max: u64,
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

static RULES: Rules = Rules {
    accepts,
    open: |schema, w| write(schema, w, &KEYWORDS),
    expected: |schema, w| write(schema, w, &WORDS),
    got: write_value,
};

impl Schema<'_> {
    /// A whole number in `range`. `5.0` and `1e2` are whole.
    ///
    /// The range is cut to that of `i64` if it starts below zero, and to that of `u64` otherwise.
    pub const fn integer(range: RangeInclusive<i128>) -> Self {
        let signed = *range.start() < 0 || *range.end() < 0;
        let range = IntegerRange {
            min: saturate(*range.start(), signed),
            max: saturate(*range.end(), signed),
        };
        Self {
            rules: &RULES,
            shape: Shape::Integer { range, signed },
        }
    }
}

const fn saturate(bound: i128, signed: bool) -> u64 {
    let highest = if signed { i64::MAX as u64 } else { u64::MAX };
    match bound {
        _ if bound < i64::MIN as i128 => i64::MIN as u64,
        _ if bound > highest as i128 => highest,
        _ => bound as u64,
    }
}

fn accepts(schema: &Schema<'_>, value: Value<'_>, _: &mut Finding<'_>) -> bool {
    let (Shape::Integer { range, signed }, Some(number)) = (schema.shape, value.as_number()) else {
        return false;
    };
    let Some(magnitude) = number.magnitude() else {
        return false;
    };
    let negative = number.is_negative() && magnitude != 0;
    let bits = if negative {
        magnitude.wrapping_neg()
    } else {
        magnitude
    };
    // Flipping the sign bit orders signed numbers as unsigned ones.
    let flip = u64::from(signed) << 63;
    negative == (bits & flip != 0) && (range.min ^ flip..=range.max ^ flip).contains(&(bits ^ flip))
}

/// What goes before the bounds and before each, and how large a bound is left out.
struct Wording([&'static str; 3], u64);

/// A client that holds numbers as doubles would round the ends of the 64-bit types out of range.
static KEYWORDS: Wording = Wording(
    [r#"{"type":"integer""#, r#","minimum":"#, r#","maximum":"#],
    i64::MAX as u64 - 1,
);
static WORDS: Wording = Wording(["an integer", " from ", " to "], u64::MAX);

#[inline(never)]
fn write(
    schema: &Schema<'_>,
    w: &mut Writer<'_>,
    Wording([opening, prefixes @ ..], largest): &Wording,
) {
    let Shape::Integer { range, signed } = &schema.shape else {
        return;
    };
    w.raw(opening);
    let mut bits = range.min;
    for prefix in prefixes {
        let negative = *signed && (bits as i64) < 0;
        let magnitude = if negative { bits.wrapping_neg() } else { bits };
        if magnitude <= *largest {
            w.raw(prefix);
            if negative {
                w.raw("-");
            }
            w.unsigned(magnitude);
        }
        bits = range.max;
    }
}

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
    open: |schema, w| write(schema, w, true),
    expected: |schema, w| write(schema, w, false),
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

fn write(schema: &Schema<'_>, w: &mut Writer<'_>, as_json: bool) {
    let Shape::Integer { range, signed } = &schema.shape else {
        return;
    };
    w.raw(if as_json {
        r#"{"type":"integer""#
    } else {
        "an integer"
    });
    write_bound(
        w,
        if as_json { r#","minimum":"# } else { " from " },
        range.min,
        *signed,
        as_json,
    );
    write_bound(
        w,
        if as_json { r#","maximum":"# } else { " to " },
        range.max,
        *signed,
        as_json,
    );
}

fn write_bound(w: &mut Writer<'_>, prefix: &str, bits: u64, signed: bool, as_json: bool) {
    let negative = signed && (bits as i64) < 0;
    let magnitude = if negative { bits.wrapping_neg() } else { bits };
    // A client that holds numbers as doubles would round the ends of the 64-bit types out of range.
    if !as_json || magnitude < i64::MAX as u64 {
        w.raw(prefix);
        w.raw(if negative { "-" } else { "" });
        w.unsigned(magnitude);
    }
}

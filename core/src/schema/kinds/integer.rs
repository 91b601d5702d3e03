use crate::json::{Value, Writer};
use crate::schema::limits::IntegerRange;
use crate::schema::node::{Finding, Rules, Schema, Shape};
use crate::schema::violation::write_value;
use core::ops::RangeInclusive;

/// For a range whose magnitudes fit 32 bits, as nearly all do. It takes half the flash.
static NARROW: Rules = Rules {
    accepts: |schema, value, _| {
        let (Shape::Integer { range, .. }, Some(number)) = (&schema.shape, value.to_narrow())
        else {
            return false;
        };
        (range.min as i64..=range.max as i64).contains(&number)
    },
    coerce: super::scalar::coerce,
    open: |schema, w| {
        write_narrow(
            schema,
            w,
            &[r#"{"type":"integer","minimum":"#, r#","maximum":"#],
        )
    },
    expected: |schema, w| write_narrow(schema, w, &["an integer from ", " to "]),
    got: write_value,
};

static WIDE: Rules = Rules {
    accepts: accepts_wide,
    coerce: super::scalar::coerce,
    // A client that holds numbers as doubles would round the ends of the 64-bit types out of range.
    open: |schema, w| {
        w.raw(r#"{"type":"integer""#);
        write_wide(
            schema,
            w,
            [r#","minimum":"#, r#","maximum":"#],
            LISTED_LIMIT,
        );
    },
    expected: |schema, w| write_wide(schema, w, ["an integer from ", " to "], u64::MAX),
    got: write_value,
};

const LISTED_LIMIT: u64 = i64::MAX as u64 - 1;

impl Schema<'_> {
    /// A whole number in `range`. `5.0` and `1e2` are whole.
    ///
    /// The range is cut to that of `i64` if it starts below zero, and to that of `u64` otherwise.
    pub const fn integer(range: RangeInclusive<i128>) -> Self {
        let is_narrow = range.start().unsigned_abs() <= u32::MAX as u128
            && range.end().unsigned_abs() <= u32::MAX as u128;
        let signed = *range.start() < 0 || *range.end() < 0;
        let range = IntegerRange {
            min: saturate(*range.start(), signed),
            max: saturate(*range.end(), signed),
        };
        Self {
            rules: if is_narrow { &NARROW } else { &WIDE },
            shape: Shape::Integer { range, signed },
        }
    }
}

/// [`Schema::integer`] for a range that is known only at run time. That would link both kinds.
pub fn narrow_integer(min: i32, max: i32) -> Schema<'static> {
    let range = IntegerRange {
        min: min as u64,
        max: max as u64,
    };
    Schema {
        rules: &NARROW,
        shape: Shape::Integer {
            range,
            signed: min < 0,
        },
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

fn accepts_wide(schema: &Schema<'_>, value: Value<'_>, _: &mut Finding<'_>) -> bool {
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

#[inline(never)]
fn write_narrow(schema: &Schema<'_>, w: &mut Writer<'_>, [before_min, before_max]: &[&str; 2]) {
    if let Shape::Integer { range, .. } = &schema.shape {
        w.raw(before_min);
        w.integer(range.min as i64);
        w.raw(before_max);
        w.integer(range.max as i64);
    }
}

/// Writes each bound after its prefix, unless its magnitude is past `largest`.
fn write_wide(schema: &Schema<'_>, w: &mut Writer<'_>, prefixes: [&str; 2], largest: u64) {
    let Shape::Integer { range, signed } = schema.shape else {
        return;
    };
    for (prefix, bits) in prefixes.iter().zip([range.min, range.max]) {
        let negative = signed && (bits as i64) < 0;
        let magnitude = if negative { bits.wrapping_neg() } else { bits };
        if magnitude <= largest {
            w.raw(prefix);
            w.raw(if negative { "-" } else { "" });
            w.unsigned(magnitude);
        }
    }
}

use crate::json::{Number, Value, Writer};
use crate::schema::limits::FloatRange;
use crate::schema::node::{Finding, Rules, Schema, Shape};
use crate::schema::precision::{Float, write_float};
use crate::schema::violation::write_value;
use crate::tuning;
use core::ops::RangeInclusive;

static SINGLE: Rules = rules::<f32>();
static DOUBLE: Rules = rules::<f64>();

const fn rules<F: Float>() -> Rules {
    Rules {
        accepts: accepts::<F>,
        coerce: super::scalar::coerce,
        open: open::<F>,
        expected: expected::<F>,
        got: got::<F>,
    }
}

impl Schema<'_> {
    /// A number that rounds to a finite `f32` in `range`. An infinite end is left out of the schema.
    pub const fn f32(range: RangeInclusive<f32>) -> Self {
        let range = FloatRange {
            min: range.start().to_bits() as u64,
            max: range.end().to_bits() as u64,
        };
        Self {
            rules: &SINGLE,
            shape: Shape::Float {
                range,
                single: true,
            },
        }
    }

    /// As [`f32`](Self::f32), in double precision.
    pub const fn f64(range: RangeInclusive<f64>) -> Self {
        let range = FloatRange {
            min: range.start().to_bits(),
            max: range.end().to_bits(),
        };
        Self {
            rules: &DOUBLE,
            shape: Shape::Float {
                range,
                single: false,
            },
        }
    }
}

/// An integer that sorts as the float does, which spares the software floating-point routines.
fn rank<F: Float>(bits: u64) -> i64 {
    let magnitude = (bits & !F::SIGN) as i64;
    if bits & F::SIGN == 0 {
        magnitude
    } else {
        -magnitude
    }
}

fn accepts<F: Float>(schema: &Schema<'_>, value: Value<'_>, _: &mut Finding<'_>) -> bool {
    let Shape::Float { range, .. } = schema.shape else {
        return false;
    };
    // Reading a float takes longer than the rest of its check, and the handler reads it anyway.
    if tuning::FOR_SPEED
        && (range.min, range.max) == (F::SIGN | F::INFINITY, F::INFINITY)
        && value.as_number().is_some_and(Number::is_plainly_finite)
    {
        return true;
    }
    let bits = value.as_number().and_then(F::read);
    bits.is_some_and(|bits| {
        (rank::<F>(range.min)..=rank::<F>(range.max)).contains(&rank::<F>(bits))
    })
}

fn open<F: Float>(schema: &Schema<'_>, w: &mut Writer<'_>) {
    let Shape::Float { range, .. } = schema.shape else {
        return;
    };
    w.raw(r#"{"type":"number""#);
    write_float::<F>(w, r#","minimum":"#, range.min);
    write_float::<F>(w, r#","maximum":"#, range.max);
}

fn expected<F: Float>(schema: &Schema<'_>, w: &mut Writer<'_>) {
    let Shape::Float { range, .. } = schema.shape else {
        return;
    };
    w.raw("a number");
    write_float::<F>(w, " from ", range.min);
    write_float::<F>(w, " up to ", range.max);
}

fn got<F: Float>(schema: &Schema<'_>, value: Value<'_>, w: &mut Writer<'_>) {
    write_value(schema, value, w);
    if value
        .as_number()
        .is_some_and(|number| F::read(number).is_none())
    {
        w.raw(", which overflows a ");
        w.raw(F::NAME);
        w.raw(" float");
    }
}

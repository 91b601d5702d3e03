use crate::json::float::Printed;
use crate::json::{Number, Value, Writer};
use crate::schema::node::{Rules, Schema, Shape};
use crate::schema::violation::{Finding, write_value};
use core::ops::RangeInclusive;

/// The bits of two `f32` or two `f64`. An infinite end is no bound.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub(in crate::schema) struct FloatRange {
    min: u64,
    max: u64,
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

/// Keeps the two widths apart, so that `f32` links no `f64` code.
pub(in crate::schema) trait Float: Sized {
    const SIGN: u64;
    const NAME: &str;
    fn read(number: Number<'_>) -> Option<u64>;
    fn print(bits: u64) -> Option<Printed>;

    const RULES: Rules = Rules {
        accepts: accepts::<Self>,
        open: open::<Self>,
        expected: expected::<Self>,
        got: got::<Self>,
    };
}

impl Float for f32 {
    const SIGN: u64 = 1 << 31;
    const NAME: &str = "32-bit";

    fn read(number: Number<'_>) -> Option<u64> {
        number.to_f32().map(|value| value.to_bits().into())
    }

    fn print(bits: u64) -> Option<Printed> {
        Printed::from_f32(Self::from_bits(bits as u32))
    }
}

impl Float for f64 {
    const SIGN: u64 = 1 << 63;
    const NAME: &str = "64-bit";

    fn read(number: Number<'_>) -> Option<u64> {
        number.to_f64().map(Self::to_bits)
    }

    fn print(bits: u64) -> Option<Printed> {
        Printed::from_f64(Self::from_bits(bits))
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
            rules: &<f32 as Float>::RULES,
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
            rules: &<f64 as Float>::RULES,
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

/// Writes `prefix` and the float, if it is finite.
pub(in crate::schema) fn write_float<F: Float>(w: &mut Writer<'_>, prefix: &str, bits: u64) {
    if let Some(printed) = F::print(bits) {
        w.raw(prefix);
        w.bytes(printed.as_bytes());
    }
}

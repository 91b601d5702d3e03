//! `f32` and `f64` behind one trait.

use crate::json::float::Printed;
use crate::json::{Number, Writer};

/// Keeps the two widths apart, so that `f32` links no `f64` code.
pub(super) trait Float: Sized {
    const SIGN: u64;
    const INFINITY: u64;
    const NAME: &str;
    fn read(number: Number<'_>) -> Option<u64>;
    fn print(bits: u64) -> Option<Printed>;
}

impl Float for f32 {
    const SIGN: u64 = 1 << 31;
    const INFINITY: u64 = f32::INFINITY.to_bits() as u64;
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
    const INFINITY: u64 = f64::INFINITY.to_bits();
    const NAME: &str = "64-bit";

    fn read(number: Number<'_>) -> Option<u64> {
        number.to_f64().map(Self::to_bits)
    }

    fn print(bits: u64) -> Option<Printed> {
        Printed::from_f64(Self::from_bits(bits))
    }
}

/// Writes `prefix` and the float, if it is finite.
pub(super) fn write_float<F: Float>(w: &mut Writer<'_>, prefix: &str, bits: u64) {
    w.group(2, |w| {
        if let Some(printed) = F::print(bits) {
            w.raw(prefix);
            w.bytes(printed.as_bytes());
        }
    });
}

//! Floats to and from decimal text, exactly, in integer arithmetic and without tables.
//!
//! Both widths share one body of code, which works on bits and is told the width by a [`Format`].

mod parse;
mod print;
mod ratio;
#[cfg(test)]
mod tests;

pub(crate) use print::Printed;

use super::Number;
use crate::tuning;

/// The layout of an IEEE 754 binary float.
struct Format {
    /// The lowest bit of the exponent field, which is also the significand's implied bit.
    implied_bit: u64,
    fraction_bits: u32,
    infinity: u64,
    sign_bit: u64,
    /// The smallest positive value is 2 to this power.
    min_exponent: i32,
    /// `0.d… × 10^point` is zero for every `point` below this.
    min_point: i32,
    /// `0.d… × 10^point` is infinite for every `point` above this.
    max_point: i32,
}

const F32: Format = Format {
    implied_bit: 1 << 23,
    fraction_bits: 23,
    infinity: f32::INFINITY.to_bits() as u64,
    sign_bit: 1 << 31,
    min_exponent: -149,
    min_point: -45,
    max_point: 39,
};

const F64: Format = Format {
    implied_bit: 1 << 52,
    fraction_bits: 52,
    infinity: f64::INFINITY.to_bits(),
    sign_bit: 1 << 63,
    min_exponent: -1074,
    min_point: -323,
    max_point: 309,
};

impl Format {
    /// The `(significand, exponent)` of a float without its sign: `significand × 2^exponent`.
    fn split(&self, bits: u64) -> (u64, i32) {
        let steps = ((bits >> self.fraction_bits) as u32).saturating_sub(1);
        let significand = bits - (u64::from(steps) << self.fraction_bits);
        (significand, self.min_exponent + steps as i32)
    }

    /// The words that one big number needs, whatever the value.
    const fn words(&self) -> usize {
        ratio::words_for(self.min_point - parse::LEADING_DIGITS as i32)
    }
}

impl Number<'_> {
    /// The nearest `f32`, or `None` if the number is too large for one.
    pub fn to_f32(self) -> Option<f32> {
        if uses_core_parser(self.as_str()) {
            return self.as_str().parse().ok().filter(|v: &f32| v.is_finite());
        }
        parse::to_f32(self.as_str().as_bytes())
    }

    /// The nearest `f64`, or `None` if the number is too large for one.
    pub fn to_f64(self) -> Option<f64> {
        if tuning::FOR_SPEED
            && let Some(magnitude) = self.short_magnitude()
        {
            let magnitude = f64::from(magnitude);
            return Some(if self.is_negative() {
                -magnitude
            } else {
                magnitude
            });
        }
        if uses_core_parser(self.as_str()) {
            return self.as_str().parse().ok().filter(|v: &f64| v.is_finite());
        }
        parse::to_f64(self.as_str().as_bytes())
    }

    /// Whether it has too few digits to overflow even an `f32`, and no exponent.
    #[inline]
    pub(crate) fn is_plainly_finite(self) -> bool {
        // Of the bytes of a number, only `e` and `E` have this bit.
        const LETTERS: u64 = u64::from_ne_bytes([0x40; 8]);
        let text = self.as_str().as_bytes();
        let (words, rest) = text.as_chunks();
        text.len() <= f32::MAX_10_EXP as usize
            && words
                .iter()
                .all(|&word| u64::from_ne_bytes(word) & LETTERS == 0)
            && rest.iter().all(|&byte| byte <= b'9')
    }
}

/// Core's parser is faster, but its tables are too big for a microcontroller, and it caps the
/// exponent, which is wrong for a number with enough digits to make up for a huge one.
fn uses_core_parser(text: &str) -> bool {
    tuning::FOR_SPEED && text.len() < 1024
}

//! Decimal text to the nearest float.
//!
//! Long division of the leading digits gives the float just below. Any further digits can only
//! decide between it and the next, so they are compared with the midpoint's and never stored.

use core::cmp::Ordering;

use super::ratio::{Natural, Ratio};
use super::{F32, F64, Format};

/// These fit a `u64`, and place the value to well within half a step of an `f64`.
pub(super) const LEADING_DIGITS: usize = 19;

// Out of line, so that the scratch words leave the stack when the number is read.
#[inline(never)]
pub(super) fn to_f32(text: &[u8]) -> Option<f32> {
    to_bits(text, &F32, &mut [0; 2 * F32.words()]).map(|bits| f32::from_bits(bits as u32))
}

#[inline(never)]
pub(super) fn to_f64(text: &[u8]) -> Option<f64> {
    to_bits(text, &F64, &mut [0; 2 * F64.words()]).map(f64::from_bits)
}

/// `text` must be a JSON number.
fn to_bits(text: &[u8], format: &Format, scratch: &mut [u32]) -> Option<u64> {
    let (sign, text) = match text {
        [b'-', rest @ ..] => (format.sign_bit, rest),
        _ => (0, text),
    };
    let decimal = Decimal::new(text);
    if decimal.count == 0 || decimal.point < format.min_point {
        return Some(sign);
    }
    if decimal.point > format.max_point {
        return None;
    }
    let (below, rest) = decimal.round_down(format, scratch)?;
    let bits = below + u64::from(rest.is_gt() || (rest.is_eq() && below & 1 == 1));
    (bits < format.infinity).then_some(sign | bits)
}

/// `0.digits × 10^point`.
struct Decimal<'a> {
    /// The text from the first digit that is not zero.
    text: &'a [u8],
    /// The number of digits up to the last that is not zero.
    count: usize,
    point: i32,
}

impl<'a> Decimal<'a> {
    fn new(text: &'a [u8]) -> Self {
        let (mut first, mut seen, mut count) = (text, 0, 0);
        let (mut point, mut in_fraction) = (0i64, false);
        let mut rest = text;
        while let [byte, tail @ ..] = rest {
            match byte {
                b'.' => in_fraction = true,
                b'0' if seen == 0 => point -= i64::from(in_fraction),
                b'0'..=b'9' => {
                    if seen == 0 {
                        first = rest;
                    }
                    seen += 1;
                    point += i64::from(!in_fraction);
                    if *byte != b'0' {
                        count = seen;
                    }
                }
                _ => break,
            }
            rest = tail;
        }
        // No text is long enough for its digits to make up for an exponent of 2^59.
        let mut exponent = 0i64;
        for byte in rest.iter().filter(|byte| byte.is_ascii_digit()) {
            exponent = (exponent * 10 + i64::from(byte - b'0')).min(1 << 59);
        }
        point += if let [_, b'-', ..] = rest {
            -exponent
        } else {
            exponent
        };
        Self {
            text: first,
            count,
            point: point.clamp(-1000, 1000) as i32,
        }
    }

    fn digits(&self) -> impl Iterator<Item = u8> {
        let digits = self.text.iter().filter(|&&byte| byte != b'.');
        digits.take(self.count).map(|byte| byte & 0xF)
    }

    /// A float that is the nearest or the one before, and how the value compares with the midpoint
    /// between it and the next.
    fn round_down(&self, format: &Format, scratch: &mut [u32]) -> Option<(u64, Ordering)> {
        let taken = self.count.min(LEADING_DIGITS);
        let leading = (self.digits().take(taken)).fold(0, |n, digit| n * 10 + u64::from(digit));
        let tens = self.point - taken as i32;
        if taken <= 9 && self.point <= 9 && tens >= -12 {
            // Short numbers fit one machine word, with a bit to spare for the division.
            let ratio = Ratio {
                numerator: (0..tens).fold(leading as u32, |n, _| n * 5),
                denominator: (tens..0).fold(1, |n, _| n * 5),
            };
            return Some(divide(ratio, tens, format));
        }
        // log2(5) is about 2378 / 1024, so these cancel the fives.
        let twos = (-tens * 2378) >> 10;
        let (ratio, _) = Ratio::new(scratch, leading, twos, tens)?;
        let (below, rest) = divide(ratio, tens - twos, format);
        if taken == self.count {
            return Some((below, rest));
        }
        let (significand, exponent) = format.split(below);
        let twos = exponent - 1 - self.point;
        let (mut midpoint, _) = Ratio::new(scratch, 2 * significand + 1, twos, -self.point)?;
        for digit in self.digits() {
            // The midpoint's digits end within 768, and ours end in one that is not zero.
            if midpoint.numerator.is_zero() {
                return Some((below, Ordering::Greater));
            }
            let order = digit.cmp(&midpoint.next_digit(10));
            if order.is_ne() {
                return Some((below, order));
            }
        }
        Some((below, midpoint.numerator.is_zero().cmp(&true)))
    }
}

/// The last float at or below `ratio × 2^exponent`, and how what is left compares with half a step.
fn divide<N: Natural>(mut ratio: Ratio<N>, mut exponent: i32, format: &Format) -> (u64, Ordering) {
    while exponent < format.min_exponent || !ratio.numerator.is_below(&ratio.denominator) {
        ratio.denominator.multiply(2);
        exponent += 1;
    }
    let mut significand = 0;
    while significand < format.implied_bit && exponent > format.min_exponent {
        significand = 2 * significand + u64::from(ratio.next_digit(2));
        exponent -= 1;
    }
    let rest = match ratio.next_digit(2) {
        0 => Ordering::Less,
        _ if ratio.numerator.is_zero() => Ordering::Equal,
        _ => Ordering::Greater,
    };
    let steps = (exponent - format.min_exponent) as u64;
    ((steps << format.fraction_bits) + significand, rest)
}

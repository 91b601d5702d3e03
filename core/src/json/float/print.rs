//! A float to the shortest decimal text that reads back as the same float.

use core::cmp::Ordering;

use super::ratio::{Big, Natural, Ratio};
use super::{F32, F64, Format};

/// The text of a finite float: a JSON number with a fraction or an exponent, such as `1.0`.
#[derive(Clone, Copy)]
pub(crate) struct Printed {
    /// The longest is `-1.2345678901234567e-308`.
    bytes: [u8; 24],
    len: u8,
}

impl Printed {
    /// `None` for NaN and the infinities.
    #[inline(never)]
    pub(crate) fn from_f32(value: f32) -> Option<Self> {
        Self::new(value.to_bits().into(), &F32, &mut [0; 3 * F32.words()])
    }

    /// `None` for NaN and the infinities.
    #[inline(never)]
    pub(crate) fn from_f64(value: f64) -> Option<Self> {
        Self::new(value.to_bits(), &F64, &mut [0; 3 * F64.words()])
    }

    pub(crate) fn as_str(&self) -> &str {
        str::from_utf8(self.as_bytes()).unwrap_or_default()
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        self.bytes.get(..self.len.into()).unwrap_or_default()
    }

    fn new(bits: u64, format: &Format, scratch: &mut [u32]) -> Option<Self> {
        let magnitude = bits & !format.sign_bit;
        if magnitude >= format.infinity {
            return None;
        }
        let (mut digits, mut text) = (Self::EMPTY, Self::EMPTY);
        let point = match magnitude {
            0 => 1,
            _ => digits.push_shortest(magnitude, format, scratch)?,
        };
        if magnitude != bits {
            text.push(b'-');
        }
        let (digits, count) = (digits.as_bytes(), i32::from(digits.len));
        if (-4..=16).contains(&point) {
            text.push_places(digits, point, count.max(point + 1));
        } else {
            text.push_places(digits, 1, count);
            text.push_exponent(point - 1);
        }
        Some(text)
    }

    const EMPTY: Self = Self {
        bytes: [0; 24],
        len: 0,
    };

    fn push(&mut self, byte: u8) {
        if let Some(slot) = self.bytes.get_mut(usize::from(self.len)) {
            *slot = byte;
            self.len += 1;
        }
    }

    /// Writes `digits` up to place `end`, with a point before place `point` and zeros as needed.
    fn push_places(&mut self, digits: &[u8], point: i32, end: i32) {
        for place in (point - 1).min(0)..end {
            if place == point {
                self.push(b'.');
            }
            let digit = usize::try_from(place).ok().and_then(|at| digits.get(at));
            self.push(*digit.unwrap_or(&b'0'));
        }
    }

    fn push_exponent(&mut self, exponent: i32) {
        self.push(b'e');
        if exponent < 0 {
            self.push(b'-');
        }
        // Exact quotients for three digits, on cores that cannot divide.
        let ones = exponent.unsigned_abs();
        let (tens, hundreds) = ((ones * 205) >> 11, (ones * 41) >> 12);
        for (upper, above) in [(hundreds, 0), (tens, hundreds), (ones, tens)] {
            if upper != 0 {
                self.push(b'0' + (upper - 10 * above) as u8);
            }
        }
    }

    /// Writes digits until they tell the float from its neighbours (Steele and White's method).
    /// Returns the `point` for which the float is `0.digits × 10^point`.
    fn push_shortest(&mut self, bits: u64, format: &Format, scratch: &mut [u32]) -> Option<i32> {
        let (significand, exponent) = format.split(bits);
        // log10(2) is about 1233 / 4096. This is never too low; a leading zero is dropped below.
        let top = exponent + (u64::BITS - significand.leading_zeros()) as i32;
        let mut point = ((top * 1233) >> 12) + 2;
        // Counted in quarter steps, the midpoints to both neighbours are whole numbers.
        let twos = exponent - 2 - point;
        let (mut ratio, spare) = Ratio::new(scratch, 4 * significand, twos, -point)?;
        let mut quarter = Big::new(spare, 1, twos, -point);
        let closer_below = significand == format.implied_bit && exponent > format.min_exponent;
        let quarters_below = if closer_below { 1 } else { 2 };
        // A midpoint reads back as the neighbour whose significand is even.
        let inside = |order: Ordering| order.is_gt() || (order.is_eq() && significand & 1 == 0);
        loop {
            let mut digit = ratio.next_digit(10);
            quarter.multiply(10);
            let (rest, one) = (&ratio.numerator, &ratio.denominator);
            let down = inside(quarter.compare_sum(quarters_below - 1, &quarter, rest));
            let up = inside(rest.compare_sum(2, &quarter, one));
            if up && (!down || rest.compare_sum(1, rest, one).is_ge()) {
                digit += 1;
            }
            if digit == 0 && self.len == 0 {
                point -= 1;
            } else {
                self.push(b'0' + digit);
            }
            if down || up {
                return Some(point);
            }
        }
    }
}

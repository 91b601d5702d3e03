//! Numbers as written, and their exact integer values.

use core::mem::take;

use crate::tuning;

/// A JSON number, kept as its text so that no digit is lost.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Number<'a>(pub(super) &'a str);

impl<'a> Number<'a> {
    /// The number as it was written.
    pub fn as_str(self) -> &'a str {
        self.0
    }

    /// The value, if it is a whole number in range. `5.0` and `1e2` are whole.
    pub fn to_i64(self) -> Option<i64> {
        let magnitude = self.magnitude()?;
        if self.is_negative() {
            0i64.checked_sub_unsigned(magnitude)
        } else {
            i64::try_from(magnitude).ok()
        }
    }

    /// The value, if it is a whole number in range. `5.0` and `1e2` are whole.
    pub fn to_u64(self) -> Option<u64> {
        self.magnitude()
            .filter(|&magnitude| magnitude == 0 || !self.is_negative())
    }

    pub(crate) fn is_negative(self) -> bool {
        self.0.as_bytes().first() == Some(&b'-')
    }

    /// The absolute value, if it is whole and fits.
    pub(crate) fn magnitude(self) -> Option<u64> {
        self.whole().ok()
    }

    /// Whether it is a whole number, of any size.
    #[tuning::for_speed(inline(always))]
    pub(crate) fn is_whole(self) -> bool {
        tuning::FOR_SPEED && super::search::digits_end(self.0.as_bytes(), 0) == self.0.len()
            || self.whole::<u32>() != Err(IntegerError::Fraction)
    }

    /// The value, if it is whole and its magnitude fits 32 bits. That takes half the flash of 64.
    #[inline]
    pub(crate) fn to_narrow(self) -> Option<i64> {
        let magnitude = i64::from(self.whole::<u32>().ok()?);
        Some(if self.is_negative() {
            -magnitude
        } else {
            magnitude
        })
    }

    #[inline]
    fn whole<T: Magnitude>(self) -> Result<T, IntegerError> {
        if tuning::FOR_SPEED
            && let Some(magnitude) = self.short_magnitude()
        {
            return Ok(magnitude.into());
        }
        evaluate(self.0.as_bytes())
    }

    /// The absolute value, if that is written as at most nine plain digits, as nearly all are.
    #[inline(always)]
    pub(super) fn short_magnitude(self) -> Option<u32> {
        let digits = self.0.as_bytes().get(usize::from(self.is_negative())..)?;
        (digits.len() < 10).then_some(())?;
        digits.iter().try_fold(0, |sum, byte| {
            let digit = u32::from(*byte).wrapping_sub(u32::from(b'0'));
            (digit < 10).then(|| sum * 10 + digit)
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
#[repr(u32)] // As wide as the value, so that a result comes back in registers.
enum IntegerError {
    Fraction,
    TooLarge,
}

/// The absolute value of the number `text`.
#[inline(never)]
fn evaluate<T: Magnitude>(text: &[u8]) -> Result<T, IntegerError> {
    // The number is `value`, then the `zeros` that have passed, times ten to the `scale`.
    let (mut value, mut zeros, mut scale) = (Some(T::from(0)), 0isize, 0isize);
    let mut exponent = 0isize;
    // The last of `.`, `e` and the exponent's sign, which says what a digit belongs to.
    let mut mark = 0;
    for &byte in text {
        let digit = byte.wrapping_sub(b'0');
        if digit > 9 {
            // A leading minus is the number's sign, which the caller reads.
            if mark != 0 || byte != b'-' {
                mark = byte;
            }
        } else if mark == 0 || mark == b'.' {
            scale -= isize::from(mark != 0);
            zeros += 1;
            if digit != 0 {
                value = shift(value, take(&mut zeros), digit);
            }
        } else if exponent < isize::MAX / 32 {
            exponent = exponent * 10 + isize::from(digit);
        }
    }
    if value != Some(T::from(0)) {
        let places = zeros + scale + if mark == b'-' { -exponent } else { exponent };
        if places < 0 {
            return Err(IntegerError::Fraction);
        }
        value = shift(value, places, 0);
    }
    value.ok_or(IntegerError::TooLarge)
}

/// Moves `value` left by so many decimal `places`, of which the last takes `digit`.
#[inline(never)]
fn shift<T: Magnitude>(mut value: Option<T>, mut places: isize, digit: u8) -> Option<T> {
    while places > 0 {
        places -= 1;
        value = value?.append(if places == 0 { digit } else { 0 });
    }
    value
}

trait Magnitude: Copy + PartialEq + From<u32> {
    /// Ten times the value plus `digit`, unless that overflows.
    fn append(self, digit: u8) -> Option<Self>;
}

macro_rules! magnitudes {
    ($($type:ty)*) => {$(
        impl Magnitude for $type {
            fn append(self, digit: u8) -> Option<Self> {
                // `checked_mul` would link the runtime's long multiplication on small processors.
                (self <= Self::MAX / 10).then(|| self * 10)?.checked_add(digit.into())
            }
        }
    )*};
}
magnitudes!(u32 u64);

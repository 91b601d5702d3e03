//! Numbers as written, and their exact integer values.

use core::mem::take;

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
        let text = self.0.as_bytes();
        if cfg!(target_pointer_width = "64")
            && text.len() < 19
            && text.iter().all(u8::is_ascii_digit)
        {
            return Some(
                text.iter()
                    .fold(0, |sum, digit| sum * 10 + u64::from(digit - b'0')),
            );
        }
        // The number is `value`, then the `zeros` that have passed, times ten to the `scale`.
        let (mut value, mut zeros, mut scale) = (0, 0isize, 0isize);
        let mut exponent = 0isize;
        let mut mark = 0;
        for &byte in text {
            let digit = byte.wrapping_sub(b'0');
            if digit > 9 {
                // The number's own sign is no mark.
                mark = if mark == 0 && byte == b'-' { 0 } else { byte };
            } else if mark == 0 || mark == b'.' {
                scale -= isize::from(mark != 0);
                zeros += 1;
                if digit != 0 {
                    shift(&mut value, take(&mut zeros), digit)?;
                }
            } else {
                exponent = exponent.min(isize::MAX / 32) * 10 + isize::from(digit);
            }
        }
        let places = zeros + scale + if mark == b'-' { -exponent } else { exponent };
        if value != 0 {
            shift(&mut value, places, 0)?;
        }
        Some(value)
    }
}

/// Moves `value` left by so many decimal `places`, of which the last takes `digit`. That fails if
/// it overflows, or if the places are fewer than none.
#[cfg_attr(target_pointer_width = "64", inline(always))]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
fn shift(value: &mut u64, places: isize, digit: u8) -> Option<()> {
    for left in (0..usize::try_from(places).ok()?).rev() {
        let digit = if left == 0 { digit } else { 0 };
        *value = if cfg!(target_pointer_width = "64") {
            value.checked_mul(10)?.checked_add(digit.into())?
        } else {
            append_bytewise(*value, digit)?
        };
    }
    Some(())
}

/// Spares small processors the runtime's 64-bit multiplication.
fn append_bytewise(value: u64, digit: u8) -> Option<u64> {
    let mut bytes = value.to_le_bytes();
    let mut carry = u32::from(digit);
    for byte in &mut bytes {
        carry += u32::from(*byte) * 10;
        (*byte, carry) = (carry as u8, carry >> 8);
    }
    (carry == 0).then_some(u64::from_le_bytes(bytes))
}

#[cfg(test)]
#[test]
fn long_multiplication_is_exact() {
    for step in 0..20_000u64 {
        let scattered = step.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (step % 64);
        for value in [step, u64::MAX / 10 + step / 10 - 1000, scattered] {
            let exact = u128::from(value) * 10 + u128::from(step % 10);
            assert_eq!(
                append_bytewise(value, (step % 10) as u8),
                exact.try_into().ok()
            );
        }
    }
}

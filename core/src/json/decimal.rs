//! Integers to decimal digits.

use super::search;
use crate::tuning;

/// Writes the digits of `value` at the end of `buffer`, and returns them.
#[inline]
pub(crate) fn digits(mut value: u64, buffer: &mut [u8; 20]) -> &[u8] {
    let mut start = buffer.len();
    for slot in buffer.iter_mut().rev() {
        start -= 1;
        let digit;
        (value, digit) = if tuning::FOR_SPEED {
            (value / 10, (value % 10) as u32)
        } else {
            divide_by_ten(value)
        };
        *slot = b'0' + digit as u8;
        if value == 0 {
            break;
        }
    }
    search::within(buffer, start..buffer.len())
}

/// The quotient and the remainder, by long division. That spares small processors the runtime's
/// 64-bit division, which takes about 1 KB of flash.
fn divide_by_ten(value: u64) -> (u64, u32) {
    let (mut high, mut low) = ((value >> 32) as u32, value as u32);
    let mut middle = 0;
    if high != 0 {
        let mut remainder;
        (high, remainder) = divide_word(high);
        (middle, remainder) = divide_word(remainder << 16 | low >> 16);
        low = remainder << 16 | low & 0xffff;
    }
    let (low, remainder) = divide_word(low);
    (
        u64::from(high) << 32 | u64::from(middle << 16 | low),
        remainder,
    )
}

/// Divides by ten with shifts and sums.
#[inline(never)]
fn divide_word(value: u32) -> (u32, u32) {
    // Four fifths is 0.110011001100... in binary, and each sum doubles the bits that are right.
    let mut quotient = (value >> 1) + (value >> 2);
    quotient += quotient >> 4;
    quotient += quotient >> 8;
    quotient += quotient >> 16;
    quotient >>= 3;
    // The shifts drop less than 8 in all, so the quotient is at most one too low.
    quotient += u32::from(value - quotient * 10 >= 10);
    (quotient, value - quotient * 10)
}

#[cfg(test)]
#[test]
fn long_division_is_exact() {
    for step in 0..20_000u64 {
        let scattered = step.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (step % 64);
        for value in [step, u64::from(u32::MAX) - step, u64::MAX - step, scattered] {
            assert_eq!(divide_by_ten(value), (value / 10, (value % 10) as u32));
        }
    }
}

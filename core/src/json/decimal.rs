//! Integers to decimal digits.

use super::search;
use crate::tuning;

/// Writes the digits of `value` at the end of `buffer`, and returns them.
#[inline]
pub(crate) fn digits(mut value: u64, buffer: &mut [u8; 20]) -> &[u8] {
    let mut start = buffer.len();
    while let Some(slot) = buffer.get_mut(start.wrapping_sub(1)) {
        start -= 1;
        let digit;
        (value, digit) = if tuning::FOR_SPEED {
            (value / 10, (value % 10) as u8)
        } else {
            divide_by_ten(value)
        };
        *slot = b'0' + digit;
        if value == 0 {
            break;
        }
    }
    search::within(buffer, start..buffer.len())
}

/// The quotient and the remainder, by shifts and sums. That spares small processors the runtime's
/// 64-bit division, which takes about 1 KB of flash.
fn divide_by_ten(value: u64) -> (u64, u8) {
    // Four fifths is 0.110011001100... in binary, and each sum doubles the bits that are right.
    let mut quotient = (value >> 1) + (value >> 2);
    quotient += quotient >> 4;
    quotient += quotient >> 8;
    quotient += quotient >> 16;
    quotient += quotient >> 32;
    quotient >>= 3;
    // The shifts drop less than 8 in all, so the quotient is at most one too low.
    let remainder = (value as u8).wrapping_sub((quotient as u8).wrapping_mul(10));
    match remainder.checked_sub(10) {
        Some(remainder) => (quotient + 1, remainder),
        None => (quotient, remainder),
    }
}

#[cfg(test)]
#[test]
fn long_division_is_exact() {
    for step in 0..20_000u64 {
        let scattered = step.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (step % 64);
        for value in [step, u64::MAX - step, scattered] {
            assert_eq!(divide_by_ten(value), (value / 10, (value % 10) as u8));
        }
    }
}

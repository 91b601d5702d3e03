//! Numbers as written, and their exact integer values.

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
        let mut bytes = self.0.bytes();
        let mut value = 0u64;
        // Zeros wait here until another digit follows, as a negative exponent may cancel them.
        let mut zeros = 0usize;
        let mut fraction_digits = 0usize;
        let mut in_fraction = false;
        for byte in bytes.by_ref() {
            match byte {
                b'-' => continue,
                b'.' => {
                    in_fraction = true;
                    continue;
                }
                b'0' => zeros += 1,
                b'1'..=b'9' => {
                    value = scale(value, zeros + 1)?.checked_add(u64::from(byte - b'0'))?;
                    zeros = 0;
                }
                _ => break,
            }
            fraction_digits += usize::from(in_fraction);
        }
        let mut exponent = 0usize;
        let mut shrinks = false;
        for byte in bytes {
            shrinks |= byte == b'-';
            if byte.is_ascii_digit() {
                exponent = exponent.min(usize::MAX / 32) * 10 + usize::from(byte - b'0');
            }
        }
        if value == 0 {
            return Some(0);
        }
        let power = if shrinks {
            zeros.checked_sub(exponent)?
        } else {
            zeros + exponent
        };
        scale(value, power.checked_sub(fraction_digits)?)
    }
}

/// `value` times ten to the `power`.
fn scale(mut value: u64, power: usize) -> Option<u64> {
    for _ in 0..power {
        if value > u64::MAX / 10 {
            return None;
        }
        value *= 10;
    }
    Some(value)
}

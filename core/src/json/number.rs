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
        // How many digits stand before the point, once the exponent has moved it.
        let mut whole = 0isize;
        let mut exponent = 0isize;
        let mut mark = 0;
        for &byte in text {
            match (byte, mark) {
                (b'0'..=b'9', 0) => whole += 1,
                (b'0'..=b'9', b'.') | (b'-', 0) => {}
                (b'0'..=b'9', _) => {
                    exponent = exponent.min(isize::MAX / 32) * 10 + isize::from(byte - b'0');
                }
                _ => mark = byte,
            }
        }
        whole += if mark == b'-' { -exponent } else { exponent };

        let mut value = [0u16; 4];
        let mut at = 0;
        loop {
            let digit = match text.get(at) {
                Some(b'-' | b'.') => {
                    at += 1;
                    continue;
                }
                Some(digit @ ..=b'9') => {
                    at += 1;
                    digit - b'0'
                }
                _ if whole <= 0 || value == [0; 4] => {
                    return Some(
                        value
                            .iter()
                            .rfold(0, |sum, &part| sum << 16 | u64::from(part)),
                    );
                }
                _ => 0,
            };
            if whole > 0 {
                // Quarters need no 64-bit multiplication from the runtime.
                let mut carry = u32::from(digit);
                for part in &mut value {
                    carry += u32::from(*part) * 10;
                    (*part, carry) = (carry as u16, carry >> 16);
                }
                if carry != 0 {
                    return None;
                }
                whole -= 1;
            } else if digit != 0 {
                return None;
            }
        }
    }
}

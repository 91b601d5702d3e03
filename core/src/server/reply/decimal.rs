//! Numbers with a fixed count of decimals, in integer arithmetic.

use super::text::{PreparedText, Text, UNSENDABLE, Unformatted, append, text};
use crate::json::{Writer, decimal, search};
use crate::rpc::refusal::Refusal;
use core::fmt;

/// So many keep the 24 bits of an `f32` within 64 when it is scaled.
const MAX_PLACES: u8 = 9;

/// A number with a fixed count of decimals, as [`Text`]. It takes a small part of the flash of
/// `format_args!("{:.1}")`.
///
/// ```
/// use picomcp::{Decimal, join};
///
/// assert_eq!(join::<16>(("Now ", Decimal::new(21.46, 1), " C.")).unwrap(), "Now 21.5 C.");
/// assert_eq!(Decimal::scaled(-5, 2).to_string(), "-0.05");
/// ```
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Decimal {
    /// In units of the last place. `None` if it cannot be sent.
    units: Option<i64>,
    places: u8,
}

impl Decimal {
    /// `value`, rounded as `format_args!` would to so many `places`, of which there are at most 9.
    /// It cannot be sent if it is not finite or takes more than 18 digits, and displays as `NaN`.
    pub const fn new(value: f32, places: u8) -> Self {
        let places = if places < MAX_PLACES {
            places
        } else {
            MAX_PLACES
        };
        let bits = value.to_bits();
        // The value is `units` × 2^(exponent - 150). Subnormals round to zero either way.
        let (mut units, mut exponent) = ((bits & 0x7f_ffff | 0x80_0000) as u64, bits >> 23 & 0xff);
        let mut place = 0;
        while place < places {
            (units, place) = (units * 10, place + 1);
        }
        while exponent > 150 {
            if units >> 62 != 0 {
                return Self {
                    units: None,
                    places,
                };
            }
            (units, exponent) = (units << 1, exponent - 1);
        }
        let (mut half, mut beyond_half) = (0, 0);
        while exponent < 150 {
            (beyond_half, half) = (beyond_half | half, units as u32 & 1);
            (units, exponent) = (units >> 1, exponent + 1);
        }
        // A tie goes to the even neighbour.
        let units = (units + (half & (beyond_half | units as u32)) as u64) as i64;
        Self {
            units: Some(if value.is_sign_negative() {
                -units
            } else {
                units
            }),
            places,
        }
    }

    /// A count of tenths, hundredths and so on: 2146 with 2 `places` is 21.46.
    pub const fn scaled(units: i64, places: u8) -> Self {
        Self {
            units: Some(units),
            places,
        }
    }
}

impl PreparedText for Decimal {
    fn write(&self, w: &mut Writer<'_>) {
        self.pieces(&mut |piece| w.bytes(piece));
    }

    fn pieces(&self, take: &mut impl FnMut(&[u8])) {
        let units = self.units.unwrap_or_default();
        let mut buffer = [0; 20];
        let digits = decimal::digits(units.unsigned_abs(), &mut buffer);
        if units < 0 {
            take(b"-");
        }
        let places = usize::from(self.places);
        // Places are counted from the right, and those before the first digit hold zeros.
        for place in (0..digits.len().max(places + 1)).rev() {
            take(&[search::byte_at(digits, digits.len().wrapping_sub(place + 1)).max(b'0')]);
            if place == places && place != 0 {
                take(b".");
            }
        }
    }
}

text!([] Decimal: |number| match number.units {
    Some(_) => Ok(*number),
    None => Err(UNSENDABLE.about("a decimal is NaN, infinite or too long")),
});

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.units.is_some() {
            self.append(f)
        } else {
            f.write_str("NaN")
        }
    }
}

//! Unix time as ISO 8601, by subtraction: small processors have no 64-bit division.

use crate::json::Writer;

const DAY: u64 = 86_400_000;
/// The last millisecond whose year has four digits.
const LATEST: u64 = 253_402_300_799_999;

/// Writes the inside of a string such as `2026-07-28T09:30:00.000Z`.
pub(super) fn write(unix_ms: u64, w: &mut Writer<'_>) {
    w.group(1, |w| w.bytes(&format(unix_ms)));
}

fn format(unix_ms: u64) -> [u8; 24] {
    let mut rest = unix_ms.min(LATEST);
    // The calendar repeats every 400 years.
    let cycles = take(&mut rest, &|_| 146_097 * DAY);
    let is_leap = |years: u32| matches!(1970 + years, year if year.is_multiple_of(4) && !matches!(year, 2100 | 2200 | 2300));
    let years = take(&mut rest, &|years| match is_leap(years) {
        true => 366 * DAY,
        false => 365 * DAY,
    });
    let months = take(&mut rest, &|months| match months + 1 {
        2 if is_leap(years) => 29 * DAY,
        2 => 28 * DAY,
        4 | 6 | 9 | 11 => 30 * DAY,
        _ => 31 * DAY,
    });
    let [days, hours, minutes, seconds] =
        [DAY, 3_600_000, 60_000, 1000].map(|unit| take(&mut rest, &|_| unit));
    let year = 1970 + cycles * 400 + years;
    let fields = [
        year,
        months + 1,
        days + 1,
        hours,
        minutes,
        seconds,
        rest as u32,
    ];
    // Each letter of the pattern is a decimal place.
    let mut text = *b"mcxi-xi-xiTxi:xi:xi.cxiZ";
    let groups = text.split_mut(|byte| !byte.is_ascii_lowercase());
    for (digits, &field) in groups.zip(&fields) {
        let mut field = u64::from(field);
        for digit in digits {
            let unit = match *digit {
                b'm' => 1000,
                b'c' => 100,
                b'x' => 10,
                _ => 1,
            };
            *digit = b'0' + take(&mut field, &|_| unit) as u8;
        }
    }
    text
}

/// Takes whole units from `rest`, and counts them. `length` is that of the unit after so many.
#[inline(never)]
fn take(rest: &mut u64, length: &dyn Fn(u32) -> u64) -> u32 {
    let mut count = 0;
    while let Some(less) = rest.checked_sub(length(count)) {
        (*rest, count) = (less, count + 1);
    }
    count
}

#[cfg(test)]
#[test]
fn dates_are_those_of_the_gregorian_calendar() {
    for (unix_ms, expected) in [
        (0, b"1970-01-01T00:00:00.000Z"),
        (951_868_799_999, b"2000-02-29T23:59:59.999Z"),
        (1_785_231_000_042, b"2026-07-28T09:30:00.042Z"),
        (1_861_919_999_000, b"2028-12-31T23:59:59.000Z"),
        (4_107_542_400_000, b"2100-03-01T00:00:00.000Z"),
        (13_574_563_200_000, b"2400-02-29T00:00:00.000Z"),
        (u64::MAX, b"9999-12-31T23:59:59.999Z"),
    ] {
        assert_eq!(str::from_utf8(&format(unix_ms)), str::from_utf8(expected));
    }
}

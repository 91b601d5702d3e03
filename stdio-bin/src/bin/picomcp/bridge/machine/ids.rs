//! The ids that the bridge gives to requests, progress tokens and questions.
//!
//! All have nine digits: clear of the small ids of hosts and boards, and within 31 bits. Those of
//! one run differ by multiples of a prime, so no damaged digit, nor two swapped, makes one into
//! another. A lost or doubled digit changes the length.
//!
//! On a checked link no digit is damaged and no reply comes late, so requests have short ids there.

const LOWEST: u64 = 100_000_000;
const SPACING: u64 = 997;
/// How many ids there are before the first comes again.
const COUNT: u64 = 802_407;
/// How many places each id lies from the one before. About 0.618 of the way round, which keeps
/// any run of ids spread evenly.
const STRIDE: u64 = 495_914;
const STRIDE_INVERSE: u64 = 254_234;
const _: () = assert!(STRIDE * STRIDE_INVERSE % COUNT == 1);
const SPAN: u64 = COUNT * SPACING;
const SHORT: u64 = 999;

pub fn is_short(id: u64) -> bool {
    id <= SHORT
}

pub struct Ids {
    last_short: u64,
    offset: u64,
    issued: u64,
}

impl Ids {
    pub fn new(seed: u64) -> Self {
        Self {
            offset: seed % SPAN,
            issued: 0,
            last_short: 0,
        }
    }

    pub fn issue(&mut self) -> u64 {
        let place = self.issued % COUNT * STRIDE % COUNT;
        self.issued += 1;
        LOWEST + (self.offset + place * SPACING) % SPAN
    }

    pub fn issue_short(&mut self) -> u64 {
        self.last_short = self.last_short % SHORT + 1;
        self.last_short
    }

    /// Reads JSON as an id that has been issued.
    pub fn recognize(&self, json: Option<&str>) -> Option<u64> {
        let id: u64 = json?.parse().ok()?;
        if self.last_short != 0 && is_short(id) {
            return Some(id);
        }
        let position = id.checked_sub(LOWEST).filter(|&position| position < SPAN)?;
        let distance = (position + SPAN - self.offset) % SPAN;
        let serial = distance / SPACING * STRIDE_INVERSE % COUNT;
        (distance.is_multiple_of(SPACING) && serial < self.issued).then_some(id)
    }
}

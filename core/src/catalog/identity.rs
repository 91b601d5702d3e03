//! A server's name and version as JSON, which every result of 2026-07-28 repeats.

use crate::json::search::is_special;
use crate::schema::const_for::const_for;
use crate::tuning;

/// `{"name":"…","version":"…"` and its length, worked out when the server is built. That spares a
/// host 200 instructions a call. Tuned for size, this is empty.
#[derive(Clone, Copy, Debug)]
pub(super) struct Identity([Option<([u8; 96], u8)>; tuning::FOR_SPEED as usize]);

impl Identity {
    pub(super) const fn new(name: &str, version: &str) -> Self {
        Self(
            [if tuning::FOR_SPEED {
                join(name, version)
            } else {
                None
            }; _],
        )
    }

    /// `None` if it is too long, or needs an escape.
    #[inline(always)]
    pub(super) fn json(&self) -> Option<&[u8]> {
        let (json, length) = self.0.first()?.as_ref()?;
        json.get(..usize::from(*length))
    }
}

const fn join<const N: usize>(name: &str, version: &str) -> Option<([u8; N], u8)> {
    const_for!(text in &[name, version] => {
        const_for!(byte in text.as_bytes() => {
            if is_special(*byte) {
                return None;
            }
        });
    });
    let mut json = [0; N];
    let mut free = json.as_mut_slice();
    const_for!(part in &[r#"{"name":""#, name, r#"","version":""#, version, "\""] => {
        let Some((place, rest)) = free.split_at_mut_checked(part.len()) else {
            return None;
        };
        place.copy_from_slice(part.as_bytes());
        free = rest;
    });
    let length = N - free.len();
    Some((json, length as u8))
}

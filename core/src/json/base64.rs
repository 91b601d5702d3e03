//! Standard Base64 with padding.
//!
//! base64ct takes constant time, which arguments and results do not need, and 1.3 KB more flash.

use super::search;
use crate::tuning;
use base64ct::{Base64, Encoding};

static ALPHABET: [u8; 64] = *b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// Encodes as many groups of `data` as fit in `room`. Returns the bytes taken, and those written.
pub(crate) fn encode(data: &[u8], room: &mut [u8]) -> (usize, usize) {
    let part = data.get(..room.len() / 4 * 3).unwrap_or(data);
    if tuning::FOR_SPEED {
        return (part.len(), Base64::encode(part, room).map_or(0, str::len));
    }
    (part.len(), encode_small(part, room))
}

#[expect(clippy::indexing_slicing, reason = "the index has six bits")]
fn encode_small(data: &[u8], room: &mut [u8]) -> usize {
    let (mut bits, mut count, mut taken, mut written) = (0usize, 0, 0, 0);
    while (taken < data.len() || written % 4 != 0)
        && let Some(slot) = room.get_mut(written)
    {
        if count < 6 {
            bits = bits << 8 | usize::from(search::byte_at(data, taken));
            (count, taken) = (count + 8, taken + 1);
        }
        count -= 6;
        *slot = match written * 3 < data.len() * 4 {
            true => ALPHABET[bits >> count & 63],
            false => b'=',
        };
        written += 1;
    }
    written
}

/// Decodes as much of `text` as fits in `room`, and returns the length of all. `None` if it is not Base64.
#[inline(never)]
pub(crate) fn decode(text: &[u8], room: &mut [u8]) -> Option<usize> {
    if !tuning::FOR_SPEED {
        return decode_small(text, room);
    }
    let (mut scratch, mut length) = ([0; 384], 0);
    for chunk in text.chunks(512) {
        // Only padding makes a chunk short, and nothing may follow that.
        if length % 128 != 0 {
            return None;
        }
        let bytes = Base64::decode(chunk, &mut scratch).ok()?;
        search::copy(room.get_mut(length..).unwrap_or_default(), bytes);
        length += bytes.len();
    }
    Some(length)
}

fn decode_small(text: &[u8], room: &mut [u8]) -> Option<usize> {
    let letters = match text {
        _ if !text.len().is_multiple_of(4) => return None,
        [letters @ .., b'=', b'='] | [letters @ .., b'='] => letters,
        _ => text,
    };
    let (mut bits, mut count, mut length) = (0usize, 0, 0);
    for &letter in letters {
        let value = match letter {
            b'a'..=b'z' => letter - b'a' + 26,
            b'A'..=b'Z' => letter - b'A',
            b'0'..=b'9' => letter - b'0' + 52,
            b'+' => 62,
            b'/' => 63,
            _ => return None,
        };
        (bits, count) = (bits << 6 | usize::from(value), count + 6);
        if count >= 8 {
            count -= 8;
            if let Some(slot) = room.get_mut(length) {
                *slot = (bits >> count) as u8;
            }
            length += 1;
        }
    }
    // The bits that are left over must be clear, so that bytes have one spelling.
    (bits & ((1 << count) - 1) == 0).then_some(length)
}

#[cfg(test)]
#[test]
fn the_small_code_agrees_with_base64ct() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut refused = 0;
    for _ in 0..20_000 {
        let mut data = [0; 20];
        random.fill(&mut data);
        let data = &data[..random.usize(..=20)];
        let (mut ours, mut theirs) = ([0; 32], [0; 32]);
        let length = encode_small(data, &mut ours);
        let expected = Base64::encode(data, &mut theirs).unwrap();
        assert_eq!(&ours[..length], expected.as_bytes());

        let mut text = ours;
        let letters = [b'=', b'A', b'Q', b'/', random.u8(..)];
        text[random.usize(length.saturating_sub(5)..length + 2)] = letters[random.usize(..5)];
        let text = &text[..length + usize::from(random.u8(..8) == 0)];
        let decoded = decode_small(text, &mut ours).map(|length| &ours[..length]);
        assert_eq!(decoded, Base64::decode(text, &mut theirs).ok());
        refused += usize::from(decoded.is_none());
    }
    assert!((2_000..18_000).contains(&refused));
}

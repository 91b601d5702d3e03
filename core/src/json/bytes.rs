//! Binary data in arguments and results.

use core::fmt;
use core::ops::Deref;

use super::{base64, search};
use serde::de::{self, Deserialize, Deserializer, Unexpected, Visitor};
use serde::{Serialize, Serializer};

/// Up to `N` bytes, which are a Base64 string in JSON: the standard alphabet, with padding.
///
/// ```
/// use picomcp::json::{self, Base64};
///
/// let mut buffer = [0; 16];
/// let len = json::to_slice(&Base64::<4>::from_slice(&[1, 2]).unwrap(), &mut buffer).unwrap();
/// assert_eq!(&buffer[..len], br#""AQI=""#);
///
/// let bytes: Base64<4> = json::parse(&mut buffer[..len]).unwrap().deserialize().unwrap();
/// assert_eq!(*bytes, [1, 2]);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Base64<const N: usize>(heapless::Vec<u8, N>);

impl<const N: usize> Base64<N> {
    /// A copy of `bytes`, or `None` if there are more than `N`.
    pub fn from_slice(bytes: &[u8]) -> Option<Self> {
        heapless::Vec::from_slice(bytes).ok().map(Self)
    }
}

impl<const N: usize> From<heapless::Vec<u8, N>> for Base64<N> {
    fn from(bytes: heapless::Vec<u8, N>) -> Self {
        Self(bytes)
    }
}

impl<const N: usize> Deref for Base64<N> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

#[cfg(feature = "defmt")]
impl<const N: usize> defmt::Format for Base64<N> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "{=[u8]}", **self);
    }
}

impl<const N: usize> Serialize for Base64<N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&Encoded(self))
    }
}

/// Encodes piece by piece, so that the stack does not grow with `N`.
struct Encoded<'a>(&'a [u8]);

impl fmt::Display for Encoded<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = [0; 32];
        self.0.chunks(24).try_for_each(|piece| {
            let (_, length) = base64::encode(piece, &mut text);
            f.write_str(search::text_within(&text, 0..length))
        })
    }
}

impl<'de, const N: usize> Deserialize<'de> for Base64<N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Decode)
    }
}

struct Decode<const N: usize>;

impl<const N: usize> Visitor<'_> for Decode<N> {
    type Value = Base64<N>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("padded standard Base64 that fits its capacity")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Base64<N>, E> {
        let mut bytes = heapless::Vec::new();
        // The padding tells the length, so too long a text is refused as that whatever it holds.
        let padding = text.bytes().rev().take(2).take_while(|&byte| byte == b'=');
        let length = (text.len() / 4 * 3).saturating_sub(padding.count());
        if bytes.resize(length, 0).is_err() {
            return Err(E::invalid_length(text.len(), &self));
        }
        match base64::decode(text.as_bytes(), &mut bytes) {
            Some(_) => Ok(Base64(bytes)),
            None => Err(E::invalid_value(Unexpected::Str(text), &self)),
        }
    }
}

//! Drives an [`Encode`] through a buffer of any size.

use super::writer::{Cursor, Writer};
use core::fmt;

/// Something that an [`Encoder`] can write as JSON. Only this crate implements it.
pub trait Encode {
    /// Makes the same calls on `w` every time. It runs once for each buffer that it fills.
    #[doc(hidden)]
    fn encode(&self, w: &mut Writer<'_>);
}

impl<T: Encode + ?Sized> Encode for &T {
    fn encode(&self, w: &mut Writer<'_>) {
        (**self).encode(w);
    }
}

/// Writes a value as compact JSON, a buffer at a time.
///
/// ```
/// use picomcp::json::{Encoder, Quoted};
///
/// let mut encoder = Encoder::new(&Quoted("longer than\nthe buffer"));
/// let mut json = Vec::new();
/// while let Some(chunk) = encoder.next_chunk(&mut [0; 8])? {
///     json.extend_from_slice(chunk);
/// }
/// assert_eq!(json, br#""longer than\nthe buffer""#);
/// # Ok::<(), picomcp::json::Stalled>(())
/// ```
pub struct Encoder<'a> {
    value: Option<&'a dyn Encode>,
    cursor: Cursor,
}

/// The buffer is too small for the next escape or Base64 group. Six bytes always suffice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Stalled;

impl<'a> Encoder<'a> {
    /// An encoder at the start of `value`.
    pub fn new(value: &'a dyn Encode) -> Self {
        Self {
            value: Some(value),
            cursor: Cursor::default(),
        }
    }

    /// Writes the next part into `buffer` and returns it, or `None` after the last.
    pub fn next_chunk<'b>(&mut self, buffer: &'b mut [u8]) -> Result<Option<&'b [u8]>, Stalled> {
        let Some(value) = self.value else {
            return Ok(None);
        };
        let mut writer = Writer::new(buffer, &mut self.cursor);
        value.encode(&mut writer);
        match writer.finish() {
            (0, false) => Err(Stalled),
            (len, finished) => {
                self.value = (!finished).then_some(value);
                Ok(buffer.get(..len))
            }
        }
    }
}

impl fmt::Display for Stalled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the output buffer is too small")
    }
}

impl core::error::Error for Stalled {}

/// Text as a JSON string. It displays with its quotes and escapes.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Quoted<'a>(pub &'a str);

impl Encode for Quoted<'_> {
    fn encode(&self, w: &mut Writer<'_>) {
        w.string(self.0);
    }
}

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        display(self, f)
    }
}

/// Writes what `value` encodes to a formatter.
pub(crate) fn display(value: &dyn Encode, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let mut encoder = Encoder::new(value);
    let mut buffer = [0; 128];
    // A chunk may end inside a character, whose first bytes then lead the next one.
    let mut carried = 0;
    while let Ok(Some(chunk)) = encoder.next_chunk(buffer.get_mut(carried..).ok_or(fmt::Error)?) {
        let filled = carried + chunk.len();
        let first_run = buffer
            .get(..filled)
            .and_then(|bytes| bytes.utf8_chunks().next());
        let text = first_run.map_or("", |run| run.valid());
        f.write_str(text)?;
        carried = filled - text.len();
        buffer.copy_within(filled - carried..filled, 0);
    }
    Ok(())
}

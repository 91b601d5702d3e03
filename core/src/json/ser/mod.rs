//! Users' values to JSON in a fixed buffer.

mod error;
mod output;
mod serializer;
mod view;
mod windowed;

pub use error::EncodeError;
pub(crate) use output::{Observer, Token};
#[cfg(feature = "alloc")]
pub(crate) use windowed::to_vec;
pub(crate) use windowed::{Serializable, Windowed};

use self::output::Output;
use self::serializer::Serializer;
use serde::Serialize;

/// Writes `value` as JSON at the start of `buffer`, and returns the length.
///
/// A struct field that is `None` is left out. Bytes become an array of numbers; for a string, use
/// [`Base64`](super::Base64). Map keys must be strings, integers, booleans or unit variants.
///
/// ```
/// #[derive(serde::Serialize)]
/// struct Reading {
///     volts: f32,
///     note: Option<&'static str>,
/// }
///
/// let mut buffer = [0; 32];
/// let len = picomcp::json::to_slice(&Reading { volts: 3.3, note: None }, &mut buffer)?;
/// assert_eq!(&buffer[..len], br#"{"volts":3.3}"#);
/// # Ok::<(), picomcp::json::EncodeError>(())
/// ```
///
/// # Errors
/// See [`EncodeError`]. The buffer then holds nothing of use.
pub fn to_slice<T: Serialize + ?Sized>(value: &T, buffer: &mut [u8]) -> Result<usize, EncodeError> {
    let mut serializer = Serializer::new(Output::bounded(buffer));
    serializer.keeps_none_entries = true;
    value.serialize(&mut serializer)?;
    Ok(serializer.output.length())
}

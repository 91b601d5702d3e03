//! Strict JSON (RFC 8259) in fixed buffers. Nothing here knows of MCP.
//!
//! ```
//! let mut text = *br#"{"unit": "\u00b0C", "readings": [20, 21.0]}"#;
//! let value = picomcp::json::parse(&mut text)?;
//! assert_eq!(value.get("unit").and_then(|unit| unit.as_str()), Some("°C"));
//! assert_eq!(value.to_string(), r#"{"unit":"°C","readings":[20,21.0]}"#);
//! # Ok::<(), picomcp::json::Error>(())
//! ```

pub(crate) mod base64;
mod bytes;
pub(crate) mod de;
pub(crate) mod decimal;
pub(crate) mod edit;
pub(crate) mod encoder;
mod error;
pub(crate) mod float;
pub(crate) mod index;
mod number;
pub(crate) mod reader;
pub(crate) mod scan;
pub(crate) mod search;
pub(crate) mod ser;
mod unescape;
mod value;
pub(crate) mod writer;

pub use bytes::Base64;
pub use de::DecodeError;
pub use encoder::{Encode, Encoder, Quoted, Stalled};
pub use error::{Error, ErrorKind, MAX_DEPTH};
pub use number::Number;
pub use scan::parse;
pub use ser::{EncodeError, to_slice};
pub(crate) use value::same;
pub use value::{Array, Kind, Object, Value};
pub(crate) use writer::Writer;

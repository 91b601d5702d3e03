//! JSON Schemas that cost no heap, and their validator.
//!
//! Most schemas come from [`derive(Describe)`](macro@crate::Describe). The constructors here are
//! `const`, and borrow their parts, so they serve for constants and at run time alike.
//!
//! ```
//! use picomcp::schema::{Property, Schema};
//!
//! const DUTY: Schema = Schema::integer(0..=100);
//! const ARGUMENTS: Schema = Schema::object(&[Property::required("duty", &DUTY)]);
//!
//! let mut text = *br#"{"duty": 150}"#;
//! let violation = ARGUMENTS.validate(picomcp::json::parse(&mut text)?).unwrap_err();
//! assert_eq!(violation.to_string(), "`duty`: expected an integer from 0 to 100, got 150");
//! # Ok::<(), picomcp::json::Error>(())
//! ```

mod annotation;
pub(crate) mod const_for;
#[doc(hidden)]
pub mod derived;
mod describe;
#[cfg(feature = "alloc")]
mod describe_alloc;
mod fields;
mod fitness;
#[cfg(feature = "http")]
mod headers;
mod kinds;
mod limits;
pub(crate) mod longest;
mod node;
pub(crate) mod output;
mod precision;
mod property;
pub(crate) mod raw_json;
mod search;
mod streamed;
#[cfg(test)]
mod tests;
mod typed;
mod violation;

pub use annotation::Annotation;
pub use describe::Describe;
pub use fitness::Defect;
#[doc(hidden)]
pub use kinds::integer::narrow_integer as __narrow_integer;
pub use node::Schema;
pub(crate) use node::Streaming;
pub use property::Property;
pub use streamed::{StreamedBytes, StreamedText};
pub use violation::Violation;

//! The `json` module, against serde_json and JSONTestSuite.

mod deserialize;
mod integers;
mod oracle;
mod parse;
mod random;
mod serialize;

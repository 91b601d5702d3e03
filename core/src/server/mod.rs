//! Bytes in, events out, replies in, bytes out.

pub(crate) mod catalog;

//! The gate before Roots, Sampling and Logging, and those features where they are compiled in.

#![allow(deprecated)]

pub(super) mod gate;
#[cfg(feature = "deprecated-logging")]
pub(super) mod logging;
#[cfg(feature = "deprecated-roots")]
mod roots;
#[cfg(feature = "deprecated-sampling")]
mod sampling;

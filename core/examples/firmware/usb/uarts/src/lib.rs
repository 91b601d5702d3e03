//! The lines that docs/firmware.md gives for two more HALs. They are only compiled.

#![no_std]

#[cfg(feature = "nrf")]
pub mod nrf;
#[cfg(feature = "stm32")]
pub mod stm32;

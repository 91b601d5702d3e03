//! The one switch between code for speed and code for size.
//!
//! 64-bit targets get speed and all others get size. `--cfg picomcp_tuning="size"` or `"speed"`
//! overrides that, which is how a host tests the code that boards run. Both give the same results.
//!
//! Branch on [`FOR_SPEED`], so that both sides are always compiled. To choose an attribute, write
//! `#[tuning::for_speed(inline(always))]` or `#[tuning::for_size(inline(never))]`: each applies
//! its argument under that tuning only. Add a fork only where a measurement pays for it.

pub(crate) use chosen::FOR_SPEED;
pub use chosen::{for_size, for_speed};

#[cfg(any(
    picomcp_tuning = "speed",
    all(target_pointer_width = "64", not(picomcp_tuning = "size"))
))]
mod chosen {
    pub use picomcp_macros::{apply_attribute as for_speed, skip_attribute as for_size};
    pub(crate) const FOR_SPEED: bool = true;
}

#[cfg(any(
    picomcp_tuning = "size",
    not(any(target_pointer_width = "64", picomcp_tuning = "speed"))
))]
mod chosen {
    pub use picomcp_macros::{apply_attribute as for_size, skip_attribute as for_speed};
    pub(crate) const FOR_SPEED: bool = false;
}

//! Drivers for the BBC micro:bit v1, shared by the binaries.

#![no_std]

mod led;
mod uart;

#[cfg(feature = "defmt")]
use defmt_semihosting as _;
pub use led::Led;
pub use uart::Uart;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        // Defined nowhere, so the image links only if nothing calls this handler.
        safe fn a_panic_path_is_linked() -> !;
    }
    if cfg!(feature = "forbid-panics") {
        a_panic_path_is_linked()
    }
    cortex_m::peripheral::SCB::sys_reset()
}

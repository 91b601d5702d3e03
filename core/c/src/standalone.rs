//! What a Rust program would otherwise supply.

/// No input leads here, and only HTTP links it. `abort` would link newlib's heap.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}

unsafe extern "C" {
    fn picomcp_enter_critical() -> u32;
    fn picomcp_exit_critical(state: u32);
}

struct Application;
critical_section::set_impl!(Application);

// SAFETY: the header asks of the two functions what this trait does.
unsafe impl critical_section::Impl for Application {
    unsafe fn acquire() -> u32 {
        // SAFETY: it takes nothing, and may be called at any time.
        unsafe { picomcp_enter_critical() }
    }

    unsafe fn release(state: u32) {
        // SAFETY: the caller passes what the matching `acquire` returned.
        unsafe { picomcp_exit_critical(state) }
    }
}

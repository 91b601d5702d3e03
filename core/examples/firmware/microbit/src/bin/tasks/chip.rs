//! The clock and the random generator of the nRF51. Each tick also wakes the main loop.

use core::cell::Cell;
use cortex_m::interrupt::{Mutex, free};
use cortex_m::peripheral::NVIC;
use nrf51_pac::{Interrupt, RNG, TIMER1, interrupt};

const TICK_MS: u32 = 5;

/// 32 bits would go back to 0 after 49 days.
static NOW_MS: Mutex<Cell<u64>> = Mutex::new(Cell::new(0));

pub struct Chip;

impl picomcp::Platform for Chip {
    fn now_ms(&self) -> u64 {
        now_ms()
    }

    fn random(&self) -> [u8; 16] {
        // SAFETY: `start` took the generator, and only the main loop makes tasks.
        let rng = unsafe { &*RNG::ptr() };
        core::array::from_fn(|_| {
            rng.events_valrdy.reset();
            // SAFETY: 1 triggers a task.
            rng.tasks_start.write(|w| unsafe { w.bits(1) });
            while rng.events_valrdy.read().bits() == 0 {}
            rng.value.read().value().bits()
        })
    }
}

pub fn start(timer: TIMER1, rng: RNG) {
    // It corrects its bias, and stops after each byte.
    rng.config.write(|w| w.dercen().enabled());
    rng.shorts.write(|w| w.valrdy_stop().enabled());
    timer.shorts.write(|w| w.compare0_clear().enabled());
    timer.intenset.write(|w| w.compare0().set());
    // SAFETY: the values are in range, and the handler shares only what is behind a mutex.
    unsafe {
        // 16 MHz / 2^4 counts microseconds.
        timer.prescaler.write(|w| w.bits(4));
        timer.cc[0].write(|w| w.bits(TICK_MS * 1000));
        timer.tasks_start.write(|w| w.bits(1));
        NVIC::unmask(Interrupt::TIMER1);
    }
}

pub fn now_ms() -> u64 {
    free(|token| NOW_MS.borrow(token).get())
}

#[interrupt]
fn TIMER1() {
    // SAFETY: `start` took the timer, and only this handler touches it afterwards.
    let event = unsafe { &(*TIMER1::ptr()).events_compare[0] };
    if event.read().bits() != 0 {
        event.reset();
        free(|token| NOW_MS.borrow(token).update(|ms| ms + u64::from(TICK_MS)));
    }
}

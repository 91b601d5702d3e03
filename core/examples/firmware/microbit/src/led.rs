//! The top left LED of the display. The nRF51 has no PWM unit, so a timer interrupt dims it.

use cortex_m::peripheral::NVIC;
use nrf51_pac::{GPIO, Interrupt, TIMER2, interrupt};

/// The anode.
const ROW: u32 = 1 << 13;
/// The cathode, which stays low.
const COLUMN: u32 = 1 << 4;
/// Timer counts in a period, one for each percent.
const PERIOD: u8 = 100;

/// A dimmable LED.
pub struct Led(TIMER2);

impl Led {
    /// Sets up the pins and the timer. The LED starts dark.
    pub fn new(timer: TIMER2, gpio: &GPIO) -> Self {
        // SAFETY: the values are in range, and nothing relies on this interrupt being masked.
        unsafe {
            gpio.dirset.write(|w| w.bits(ROW | COLUMN));
            // 16 MHz / 2^9 / PERIOD is 312 Hz.
            timer.prescaler.write(|w| w.bits(9));
            timer.cc[1].write(|w| w.bits(PERIOD.into()));
            NVIC::unmask(Interrupt::TIMER2);
        }
        timer.shorts.write(|w| w.compare1_clear().enabled());
        timer
            .intenset
            .write(|w| w.compare0().set().compare1().set());
        Self(timer)
    }

    /// Sets the brightness, from 0 (off) to 100.
    pub fn set(&mut self, percent: u8) {
        let timer = &self.0;
        // SAFETY: 1 triggers a task, and a compare register takes any value.
        unsafe {
            timer.tasks_stop.write(|w| w.bits(1));
            timer.tasks_clear.write(|w| w.bits(1));
            timer.cc[0].write(|w| w.bits(percent.into()));
            light(percent > 0);
            if (1..PERIOD).contains(&percent) {
                timer.tasks_start.write(|w| w.bits(1));
            }
        }
    }
}

fn light(on: bool) {
    // SAFETY: these registers change only the pin that is named, which is this driver's.
    unsafe {
        let gpio = &*GPIO::ptr();
        if on {
            gpio.outset.write(|w| w.bits(ROW));
        } else {
            gpio.outclr.write(|w| w.bits(ROW));
        }
    }
}

#[interrupt]
fn TIMER2() {
    // SAFETY: only this handler touches the events.
    let [duty_ended, period_ended, ..] = unsafe { &(*TIMER2::ptr()).events_compare };
    for (event, on) in [(period_ended, true), (duty_ended, false)] {
        if event.read().bits() != 0 {
            event.reset();
            light(on);
        }
    }
}

//! The three large pads of the edge connector. Each is an input until it is written.

use nrf51_pac::GPIO;

pub const COUNT: usize = 3;

/// One of the pads marked 0, 1 and 2.
#[derive(Clone, Copy, PartialEq, picomcp::Describe, serde::Deserialize)]
pub struct Pin(#[schema(range = 0..=2)] u8);

impl Pin {
    const ALL: [Self; COUNT] = [Self(0), Self(1), Self(2)];

    /// Its number on the chip.
    fn line(self) -> usize {
        match self.0 {
            0 => 3,
            1 => 2,
            _ => 1,
        }
    }
}

pub struct Pins(GPIO);

impl Pins {
    pub fn new(gpio: GPIO) -> Self {
        for pin in Pin::ALL {
            // The input stays connected in an output too, so a read gives the pad's real level.
            gpio.pin_cnf[pin.line()].write(|w| w.input().connect().pull().pulldown());
        }
        Self(gpio)
    }

    pub fn read(&self, pin: Pin) -> bool {
        self.0.in_.read().bits() & 1 << pin.line() != 0
    }

    pub fn write(&mut self, pin: Pin, high: bool) {
        let mask = 1 << pin.line();
        // SAFETY: these registers change only the pin that is named.
        unsafe {
            if high {
                self.0.outset.write(|w| w.bits(mask));
            } else {
                self.0.outclr.write(|w| w.bits(mask));
            }
            self.0.dirset.write(|w| w.bits(mask));
        }
    }

    /// A digit for each pin.
    pub fn levels(&self) -> [u8; COUNT] {
        Pin::ALL.map(|pin| b'0' + u8::from(self.read(pin)))
    }
}

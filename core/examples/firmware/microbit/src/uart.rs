//! The UART behind the USB port: 115200 baud, 8N1, received by interrupt.

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicU8, AtomicUsize, compiler_fence};
use cortex_m::peripheral::NVIC;
use embedded_io::{ErrorKind, ErrorType, Read, ReadReady, Write};
use nrf51_pac::{CLOCK, GPIO, Interrupt, UART0, interrupt};

const TX_PIN: usize = 24;
const RX_PIN: usize = 25;
const HARDWARE_FIFO: usize = 6;
/// A power of two. It holds what arrives while the server is busy: 11 ms at this baud rate.
const CAPACITY: usize = 128;
/// Stands in the ring where bytes were lost or garbled. UTF-8 never holds it.
const DAMAGE: u8 = 0xff;

/// There is one core, so fences for the compiler are all the ordering that this needs.
struct Ring {
    /// Bytes ever stored. Only the interrupt writes it.
    stored: AtomicUsize,
    /// Bytes ever taken. Only the reader writes it.
    taken: AtomicUsize,
    bytes: [AtomicU8; CAPACITY],
}

static RING: Ring = Ring {
    stored: AtomicUsize::new(0),
    taken: AtomicUsize::new(0),
    bytes: [const { AtomicU8::new(0) }; CAPACITY],
};

/// The serial port. A line error is one failed read, after the good bytes before it.
pub struct Uart(UART0);

impl Uart {
    /// Starts the crystal, the pins and the UART.
    pub fn new(uart: UART0, clock: &CLOCK, gpio: &GPIO) -> Self {
        // SAFETY: 1 triggers a task, the pins exist, and the handler shares only atomics.
        unsafe {
            // The internal oscillator is not accurate enough for a UART.
            clock.tasks_hfclkstart.write(|w| w.bits(1));
            while clock.events_hfclkstarted.read().bits() == 0 {}

            gpio.outset.write(|w| w.bits(1 << TX_PIN));
            gpio.pin_cnf[TX_PIN].write(|w| w.dir().output());
            gpio.pin_cnf[RX_PIN].write(|w| w.input().connect().pull().pullup());
            uart.pseltxd.write(|w| w.bits(TX_PIN as u32));
            uart.pselrxd.write(|w| w.bits(RX_PIN as u32));
            uart.baudrate.write(|w| w.baudrate().baud115200());
            uart.enable.write(|w| w.enable().enabled());
            uart.intenset.write(|w| w.rxdrdy().set().error().set());
            uart.tasks_starttx.write(|w| w.bits(1));
            uart.tasks_startrx.write(|w| w.bits(1));
            NVIC::unmask(Interrupt::UART0);
        }
        Self(uart)
    }

    /// Sleeps until the next interrupt of any kind, unless input is waiting.
    pub fn sleep() {
        // With interrupts held off, one that comes after the check still ends the sleep.
        cortex_m::interrupt::free(|_| {
            if waiting() == 0 {
                cortex_m::asm::wfi();
            }
        });
    }
}

fn waiting() -> usize {
    let count = RING
        .stored
        .load(Relaxed)
        .wrapping_sub(RING.taken.load(Relaxed));
    compiler_fence(Acquire);
    count
}

/// Stores one byte. The interrupt stays raised while the UART has more.
#[interrupt]
fn UART0() {
    if waiting() == CAPACITY {
        // The bytes stay in the UART until `read` has made room.
        return NVIC::mask(Interrupt::UART0);
    }
    // SAFETY: after `Uart::new`, only this handler touches the receiver.
    let uart = unsafe { &*UART0::ptr() };
    let receive = || {
        (uart.events_rxdrdy.read().bits() != 0).then(|| {
            // Cleared first, because reading raises the event again for the next byte.
            uart.events_rxdrdy.reset();
            uart.rxd.read().rxd().bits()
        })
    };
    // A real 0xff becomes 0xfe, which is just as invalid.
    let mut byte = receive().map(|byte| byte.min(DAMAGE - 1));
    if uart.events_error.read().bits() != 0 {
        uart.events_error.reset();
        // The UART does not say where in its FIFO the fault lies, so none of it can be trusted.
        for _ in 0..HARDWARE_FIFO {
            receive();
        }
        // SAFETY: writing a cause back clears it.
        uart.errorsrc.modify(|r, w| unsafe { w.bits(r.bits()) });
        byte = Some(DAMAGE);
    }
    if let Some(byte) = byte {
        let stored = RING.stored.load(Relaxed);
        RING.bytes[stored % CAPACITY].store(byte, Relaxed);
        compiler_fence(Release);
        RING.stored.store(stored.wrapping_add(1), Relaxed);
    }
}

impl ErrorType for Uart {
    type Error = ErrorKind;
}

impl ReadReady for Uart {
    fn read_ready(&mut self) -> Result<bool, ErrorKind> {
        Ok(waiting() > 0)
    }
}

impl Read for Uart {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        let Some(slot) = buffer.first_mut() else {
            return Ok(0);
        };
        while waiting() == 0 {
            Self::sleep();
        }
        let taken = RING.taken.load(Relaxed);
        *slot = RING.bytes[taken % CAPACITY].load(Relaxed);
        compiler_fence(Release);
        RING.taken.store(taken.wrapping_add(1), Relaxed);
        // SAFETY: no critical section relies on this mask.
        unsafe { NVIC::unmask(Interrupt::UART0) };
        match *slot {
            DAMAGE => Err(ErrorKind::InvalidData),
            _ => Ok(1),
        }
    }
}

impl Write for Uart {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        for &byte in bytes {
            // SAFETY: any byte can be sent.
            self.0.txd.write(|w| unsafe { w.bits(byte.into()) });
            while self.0.events_txdrdy.read().bits() == 0 {}
            self.0.events_txdrdy.reset();
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> Result<(), ErrorKind> {
        Ok(())
    }
}

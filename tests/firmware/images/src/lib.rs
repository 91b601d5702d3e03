//! What the images that count instructions share.

#![no_std]

use core::convert::Infallible;
use core::hint::black_box;
use embedded_io::{ErrorType, Read, Write};
use microbit::Uart;
use nrf51_pac::TIMER0;

/// Counts ticks of TIMER0, which under `-icount` are proportional to instructions.
pub struct Clock(TIMER0);

impl Clock {
    pub fn start(timer: TIMER0) -> Self {
        timer.bitmode.write(|w| w.bitmode()._32bit());
        // SAFETY: 0 is a prescaler, and 1 triggers a task.
        unsafe {
            timer.prescaler.write(|w| w.bits(0));
            timer.tasks_start.write(|w| w.bits(1));
        }
        Self(timer)
    }

    #[inline(never)]
    fn now(&self) -> u32 {
        // SAFETY: 1 triggers a task.
        self.0.tasks_capture[0].write(|w| unsafe { w.bits(1) });
        self.0.cc[0].read().bits()
    }

    #[inline(never)]
    pub fn time(&self, work: &mut dyn FnMut()) -> u32 {
        let start = self.now();
        black_box(work)();
        self.now() - start
    }
}

/// A stream in memory, which notes when it is first flushed.
pub struct Memory<'a> {
    clock: &'a Clock,
    input: &'a [u8],
    output: heapless::Vec<u8, 3072>,
    started: u32,
    flushed: Option<u32>,
}

impl<'a> Memory<'a> {
    pub fn new(clock: &'a Clock, input: &'a [u8]) -> Self {
        Self {
            clock,
            input: black_box(input),
            output: heapless::Vec::new(),
            started: 0,
            flushed: None,
        }
    }

    pub fn start(&mut self) {
        self.started = self.clock.now();
    }

    /// Prints the reply, and then the ticks from the start until it was flushed.
    pub fn report(&self, uart: &mut Uart) {
        uart.write_all(&self.output).unwrap();
        writeln!(
            uart,
            r#"{{"ticks":{}}}"#,
            self.flushed.unwrap() - self.started
        )
        .unwrap();
    }
}

impl ErrorType for Memory<'_> {
    type Error = Infallible;
}

impl Read for Memory<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Infallible> {
        self.input.read(buffer)
    }
}

impl Write for Memory<'_> {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        let start = self.output.len();
        self.output.spare_capacity_mut()[..bytes.len()].write_copy_of_slice(bytes);
        // SAFETY: those bytes have just been written.
        unsafe { self.output.set_len(start + bytes.len()) };
        Ok(bytes.len())
    }

    fn flush(&mut self) -> Result<(), Infallible> {
        self.flushed.get_or_insert_with(|| self.clock.now());
        Ok(())
    }
}

/// The next line from the harness, with its ending.
pub fn read_line(uart: &mut Uart) -> heapless::Vec<u8, 1024> {
    let mut line = heapless::Vec::new();
    while line.last() != Some(&b'\n') {
        let mut byte = [0];
        uart.read_exact(&mut byte).unwrap();
        line.push(byte[0]).unwrap();
    }
    line
}

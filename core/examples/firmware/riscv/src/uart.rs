//! A 16550 UART behind a PLIC: 115200 baud, 8N1, received by interrupt.
//!
//! The hardware FIFO stays off, so each error belongs to a known byte.

use core::cell::{Cell, RefCell};
use critical_section::{CriticalSection, Mutex};
use embedded_io::{ErrorKind, ErrorType, Read, ReadReady, Write};
use heapless::Deque;
use riscv::interrupt::Interrupt;

const CLOCK_HZ: u32 = 3_686_400;
const BAUD: u32 = 115_200;

const DATA: Register = Register(0);
const INTERRUPT_ENABLE: Register = Register(1);
const LINE_CONTROL: Register = Register(3);
const LINE_STATUS: Register = Register(5);

const EIGHT_BITS: u8 = 0x03;
/// While set, the first two registers hold the baud rate divisor.
const DIVISOR_LATCH: u8 = 0x80;
const ON_RECEIVE: u8 = 0x01;

const DATA_READY: u8 = 0x01;
const OVERRUN: u8 = 0x02;
/// A parity error, a framing error or a break.
const GARBLED: u8 = 0x1c;
const CAN_SEND: u8 = 0x20;
const ALL_SENT: u8 = 0x40;

const SOURCE: u32 = 10;
const PLIC_PRIORITY: *mut u32 = (0x0c00_0000 + 4 * SOURCE) as _;
const PLIC_ENABLE: *mut u32 = 0x0c00_2000 as _;
const PLIC_THRESHOLD: *mut u32 = 0x0c20_0000 as _;
const PLIC_CLAIM: *mut u32 = 0x0c20_0004 as _;

/// `None` stands where bytes were lost or garbled.
static RECEIVED: Mutex<RefCell<Deque<Option<u8>, 256>>> = Mutex::new(RefCell::new(Deque::new()));
/// Reading the line status clears its errors, so they wait here for the interrupt handler.
static ERRORS: Mutex<Cell<u8>> = Mutex::new(Cell::new(0));

struct Register(usize);

impl Register {
    const BASE: usize = 0x1000_0000;

    fn get(self) -> u8 {
        // SAFETY: the address is a register of the UART.
        unsafe { ((Self::BASE + self.0) as *const u8).read_volatile() }
    }

    fn set(self, value: u8) {
        // SAFETY: as above.
        unsafe { ((Self::BASE + self.0) as *mut u8).write_volatile(value) }
    }
}

/// The serial port. A line error is one failed read, after the good bytes before it.
pub struct Uart(());

impl Uart {
    /// Starts the UART and enables interrupts.
    pub fn start() -> Self {
        let [low, high, ..] = (CLOCK_HZ / 16 / BAUD).to_le_bytes();
        LINE_CONTROL.set(DIVISOR_LATCH);
        DATA.set(low);
        INTERRUPT_ENABLE.set(high);
        LINE_CONTROL.set(EIGHT_BITS);
        // SAFETY: the addresses are registers of the PLIC, and no critical section is open.
        unsafe {
            PLIC_PRIORITY.write_volatile(1);
            PLIC_THRESHOLD.write_volatile(0);
            PLIC_ENABLE.write_volatile(1 << SOURCE);
            riscv::interrupt::enable_interrupt(Interrupt::MachineExternal);
            riscv::interrupt::enable();
        }
        INTERRUPT_ENABLE.set(ON_RECEIVE);
        Self(())
    }
}

fn status(cs: CriticalSection) -> u8 {
    let status = LINE_STATUS.get();
    let errors = ERRORS.borrow(cs);
    errors.set(errors.get() | status & (OVERRUN | GARBLED));
    status
}

fn wait_for(flag: u8) {
    while critical_section::with(status) & flag == 0 {}
}

#[riscv_rt::core_interrupt(Interrupt::MachineExternal)]
fn on_receive() {
    // SAFETY: the address is a register of the PLIC.
    let source = unsafe { PLIC_CLAIM.read_volatile() };
    critical_section::with(|cs| {
        let mut received = RECEIVED.borrow_ref_mut(cs);
        while status(cs) & DATA_READY != 0 {
            if received.capacity() - received.len() < 2 {
                // The byte stays in the UART until `read` has made room.
                return INTERRUPT_ENABLE.set(0);
            }
            let byte = DATA.get();
            let errors = ERRORS.borrow(cs).take();
            if errors != 0 {
                received.push_back(None).ok();
            }
            // An overrun loses the byte before this one.
            if errors & GARBLED == 0 {
                received.push_back(Some(byte)).ok();
            }
        }
    });
    // SAFETY: as above.
    unsafe { PLIC_CLAIM.write_volatile(source) };
}

impl ErrorType for Uart {
    type Error = ErrorKind;
}

impl ReadReady for Uart {
    fn read_ready(&mut self) -> Result<bool, ErrorKind> {
        critical_section::with(|cs| Ok(!RECEIVED.borrow_ref(cs).is_empty()))
    }
}

impl Read for Uart {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        let Some(slot) = buffer.first_mut() else {
            return Ok(0);
        };
        loop {
            let next = critical_section::with(|cs| {
                let next = RECEIVED.borrow_ref_mut(cs).pop_front();
                INTERRUPT_ENABLE.set(ON_RECEIVE);
                if next.is_none() {
                    // With interrupts held off, one that comes after the check still ends the sleep.
                    riscv::asm::wfi();
                }
                next
            });
            if let Some(byte) = next {
                *slot = byte.ok_or(ErrorKind::InvalidData)?;
                return Ok(1);
            }
        }
    }
}

impl Write for Uart {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        for &byte in bytes {
            wait_for(CAN_SEND);
            DATA.set(byte);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> Result<(), ErrorKind> {
        wait_for(ALL_SENT);
        Ok(())
    }
}

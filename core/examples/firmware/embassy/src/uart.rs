//! The CMSDK UART: 115200 baud, 8N1, driven by interrupts.
//!
//! Every await comes before the byte that it is for moves, so a dropped future loses nothing.

use cortex_m::interrupt::InterruptNumber;
use cortex_m::peripheral::NVIC;
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::{channel::Channel, signal::Signal};
use embedded_io_async::{ErrorKind, ErrorType, Read, ReadReady, Write};

const BAUD: u32 = 115_200;

const TX: u32 = 1 << 0;
const RX: u32 = 1 << 1;
const RX_OVERRUN: u32 = 1 << 3;
/// Enables both directions, and the interrupt of each.
const ENABLE: u32 = 0b1111;

/// `None` stands where bytes were lost.
static RECEIVED: Channel<CriticalSectionRawMutex, Option<u8>, 256> = Channel::new();
static SENT: Signal<CriticalSectionRawMutex, ()> = Signal::new();

#[derive(Clone, Copy)]
enum Register {
    Data = 0x4000_4000,
    /// Which of the two one-byte buffers are full, and overruns, which writing clears.
    State = 0x4000_4004,
    Control = 0x4000_4008,
    InterruptClear = 0x4000_400c,
    BaudDivisor = 0x4000_4010,
}

impl Register {
    fn get(self) -> u32 {
        // SAFETY: every variant is the address of a register.
        unsafe { (self as usize as *const u32).read_volatile() }
    }

    fn set(self, value: u32) {
        // SAFETY: every variant is the address of a register.
        unsafe { (self as usize as *mut u32).write_volatile(value) }
    }
}

#[derive(Clone, Copy)]
enum Interrupt {
    Received = 0,
    Sent = 1,
}

// SAFETY: these are the numbers of UART 0 on the AN386.
unsafe impl InterruptNumber for Interrupt {
    fn number(self) -> u16 {
        self as u16
    }
}

/// The serial port. An overrun is one failed read, after the good bytes before it.
pub struct Uart(());

impl Uart {
    pub fn start() -> Self {
        Register::BaudDivisor.set(crate::CLOCK_HZ / BAUD);
        Register::Control.set(ENABLE);
        // SAFETY: no critical section relies on these masks.
        unsafe {
            NVIC::unmask(Interrupt::Received);
            NVIC::unmask(Interrupt::Sent);
        }
        Self(())
    }
}

/// The board has no PAC to name its interrupts, and only the UART's two are unmasked.
#[cortex_m_rt::exception]
unsafe fn DefaultHandler(_number: i16) {
    Register::InterruptClear.set(TX | RX);
    if Register::State.get() & TX == 0 {
        SENT.signal(());
    }
    // Without room, the byte stays in the UART until `read` calls this handler again.
    while Register::State.get() & RX != 0 && RECEIVED.free_capacity() >= 2 {
        let byte = Register::Data.get() as u8;
        if Register::State.get() & RX_OVERRUN != 0 {
            Register::State.set(RX_OVERRUN);
            RECEIVED.try_send(None).ok();
        }
        RECEIVED.try_send(Some(byte)).ok();
    }
}

impl ErrorType for Uart {
    type Error = ErrorKind;
}

impl ReadReady for Uart {
    fn read_ready(&mut self) -> Result<bool, ErrorKind> {
        Ok(!RECEIVED.is_empty())
    }
}

impl Read for Uart {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        let Some(slot) = buffer.first_mut() else {
            return Ok(0);
        };
        let byte = RECEIVED.receive().await;
        NVIC::pend(Interrupt::Received);
        *slot = byte.ok_or(ErrorKind::InvalidData)?;
        Ok(1)
    }
}

impl Write for Uart {
    async fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        let Some(&byte) = bytes.first() else {
            return Ok(0);
        };
        self.flush().await?;
        Register::Data.set(byte.into());
        Ok(1)
    }

    async fn flush(&mut self) -> Result<(), ErrorKind> {
        while Register::State.get() & TX != 0 {
            SENT.wait().await;
        }
        Ok(())
    }
}

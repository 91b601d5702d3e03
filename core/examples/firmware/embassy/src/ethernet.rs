//! Just enough of a LAN9118 driver for QEMU's model. A chip's Embassy HAL usually brings its own.

use core::task::Context;
use embassy_net::driver::{Capabilities, Driver, HardwareAddress, LinkState, RxToken, TxToken};

/// A locally administered address. The controller filters none.
const ADDRESS: [u8; 6] = [2, 0, 0, 0, 0, 1];
const MAX_FRAME: usize = 1514;
const CHECKSUM: usize = 4;

const TRANSMITTER_ON: u32 = 1 << 1;
const MAC_RECEIVES: u32 = 1 << 2;
const MAC_TRANSMITS: u32 = 1 << 3;
const MAC_PROMISCUOUS: u32 = 1 << 18;
const WRITE_MAC_CONTROL: u32 = 1 << 31 | 1;
const FIRST_AND_LAST_SEGMENT: u32 = 0b11 << 12;

#[derive(Clone, Copy)]
enum Register {
    RxData = 0x4020_0000,
    TxData = 0x4020_0020,
    /// Bits 16 to 29 are the length of the next frame, with its checksum.
    RxStatus = 0x4020_0040,
    TxConfig = 0x4020_0070,
    /// Bits 16 to 23 count the frames that are waiting.
    RxFifoInfo = 0x4020_007c,
    MacCommand = 0x4020_00a4,
    MacData = 0x4020_00a8,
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

/// The controller, and each turn to use it: its own memory holds the frames.
pub struct Ethernet(());

pub fn start() -> Ethernet {
    Register::MacData.set(MAC_PROMISCUOUS | MAC_TRANSMITS | MAC_RECEIVES);
    Register::MacCommand.set(WRITE_MAC_CONTROL);
    Register::TxConfig.set(TRANSMITTER_ON);
    Ethernet(())
}

impl Driver for Ethernet {
    type RxToken<'a> = Self;
    type TxToken<'a> = Self;

    fn receive(&mut self, context: &mut Context<'_>) -> Option<(Self, Self)> {
        // Looking again at the next tick stands in for an interrupt.
        embassy_time_driver::schedule_wake(embassy_time_driver::now() + 1, context.waker());
        (Register::RxFifoInfo.get() >> 16 & 0xff != 0).then_some((Self(()), Self(())))
    }

    fn transmit(&mut self, _: &mut Context<'_>) -> Option<Self> {
        Some(Self(()))
    }

    fn link_state(&mut self, _: &mut Context<'_>) -> LinkState {
        LinkState::Up
    }

    fn capabilities(&self) -> Capabilities {
        let mut capabilities = Capabilities::default();
        capabilities.max_transmission_unit = MAX_FRAME;
        capabilities
    }

    fn hardware_address(&self) -> HardwareAddress {
        HardwareAddress::Ethernet(ADDRESS)
    }
}

impl RxToken for Ethernet {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, read: F) -> R {
        let length = (Register::RxStatus.get() >> 16 & 0x3fff) as usize;
        let mut words = [[0; 4]; MAX_FRAME.div_ceil(4)];
        for place in 0..length.div_ceil(4) {
            let word = Register::RxData.get().to_le_bytes();
            if let Some(slot) = words.get_mut(place) {
                *slot = word;
            }
        }
        read(&mut words.as_flattened_mut()[..length.saturating_sub(CHECKSUM).min(MAX_FRAME)])
    }
}

impl TxToken for Ethernet {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, length: usize, write: F) -> R {
        let mut words = [[0; 4]; MAX_FRAME.div_ceil(4)];
        let outcome = write(&mut words.as_flattened_mut()[..length]);
        Register::TxData.set(FIRST_AND_LAST_SEGMENT | length as u32);
        Register::TxData.set(length as u32);
        for word in &words[..length.div_ceil(4)] {
            Register::TxData.set(u32::from_le_bytes(*word));
        }
        outcome
    }
}

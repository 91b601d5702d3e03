//! One direction of a serial line, and what goes wrong on it.

use std::collections::VecDeque;
use std::time::Duration;

use fastrand::Rng;

pub const BYTE_TIME: Duration = Duration::from_micros(87);

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Flip(u8),
    Double,
    /// So many bytes are lost.
    Lose(usize),
    /// So many bytes become random ones.
    Burst(usize),
}

pub struct Line {
    rng: Rng,
    /// What is on its way, and when each part arrives.
    parts: VecDeque<(Duration, Vec<u8>)>,
    pub free_at: Duration,
    /// How many bytes have been written, and how many faults they have met.
    pub written: usize,
    pub faults: usize,
    /// The coming faults, each with the count of the bytes before it.
    planned: VecDeque<(usize, Fault)>,
    /// The mean distance between random faults.
    spacing: Option<usize>,
}

impl Line {
    pub fn new(seed: u64) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            parts: VecDeque::new(),
            free_at: Duration::ZERO,
            written: 0,
            faults: 0,
            planned: VecDeque::new(),
            spacing: None,
        }
    }

    pub fn plan(&mut self, after: usize, fault: Fault) {
        self.planned.push_back((self.written + after, fault));
    }

    pub fn make_noisy(&mut self, spacing: usize) {
        self.spacing = Some(spacing);
    }

    pub fn make_clean(&mut self) {
        self.spacing = None;
        self.planned.clear();
    }

    /// The bytes arrive in parts of `part_size`.
    pub fn write(&mut self, bytes: &[u8], part_size: usize, now: Duration) {
        // A fault lasts for the time of its bytes, even if the line is idle.
        if let Some((start, Fault::Lose(length) | Fault::Burst(length))) = self.planned.front_mut()
            && *start < self.written
        {
            let idle = now.saturating_sub(self.free_at).as_micros() / BYTE_TIME.as_micros();
            *length = length.saturating_sub(idle as usize);
            if *start + *length <= self.written {
                self.planned.pop_front();
                self.faults += 1;
            }
        }
        for part in bytes.chunks(part_size) {
            self.free_at = self.free_at.max(now) + BYTE_TIME * part.len() as u32;
            let mut arriving = Vec::with_capacity(part.len());
            (part.iter()).for_each(|&byte| self.carry(byte, &mut arriving));
            self.parts.push_back((self.free_at, arriving));
        }
    }

    fn carry(&mut self, byte: u8, to: &mut Vec<u8>) {
        if let Some(spacing) = self.spacing.filter(|_| self.planned.is_empty()) {
            let fault = match self.rng.u8(..8) {
                0..3 => Fault::Flip(self.rng.u8(..8)),
                3 => Fault::Double,
                4 => Fault::Lose(1),
                5 => Fault::Lose(self.rng.usize(2..300)),
                _ => Fault::Burst(self.rng.usize(2..32)),
            };
            let after = self.rng.usize(..2 * spacing);
            self.plan(after, fault);
        }
        let place = self.written;
        self.written += 1;
        let Some(&(start, fault)) = self.planned.front().filter(|next| next.0 <= place) else {
            return to.push(byte);
        };
        match fault {
            Fault::Flip(bit) => to.push(byte ^ 1 << bit),
            Fault::Double => to.extend([byte; 2]),
            Fault::Lose(_) => {}
            Fault::Burst(_) => to.push(self.rng.u8(..)),
        }
        if !matches!(fault, Fault::Lose(length) | Fault::Burst(length) if place + 1 < start + length)
        {
            self.planned.pop_front();
            self.faults += 1;
        }
    }

    pub fn next_arrival(&self) -> Option<Duration> {
        self.parts.front().map(|part| part.0)
    }

    pub fn read(&mut self, now: Duration) -> Option<Vec<u8>> {
        let (_, bytes) = self.parts.pop_front_if(|part| part.0 <= now)?;
        Some(bytes)
    }

    /// The sender has stopped in the middle.
    pub fn cut(&mut self, now: Duration) {
        self.parts.clear();
        self.free_at = now;
    }
}

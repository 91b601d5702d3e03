//! Knows whether the board is reading.
//!
//! After each frame the board counts as busy until it replies to that frame, or to a probe sent
//! behind it. A board handles lines in order, so either shows that its receive buffer is empty.

use std::collections::VecDeque;
use std::time::Duration;

use super::Time;

/// How long a request has to be answered before a probe asks whether it was deferred.
const GRACE: Duration = Duration::from_millis(50);
const SHORT_INTERVAL: Duration = Duration::from_millis(250);
const LONG_INTERVAL: Duration = Duration::from_secs(2);
/// How long after its last log line a booting board is taken to be ready.
const BOOT_PAUSE: Duration = Duration::from_secs(1);
/// How many probes may wait for a working board. Two fit in 128 bytes.
const MAX_WAITING: u8 = 2;
const REMEMBERED_PROBES: usize = 64;

pub struct Prober {
    /// Added to every wait, since on a slow line even a prompt reply is late.
    latency: Duration,
    busy: Option<Busy>,
}

#[derive(Default)]
struct Busy {
    /// The request that was sent last, until it is answered.
    request: Option<u64>,
    greeting: bool,
    /// Unanswered probes, oldest first.
    probes: VecDeque<u64>,
    probe_at: Time,
    /// When the last probe will have arrived. No other is sent before it could be answered.
    probe_arrival: Time,
    /// How long the last probe has to be answered, and how long the next will have.
    wait: Duration,
    interval: Duration,
    probes_left: u8,
    /// Whether noise has earned its one extra probe.
    noisy: bool,
    may_work: bool,
    /// Until then silence means work. Later it means a reset, and probes are not limited.
    working_until: Time,
    garbled: bool,
    skipped: bool,
}

/// What is known once the board has answered the latest probe.
pub struct Drained {
    /// The request before the probe, if it has had no reply.
    pub request: Option<u64>,
    /// The board complained of a line that it could not read.
    pub garbled: bool,
    /// An earlier probe was never answered.
    pub skipped: bool,
}

impl Prober {
    pub fn new(latency: Duration) -> Self {
        Self {
            latency,
            busy: None,
        }
    }

    pub fn is_idle(&self) -> bool {
        self.busy.is_none()
    }

    /// The request that the board is presumably working on.
    pub fn request(&self) -> Option<u64> {
        self.busy.as_ref()?.request
    }

    /// Starts on a new link, where the board may be booting or serving someone else.
    pub fn greet(&mut self, now: Time) {
        self.busy = Some(Busy {
            greeting: true,
            probe_at: now,
            interval: SHORT_INTERVAL,
            ..Busy::default()
        });
    }

    /// Notes a frame, with its id if it is a request, and whether it may keep the board working.
    pub fn start(&mut self, request: Option<u64>, may_work: bool) {
        self.busy = Some(Busy {
            request,
            may_work,
            interval: LONG_INTERVAL,
            probes_left: MAX_WAITING,
            ..Busy::default()
        });
    }

    /// Notes that what has been sent of the frame will have arrived at `arrival`.
    pub fn sent(&mut self, arrival: Time, deadline: Time) {
        if let Some(busy) = &mut self.busy {
            let grace = GRACE + self.latency;
            busy.probe_at = arrival + busy.request.map_or(Duration::ZERO, |_| grace);
            busy.working_until = deadline;
        }
    }

    pub fn probe_due(&self) -> Option<Time> {
        let busy = self.busy.as_ref()?;
        let at = busy.probe_at.max(busy.probe_arrival);
        Some(match busy.probes_left {
            0 if busy.may_work => at.max(busy.working_until),
            _ => at,
        })
    }

    /// Notes a probe, and returns whether it is the first since the last frame.
    pub fn probe(&mut self, id: u64) -> bool {
        let busy = self.busy.get_or_insert_default();
        let is_first = busy.wait.is_zero();
        if busy.probes.len() == REMEMBERED_PROBES {
            busy.probes.pop_front();
        }
        busy.probes.push_back(id);
        busy.probes_left = busy.probes_left.saturating_sub(1);
        busy.wait = busy.interval.max(SHORT_INTERVAL);
        busy.interval = LONG_INTERVAL.min(busy.interval * 2);
        is_first
    }

    /// Notes that the last probe will have arrived at `arrival`.
    pub fn probe_sent(&mut self, arrival: Time) {
        if let Some(busy) = &mut self.busy {
            busy.probe_arrival = arrival + self.latency;
            busy.probe_at = busy.probe_arrival + busy.wait;
        }
    }

    /// Notes that the board has taken the request `id`.
    pub fn replied(&mut self, id: u64) {
        if let Some(busy) = self.busy.as_mut().filter(|busy| busy.request == Some(id)) {
            busy.request = None;
            busy.probes_left = busy.probes_left.max(1);
            if busy.probes.is_empty() {
                self.busy = None;
            }
        }
    }

    /// Notes that the probes sent so far may not have been read before `at`.
    pub fn postpone(&mut self, at: Time) {
        if let Some(busy) = self.busy.as_mut().filter(|busy| !busy.probes.is_empty()) {
            busy.probe_arrival = busy.probe_arrival.max(at + self.latency);
        }
    }

    pub fn awaits(&self, id: u64) -> bool {
        (self.busy.as_ref()).is_some_and(|busy| busy.probes.contains(&id))
    }

    /// Notes a reply that may be to a probe.
    pub fn probe_answered(&mut self, id: u64, now: Time) -> Option<Drained> {
        let busy = self.busy.as_mut()?;
        let earlier = busy.probes.iter().position(|&probe| probe == id)?;
        busy.probes.drain(..=earlier);
        busy.skipped |= earlier > 0;
        if !busy.probes.is_empty() {
            busy.probes_left = busy.probes_left.max(1);
            busy.probe_at = now + busy.interval + SHORT_INTERVAL;
            return None;
        }
        self.busy.take().map(|busy| Drained {
            request: busy.request,
            garbled: busy.garbled,
            skipped: busy.skipped,
        })
    }

    /// Notes an error without an id. The unreadable line may have been a probe.
    pub fn garbled(&mut self, now: Time) {
        if let Some(busy) = self.busy.as_mut().filter(|busy| !busy.greeting) {
            busy.garbled = true;
            busy.probes_left = busy.probes_left.max(1);
            busy.probe_at = busy.probe_at.min(now + SHORT_INTERVAL);
        }
    }

    /// Notes noise, which may be a boot log. If the probes are spent, one more follows its end.
    pub fn noise(&mut self, now: Time) {
        let Some(busy) = self.busy.as_mut().filter(|busy| busy.may_work) else {
            return;
        };
        if busy.probes_left == 0 && !busy.noisy {
            (busy.probes_left, busy.noisy) = (1, true);
        }
        if busy.noisy && busy.probes_left > 0 {
            busy.probe_at = now + BOOT_PAUSE;
        }
    }

    /// Notes a reply that broke off. The board is done with it or is booting, so probes are free.
    pub fn cut(&mut self, now: Time) {
        let busy = self.busy.get_or_insert_default();
        busy.may_work = false;
        busy.interval = SHORT_INTERVAL;
        busy.probe_at = now + GRACE;
    }

    /// Moves the moment at which silence stops meaning work.
    pub fn extend(&mut self, later: impl FnOnce(Time) -> Time) {
        if let Some(busy) = self.busy.as_mut().filter(|busy| busy.request.is_some()) {
            busy.working_until = later(busy.working_until);
        }
    }
}

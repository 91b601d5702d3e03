//! A session on the checked link, which `docs/link.md` specifies.
//!
//! The board has no clock, so all recovery starts here: with a poll, whose report shows what the
//! board has taken and how much it has sent.

mod dictionary;
mod format;
mod incoming;
mod outgoing;

use std::time::Duration;

use super::reader::{self, MAX_LINE};
use super::{Counts, Received, Time};
use dictionary::{Dictionary, MIN_RUN};
use format::{COLUMNS, DATA, ENQ, ETB, NUMBERS, OPEN, Piece, REPORT, Report, UNASKED};
use incoming::{Incoming, Outcome};
use outgoing::Outgoing;

/// Goes into the greeting. A board that has the link answers each byte with a report.
pub const OFFER: &[u8] = &[ETB; 2];

/// How long a report may take, beyond the time of the line. It doubles with each poll.
const FIRST_WAIT: Duration = Duration::from_millis(50);
const MAX_WAIT: Duration = Duration::from_secs(1);
/// When polls have used up the credit, one more follows each silence this long. A board that has
/// lost them all would otherwise never be heard again.
const WAIT_WITHOUT_CREDIT: Duration = Duration::from_secs(2);
/// After so many unanswered polls each ends a line too, which a plain board answers.
const POLLS_WITHOUT_NEWLINE: u32 = 2;
const PARSE_ERROR: &[u8] = br#"{"jsonrpc":"2.0","error":{"code":-32700,"#;

/// Whether noise on a plain link is a piece, which shows that the board has the checked one.
pub fn is_piece(noise: &[u8]) -> bool {
    let marker = noise
        .iter()
        .rposition(|byte| matches!(*byte, DATA | REPORT));
    marker.is_some_and(|at| format::read(&noise[at..]).is_some())
}

pub struct Session {
    byte_time: Duration,
    latency: Duration,
    /// Until the board has agreed, the three parts below are placeholders.
    is_open: bool,
    dictionary: Dictionary,
    incoming: Incoming,
    outgoing: Outgoing,
    /// The piece or the text that is arriving.
    unended: Vec<u8>,
    /// When the line that is arriving began, and when it last grew.
    line: Option<(Time, Time)>,

    /// Something was damaged, and no report has shown since what is missing.
    has_damage: bool,
    /// A part of the output is gone for good. That is told once the board has finished with it.
    has_loss: bool,
    probes: Vec<u64>,
    pub awaits_replies: bool,
    /// Whether to poll without waiting.
    hurries: bool,
    /// How many polls there have been since things last moved, and since the last report.
    polls: u32,
    unanswered: u32,
    polled_at: Time,
    heard_at: Time,
    /// When all that was transmitted should have reached the board.
    pub arrival: Time,
    /// Whether the last bytes transmitted brought a message further.
    pub has_advanced: bool,
}

impl Session {
    pub fn new(byte_time: Duration, latency: Duration) -> Self {
        Self {
            byte_time,
            latency,
            is_open: false,
            dictionary: Dictionary::new(0),
            incoming: Incoming::new(0, &[b' '; COLUMNS], MAX_LINE),
            outgoing: Outgoing::new(0),
            unended: Vec::new(),
            line: None,
            has_damage: false,
            has_loss: false,
            probes: Vec::new(),
            awaits_replies: false,
            hurries: true,
            polls: 0,
            unanswered: 0,
            polled_at: Time::ZERO,
            heard_at: Time::ZERO,
            arrival: Time::ZERO,
            has_advanced: false,
        }
    }

    /// Whether the board has taken all that was sent, and nothing is known to be missing.
    pub fn is_settled(&self) -> bool {
        self.is_open && self.outgoing.is_empty() && !self.incoming.has_gap() && !self.has_loss
    }

    pub fn unsent(&self) -> usize {
        self.outgoing.pieces()
    }

    pub fn send(&mut self, message: &str) {
        (self.outgoing).push_message(message.as_bytes(), &self.dictionary);
    }

    pub fn abort(&mut self) -> bool {
        self.outgoing.abort()
    }

    pub fn probe(&mut self, id: u64) {
        self.probes.push(id);
        self.hurries = true;
    }

    /// Has the board remember the `server`'s text, which it expects first, and then the `parts` of
    /// a client's, or if there is room the `whole` that holds them.
    pub fn remember(&mut self, server: &str, whole: &str, parts: [&str; 2]) {
        if !self.dictionary.has_remembered() {
            self.append(&server.as_bytes()[..server.len().min(self.dictionary.room())]);
        }
        for part in parts.map(str::as_bytes) {
            if part.len() >= MIN_RUN && !self.dictionary.holds(part) {
                let fits = |text: &&[u8]| text.len() <= self.dictionary.room();
                let text = [whole.as_bytes(), part].into_iter().find(fits);
                self.append(text.unwrap_or_default());
            }
        }
    }

    fn append(&mut self, text: &[u8]) {
        if !text.is_empty() {
            self.outgoing.push_memory(text, &self.dictionary);
            self.dictionary.append(text);
        }
    }

    /// When the line that is arriving began, and when it last grew.
    pub fn arriving(&self) -> Option<(Time, Time)> {
        self.line
    }

    /// When the board last wrote, if that was text without a line ending.
    pub fn text_heard_at(&self) -> Option<Time> {
        (!self.unended.is_empty() && !self.is_mid_piece()).then_some(self.heard_at)
    }

    pub fn take_text(&mut self) -> Option<Vec<u8>> {
        (self.text_heard_at()).map(|_| std::mem::take(&mut self.unended))
    }

    fn is_mid_piece(&self) -> bool {
        matches!(self.unended.first(), Some(&(DATA | REPORT)))
    }

    /// Stops at the end of the session, and leaves the `bytes` that follow it.
    pub fn receive(&mut self, bytes: &mut &[u8], now: Time, counts: &mut Counts) -> Vec<Received> {
        let mut received = Vec::new();
        self.heard_at = now;
        while let Some(&byte) = bytes.split_off_first() {
            let is_ending = matches!(byte, b'\n' | b'\r');
            if is_ending || matches!(byte, DATA | REPORT) || self.unended.len() == MAX_LINE {
                let mut ended = std::mem::take(&mut self.unended);
                self.take_in(&ended, now, counts, &mut received);
                if let Some(Received::Closed { .. }) = received.last() {
                    break;
                }
                ended.clear();
                self.unended = ended;
            }
            self.unended.extend((!is_ending).then_some(byte));
        }
        received
    }

    fn take_in(&mut self, bytes: &[u8], now: Time, counts: &mut Counts, to: &mut Vec<Received>) {
        let mut is_drained = false;
        match format::read(bytes) {
            _ if bytes.is_empty() => return,
            Some(Piece::Report(report)) if !self.is_open => return self.open(&report, to),
            Some(Piece::Data { .. }) if !self.is_open => return,
            Some(Piece::Data { number, symbols }) => {
                counts.received += 1;
                self.incoming.data(number, symbols);
                self.line = Some((self.line.map_or(now, |(began, _)| began), now));
            }
            Some(Piece::Report(report)) => {
                let Some(expected) = report.expected else {
                    let refused = Some(report.cause).filter(|&cause| cause < NUMBERS);
                    return to.push(self.closed(refused));
                };
                is_drained = self.take_report(&report, expected, now, counts);
            }
            None if matches!(bytes[0], DATA | REPORT) || format::is_remnant(bytes) => {
                counts.damaged += 1;
                (self.has_damage, self.hurries) = (true, true);
            }
            // Only a board that has no session writes plain lines.
            None if bytes.starts_with(PARSE_ERROR) => return to.push(self.closed(None)),
            None => return to.push(Received::Noise(bytes.to_vec())),
        }
        self.take_lines(now, to);
        if is_drained && self.outgoing.is_empty() && !self.incoming.has_gap() {
            to.extend(std::mem::take(&mut self.has_loss).then_some(Received::Lost));
            to.extend(self.probes.drain(..).map(Received::Probed));
            self.hurries = false;
        }
    }

    fn open(&mut self, report: &Report<'_>, to: &mut Vec<Received>) {
        if let (Some(0), Some(full)) = (report.expected, &report.full) {
            self.dictionary = Dictionary::new(full.memory);
            self.incoming = Incoming::new(report.number, full.sums, MAX_LINE);
            self.outgoing = Outgoing::new(full.credit);
            (self.is_open, self.hurries, self.has_damage) = (true, false, false);
            (self.polls, self.unanswered) = (0, 0);
            to.push(Received::Opened);
        }
    }

    fn closed(&self, refused: Option<u8>) -> Received {
        let may_have_run = !self.outgoing.cannot_have_run(refused);
        Received::Closed { may_have_run }
    }

    /// Returns whether it answers a poll, which the board reads only when it has done all before.
    fn take_report(
        &mut self,
        report: &Report<'_>,
        expected: u8,
        now: Time,
        counts: &mut Counts,
    ) -> bool {
        match self.incoming.report(report) {
            Outcome::Nothing => {}
            Outcome::Repaired => counts.repaired += 1,
            Outcome::Lost => {
                counts.losses += 1;
                self.has_loss = true;
            }
        }
        let is_known = self.outgoing.report(expected, report.cause);
        let is_refusal = !is_known && report.cause >= NUMBERS && report.cause != UNASKED;
        counts.damaged += u64::from(is_refusal);
        (self.has_damage, self.unanswered) = (false, 0);
        self.hurries |= is_refusal || self.incoming.has_gap() || self.has_loss;
        if !self.is_settled() {
            self.polls = 0;
        }
        // A USB port is faster than its baud rate, so the estimate may have run ahead.
        self.arrival = now + self.byte_time * self.outgoing.bytes_in_flight() as u32;
        is_known && report.cause >= NUMBERS
    }

    fn take_lines(&mut self, now: Time, to: &mut Vec<Received>) {
        for symbols in self.incoming.lines.drain(..) {
            let began = self.line.take().map_or(now, |(began, _)| began);
            match symbols.and_then(|symbols| self.dictionary.expand(&symbols)) {
                Some(text) => to.extend(reader::split(&text, now.saturating_sub(began))),
                None => self.has_loss = true,
            }
        }
        let line = self.line.unwrap_or((now, now));
        self.line = self.incoming.is_mid_line().then_some(line);
    }

    /// When to poll next.
    pub fn poll_at(&self) -> Option<Time> {
        let is_unfinished = self.line.is_some() || self.is_mid_piece() || self.has_damage;
        if self.is_settled() && !is_unfinished && !self.awaits_replies && self.probes.is_empty() {
            return None;
        }
        let wait = MAX_WAIT.min(FIRST_WAIT * (1 << self.polls.min(8)));
        Some(if !self.outgoing.has_credit_for_poll() {
            self.arrival.max(self.heard_at) + self.latency + WAIT_WITHOUT_CREDIT
        } else if self.hurries && !self.outgoing.is_polling() {
            Time::ZERO
        } else if is_unfinished && self.heard_at > self.polled_at {
            self.heard_at + self.latency + FIRST_WAIT
        } else {
            self.arrival + self.latency + wait
        })
    }

    pub fn transmit(&mut self, now: Time, counts: &mut Counts) -> Option<Vec<u8>> {
        let mut wire = Vec::new();
        let mut has_advanced = false;
        while self.is_open
            && let Some(is_resent) = self.outgoing.write_piece(&mut wire)
        {
            counts.sent += 1;
            counts.resent += u64::from(is_resent);
            has_advanced |= !is_resent;
            self.polls = 0;
        }
        if wire.is_empty() {
            self.poll_at().filter(|&at| at <= now)?;
            self.write_poll(&mut wire);
            (self.polled_at, self.hurries) = (now, false);
        }
        self.has_advanced = has_advanced;
        self.arrival = self.arrival.max(now) + self.byte_time * wire.len() as u32;
        Some(wire)
    }

    fn write_poll(&mut self, wire: &mut Vec<u8>) {
        let needs_sums = !self.is_open || self.has_damage || self.incoming.has_gap();
        // A silence may be a loss, which the first report to come through can then mend.
        let needs_sums = needs_sums || (1..=3).contains(&self.unanswered);
        let ending = [if needs_sums { ENQ } else { ETB }, b'\n'];
        let ending = &ending[..1 + usize::from(self.unanswered >= POLLS_WITHOUT_NEWLINE)];
        if self.is_open {
            self.outgoing.write_poll(ending, wire);
        } else {
            wire.push(ETB);
            format::write(OPEN, &[], ending[0], wire);
            wire.extend(&ending[1..]);
        }
        self.polls = self.polls.saturating_add(1);
        self.unanswered = self.unanswered.saturating_add(1);
    }
}

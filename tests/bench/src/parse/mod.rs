//! From a frame's bytes to typed arguments, beside other parsers.

mod ours;
mod peers;
mod report;
#[cfg(feature = "rmcp")]
mod sdk;
pub mod workloads;

use crate::cargo::{self, Flags};
use crate::sample::{self, Job};
use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::ops::Range;
use std::process::Command;
use std::time::Duration;
use workloads::Workload;

pub use report::{figures, table};

pub const OURS: &str = "picomcp";
const ROUNDS: usize = 80;

/// What a contestant found in a request.
#[derive(Debug, PartialEq)]
pub struct Reading {
    id: String,
    is_modern: bool,
    uri: String,
    call: String,
}

/// Told to the general parsers beforehand, since serde-json-core cannot find it out.
#[derive(Clone, Copy)]
pub struct Hint {
    id_is_text: bool,
}

pub trait Contestant {
    /// With `READ`, goes on to report what it found in a request.
    fn parse<const READ: bool>(&mut self, frame: &mut [u8], hint: Hint) -> Option<Reading>;
}

/// Frames back to back, as a read leaves them.
#[derive(Default)]
struct Batch {
    bytes: Vec<u8>,
    frames: Vec<(Range<usize>, Hint)>,
    /// Those of the frames that are neither notifications nor responses.
    requests: Vec<(Range<usize>, Hint)>,
}

impl Batch {
    fn of(workload: Workload) -> Result<Self> {
        let mut batch = Self::default();
        for frame in workload.frames()? {
            let value: Value = serde_json::from_str(&frame)?;
            let span = batch.bytes.len()..batch.bytes.len() + frame.len();
            let hint = Hint {
                id_is_text: value["id"].is_string(),
            };
            if !value["id"].is_null() && value["method"].is_string() {
                batch.requests.push((span.clone(), hint));
            }
            batch.frames.push((span, hint));
            batch.bytes.extend(frame.bytes().chain([b'\n']));
        }
        Ok(batch)
    }
}

/// A contestant without its type.
trait Entrant {
    fn readings(&mut self, batch: &Batch) -> Vec<Option<Reading>>;
    fn time(&mut self, batch: &Batch, buffer: &mut [u8]) -> Duration;
}

impl<C: Contestant> Entrant for C {
    fn readings(&mut self, batch: &Batch) -> Vec<Option<Reading>> {
        let mut buffer = batch.bytes.clone();
        let frames = batch.requests.iter().cloned();
        frames
            .map(|(span, hint)| self.parse::<true>(&mut buffer[span], hint))
            .collect()
    }

    fn time(&mut self, batch: &Batch, buffer: &mut [u8]) -> Duration {
        // Stands for the read that fills any server's buffer, so it is done for all and timed for none.
        buffer.copy_from_slice(&batch.bytes);
        sample::timed(|| parse_all(self, batch, buffer))
    }
}

/// Out of line, so that a profiler can be pointed at it.
#[inline(never)]
fn parse_all(contestant: &mut impl Contestant, batch: &Batch, buffer: &mut [u8]) {
    for (span, hint) in &batch.frames {
        contestant.parse::<false>(&mut buffer[span.clone()], *hint);
    }
}

/// A library that stands twice is credited with its better time.
fn entrants() -> Vec<(&'static str, Box<dyn Entrant>)> {
    vec![
        (OURS, Box::new(ours::Ours::new())),
        ("sonic-rs", Box::new(peers::Sonic)),
        ("simd-json", Box::new(peers::SimdJson::default())),
        ("serde_json", Box::new(peers::SerdeJsonBytes)),
        ("serde_json", Box::new(peers::SerdeJsonText)),
        (
            "serde-json-core",
            Box::new(peers::SerdeJsonCore(vec![0; 8192])),
        ),
        #[cfg(feature = "rmcp")]
        ("rmcp", Box::new(sdk::Rmcp)),
    ]
}

/// Fails unless every contestant reads every request, and reads it as picomcp does.
pub fn verify() -> Result<()> {
    for workload in Workload::value_variants() {
        let (batch, title) = (Batch::of(*workload)?, workload.title());
        let expected = ours::Ours::new().readings(&batch);
        ensure!(
            expected.iter().all(Option::is_some),
            "{title}: {OURS} did not read a request"
        );
        for (name, mut entrant) in entrants() {
            for (index, (found, expected)) in
                entrant.readings(&batch).iter().zip(&expected).enumerate()
            {
                ensure!(
                    found == expected,
                    "{title}, request {index}: {name} read {found:?}, and {OURS} {expected:?}"
                );
            }
        }
    }
    Ok(())
}

/// Only one contestant's parse, for a profiler. Returns how many frames that was.
pub fn repeat(workload: Workload, contestant: &str, times: usize) -> Result<usize> {
    let found = entrants().into_iter().find(|(name, _)| *name == contestant);
    let (_, mut entrant) = found.with_context(|| format!("no contestant is named {contestant}"))?;
    let batch = Batch::of(workload)?;
    let mut buffer = batch.bytes.clone();
    for _ in 0..times {
        entrant.time(&batch, &mut buffer);
    }
    Ok(times * batch.frames.len())
}

/// Nanoseconds a frame for each library, with picomcp first.
#[derive(Serialize, Deserialize)]
pub struct Race {
    pub workload: Workload,
    pub flags: Flags,
    pub times: Vec<(String, f64)>,
}

/// Races in this process, which was built with `flags`.
pub fn race_here(flags: Flags) -> Result<Vec<Race>> {
    verify()?;
    let workloads = Workload::value_variants();
    let batches = workloads
        .iter()
        .map(|workload| Batch::of(*workload))
        .collect::<Result<Vec<_>>>()?;
    // All races run at once, so that a noisy spell spoils none of them whole.
    let mut jobs: Vec<Job<'_>> = Vec::new();
    for batch in &batches {
        for (_, mut entrant) in entrants() {
            let mut buffer = batch.bytes.clone();
            jobs.push(Box::new(move || entrant.time(batch, &mut buffer)));
        }
    }
    let mut fastest = sample::fastest(&mut jobs, ROUNDS).into_iter();
    let race = |(&workload, batch): (_, &Batch)| {
        let mut times: Vec<(String, f64)> = Vec::new();
        for ((name, _), time) in entrants().into_iter().zip(&mut fastest) {
            let time = time / batch.frames.len() as f64;
            match times.last_mut() {
                Some((last, best)) if last == name => *best = best.min(time),
                _ => times.push((name.into(), time)),
            }
        }
        Race {
            workload,
            flags,
            times,
        }
    };
    Ok(workloads.iter().zip(&batches).map(race).collect())
}

/// Builds the benchmark with `flags`, and has that build race.
pub fn race(flags: Flags) -> Result<Vec<Race>> {
    let program = cargo::own_program("picomcp-bench", flags)?;
    let mut racer = Command::new(program);
    let races = cargo::output(racer.args(["--race-here", flags.title()]))?;
    Ok(serde_json::from_str(&races)?)
}

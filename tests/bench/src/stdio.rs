//! `picomcp serve` on pipes, beside an rmcp server and `cat`.

use crate::cargo::{self, Flags};
use crate::figure::{Figure, Target};
use crate::frames::Spelling;
use crate::piped::{Calls, Piped};
use anyhow::Result;
use std::time::{Duration, Instant};

pub const BURST: usize = 50_000;
const RMCP_ROUNDS: usize = 4;
/// For each burst of rmcp, which takes far longer.
const QUICK_ROUNDS: usize = 20;
const TRIPS: u32 = 100;
const TRIP_ROUNDS: usize = 25;
/// A process tends to stay on one core, and which that is can double its time.
const TRIP_PROCESSES: usize = 20;

/// One for each of tokio's runtimes; the better counts.
fn rmcp_servers() -> Result<Vec<Piped>> {
    if cfg!(not(feature = "rmcp")) {
        return Ok(Vec::new());
    }
    let program = cargo::own_program("rmcp-server", Flags::Default)?;
    ["one-thread", "many-threads"]
        .iter()
        .map(|runtime| Piped::start(&program, &[runtime]))
        .collect()
}

fn ours() -> Result<Piped> {
    Piped::start(cargo::product(&[])?, &[])
}

/// Fails unless all the servers give the right answers to a burst.
pub fn verify() -> Result<()> {
    let calls = Calls::of(Spelling::Compact, 500)?;
    for mut server in rmcp_servers()?.into_iter().chain([ours()?]) {
        server.burst(&calls)?;
        server.check(&calls)?;
    }
    Ok(())
}

pub fn measure() -> Result<Vec<Figure>> {
    let (mut ours, mut cat, mut rmcp) = (ours()?, Piped::start("cat", &[])?, rmcp_servers()?);
    let calls = Calls::of(Spelling::Compact, BURST)?;
    let [mut our_time, mut cat_time, mut rmcp_time] = [Duration::MAX; 3];
    for _ in 0..RMCP_ROUNDS {
        for _ in 0..QUICK_ROUNDS {
            our_time = our_time.min(ours.burst(&calls)?);
            cat_time = cat_time.min(cat.burst(&calls)?);
        }
        ours.check(&calls)?;
        for server in &mut rmcp {
            rmcp_time = rmcp_time.min(server.burst(&calls)?);
            server.check(&calls)?;
        }
    }
    let rate = |time: Duration| BURST as f64 / time.as_secs_f64();
    let against = |peer: &str, time, target| {
        Figure::ratio(
            format!("Pipelined calls: rate against {peer}"),
            rate(our_time) / rate(time),
            target,
            format!(
                "{:.0}k a second; {peer} {:.1}k",
                rate(our_time) / 1e3,
                rate(time) / 1e3
            ),
        )
    };
    let mut figures = Vec::new();
    if !rmcp.is_empty() {
        figures.push(against("rmcp", rmcp_time, Target::None));
    }
    figures.push(against("cat", cat_time, Target::AtLeast(0.28)));
    figures.push(round_trip()?);
    Ok(figures)
}

fn round_trip() -> Result<Figure> {
    let (program, call) = (cargo::product(&[])?, Calls::of(Spelling::Compact, 1)?);
    let mut least = [Duration::MAX; 2];
    for _ in 0..TRIP_PROCESSES {
        let mut processes = [Piped::start(&program, &[])?, Piped::start("cat", &[])?];
        for _ in 0..TRIP_ROUNDS {
            for (process, least) in processes.iter_mut().zip(&mut least) {
                let start = Instant::now();
                (0..TRIPS).try_for_each(|_| process.round_trip(&call))?;
                *least = (start.elapsed() / TRIPS).min(*least);
            }
            processes[0].check(&call)?;
        }
    }
    let [ours, cat] = least.map(|time| time.as_secs_f64() * 1e6);
    Ok(Figure::ratio(
        "Lone round trip: time against cat",
        ours / cat,
        Target::AtMost(1.3),
        format!("{ours:.2} µs; cat {cat:.2} µs"),
    ))
}

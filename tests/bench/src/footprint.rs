//! Resident memory, and the size of programs.

use crate::cargo;
use crate::figure::Figure;
use crate::frames::{self, Spelling};
use crate::piped::{Calls, Piped};
use crate::stdio::BURST;
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::fs;

const REQUESTS: usize = 1_000_000;
/// Where libraries are loaded is random, and changes how many of their pages are resident.
const PROCESSES: usize = 5;
const LONG_LINE_MEGABYTES: usize = 1000;
const FRAME_LIMIT: usize = 4 << 20;

pub fn memory() -> Result<Vec<Figure>> {
    let (program, calls) = (cargo::product(&[])?, Calls::of(Spelling::Compact, BURST)?);
    let busy_server = || -> Result<Piped> {
        let mut server = Piped::start(&program, &["--max-frame", &FRAME_LIMIT.to_string()])?;
        for _ in 0..REQUESTS / BURST {
            server.burst(&calls)?;
        }
        server.check(&calls)?;
        Ok(server)
    };
    let peaks = (0..PROCESSES).map(|_| busy_server()?.peak_memory());
    let mut peaks = peaks.collect::<Result<Vec<_>>>()?;
    peaks.sort_by(f64::total_cmp);
    let (least, most) = (peaks[0], peaks[PROCESSES - 1]);
    let spread = format!(
        "the most of {PROCESSES} processes; the least was {:.0} KB",
        least / 1e3
    );
    let growth = growth_by_long_line(busy_server()?)?;
    Ok(vec![
        Figure::bytes(
            "Resident memory through a million calls",
            most,
            4.3e6,
            spread,
        ),
        Figure::bytes(
            "What a 1 GB line adds to that",
            growth,
            FRAME_LIMIT as f64,
            "a frame limit of 4 MiB".into(),
        ),
    ])
}

fn growth_by_long_line(mut server: Piped) -> Result<f64> {
    let before = server.peak_memory()?;
    let frame = frames::call(42, "echo", r#"{"text":"…"}"#) + "\n";
    let (head, tail) = frame.split_once('…').context("no place for the text")?;
    let megabyte = vec![b'x'; 1_000_000];
    server.send(head.as_bytes())?;
    (0..LONG_LINE_MEGABYTES).try_for_each(|_| server.send(&megabyte))?;
    server.send(tail.as_bytes())?;
    server.receive(1)?;
    let reply: Value = serde_json::from_slice(server.replies())?;
    ensure!(
        reply["id"] == 42 && reply["error"].is_object(),
        "the long line got {reply}"
    );
    Ok(server.peak_memory()? - before)
}

pub fn sizes() -> Result<Vec<Figure>> {
    // The whole binary comes last, so that it is the one left in target/release.
    let programs: [(_, &[_], _); 3] = [
        (
            "The stdio example with default features, stripped",
            &["--example", "greeter"],
            510e3,
        ),
        (
            "picomcp without default features, stripped",
            &["--no-default-features"],
            800e3,
        ),
        ("picomcp, stripped", &[], 2050e3),
    ];
    let size = |(name, arguments, limit)| {
        let bytes = fs::metadata(cargo::product(arguments)?)?.len();
        Ok(Figure::bytes(
            name,
            bytes as f64,
            limit,
            format!("{bytes} bytes"),
        ))
    };
    programs.into_iter().map(size).collect()
}

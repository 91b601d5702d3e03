//! The instructions of a whole call of `picomcp serve`, as callgrind counts them.

use crate::cargo;
use crate::figure::{Figure, Target};
use crate::frames::Spelling;
use crate::piped::Calls;
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

const CALLS: usize = 2000;
const CASES: [(&str, Spelling, Target); 5] = [
    ("A compact call", Spelling::Compact, Target::AtMost(5400.0)),
    ("With spaces", Spelling::Spaced, Target::AtMost(5700.0)),
    (
        "With trace metadata",
        Spelling::Traced,
        Target::AtMost(6100.0),
    ),
    ("With an escape", Spelling::Escaped, Target::AtMost(5700.0)),
    ("A recorded host's call", Spelling::Host, Target::None),
];

pub fn measure() -> Result<Vec<Figure>> {
    let program = cargo::product(&[])?;
    let figure = |(name, spelling, target)| {
        // The difference between two runs leaves out the start and the end of the process.
        let (few, many) = (Calls::of(spelling, CALLS)?, Calls::of(spelling, 2 * CALLS)?);
        let each = (count(&program, &many)? - count(&program, &few)?) / CALLS as f64;
        let basis = format!("{} bytes a request", many.bytes().len() / (2 * CALLS));
        Ok(Figure::count(name, each, target, basis))
    };
    CASES.into_iter().map(figure).collect()
}

/// All that `program` executes to answer `calls`, which it must do rightly.
fn count(program: &Path, calls: &Calls) -> Result<f64> {
    let (input, profile) = (
        program.with_file_name("calls.jsonl"),
        program.with_file_name("callgrind.out"),
    );
    fs::write(&input, calls.bytes())?;
    let output = Command::new("valgrind")
        .args(["--quiet", "--tool=callgrind"])
        .arg(format!("--callgrind-out-file={}", profile.display()))
        .arg(program)
        .stdin(File::open(input)?)
        .output()
        .context("cannot run valgrind, which counts the instructions: install it")?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "valgrind failed: {errors}");
    calls.check(&output.stdout)?;
    let profile = fs::read_to_string(profile)?;
    let total = profile
        .lines()
        .find_map(|line| line.strip_prefix("totals: "));
    Ok(total.context("callgrind gave no total")?.parse()?)
}

//! Measures picomcp beside its peers. docs/performance.md gives the method.

mod cargo;
mod chart;
mod figure;
mod footprint;
mod frames;
mod instructions;
mod page;
mod parse;
mod piped;
mod sample;
mod scaling;
mod stdio;

use anyhow::{Result, ensure};
use cargo::Flags;
use clap::{Parser, ValueEnum};
use figure::Figure;
use parse::workloads::Workload;
use std::process::ExitCode;

/// Measures picomcp beside its peers, and prints each figure beside its target.
#[derive(Parser)]
struct Cli {
    /// What to measure [default: everything]
    sections: Vec<Section>,
    /// Exit with an error if a target is missed
    #[arg(long)]
    check: bool,
    /// Measure everything, and write the figures and the chart into docs/
    #[arg(long, conflicts_with_all = ["sections", "flags"])]
    write_docs: bool,
    /// Time nothing: only check that all contestants give the same, right results
    #[arg(long, exclusive = true)]
    verify: bool,
    /// Parse under these compiler flags only
    #[arg(long)]
    flags: Option<Flags>,
    /// Only parse these frames, for a profiler
    #[arg(long, value_name = "WORKLOAD")]
    profile: Option<Workload>,
    /// Who parses under --profile
    #[arg(long, default_value = parse::OURS, requires = "profile")]
    contestant: String,
    /// How often --profile parses them
    #[arg(long, default_value_t = 1000, requires = "profile")]
    times: usize,
    #[arg(long, hide = true)]
    race_here: Option<Flags>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Section {
    Parse,
    Instructions,
    Stdio,
    Memory,
    Scaling,
    Size,
}

fn main() -> ExitCode {
    match run(&Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(cli: &Cli) -> Result<()> {
    if cli.verify {
        parse::verify()?;
        stdio::verify()?;
        scaling::verify()?;
        println!("all contestants agree");
        return Ok(());
    }
    ensure!(
        cfg!(not(debug_assertions)),
        "measure with `cargo run --release`"
    );
    if let Some(flags) = cli.race_here {
        println!("{}", serde_json::to_string(&parse::race_here(flags)?)?);
    } else if let Some(workload) = cli.profile {
        let count = parse::repeat(workload, &cli.contestant, cli.times)?;
        println!("parsed {count} frames");
    } else {
        report(cli)?;
    }
    Ok(())
}

fn report(cli: &Cli) -> Result<()> {
    ensure!(
        cfg!(feature = "rmcp") || !(cli.check || cli.write_docs),
        "some targets need the feature `rmcp`"
    );
    let chosen = match cli.sections.as_slice() {
        [] => Section::value_variants(),
        chosen => chosen,
    };
    let (mut races, mut sections) = (Vec::new(), Vec::new());
    for &section in chosen {
        let figures = match section {
            Section::Parse => {
                for &flags in Flags::value_variants() {
                    if cli.flags.is_none_or(|only| only == flags) {
                        races.extend(parse::race(flags)?);
                    }
                }
                println!("{}", parse::table(&races));
                parse::figures(&races)
            }
            Section::Instructions => instructions::measure()?,
            Section::Stdio => stdio::measure()?,
            Section::Memory => footprint::memory()?,
            Section::Scaling => scaling::measure()?,
            Section::Size => footprint::sizes()?,
        };
        figures
            .iter()
            .for_each(|figure: &Figure| println!("{figure}"));
        sections.push((section, figures));
    }
    if cli.write_docs {
        page::refresh(&races, &sections)?;
    }
    let figures = sections.iter().flat_map(|(_, figures)| figures);
    let missed = figures.filter(|figure| !figure.is_met()).count();
    ensure!(!cli.check || missed == 0, "targets missed: {missed}");
    Ok(())
}

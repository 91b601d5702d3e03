//! Measures picomcp beside its peers. docs/performance.md gives the method.

mod cargo;
mod figure;
mod parse;
mod sample;

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};
use parse::Flags;
use parse::workloads::Workload;

/// Measures picomcp beside its peers, and prints each figure beside its target.
#[derive(Parser)]
struct Cli {
    /// What to measure [default: everything]
    sections: Vec<Section>,
    /// Exit with an error if a target is missed
    #[arg(long)]
    check: bool,
    /// Parse under these compiler flags only
    #[arg(long)]
    flags: Option<Flags>,
    /// Run only picomcp's parse of these frames, for a profiler
    #[arg(long, value_name = "WORKLOAD")]
    profile: Option<Workload>,
    /// How often --profile parses them
    #[arg(long, default_value_t = 1000, requires = "profile")]
    times: usize,
    #[arg(long, hide = true)]
    race_here: Option<Flags>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Section {
    Parse,
}

fn main() -> Result<()> {
    let cli = Cli::parse();
    if let Some(flags) = cli.race_here {
        println!("{}", serde_json::to_string(&parse::race_here(flags)?)?);
        return Ok(());
    }
    if let Some(workload) = cli.profile {
        println!("parsed {} frames", parse::repeat(workload, cli.times)?);
        return Ok(());
    }
    let mut races = Vec::new();
    for &flags in Flags::value_variants() {
        if cli.flags.is_none_or(|only| only == flags) {
            races.extend(parse::race(flags)?);
        }
    }
    println!("{}", parse::table(&races));
    let figures: Vec<_> = races.iter().flat_map(parse::Race::figures).collect();
    figures.iter().for_each(|figure| println!("{figure}"));
    ensure!(
        !cli.check || figures.iter().all(figure::Figure::is_met),
        "a target was missed"
    );
    Ok(())
}

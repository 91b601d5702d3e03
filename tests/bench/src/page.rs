//! Writes the figures into docs/performance.md, and its chart.

use crate::figure::{self, Figure};
use crate::parse::{self, Race};
use crate::{Section, cargo, chart};
use anyhow::{Context, Result};
use std::fs;
use std::process::Command;

pub fn refresh(races: &[Race], sections: &[(Section, Vec<Figure>)]) -> Result<()> {
    let docs = cargo::repository().join("docs");
    let path = docs.join("performance.md");
    let mut page = fs::read_to_string(&path)?;
    fill(&mut page, "machine", &machine()?)?;
    fill(&mut page, "times", &parse::table(races))?;
    for (section, figures) in sections {
        fill(
            &mut page,
            &format!("{section:?}").to_lowercase(),
            &figure::table(figures),
        )?;
    }
    fs::write(path, page)?;
    Ok(fs::write(docs.join("performance.svg"), chart::draw(races))?)
}

/// Replaces what stands between `<!-- name -->` and `<!-- end -->`.
fn fill(page: &mut String, name: &str, text: &str) -> Result<()> {
    let opener = format!("<!-- {name} -->");
    let start = page
        .find(&opener)
        .with_context(|| format!("the page lacks {opener}"))?
        + opener.len();
    let length = page[start..]
        .find("<!-- end -->")
        .with_context(|| format!("{opener} has no end"))?;
    page.replace_range(start..start + length, &format!("\n\n{text}\n"));
    Ok(())
}

fn machine() -> Result<String> {
    let info = fs::read_to_string("/proc/cpuinfo")?;
    let model = info
        .lines()
        .find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let model = model.map_or(std::env::consts::ARCH, |(_, model)| model);
    let cores = std::thread::available_parallelism()?;
    let rustc = cargo::output(Command::new("rustc").arg("--version"))?;
    let version = rustc.split(' ').nth(1).context("no version of rustc")?;
    Ok(format!(
        "Measured on {cores} cores of {model}, under Linux, with Rust {version}.\n"
    ))
}

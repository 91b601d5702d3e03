//! The races as figures, and as a table.

use super::Race;
use super::workloads::{GROUPS, Group};
use crate::cargo::Flags;
use crate::figure::{Figure, Target};
use clap::ValueEnum;

impl Race {
    fn fastest_peer(&self) -> &(String, f64) {
        let fastest = self.times[1..].iter().min_by(|a, b| a.1.total_cmp(&b.1));
        fastest.expect("every race has peers")
    }

    /// picomcp's speed against that peer.
    fn lead(&self) -> f64 {
        self.fastest_peer().1 / self.times[0].1
    }
}

/// For each group of workloads, the worst lead over the fastest peer, and the median of three or more.
pub fn figures(races: &[Race]) -> Vec<Figure> {
    let mut figures = Vec::new();
    for &flags in Flags::value_variants() {
        for group in &GROUPS {
            let belongs =
                |race: &&Race| race.flags == flags && group.workloads.contains(&race.workload);
            let mut races = Vec::from_iter(races.iter().filter(belongs));
            races.sort_by(|a, b| a.lead().total_cmp(&b.lead()));
            if races.len() > 2 {
                figures.push(figure(group, ", usual", races[(races.len() - 1) / 2]));
            }
            let rank = if races.len() > 1 { ", worst" } else { "" };
            figures.extend(races.first().map(|race| figure(group, rank, race)));
        }
    }
    figures
}

fn figure(group: &Group, rank: &str, race: &Race) -> Figure {
    let (ours, (peer, time)) = (race.times[0].1, race.fastest_peer());
    Figure::ratio(
        format!("{}{rank}, {} flags", group.title, race.flags.title()),
        race.lead(),
        Target::AtLeast(group.lead),
        format!(
            "{}: {ours:.0} ns; {peer} {time:.0} ns",
            race.workload.title()
        ),
    )
}

/// A Markdown table of the races under the first one's flags.
pub fn table(races: &[Race]) -> String {
    let Some(first) = races.first() else {
        return String::new();
    };
    let names = String::from_iter(first.times.iter().map(|(name, _)| format!(" {name} |")));
    let rules = " ---: |".repeat(first.times.len() + 1);
    let mut table = format!("| Nanoseconds a frame |{names} Lead |\n| --- |{rules}\n");
    for race in races.iter().filter(|race| race.flags == first.flags) {
        let times = String::from_iter(race.times.iter().map(|(_, time)| format!(" {time:.0} |")));
        let (title, lead) = (race.workload.title(), race.lead());
        table += &format!("| {title} |{times} {lead:.2}× |\n");
    }
    table
}

//! The parse races as bars, in SVG.

use crate::cargo::Flags;
use crate::parse::workloads::Workload;
use crate::parse::{OURS, Race};

const SHOWN: [Workload; 4] = [
    Workload::Compact,
    Workload::Spaced,
    Workload::Floats,
    Workload::Unicode,
];
const PANEL: (f64, f64) = (420.0, 160.0);
const HEADING: f64 = 40.0;
const LABELS: f64 = 120.0;
const LONGEST_BAR: f64 = 235.0;
const ROW: f64 = 20.0;

pub fn draw(races: &[Race]) -> String {
    let (width, height) = (2.0 * PANEL.0, HEADING + 2.0 * PANEL.1);
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13" fill="#222">
<rect width="100%" height="100%" fill="#fff"/>
<text x="12" y="24" font-size="16">Nanoseconds to parse a frame, with default compiler flags. Shorter is better.</text>
"##
    );
    let shown = races
        .iter()
        .filter(|race| race.flags == Flags::Default && SHOWN.contains(&race.workload));
    for (place, race) in shown.enumerate() {
        let (x, y) = (
            (place % 2) as f64 * PANEL.0,
            HEADING + (place / 2) as f64 * PANEL.1,
        );
        svg += &format!(
            "<g transform=\"translate({x} {y})\">\n{}</g>\n",
            panel(race)
        );
    }
    svg + "</svg>\n"
}

fn panel(race: &Race) -> String {
    let mut times = race.times.clone();
    times.sort_by(|a, b| a.1.total_cmp(&b.1));
    let slowest = times.last().map_or(1.0, |(_, time)| *time);
    let title = race.workload.title();
    let mut panel = format!("<text x=\"{LABELS}\" y=\"16\" font-weight=\"bold\">{title}</text>\n");
    for (row, (name, time)) in times.iter().enumerate() {
        let (top, length) = (26.0 + row as f64 * ROW, LONGEST_BAR * time / slowest);
        let (baseline, name_end, time_start) = (top + 12.0, LABELS - 6.0, LABELS + length + 6.0);
        let colour = if name == OURS { "#0b6bcb" } else { "#a8b0b8" };
        panel += &format!(
            r#"<text x="{name_end}" y="{baseline}" text-anchor="end">{name}</text>
<rect x="{LABELS}" y="{top}" width="{length:.1}" height="15" fill="{colour}"/>
<text x="{time_start:.1}" y="{baseline}">{time:.0}</text>
"#
        );
    }
    panel
}

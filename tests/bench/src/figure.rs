//! A measurement beside its target.

use std::fmt;

#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
    /// The figure is only reported.
    None,
}

enum Unit {
    Ratio,
    Bytes,
    Count,
}

pub struct Figure {
    name: String,
    value: f64,
    unit: Unit,
    target: Target,
    /// The measurements that the value comes from.
    basis: String,
}

impl Figure {
    pub fn ratio(name: impl Into<String>, value: f64, target: Target, basis: String) -> Self {
        Self {
            name: name.into(),
            value,
            unit: Unit::Ratio,
            target,
            basis,
        }
    }

    pub fn bytes(name: &str, value: f64, limit: f64, basis: String) -> Self {
        Self {
            unit: Unit::Bytes,
            ..Self::ratio(name, value, Target::AtMost(limit), basis)
        }
    }

    pub fn count(name: &str, value: f64, target: Target, basis: String) -> Self {
        Self {
            unit: Unit::Count,
            ..Self::ratio(name, value, target, basis)
        }
    }

    pub fn is_met(&self) -> bool {
        match self.target {
            Target::AtLeast(limit) => self.value >= limit,
            Target::AtMost(limit) => self.value <= limit,
            Target::None => true,
        }
    }

    fn show(&self, value: f64) -> String {
        match (&self.unit, value) {
            (Unit::Bytes, _) => format!("{:.0} KB", value / 1e3),
            (Unit::Count, _) => format!("{value:.0}"),
            (Unit::Ratio, ..10.0) => format!("{value:.2}×"),
            (Unit::Ratio, ..100.0) => format!("{value:.1}×"),
            (Unit::Ratio, _) => format!("{value:.0}×"),
        }
    }

    fn cells(&self) -> [String; 3] {
        let target = match self.target {
            Target::AtLeast(limit) => format!("≥ {}", self.show(limit)),
            Target::AtMost(limit) => format!("≤ {}", self.show(limit)),
            Target::None => return [self.show(self.value), String::new(), String::new()],
        };
        let verdict = if self.is_met() { "met" } else { "MISSED" };
        [self.show(self.value), target, verdict.into()]
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [value, target, verdict] = self.cells();
        write!(
            f,
            "{verdict:<6} {:<58} {value:>8} {target:<10} {}",
            self.name, self.basis
        )
    }
}

/// The figures as a Markdown table.
pub fn table<'a>(figures: impl IntoIterator<Item = &'a Figure>) -> String {
    let mut table = String::from(
        "| Figure | Measured | Budget | | From |\n| --- | ---: | ---: | --- | --- |\n",
    );
    for figure in figures {
        let cells = figure.cells().join(" | ");
        table += &format!("| {} | {cells} | {} |\n", figure.name, figure.basis);
    }
    table
}

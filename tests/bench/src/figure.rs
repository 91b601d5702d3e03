//! A measurement beside its target.

use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
}

#[derive(Serialize, Deserialize)]
pub struct Figure {
    pub name: String,
    pub value: f64,
    /// `None` for a ratio.
    pub unit: Option<String>,
    pub target: Target,
    /// The measurements that the value comes from.
    pub basis: String,
}

impl Figure {
    pub fn ratio(name: impl Into<String>, value: f64, target: Target, basis: String) -> Self {
        Self {
            name: name.into(),
            value,
            unit: None,
            target,
            basis,
        }
    }

    pub fn is_met(&self) -> bool {
        match self.target {
            Target::AtLeast(limit) => self.value >= limit,
            Target::AtMost(limit) => self.value <= limit,
        }
    }

    fn show(&self, value: f64) -> String {
        match &self.unit {
            Some(unit) => format!("{value:.0} {unit}"),
            None if value < 20.0 => format!("{value:.2}×"),
            None => format!("{value:.0}×"),
        }
    }

    pub fn shown_value(&self) -> String {
        self.show(self.value)
    }

    pub fn shown_target(&self) -> String {
        match self.target {
            Target::AtLeast(limit) => format!("≥ {}", self.show(limit)),
            Target::AtMost(limit) => format!("≤ {}", self.show(limit)),
        }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:<6} {:<58} {:>8} {:<10} {}",
            if self.is_met() { "met" } else { "MISSED" },
            self.name,
            self.shown_value(),
            self.shown_target(),
            self.basis
        )
    }
}

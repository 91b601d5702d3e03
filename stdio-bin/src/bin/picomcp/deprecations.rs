//! `picomcp deprecations`: the lifecycle table.

use std::fmt::Display;
use std::process::ExitCode;

use picomcp::json::Quoted;
use picomcp::lifecycle::{COMPILED_IN, DEPRECATED, Deprecation, REMOVED, Removal};

use crate::terminal;

/// List what MCP 2026-07-28 deprecates and what it has removed
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct Args {
    /// Print one JSON object
    #[cfg_attr(feature = "clap", arg(long))]
    pub json: bool,
}

pub fn run(args: Args) -> ExitCode {
    let table = if args.json { as_json() } else { as_text() };
    terminal::print(&table, ExitCode::SUCCESS)
}

/// The text of `--version`, which says which deprecated features this build contains.
pub fn version() -> &'static str {
    let features: Vec<_> = COMPILED_IN.iter().map(Deprecation::feature).collect();
    let list = if features.is_empty() {
        "none".into()
    } else {
        features.join(", ")
    };
    let version = env!("CARGO_PKG_VERSION");
    format!("{version}\ndeprecated features compiled in: {list}").leak()
}

/// A row from either half of the table.
#[derive(Clone, Copy, PartialEq)]
pub enum Row {
    Deprecated(&'static Deprecation),
    Removed(&'static Removal),
}

impl Row {
    pub fn title(self) -> &'static str {
        match self {
            Self::Deprecated(row) => row.title(),
            Self::Removed(row) => row.title(),
        }
    }

    pub fn migration(self) -> &'static str {
        match self {
            Self::Deprecated(row) => row.migration(),
            Self::Removed(row) => row.migration(),
        }
    }

    /// When the feature goes, or went.
    pub fn fate(self) -> String {
        match self {
            Self::Deprecated(row) => {
                let from = row.earliest_removal_date().map_or("", |_| "from ");
                format!(
                    "deprecated, may be removed {from}{}",
                    row.earliest_removal()
                )
            }
            Self::Removed(row) => format!("already gone in {}", row.removed_in()),
        }
    }

    /// The members of the row's JSON object, without braces, so that a finding can add its own.
    pub fn json_members(self) -> String {
        let (status, feature, proposal, dates) = match self {
            Self::Deprecated(row) => {
                let dates = format!(
                    r#""deprecatedIn":{},"earliestRemoval":{},"earliestRemovalDate":{}"#,
                    Quoted(row.deprecated_in()),
                    Quoted(row.earliest_removal()),
                    or_null(row.earliest_removal_date().map(Quoted)),
                );
                ("deprecated", row.feature(), Some(row.proposal()), dates)
            }
            Self::Removed(row) => {
                let date = format!(r#""removedIn":{}"#, Quoted(row.removed_in()));
                ("removed", row.feature(), row.proposal(), date)
            }
        };
        format!(
            r#""feature":{},"title":{},"status":"{status}","proposal":{},{dates},"migration":{}"#,
            Quoted(feature),
            Quoted(self.title()),
            or_null(proposal.map(Quoted)),
            Quoted(self.migration()),
        )
    }
}

/// A JSON array of values that display as JSON.
pub fn json_array(values: impl Iterator<Item = impl Display>) -> String {
    let values: Vec<_> = values.map(|value| value.to_string()).collect();
    format!("[{}]", values.join(","))
}

/// A value that displays as JSON, or `null`.
pub fn or_null(value: Option<impl Display>) -> String {
    value.map_or("null".into(), |value| value.to_string())
}

fn as_json() -> String {
    let object = |row: Row| format!("{{{}}}", row.json_members());
    format!(
        "{{\"deprecated\":{},\"removed\":{}}}\n",
        json_array(DEPRECATED.iter().map(Row::Deprecated).map(object)),
        json_array(REMOVED.iter().map(Row::Removed).map(object)),
    )
}

fn as_text() -> String {
    let entry = |row: Row, origin: String| {
        format!(
            "  {}{origin}: {}\n      {}.\n",
            row.title(),
            row.fate(),
            row.migration()
        )
    };
    let mut text = String::from("Deprecated, and still in MCP:\n");
    for row in DEPRECATED {
        let origin = format!(" ({}, {})", row.proposal(), row.deprecated_in());
        text += &entry(Row::Deprecated(row), origin);
    }
    text += "\nRemoved:\n";
    for row in REMOVED {
        let origin = row.proposal().map(|proposal| format!(" ({proposal})"));
        text += &entry(Row::Removed(row), origin.unwrap_or_default());
    }
    text
}

//! The tally of an audit, as text and as JSON.

use std::fmt;

use picomcp::json::Quoted;

use super::Sender;
use super::rules::{Sign, Usage};
use crate::deprecations::{Row, json_array, or_null};

/// A line of a capture, or of one direction of a live connection.
#[derive(Clone, Copy)]
pub struct Place {
    pub sender: Option<Sender>,
    pub line: u64,
}

impl Place {
    fn sender(self) -> Option<&'static str> {
        self.sender.map(|sender| match sender {
            Sender::Client => "client",
            Sender::Server => "server",
        })
    }

    fn json_members(self) -> String {
        let sender = or_null(self.sender().map(Quoted));
        format!(r#""firstLine":{},"firstSender":{sender}"#, self.line)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(sender) = self.sender() {
            write!(f, "{sender} ")?;
        }
        write!(f, "line {}", self.line)
    }
}

/// Every sign of one feature with one kind of usage.
struct Finding {
    row: Row,
    usage: Usage,
    count: u64,
    first: Place,
    evidence: Vec<&'static str>,
}

impl Finding {
    fn usage(&self) -> &'static str {
        match self.usage {
            Usage::Used => "used",
            Usage::Declared => "declared",
        }
    }

    fn is_deprecated(&self) -> bool {
        matches!(self.row, Row::Deprecated(_))
    }

    fn text(&self, separator: &str) -> String {
        [
            format!("{}: {}.", self.row.title(), self.row.fate()),
            format!(
                "It was {} {}, first on {}: {}.",
                self.usage(),
                plural(self.count, "time"),
                self.first,
                self.evidence.join(", ")
            ),
            format!("{}.", self.row.migration()),
        ]
        .join(separator)
    }

    fn json(&self) -> String {
        format!(
            r#"{{{},"usage":"{}","count":{},{},"evidence":{}}}"#,
            self.row.json_members(),
            self.usage(),
            self.count,
            self.first.json_members(),
            json_array(self.evidence.iter().copied().map(Quoted)),
        )
    }
}

/// The lines that could not be audited, with the cause of the first.
struct Unreadable {
    count: u64,
    first: Place,
    reason: String,
}

impl Unreadable {
    fn text(&self) -> String {
        let lines = plural(self.count, "unreadable line");
        format!(
            "{lines} not audited, first on {}: {}.",
            self.first, self.reason
        )
    }

    fn json(&self) -> String {
        let (place, reason) = (self.first.json_members(), Quoted(&self.reason));
        format!(r#"{{"count":{},{place},"reason":{reason}}}"#, self.count)
    }
}

/// What an audit has found so far. Its size depends on the table, not on the traffic.
#[derive(Default)]
pub struct Report {
    messages: u64,
    findings: Vec<Finding>,
    unreadable: Option<Unreadable>,
    announced_findings: usize,
    announced_unreadable: bool,
}

impl Report {
    pub fn add_message(&mut self, place: Place, signs: &[Sign]) {
        self.messages += 1;
        for &Sign {
            row,
            usage,
            evidence,
        } in signs
        {
            match self
                .findings
                .iter_mut()
                .find(|known| known.row == row && known.usage == usage)
            {
                Some(finding) => {
                    finding.count += 1;
                    if !finding.evidence.contains(&evidence) {
                        finding.evidence.push(evidence);
                    }
                }
                None => self.findings.push(Finding {
                    row,
                    usage,
                    count: 1,
                    first: place,
                    evidence: vec![evidence],
                }),
            }
        }
    }

    pub fn add_unreadable(&mut self, first: Place, reason: String) {
        self.unreadable
            .get_or_insert(Unreadable {
                count: 0,
                first,
                reason,
            })
            .count += 1;
    }

    pub fn uses_deprecated(&self) -> bool {
        self.findings
            .iter()
            .any(|finding| finding.is_deprecated() && finding.usage == Usage::Used)
    }

    pub fn nothing_was_readable(&self) -> bool {
        self.messages == 0 && self.unreadable.is_some()
    }

    /// One line for each thing that was seen for the first time since the last call.
    pub fn take_news(&mut self, json: bool) -> Vec<String> {
        let mut news = Vec::new();
        for finding in &self.findings[self.announced_findings..] {
            news.push(if json {
                format!(r#"{{"finding":{}}}"#, finding.json())
            } else {
                finding.text(" ")
            });
        }
        self.announced_findings = self.findings.len();
        if let Some(lines) = self
            .unreadable
            .as_ref()
            .filter(|_| !self.announced_unreadable)
        {
            news.push(if json {
                format!(r#"{{"unreadable":{}}}"#, lines.json())
            } else {
                lines.text()
            });
            self.announced_unreadable = true;
        }
        news
    }

    /// The whole report: uses before declarations, and within each, deprecated before removed.
    pub fn render(&self, json: bool) -> String {
        let mut findings: Vec<_> = self.findings.iter().collect();
        findings.sort_by_key(|finding| (finding.usage, !finding.is_deprecated()));
        if json {
            return format!(
                r#"{{"messages":{},"deprecatedUsed":{},"findings":{},"unreadable":{}}}"#,
                self.messages,
                self.uses_deprecated(),
                json_array(findings.into_iter().map(Finding::json)),
                or_null(self.unreadable.as_ref().map(Unreadable::json)),
            );
        }
        let mut parts = vec![format!(
            "{} in {}.",
            plural(findings.len() as u64, "finding"),
            plural(self.messages, "message")
        )];
        parts.extend(findings.iter().map(|finding| finding.text("\n    ")));
        parts.extend(self.unreadable.as_ref().map(Unreadable::text));
        if self.nothing_was_readable() {
            parts.push(
                "The audit needs UTF-8, with one whole JSON-RPC message on each line.".into(),
            );
        }
        parts.join("\n")
    }
}

fn plural(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

//! The tally of an audit, as text and as JSON.

use std::borrow::Cow;

use picomcp::json::Quoted;

use super::Sender;
use crate::deprecations::{Row, json_array, or_null};

/// A line of a capture, or of one direction of a live connection.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub sender: Option<Sender>,
    /// From 1, or 0 for a probe, whose traffic nobody has to look at.
    pub line: u64,
    /// How many messages had passed in both directions, which orders the findings.
    order: u64,
}

impl Place {
    pub const fn new(sender: Option<Sender>, line: u64) -> Self {
        Self {
            sender,
            line,
            order: 0,
        }
    }

    fn sender(self) -> Option<&'static str> {
        self.sender.map(|sender| match sender {
            Sender::Client => "client",
            Sender::Server => "server",
        })
    }

    fn json_members(self) -> String {
        let sender = or_null(self.sender().map(Quoted));
        let line = or_null(Some(self.line).filter(|&line| line > 0));
        format!(r#""firstLine":{line},"firstSender":{sender}"#)
    }

    /// The clause that follows a count.
    fn text(self) -> String {
        match (self.sender(), self.line) {
            (_, 0) => String::new(),
            (Some(sender), line) => format!(", first on {sender} line {line}"),
            (None, line) => format!(", first on line {line}"),
        }
    }
}

/// How far a peer depends on a feature.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    Used,
    /// Only offered to the other side.
    Declared,
}

/// One trace of a feature.
#[derive(Clone)]
pub struct Sign {
    pub place: Place,
    pub row: Row,
    pub usage: Usage,
    /// The method, field or capability that was seen. Never a peer's own text.
    pub evidence: Cow<'static, str>,
}

impl Sign {
    pub fn new(place: Place, row: impl Into<Row>, usage: Usage, evidence: &'static str) -> Self {
        Self {
            place,
            row: row.into(),
            usage,
            evidence: evidence.into(),
        }
    }
}

/// What `--deny` goes by.
pub enum Verdict {
    Pass,
    Fail,
    /// Nothing was found, but for this reason something may have been missed.
    Unknown(&'static str),
}

impl Verdict {
    fn name(&self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Unknown(_) => "unknown",
        }
    }

    pub fn text(&self) -> String {
        let reason = match self {
            Self::Pass => "no deprecated feature was used",
            Self::Fail => "a deprecated feature was used",
            Self::Unknown(reason) => reason,
        };
        format!("Verdict: {}, as {reason}.", self.name())
    }
}

/// Every sign of one feature with one kind of usage.
#[derive(Clone)]
struct Finding {
    row: Row,
    usage: Usage,
    count: u64,
    first: Place,
    evidence: Vec<Cow<'static, str>>,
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
                "It was {} {}{}: {}.",
                self.usage(),
                plural(self.count, "time"),
                self.first.text(),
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
            json_array(self.evidence.iter().map(|text| Quoted(text))),
        )
    }
}

/// The lines that could not be audited, with the cause of the first.
#[derive(Clone)]
struct Unreadable {
    count: u64,
    first: Place,
    reason: String,
}

impl Unreadable {
    fn text(&self) -> String {
        let lines = plural(self.count, "unreadable line");
        format!("{lines} not audited{}: {}.", self.first.text(), self.reason)
    }

    fn json(&self) -> String {
        let (place, reason) = (self.first.json_members(), Quoted(&self.reason));
        format!(r#"{{"count":{},{place},"reason":{reason}}}"#, self.count)
    }
}

/// What an audit has found so far. Its size depends on the table, not on the traffic.
#[derive(Clone, Default)]
pub struct Report {
    messages: u64,
    client_messages: u64,
    findings: Vec<Finding>,
    unreadable: Option<Unreadable>,
    announced_findings: usize,
    announced_unreadable: bool,
}

impl Report {
    /// Counts a message, and returns its place for the signs in it.
    pub fn add_message(&mut self, place: Place) -> Place {
        self.messages += 1;
        self.client_messages += u64::from(place.sender == Some(Sender::Client));
        self.in_order(place)
    }

    /// `place`, after all that has been counted.
    pub fn in_order(&self, place: Place) -> Place {
        Place {
            order: self.messages,
            ..place
        }
    }

    pub fn add(&mut self, sign: Sign) {
        let mut findings = self.findings.iter_mut();
        let Some(finding) = findings.find(|it| it.row == sign.row && it.usage == sign.usage) else {
            return self.findings.push(Finding {
                row: sign.row,
                usage: sign.usage,
                count: 1,
                first: sign.place,
                evidence: vec![sign.evidence],
            });
        };
        finding.count += 1;
        // A request's signs come late, with its response.
        let is_first = sign.place.order < finding.first.order;
        if is_first {
            finding.first = sign.place;
        }
        if !finding.evidence.contains(&sign.evidence) {
            let index = if is_first { 0 } else { finding.evidence.len() };
            finding.evidence.insert(index, sign.evidence);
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

    /// The features that were relied on.
    pub fn used(&self) -> impl Iterator<Item = Row> {
        let used = self.findings.iter().filter(|it| it.usage == Usage::Used);
        used.map(|finding| finding.row)
    }

    fn uses_deprecated(&self) -> bool {
        self.used().any(|row| matches!(row, Row::Deprecated(_)))
    }

    pub fn verdict(&self) -> Verdict {
        if self.uses_deprecated() {
            Verdict::Fail
        } else if self.unreadable.is_some() {
            Verdict::Unknown("some of the traffic was unreadable")
        } else if self.messages == 0 {
            Verdict::Unknown("there was no traffic")
        } else if self.messages == self.client_messages {
            Verdict::Unknown("the server sent nothing")
        } else {
            Verdict::Pass
        }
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

    /// Uses before declarations, and within each, deprecated before removed.
    fn sorted(&self) -> impl Iterator<Item = &Finding> {
        let mut findings: Vec<_> = self.findings.iter().collect();
        findings
            .sort_by_key(|finding| (finding.usage, !finding.is_deprecated(), finding.first.order));
        findings.into_iter()
    }

    /// The members of the JSON object, without braces, so that a probe can add its own.
    pub fn json_members(&self, verdict: &Verdict) -> String {
        format!(
            r#""messages":{},"deprecatedUsed":{},"findings":{},"unreadable":{},"verdict":"{}""#,
            self.messages,
            self.uses_deprecated(),
            json_array(self.sorted().map(Finding::json)),
            or_null(self.unreadable.as_ref().map(Unreadable::json)),
            verdict.name(),
        )
    }

    /// The text up to the verdict.
    pub fn paragraphs(&self) -> Vec<String> {
        let mut parts = vec![format!(
            "{} in {}.",
            plural(self.findings.len() as u64, "finding"),
            plural(self.messages, "message")
        )];
        parts.extend(self.sorted().map(|finding| finding.text("\n    ")));
        parts.extend(self.unreadable.as_ref().map(Unreadable::text));
        parts
    }

    pub fn render(&self, json: bool) -> String {
        if json {
            return format!("{{{}}}", self.json_members(&self.verdict()));
        }
        let mut parts = self.paragraphs();
        if self.messages == 0 && self.unreadable.is_some() {
            parts.push("The audit needs one whole JSON-RPC message on each line, in UTF-8 or, with a byte order mark, UTF-16.".into());
        }
        parts.push(self.verdict().text());
        parts.join("\n")
    }
}

pub fn plural(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

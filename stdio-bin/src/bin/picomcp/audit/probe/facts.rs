//! What a probe has learnt, as text and as JSON.

use picomcp::json::Quoted;
use serde_json::Value;

use super::{MODERN, excerpt};
use crate::audit::report::{Place, Verdict, plural};
use crate::audit::{Audit, Sender};
use crate::deprecations::{Row, json_array, or_null};

pub const PLACE: Place = Place::new(Some(Sender::Server), 0);

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    Hung,
    Ended,
    Flooded,
    Unauthorized,
    /// A list or a call failed, so what it would have shown is unknown.
    Refused,
    /// A signal is about to end this process, so no report shows this.
    Interrupted,
}

/// Something that kept the probe from seeing all that it wanted to.
pub struct Problem {
    pub fault: Fault,
    pub revision: &'static str,
    /// The latest request.
    pub method: &'static str,
    pub cause: String,
    /// The server's last lines.
    pub stderr: Vec<String>,
}

impl Problem {
    fn text(&self) -> String {
        let (method, revision, cause) = (self.method, self.revision, &self.cause);
        let mut text = format!("Problem at {method} in {revision}: {cause}.");
        for line in &self.stderr {
            text += &format!("\n    | {line}");
        }
        text
    }

    fn json(&self) -> String {
        let kind = match self.fault {
            Fault::Hung => "timeout",
            Fault::Ended | Fault::Interrupted => "closed",
            Fault::Flooded => "flood",
            Fault::Unauthorized => "unauthorized",
            Fault::Refused => "refused",
        };
        format!(
            r#"{{"kind":"{kind}","revision":"{}","method":"{}","cause":{},"stderr":{}}}"#,
            self.revision,
            self.method,
            Quoted(&self.cause),
            strings(&self.stderr),
        )
    }
}

#[derive(Default)]
pub struct Facts {
    pub audit: Audit,
    pub is_http: bool,
    server: Option<String>,
    /// Those that were served, in the order in which they were tried.
    pub revisions: Vec<String>,
    /// Why `server/discover` failed, and why the first `initialize` did.
    pub discover: Option<String>,
    pub initialize: Option<String>,
    /// A server that was slow to start cannot be told from one that ignores `server/discover`.
    pub has_discover_timed_out: bool,
    pub has_sessions: bool,
    pub has_event_ids: bool,
    /// The path of the HTTP+SSE stream.
    pub old_transport: Option<String>,
    /// Whether each header is enforced, if that could be told.
    pub headers: Vec<(&'static str, Option<bool>)>,
    pub tools_not_called: u64,
    /// Whether there are prompts or resources.
    pub has_content: bool,
    pub problems: Vec<Problem>,
    /// Whether every revision and transport was tried.
    pub is_complete: bool,
}

impl Facts {
    pub fn new(is_http: bool) -> Self {
        Self {
            is_http,
            ..Self::default()
        }
    }

    pub fn identify(&mut self, info: &Value) {
        if let (None, Some(name)) = (&self.server, info["name"].as_str()) {
            let version = info["version"].as_str().unwrap_or_default();
            self.server = Some(excerpt(format!("{name} {version}").trim_end()));
        }
    }

    pub fn is_modern(&self) -> bool {
        self.revisions.first().is_some_and(|first| first == MODERN)
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.audit.report.verdict(), Verdict::Fail)
    }

    pub fn verdict(&self) -> Verdict {
        if self.has_failed() {
            Verdict::Fail
        } else if self.revisions.is_empty() {
            Verdict::Unknown("no revision was served")
        } else if !self.problems.is_empty() {
            Verdict::Unknown("the probe met a problem")
        } else {
            self.audit.report.verdict()
        }
    }

    /// Whether a modern client without deprecated features is served in full, and the reason.
    fn readiness(&self) -> (Option<bool>, &'static str) {
        let mut used = self.audit.report.used();
        let obstacle = if self.revisions.is_empty() {
            return (None, "no revision was served");
        } else if self.has_discover_timed_out && !self.has_failed() {
            return (None, "server/discover was ignored or too slow");
        } else if !self.is_modern() && !self.has_discover_timed_out {
            "it does not serve that revision"
        } else if self.has_failed() {
            "it uses a deprecated feature"
        } else if self.discover.is_some() {
            "it does not answer server/discover"
        } else if used.any(|row| matches!(row, Row::Removed(_))) {
            "it uses a removed feature in that revision"
        } else if !self.headers_that_are(Some(false)).is_empty() {
            "it does not enforce the Mcp- headers"
        } else if let Verdict::Unknown(reason) = self.verdict() {
            return (None, reason);
        } else {
            return (Some(true), "far as the probe saw");
        };
        (Some(false), obstacle)
    }

    fn headers_that_are(&self, wanted: Option<bool>) -> String {
        let headers = self.headers.iter().filter(|(_, state)| *state == wanted);
        let names: Vec<_> = headers.map(|(name, _)| *name).collect();
        names.join(", ")
    }

    fn not_seen(&self) -> Vec<String> {
        let mut gaps = Vec::new();
        if !self.is_complete {
            gaps.push("what would have followed the problem".into());
        }
        if self.has_discover_timed_out {
            gaps.push(format!("whether a longer wait would have brought {MODERN}"));
        }
        if self.tools_not_called > 0 {
            let tools = plural(self.tools_not_called, "tool");
            gaps.push(format!("what {tools} would do if called (see --call)"));
        }
        if self.has_content {
            gaps.push("what getting a prompt or reading a resource would do".into());
        }
        gaps.push("what the server sends after more than a second".into());
        if self.is_http {
            gaps.push("authorization, and with it Dynamic Client Registration".into());
        }
        if self.is_http && self.is_modern() {
            let untold = self.headers_that_are(None);
            let comma = if untold.is_empty() { "" } else { ", " };
            gaps.push(format!("enforcement of {untold}{comma}Mcp-Param-*"));
        }
        gaps
    }

    pub fn render(&self, json: bool) -> String {
        match json {
            true => self.json(),
            false => self.text(),
        }
    }

    fn text(&self) -> String {
        let mut lines = Vec::new();
        let mut row = |name: &str, value: &str| lines.push(format!("{name:17}{value}"));
        if let Some(server) = &self.server {
            row("Server", server);
        }
        let revisions = self.revisions.join(", ");
        let is_served = !revisions.is_empty();
        row("Revisions", if is_served { &revisions } else { "none" });
        let discover = self.discover.as_deref().unwrap_or("answered");
        row("server/discover", discover);
        if let Some(refusal) = self.initialize.as_ref().filter(|_| !is_served) {
            row("initialize", refusal);
        }
        if self.is_http && is_served {
            row("Sessions", if self.has_sessions { "yes" } else { "no" });
            let (enforced, ignored) = (
                self.headers_that_are(Some(true)),
                self.headers_that_are(Some(false)),
            );
            let headers = match (&*enforced, &*ignored) {
                ("", "") if self.is_modern() => "not known".into(),
                ("", "") => format!("not checked, as they need {MODERN}"),
                (enforced, "") => format!("enforced: {enforced}"),
                (_, ignored) => format!("not enforced: {ignored}"),
            };
            row("Mcp- headers", &headers);
        }
        match &self.old_transport {
            Some(path) => row("HTTP+SSE", &format!("at {path}")),
            None if self.is_http && self.is_complete => row("HTTP+SSE", "not found"),
            None => {}
        }
        lines.push(String::new());
        lines.extend(self.audit.report.paragraphs());
        lines.extend(self.problems.iter().map(Problem::text));
        if is_served {
            lines.push(format!(
                "\nNot seen:\n    {}",
                self.not_seen().join("\n    ")
            ));
        }
        let (ready, reason) = self.readiness();
        let ready = ready.map_or("unknown", |ready| if ready { "yes" } else { "no" });
        lines.push(format!("\nReady for {MODERN}: {ready}, as {reason}."));
        lines.push(self.verdict().text());
        lines.join("\n")
    }

    fn json(&self) -> String {
        let http = self.is_http.then(|| {
            let header = |(name, state): &(_, _)| format!(r#""{name}":{}"#, or_null(*state));
            let headers: Vec<_> = self.headers.iter().map(header).collect();
            format!(
                r#"{{"sessions":{},"httpSse":{},"headersEnforced":{{{}}}}}"#,
                self.has_sessions,
                or_null(self.old_transport.as_deref().map(Quoted)),
                headers.join(","),
            )
        });
        format!(
            r#"{{{},"probe":{{"server":{},"revisions":{},"discover":{},"http":{},"problems":{},"notSeen":{},"ready":{}}}}}"#,
            self.audit.report.json_members(&self.verdict()),
            or_null(self.server.as_deref().map(Quoted)),
            strings(&self.revisions),
            self.discover.is_none(),
            or_null(http),
            json_array(self.problems.iter().map(Problem::json)),
            strings(&self.not_seen()),
            or_null(self.readiness().0),
        )
    }
}

fn strings(texts: &[String]) -> String {
    json_array(texts.iter().map(|text| Quoted(text)))
}

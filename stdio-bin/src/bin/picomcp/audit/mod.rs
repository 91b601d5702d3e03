//! `picomcp audit`: finds deprecated and removed features in any server's traffic.

mod capture;
mod lines;
mod message;
mod output;
#[cfg(feature = "probe")]
mod probe;
#[cfg_attr(not(unix), path = "process/portable.rs")]
#[cfg_attr(unix, path = "process/unix.rs")]
mod process;
mod proxy;
mod report;
mod requests;
mod rules;

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use picomcp::json::Value;

use crate::deprecations::Row;
use crate::terminal;
use lines::Line;
use message::Message;
use output::Output;
use report::{Place, Report, Sign, Usage, Verdict};
use rules::Rules;

const DENIED: u8 = 1;
const NOT_AUDITED: u8 = 2;
const USAGE: &str = if cfg!(feature = "probe") {
    "picomcp audit [OPTIONS] <FILE>
       picomcp audit [OPTIONS] -- <COMMAND>...
       picomcp audit [OPTIONS] --probe -- <COMMAND>...
       picomcp audit [OPTIONS] --probe --url <URL>"
} else {
    "picomcp audit [OPTIONS] <FILE>
       picomcp audit [OPTIONS] -- <COMMAND>..."
};

/// Find deprecated and removed MCP features in a capture, or in a running server's traffic
#[derive(clap::Args)]
#[command(override_usage = USAGE, group = clap::ArgGroup::new("traffic").required(true))]
pub struct Args {
    /// Captured JSON Lines or event streams, of either direction or both; `-` is stdin
    #[arg(group = "traffic")]
    file: Option<PathBuf>,

    /// A stdio server to run. Its bytes and exit status pass through; findings go to stderr
    #[arg(last = true, group = "traffic")]
    command: Vec<OsString>,

    /// Report in JSON
    #[arg(long)]
    json: bool,

    /// Exit 1 if a deprecated feature was used, and 2 if the traffic does not tell. A COMMAND that
    /// fails keeps its own status
    #[arg(long)]
    deny: bool,

    /// Write the report to this file. With a COMMAND, it is kept current while the server runs
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The longest line to examine; a longer one counts as unreadable
    #[arg(long, value_name = "BYTES", default_value_t = 16 << 20)]
    max_frame: usize,

    #[cfg(feature = "probe")]
    #[command(flatten)]
    probe: probe::Options,
}

pub fn run(args: Args) -> ExitCode {
    let status = match &args.file {
        #[cfg(feature = "probe")]
        _ if args.probe.enabled => probe::run(&args),
        Some(path) => audit_capture(path, &args),
        None => args.open_output().map(|output| proxy::run(&args, output)),
    };
    status.unwrap_or_else(not_audited)
}

fn not_audited(cause: String) -> ExitCode {
    terminal::note(format_args!("picomcp audit: {cause}"));
    ExitCode::from(NOT_AUDITED)
}

impl Args {
    fn open_output(&self) -> Result<Option<Output>, String> {
        self.output.as_deref().map(Output::create).transpose()
    }

    /// The exit status, unless a failed server has one of its own.
    fn status(&self, verdict: &Verdict) -> ExitCode {
        match verdict {
            Verdict::Fail if self.deny => ExitCode::from(DENIED),
            Verdict::Unknown(_) if self.deny => ExitCode::from(NOT_AUDITED),
            _ => ExitCode::SUCCESS,
        }
    }
}

/// Writes a finished report to `output` or stdout.
fn deliver(output: Option<Output>, report: String, status: ExitCode) -> Result<ExitCode, String> {
    match output {
        Some(output) => output.write(&report).map(|()| status),
        None => Ok(terminal::print(&(report + "\n"), status)),
    }
}

fn audit_capture(path: &Path, args: &Args) -> Result<ExitCode, String> {
    let name = terminal::escape(path.as_os_str().as_encoded_bytes());
    let audit = if path == "-" {
        capture::read(io::stdin(), args.max_frame)
    } else if let Some(Ok(output)) = args.output.as_deref().map(Path::canonicalize)
        && path.canonicalize().is_ok_and(|path| path == output)
    {
        return Err(format!("--output would overwrite the capture {name}"));
    } else {
        File::open(path).and_then(|file| capture::read(file, args.max_frame))
    };
    let audit = audit.map_err(|error| format!("cannot read {name}: {error}"))?;
    let report = audit.report();
    let status = args.status(&report.verdict());
    deliver(args.open_output()?, report.render(args.json), status)
}

/// Who sent a line. A capture does not say.
#[derive(Clone, Copy, PartialEq)]
enum Sender {
    Client,
    Server,
}

/// The state of one audit, which both directions share.
#[derive(Default)]
struct Audit {
    rules: Rules,
    report: Report,
}

impl Audit {
    fn line(&mut self, sender: Option<Sender>, line: Line<'_>) {
        let place = Place::new(sender, line.number);
        match line.text {
            Ok([]) => {}
            Ok(text) => self.text(place, text),
            Err(reason) => self.unreadable(place, reason),
        }
    }

    /// Examines the text of a message or a batch.
    fn text(&mut self, place: Place, text: &[u8]) {
        match message::parse(text, &mut Vec::new()) {
            Ok(value) => self.value(place, value),
            Err(error) => self.unreadable(place, format!("not JSON: {error}")),
        }
    }

    /// Examines a message or a batch.
    fn value(&mut self, place: Place, value: Value<'_>) {
        self.examine(place, value, &Some);
    }

    /// As [`value`](Self::value), but `edit` may change or drop each sign.
    fn examine(&mut self, place: Place, value: Value<'_>, edit: &dyn Fn(Sign) -> Option<Sign>) {
        let mut all_messages = true;
        let mut examine = |value| match Message::read(value) {
            Some(message) => {
                let place = self.report.add_message(place);
                let signs = self.rules.examine(place, message).into_iter();
                signs.filter_map(edit).for_each(|it| self.report.add(it));
            }
            None => all_messages = false,
        };
        match value.as_array() {
            // Revision 2025-03-26 allowed batches.
            Some(batch) if batch.clone().next().is_some() => batch.for_each(examine),
            _ => examine(value),
        }
        if !all_messages {
            self.unreadable(place, "not a JSON-RPC message".into());
        }
    }

    /// Records a feature that shows outside the messages, as in a transport.
    fn add(&mut self, place: Place, row: impl Into<Row>, usage: Usage, evidence: &'static str) {
        let place = self.report.in_order(place);
        self.report.add(Sign::new(place, row, usage, evidence));
    }

    fn unreadable(&mut self, place: Place, reason: String) {
        self.report.add_unreadable(place, reason);
    }

    /// The report as it stands. A request that nobody has refused counts as a use.
    fn report(&self) -> Report {
        let mut report = self.report.clone();
        self.rules.held().for_each(|sign| report.add(sign.clone()));
        report
    }
}

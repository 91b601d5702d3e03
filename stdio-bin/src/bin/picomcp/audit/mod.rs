//! `picomcp audit`: finds deprecated and removed features in any server's traffic.

mod lines;
#[cfg_attr(not(unix), path = "process/portable.rs")]
#[cfg_attr(unix, path = "process/unix.rs")]
mod process;
mod proxy;
mod report;
mod rules;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::terminal;
use lines::{Line, Lines};
use report::{Place, Report};
use rules::Rules;

const DENIED: u8 = 1;
const NOT_AUDITED: u8 = 2;

/// Find deprecated and removed MCP features in a capture, or in a running server's traffic
#[derive(clap::Args)]
#[command(
    override_usage = "picomcp audit [OPTIONS] <FILE>\n       picomcp audit [OPTIONS] -- <COMMAND>...",
    group = clap::ArgGroup::new("traffic").required(true)
)]
pub struct Args {
    /// Captured JSON Lines of either direction or both; `-` is stdin
    #[arg(group = "traffic")]
    file: Option<PathBuf>,

    /// A stdio server to run. Its bytes and exit status pass through; findings go to stderr
    #[arg(last = true, group = "traffic")]
    command: Vec<OsString>,

    /// Report in JSON
    #[arg(long)]
    json: bool,

    /// Exit 1 if a deprecated feature was used. A COMMAND that fails keeps its own status
    #[arg(long)]
    deny: bool,

    /// The longest line to examine; a longer one counts as unreadable
    #[arg(long, value_name = "BYTES", default_value_t = 16 << 20)]
    max_frame: usize,
}

pub fn run(args: Args) -> ExitCode {
    match &args.file {
        Some(path) => audit_capture(path, &args),
        None => proxy::run(&args),
    }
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
    fn examine(&mut self, sender: Option<Sender>, line: Line<'_>) {
        let place = Place {
            sender,
            line: line.number,
        };
        let value = line.text.and_then(|text| {
            picomcp::json::parse(text).map_err(|error| format!("not JSON: {error}"))
        });
        let value = match value {
            Ok(value) => value,
            Err(reason) => return self.report.add_unreadable(place, reason),
        };
        let mut all_messages = true;
        let mut examine = |message| match self.rules.examine(sender, message) {
            Some(signs) => self.report.add_message(place, &signs),
            None => all_messages = false,
        };
        match value.as_array() {
            // Revision 2025-03-26 allowed batches.
            Some(batch) if batch.clone().next().is_some() => batch.for_each(examine),
            _ => examine(value),
        }
        if !all_messages {
            self.report
                .add_unreadable(place, "not a JSON-RPC message".into());
        }
    }

    /// The exit status, unless a failed server has one of its own.
    fn verdict(&self, args: &Args) -> ExitCode {
        if args.deny && self.report.uses_deprecated() {
            ExitCode::from(DENIED)
        } else if args.deny && self.report.nothing_was_readable() {
            ExitCode::from(NOT_AUDITED)
        } else {
            ExitCode::SUCCESS
        }
    }
}

fn audit_capture(path: &Path, args: &Args) -> ExitCode {
    let audit = if path == "-" {
        read_capture(io::stdin(), args)
    } else {
        File::open(path).and_then(|file| read_capture(file, args))
    };
    match audit {
        Ok(audit) => terminal::print(
            &(audit.report.render(args.json) + "\n"),
            audit.verdict(args),
        ),
        Err(error) => {
            let path = terminal::escape(path.as_os_str().as_encoded_bytes());
            terminal::note(format_args!("picomcp audit: cannot read {path}: {error}"));
            ExitCode::from(NOT_AUDITED)
        }
    }
}

fn read_capture(mut capture: impl Read, args: &Args) -> io::Result<Audit> {
    let mut audit = Audit::default();
    let mut lines = Lines::new(args.max_frame, |line| audit.examine(None, line));
    io::copy(&mut capture, &mut lines)?;
    lines.finish();
    Ok(audit)
}

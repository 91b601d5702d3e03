//! `picomcp audit --probe`: plays the client, to provoke what a server would otherwise keep back.

mod answers;
mod facts;
mod http;
mod session;
mod survey;

use std::process::ExitCode;
use std::time::Duration;

use serde_json::{Map, Value};

use super::{Args, NOT_AUDITED};
use crate::connection::MODERN;
use crate::connection::{self, Header};
use facts::Facts;

#[derive(clap::Args)]
#[command(next_help_heading = "Probe")]
#[group(id = "probing", requires = "probe", conflicts_with = "file")]
pub struct Options {
    /// Play the client in every revision, and report whether the server is ready for 2026-07-28
    #[arg(id = "probe", long)]
    pub enabled: bool,

    /// Probe this HTTP endpoint instead of a COMMAND
    #[arg(long, group = "traffic")]
    url: Option<String>,

    /// Add a header to every HTTP request
    #[arg(long = "header", value_name = "NAME: VALUE", value_parser = connection::header)]
    #[arg(requires = "url", conflicts_with = "command")]
    headers: Vec<Header>,

    /// Call this tool, once in each era, as in `ping` or `add={"a":1,"b":2}`. May be repeated
    #[arg(long = "call", value_name = "TOOL[=JSON]", value_parser = Call::parse)]
    calls: Vec<Call>,

    /// How long the server has on each connection to start and to give all its answers
    #[arg(long, value_name = "SECONDS", default_value_t = 10)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
}

impl Options {
    fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout.into())
    }
}

#[derive(Clone)]
struct Call {
    tool: String,
    arguments: Value,
}

impl Call {
    fn parse(text: &str) -> Result<Self, String> {
        let (tool, arguments) = text.split_once('=').unwrap_or((text, "{}"));
        match serde_json::from_str(arguments) {
            Ok(arguments @ Value::Object(_)) => Ok(Self {
                tool: tool.into(),
                arguments,
            }),
            Ok(_) => Err("the arguments must be a JSON object".into()),
            Err(error) => Err(format!("the arguments are not JSON: {error}")),
        }
    }
}

pub fn run(args: &Args) -> Result<ExitCode, String> {
    let output = args.open_output()?;
    let mut facts = Facts::new(args.probe.url.is_some());
    let outcome = survey::run(args, &mut facts);
    connection::reraise();
    outcome?;
    let status = match facts.revisions.is_empty() && !facts.has_failed() {
        true => ExitCode::from(NOT_AUDITED),
        false => args.status(&facts.verdict()),
    };
    super::deliver(output, facts.render(args.json), status)
}

fn empty_object() -> Value {
    Value::Object(Map::new())
}

/// A peer's text, cut short and made safe to show.
fn excerpt(text: &str) -> String {
    const LONGEST: usize = 200;
    crate::terminal::escape(&text.as_bytes()[..text.floor_char_boundary(LONGEST)])
}

//! `picomcp serve`: the example server.

#[cfg(any(
    feature = "deprecated-logging",
    feature = "deprecated-roots",
    feature = "deprecated-sampling"
))]
mod deprecated;
#[cfg(feature = "scratchpad")]
mod scratchpad;
#[cfg(feature = "scratchpad")]
mod waits;

use crate::{listen, terminal};
use picomcp::{Server, Tools};
use picomcp_stdio::{Event, Stdio};
use std::io::{self, IsTerminal};
use std::process::ExitCode;

pub const FRAME_LIMITS: std::ops::RangeInclusive<i64> = 256..=1 << 30;

#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct Args {
    /// Refuse requests longer than this
    #[cfg_attr(feature = "clap", arg(long, value_name = "BYTES", default_value_t = Stdio::DEFAULT_MAX_FRAME as u32))]
    #[cfg_attr(feature = "clap", arg(value_parser = clap::value_parser!(u32).range(FRAME_LIMITS)))]
    pub max_frame: u32,
    #[cfg_attr(feature = "clap", command(flatten))]
    pub listen: listen::Args,
}

#[derive(Tools)]
enum Tool<'a> {
    /// Returns the text unchanged.
    #[tool(read_only)]
    Echo { text: &'a str },
    /// Adds two 32-bit integers.
    #[tool(read_only)]
    Add { a: i32, b: i32 },
    #[cfg(feature = "scratchpad")]
    #[tool(flatten)]
    Scratchpad(scratchpad::Tool<'a>),
    /// Lists roots, asks for a sample and logs, as far as those features are compiled in.
    #[cfg(any(
        feature = "deprecated-logging",
        feature = "deprecated-roots",
        feature = "deprecated-sampling"
    ))]
    UseDeprecated,
}

const BASIC: Server = Server::new("picomcp", env!("CARGO_PKG_VERSION")).tools(Tool::LIST);
#[cfg(feature = "scratchpad")]
static SERVER: Server = scratchpad::offer(BASIC);
#[cfg(not(feature = "scratchpad"))]
static SERVER: Server = BASIC;

pub fn run(args: Args) -> ExitCode {
    let is_on_stdio = args.listen.http.is_none();
    let stdio = Stdio::new().max_frame(args.max_frame as usize);
    let stdio = match args.listen.bind() {
        #[cfg(feature = "http")]
        Ok(Some(listener)) => stdio.http(listener),
        Ok(None) => stdio,
        Err(cause) => return fail(cause),
    };
    if is_on_stdio && io::stdin().is_terminal() {
        terminal::note(
            "picomcp: waiting for MCP requests on stdin, one a line. Ctrl-D ends; `picomcp --help` says more.",
        );
    }
    #[cfg(feature = "scratchpad")]
    let (stdio, mut pad) = scratchpad::Scratchpad::on(stdio);
    let outcome = stdio.run(&SERVER, move |event| match event {
        Event::Call(reply) => match reply.request().parse::<Tool>() {
            Some(Tool::Echo { text }) => reply.send(text),
            Some(Tool::Add { a, b }) => reply.send(i64::from(a) + i64::from(b)),
            #[cfg(feature = "scratchpad")]
            Some(Tool::Scratchpad(tool)) => pad.call(tool, reply),
            #[cfg(any(
                feature = "deprecated-logging",
                feature = "deprecated-roots",
                feature = "deprecated-sampling"
            ))]
            Some(Tool::UseDeprecated) => deprecated::call(reply),
            None => Ok(()),
        },
        #[cfg(feature = "scratchpad")]
        event => pad.handle(event),
        #[cfg(not(feature = "scratchpad"))]
        _ => Ok(()),
    });
    outcome.map_or_else(fail, |()| ExitCode::SUCCESS)
}

fn fail(cause: impl std::fmt::Display) -> ExitCode {
    terminal::note(format_args!("picomcp: {cause}"));
    ExitCode::from(2)
}

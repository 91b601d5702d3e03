//! The command line of a build with neither `audit` nor `bridge`.
//!
//! A package's library and command share their features. Reading these few options by hand lets a
//! program use the library without building clap, while those same features install the command.

use crate::{deprecations, listen, serve, terminal};
use picomcp_stdio::Stdio;
use std::process::ExitCode;

const HELP: &str = "\
A tiny Model Context Protocol server

Usage: picomcp [serve] [--max-frame <BYTES>] [--http [<ADDRESS>]]
       picomcp deprecations [--json]

  serve                Serve example tools on stdin and stdout (the default)
  --max-frame <BYTES>  Refuse requests longer than this [default: 4194304]
  --http [<ADDRESS>]   Listen at a port or at IP:PORT instead of stdio
  deprecations         List what MCP 2026-07-28 deprecates and what it has removed
  --json               Print one JSON object
  -h, --help           Print help
  -V, --version        Print version
";

pub fn run() -> ExitCode {
    let words = Vec::from_iter(
        std::env::args_os()
            .skip(1)
            .map(|word| word.to_string_lossy().into_owned()),
    );
    let words = Vec::from_iter(words.iter().flat_map(|word| word.splitn(2, '=')));
    let (words, listen) = match &words[..] {
        [rest @ .., "--http"] => (rest, listen::Args::at(listen::DEFAULT_ADDRESS)),
        [rest @ .., "--http", address] if !address.starts_with('-') => {
            (rest, listen::Args::at(address))
        }
        words => (words, listen::Args::default()),
    };
    match *words {
        ["help", ..] | [.., "-h" | "--help"] => terminal::print(HELP, ExitCode::SUCCESS),
        ["-V" | "--version"] => terminal::print(
            &format!("picomcp {}\n", deprecations::version()),
            ExitCode::SUCCESS,
        ),
        [] | ["serve"] => serve::run(serve::Args {
            max_frame: Stdio::DEFAULT_MAX_FRAME as u32,
            listen,
        }),
        ["--max-frame", bytes] | ["serve", "--max-frame", bytes] => match bytes.parse() {
            Ok(max_frame) if serve::FRAME_LIMITS.contains(&i64::from(max_frame)) => {
                serve::run(serve::Args { max_frame, listen })
            }
            _ => refuse(format_args!(
                "--max-frame takes {:?}, not {bytes:?}",
                serve::FRAME_LIMITS
            )),
        },
        ["deprecations"] => deprecations::run(deprecations::Args { json: false }),
        ["deprecations", "--json"] => deprecations::run(deprecations::Args { json: true }),
        _ => refuse(format_args!("unexpected arguments {words:?}")),
    }
}

fn refuse(cause: std::fmt::Arguments<'_>) -> ExitCode {
    terminal::note(format_args!(
        "error: {cause}\n\nFor more information, try '--help'."
    ));
    ExitCode::from(2)
}

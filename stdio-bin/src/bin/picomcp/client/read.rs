//! `picomcp read`.

use std::process::ExitCode;

use serde_json::json;

use super::failure::{self, Failure};
use super::options::Server;
use super::output::{Output, Part};
use super::questions::Answers;
use super::session::Session;
use super::text::{items_of, nearest, str_of};
use super::{handshake, pages, rounds};

/// What each era answers for a resource that does not exist.
const NOT_FOUND: [i64; 2] = [-32602, -32002];

/// Print a resource of any server
#[derive(clap::Args)]
#[command(
    override_usage = "picomcp read [OPTIONS] <URI> <--url URL | --port PORT | --usb IDS | --tcp ADDRESS | -- COMMAND...>"
)]
pub struct Args {
    /// The resource's URI (see `picomcp list`)
    uri: String,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    answers: Answers,
    #[command(flatten)]
    server: Server,
}

pub fn run(args: Args) -> ExitCode {
    handshake::run(&args.server, &args.answers, &|session| read(&args, session))
}

fn read(args: &Args, session: &mut Session<'_>) -> Result<(), Failure> {
    args.output.check()?;
    let uri = args.uri.as_str();
    let reply = match rounds::complete(session, "resources/read", &json!({"uri": uri})) {
        Err(Failure::Refused(error)) if NOT_FOUND.iter().any(|&code| error["code"] == code) => {
            let mut cause = failure::describe(&error);
            let listed = pages::fetch(session, pages::RESOURCES, None).unwrap_or_default();
            let uris = Vec::from_iter(listed.iter().map(|resource| str_of(&resource["uri"])));
            if let Some(nearest) = nearest(uri, &uris).filter(|&nearest| nearest != uri) {
                cause += &format!("\nDid you mean `{nearest}`?");
            }
            return Err(Failure::Failed(cause));
        }
        reply => reply?,
    };
    let mut parts = Vec::new();
    for contents in items_of(&reply.json["contents"]) {
        parts.push(Part::new(contents)?);
    }
    args.output.write(&reply, parts, true)
}

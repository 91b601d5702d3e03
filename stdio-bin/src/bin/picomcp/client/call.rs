//! `picomcp call`.

use std::process::ExitCode;

use serde_json::{Value, json};

use super::arguments::{self, Argument};
use super::failure::Failure;
use super::options::Server;
use super::output::{self, Output, Part};
use super::questions::Answers;
use super::schema::Schema;
use super::session::Session;
use super::text::{items_of, str_of, unknown};
use super::{handshake, pages, rounds};
use crate::connection;

/// Call a tool of any server, and print the result
#[derive(clap::Args)]
#[command(
    override_usage = "picomcp call [OPTIONS] <TOOL> [NAME=VALUE]... <--url URL | --port PORT | --usb IDS | --tcp ADDRESS | -- COMMAND...>"
)]
pub struct Args {
    /// The tool's name (see `picomcp list`)
    tool: String,
    /// Typed by the tool's schema. Arrays and objects are JSON, @FILE reads a file, and NAME:=JSON sends any JSON
    #[arg(value_name = "NAME=VALUE", value_parser = Argument::parse)]
    arguments: Vec<Argument>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    answers: Answers,
    #[command(flatten)]
    server: Server,
}

pub fn run(args: Args) -> ExitCode {
    handshake::run(&args.server, &args.answers, &|session| call(&args, session))
}

fn call(args: &Args, session: &mut Session<'_>) -> Result<(), Failure> {
    args.output.check()?;
    // A legacy server over HTTP may ask its questions on a stream of their own.
    if let Some(stream) = session
        .connection
        .request("GET", None)
        .filter(|_| !session.is_modern)
    {
        session.connection.send_request(stream);
    }
    let name = args.tool.as_str();
    let tools = pages::fetch(session, pages::TOOLS, Some(name))?;
    let Some(tool) = tools.iter().find(|tool| tool["name"] == name) else {
        let names = Vec::from_iter(tools.iter().map(|tool| str_of(&tool["name"])));
        return Err(Failure::Usage(unknown("tool", name, &names)));
    };
    session.input_schema = tool["inputSchema"].clone();
    if session.is_modern && args.server.is_http() {
        connection::check_mirrors(&session.input_schema).map_err(Failure::Broken)?;
    }

    let schema = Schema::new(&tool["inputSchema"]);
    let mut params = json!({"name": name});
    params["arguments"] = arguments::object(&args.arguments, &schema, args.server.max_frame)
        .map_err(|cause| Failure::Usage(format!("{cause}\nUsage: {name}{}", schema.usage())))?;
    if !session.is_modern && tool["execution"]["taskSupport"] == "required" {
        params["task"] = json!({});
    }
    let reply = rounds::complete(session, "tools/call", &params)?;

    let mut parts = Vec::new();
    for block in items_of(&reply.json["content"]) {
        parts.push(Part::new(block)?);
    }
    if let (true, Some(structured)) = (parts.is_empty(), reply.json.get("structuredContent")) {
        parts.push(Part::Text(Value::to_string(structured)));
    }
    if reply.json["isError"] != true {
        return args.output.write(&reply, parts, false);
    }
    args.output.write_failure(&reply)?;
    let cause = format!("{name} failed: {}", output::lines(&parts));
    Err(Failure::Failed(cause.trim_end().into()))
}

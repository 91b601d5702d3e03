//! `picomcp list`.

use std::process::ExitCode;

use serde_json::{Value, json};

use super::failure::Failure;
use super::options::Server;
use super::pages::{self, List};
use super::questions::Answers;
use super::schema::Schema;
use super::session::Session;
use super::text::{bare, items_of, one_line, printable, str_of};
use super::{handshake, output, progress};
use crate::connection;

/// List the tools, resources and prompts of any server
#[derive(clap::Args)]
#[command(
    override_usage = "picomcp list [OPTIONS] <--url URL | --port PORT | --usb IDS | --tcp ADDRESS | -- COMMAND...>"
)]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    server: Server,
}

/// Gives an item's first line, and a note on each of its arguments.
type Describe = fn(&Value, &mut Vec<String>) -> String;

const SECTIONS: [(&str, List, Describe); 4] = [
    ("Tools", pages::TOOLS, tool),
    ("Resources", pages::RESOURCES, resource),
    ("Resource templates", pages::TEMPLATES, resource),
    ("Prompts", pages::PROMPTS, prompt),
];

pub fn run(args: Args) -> ExitCode {
    handshake::run(&args.server, &Answers::default(), &|session| {
        list(&args, session)
    })
}

fn list(args: &Args, session: &mut Session<'_>) -> Result<(), Failure> {
    let mut all = json!({"protocolVersion": session.version.as_str()});
    all["serverInfo"] = session.info.clone();
    all["capabilities"] = session.capabilities.clone();
    all["instructions"] = session.instructions.clone();
    for (_, list, _) in SECTIONS {
        let mut items = pages::fetch(session, list, None)?;
        if session.is_modern && args.server.is_http() {
            items.retain(is_callable_over_http);
        }
        all[list.member] = items.into();
    }
    if args.json {
        return output::print(format!("{all}\n").as_bytes());
    }

    let name = format!("{} {}", session.name(), str_of(&session.info["version"]));
    let mut text = format!("{} (MCP {})\n", one_line(name.trim()), session.version);
    for (heading, list, describe) in SECTIONS {
        for (index, item) in items_of(&all[list.member]).iter().enumerate() {
            if index == 0 {
                text += &format!("\n{heading}\n");
            }
            let mut notes = Vec::new();
            text += &format!("  {}\n", one_line(&describe(item, &mut notes)));
            let description = item["description"]
                .as_str()
                .unwrap_or(str_of(&item["title"]));
            for line in printable(description)
                .lines()
                .filter(|line| !line.trim().is_empty())
            {
                text += &format!("      {}\n", line.trim());
            }
            for note in notes {
                text += &format!("      {}\n", one_line(&note));
            }
        }
    }
    output::print(text.as_bytes())
}

fn is_callable_over_http(tool: &Value) -> bool {
    let checked = connection::check_mirrors(&tool["inputSchema"]);
    if let Err(cause) = &checked {
        progress::note(&one_line(&format!(
            "picomcp: the tool {} is left out: {cause}",
            tool["name"]
        )));
    }
    checked.is_ok()
}

fn tool(tool: &Value, notes: &mut Vec<String>) -> String {
    let schema = Schema::new(&tool["inputSchema"]);
    for property in schema.properties() {
        let mut note = String::from(str_of(property.schema.get("description")));
        if let Some(default) =
            Some(property.schema.get("default")).filter(|default| !default.is_null())
        {
            note += &format!(" [default: {}]", bare(default));
        }
        if !note.is_empty() {
            notes.push(format!("{}: {}", property.name, note.trim()));
        }
    }
    let hint = match &tool["annotations"] {
        hints if hints["readOnlyHint"] == true => "  (read-only)",
        hints if hints["destructiveHint"] == true => "  (destructive)",
        _ => "",
    };
    format!("{}{}{hint}", str_of(&tool["name"]), schema.usage())
}

fn resource(resource: &Value, _: &mut Vec<String>) -> String {
    let uri = str_of(resource.get("uriTemplate").unwrap_or(&resource["uri"]));
    match str_of(&resource["mimeType"]) {
        "" => uri.into(),
        kind => format!("{uri}  ({kind})"),
    }
}

fn prompt(prompt: &Value, notes: &mut Vec<String>) -> String {
    let mut line = String::from(str_of(&prompt["name"]));
    for argument in items_of(&prompt["arguments"]) {
        let name = str_of(&argument["name"]);
        line += &match argument["required"] == true {
            true => format!(" {name}"),
            false => format!(" [{name}]"),
        };
        if let Some(description) = argument["description"].as_str() {
            notes.push(format!("{name}: {description}"));
        }
    }
    line
}

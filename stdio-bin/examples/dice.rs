//! An MCP App: hosts with that extension show the tool's result in a page of HTML, and others as text.

use picomcp::{
    Content, Contents, Describe, RawObject, Resource, Server, Structured, Tools, WithContent,
};
use picomcp_stdio::{Event, Stdio};
use std::hash::{BuildHasher, RandomState};

#[derive(Tools)]
enum Dice {
    /// Rolls a die.
    #[tool(output = Roll, meta = r#"{"ui": {"resourceUri": "ui://dice/view"}}"#)]
    Roll,
}

#[derive(Describe, serde::Serialize)]
struct Roll {
    pips: u8,
}

const VIEW: &str = "ui://dice/view";
const HTML: &str = "text/html;profile=mcp-app";
const LOOK: RawObject = RawObject::new(r#"{"ui": {"prefersBorder": true}}"#).unwrap();
const APPS: RawObject = RawObject::new(r#"{"io.modelcontextprotocol/ui": {}}"#).unwrap();

static SERVER: Server = Server::new("dice", "1.0.0")
    .extensions(&APPS)
    .tools(Dice::LIST)
    .resources(&[Resource::new(VIEW, "view").mime_type(HTML).meta(&LOOK)]);

fn main() -> std::io::Result<()> {
    Stdio::new().run(&SERVER, |event| match event {
        Event::Call(reply) => {
            let pips = 1 + (RandomState::new().hash_one(()) % 6) as u8;
            let words = format!("The die shows {pips}.");
            reply.send(WithContent(
                Structured(Roll { pips }),
                &[Content::text(&words)],
            ))
        }
        Event::Read(reply) => {
            let page = Contents::text(VIEW, include_str!("dice.html"));
            reply.send(page.mime_type(HTML).meta(&LOOK))
        }
        _ => Ok(()),
    })
}

//! Tools that answer in one round.

use crate::media::{PNG, WAV};
use crate::{HUB, Reply, Sent, pump};
use picomcp::kind::Call;
use picomcp::{Change, Content, Contents, Failure, Progress, Tools, json};
use std::thread;
use std::time::Duration;

/// What the scenarios want between two notifications.
pub const PAUSE: Duration = Duration::from_millis(50);

#[derive(Tools)]
pub enum Plain<'a> {
    /// Gives a text.
    TestSimpleText,
    /// Gives a picture.
    TestImageContent,
    /// Gives a sound.
    TestAudioContent,
    /// Gives a resource with its contents.
    TestEmbeddedResource,
    /// Gives a text, a picture and a resource.
    TestMultipleContentTypes,
    /// Always fails.
    TestErrorHandling,
    /// Reports its progress three times.
    TestToolWithProgress,
    /// Logs three messages, if Logging is compiled in and the client wants them.
    TestToolWithLogging,
    /// The same, under the name that the stateless scenario calls.
    TestLoggingTool,
    /// Runs until it is cancelled.
    RunPump,
    /// Announces that the list of tools changed.
    TestTriggerToolChange,
    /// Announces that the list of prompts changed.
    TestTriggerPromptChange,
    /// Repeats an argument that also travels as a header.
    TestCustomHeader {
        #[schema(header = "Region")]
        region: &'a str,
    },
    /// Repeats arguments whose schema uses the wider vocabulary of JSON Schema 2020-12.
    #[tool(name = "json_schema_2020_12_tool", input_schema = include_str!("contact.json"))]
    Contact(json::Value<'a>),
}

pub fn call(tool: Plain<'_>, mut reply: Reply<'_, Call>) -> Sent {
    match tool {
        Plain::TestSimpleText => reply.send("This is a simple text response for testing."),
        Plain::TestImageContent => reply.send(Content::image("image/png", PNG)),
        Plain::TestAudioContent => reply.send(Content::audio("audio/wav", WAV)),
        Plain::TestEmbeddedResource => {
            let text = "This is an embedded resource content.";
            let contents = Contents::text("test://embedded-resource", text);
            reply.send(Content::embedded(contents.mime_type("text/plain")))
        }
        Plain::TestMultipleContentTypes => {
            let text = r#"{"test":"data","value":123}"#;
            let contents = Contents::text("test://mixed-content-resource", text);
            reply.send([
                Content::text("Multiple content types test:"),
                Content::image("image/png", PNG),
                Content::embedded(contents.mime_type("application/json")),
            ])
        }
        Plain::TestErrorHandling => reply.send(Failure(
            "This tool intentionally returns an error for testing",
        )),
        Plain::TestToolWithProgress => {
            for done in [0, 50, 100] {
                reply.notify(Progress::new(done).total(100))?;
                thread::sleep(PAUSE);
            }
            reply.send("Finished.")
        }
        Plain::TestToolWithLogging | Plain::TestLoggingTool => {
            #[cfg(feature = "deprecated")]
            crate::deprecated::log(&mut reply)?;
            reply.send("Finished.")
        }
        Plain::RunPump => {
            pump::start(reply);
            Ok(())
        }
        Plain::TestTriggerToolChange => announce(Change::Tools, reply),
        Plain::TestTriggerPromptChange => announce(Change::Prompts, reply),
        Plain::TestCustomHeader { region } => reply.send(region),
        Plain::Contact(arguments) => reply.send(format_args!("{arguments}")),
    }
}

fn announce(change: Change<'_>, reply: Reply<'_, Call>) -> Sent {
    HUB.announce(change);
    reply.send("Announced.")
}

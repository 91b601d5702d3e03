//! A server whose tools let the input do all that an application can.

use embedded_io::Write;
use picomcp::blocking::{Connection, Event, Reply};
use picomcp::{
    Argument, Ask, Change, Describe, Error, Hub, Progress, Prompt, Question, Resource, Seal,
    Server, Structured, Suggestions, Template, Ticket, Tools, kind,
};
use serde::{Deserialize, Serialize};

/// The tools whose answer may wait for later frames.
pub const LINGERING: [&str; 4] = ["slow", "confirm", "sealed", "wizard"];

#[derive(Tools)]
enum Tool<'a> {
    Echo {
        text: &'a str,
    },
    /// Streams the text in parts that cut characters, and may then fail.
    Stream {
        text: &'a str,
        fails: Option<bool>,
    },
    #[tool(output = Report)]
    Report {
        text: &'a str,
        value: f32,
    },
    /// Is deferred.
    Slow,
    /// Answers a deferred call, whatever has become of it.
    Finish {
        call: Option<u8>,
    },
    /// Reports the progress of one.
    Nudge {
        call: Option<u8>,
    },
    /// Announces a change to that resource, or else to the lists.
    Announce {
        uri: Option<&'a str>,
    },
    Confirm,
    Sealed,
    /// Asks two questions, and then a third with the text as its state.
    Wizard {
        text: &'a str,
    },
    /// Drops its reply.
    Forget,
}

#[derive(Describe, Serialize)]
struct Report<'a> {
    text: &'a str,
    value: f32,
}

#[derive(Describe, Deserialize)]
struct Setup {
    #[expect(dead_code, reason = "only its validation matters")]
    speed: u8,
}

pub static SERVER: Server = Server::new("fuzz", "1")
    .tools(Tool::LIST)
    .resources(&[Resource::new("a://b", "b")])
    .templates(&[Template::new("a://{x}/{y}", "xy")])
    .prompts(&[Prompt::new("p").arguments(&[Argument::required("x"), Argument::optional("y")])])
    .completions()
    .page_size(2);

/// What is to be done to a deferred call once the reply in hand has gone.
#[derive(Clone, Copy)]
enum Errand {
    Finish(Option<u8>),
    Nudge(Option<u8>),
}

pub struct Application<'h> {
    hub: &'h Hub<4, 1>,
    seal: Seal<'static>,
    /// Stale ones are kept, and used.
    tickets: Vec<Ticket>,
    errand: Option<Errand>,
    progress: u32,
}

impl<'h> Application<'h> {
    pub fn new(hub: &'h Hub<4, 1>) -> Self {
        Self {
            hub,
            seal: Seal::new(&[7; 32]),
            tickets: Vec::new(),
            errand: None,
            progress: 0,
        }
    }

    pub fn step<Io: Write>(&mut self, connection: &mut Connection<'_, Io>) -> Result<(), Error> {
        match connection.next(&SERVER)? {
            Some(Event::Call(reply)) => self.call(reply)?,
            Some(Event::Read(reply)) => {
                let request = reply.request();
                reply.send(request.variable("y", &mut [0; 16]).unwrap_or(request.uri()))?;
            }
            Some(Event::Prompt(reply)) => {
                let text = reply.request().argument("x").expect("a required argument");
                reply.send(text)?;
            }
            Some(Event::Complete(reply)) => reply.send(Suggestions::matching(&["a", "ab", "é"]))?,
            _ => {}
        }
        let Some(errand @ (Errand::Finish(call) | Errand::Nudge(call))) = self.errand.take() else {
            return Ok(());
        };
        let ticket = self.tickets.get(usize::from(call.unwrap_or(0)));
        let Some(mut reply) = ticket.and_then(|ticket| connection.resume(&SERVER, *ticket)) else {
            return Ok(());
        };
        self.progress += 1;
        match errand {
            Errand::Finish(_) => reply.send("finished"),
            Errand::Nudge(_) => reply.notify(Progress::new(self.progress)),
        }
    }

    fn call<Io: Write>(&mut self, reply: Reply<'_, kind::Call, Io>) -> Result<(), Error> {
        let request = reply.request();
        match request.parse::<Tool>().expect("validated arguments") {
            Tool::Echo { text } => return reply.send(text),
            Tool::Stream { text, fails } => {
                let mut stream = reply.stream_text()?;
                text.as_bytes()
                    .chunks(5)
                    .try_for_each(|part| stream.write(part))?;
                return if fails == Some(true) {
                    stream.fail(text)
                } else {
                    stream.finish()
                };
            }
            Tool::Report { text, value } => return reply.send(Structured(Report { text, value })),
            Tool::Confirm => return reply.send(request.confirm("Sure?").map(verdict)),
            Tool::Sealed => {
                return reply.send(self.seal.confirm(&request, 0, "Sure?").map(verdict));
            }
            Tool::Wizard { text } => return wizard(reply, text),
            Tool::Slow => {
                self.tickets.extend(reply.defer());
                return Ok(());
            }
            Tool::Forget => return Ok(()),
            Tool::Finish { call } => self.errand = Some(Errand::Finish(call)),
            Tool::Nudge { call } => self.errand = Some(Errand::Nudge(call)),
            Tool::Announce { uri: Some(uri) } => self.hub.announce(Change::Resource(uri)),
            Tool::Announce { uri: None } => {
                for change in [Change::Tools, Change::Prompts, Change::Resources] {
                    self.hub.announce(change);
                }
            }
        }
        reply.send("done")
    }
}

fn verdict(is_confirmed: bool) -> &'static str {
    if is_confirmed {
        "confirmed"
    } else {
        "declined"
    }
}

fn wizard<Io: Write>(reply: Reply<'_, kind::Call, Io>, text: &str) -> Result<(), Error> {
    const QUESTIONS: &[Question] = &[
        Question::form::<Setup>("setup", "How fast?"),
        Question::url("login", "Log in.", "https://example.com"),
    ];
    let request = reply.request();
    let is_answered = request.form::<Setup>("setup").is_some() && request.visit("login").is_some();
    match request.state().or(is_answered.then_some(text)) {
        Some(state) => reply.send(
            request
                .confirm(state)
                .map(verdict)
                .map_err(|ask| ask.state(state)),
        ),
        None => reply.send(Ask::new(QUESTIONS)),
    }
}

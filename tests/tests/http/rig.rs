//! A small application on one [`Socket`].

use crate::request::Post;
use crate::response::Response;
use crate::socket::Socket;
use picomcp::blocking::{Connection, Event, Reply};
use picomcp::http::{Endpoint, Http};
use picomcp::{
    Buffers, Calls, Describe, Engine, Error, Hub, Progress, Prompt, Resource, Server,
    Subscriptions, Ticket, Tools, Transport, json, kind,
};
use serde::Deserialize;

pub const FRAME: usize = 1024;
pub const LOCAL: Endpoint = Endpoint::new("/mcp");

#[derive(Tools)]
#[allow(dead_code, reason = "some arguments only travel")]
pub enum Tool<'a> {
    /// Returns the text.
    Echo { text: &'a str },
    /// Streams the parts, after reporting progress if asked to.
    Stream {
        parts: Vec<String>,
        report: Option<bool>,
    },
    /// Names the principal.
    Who,
    /// Is deferred.
    Slow,
    /// Is never answered.
    Forget,
    /// Wants a confirmation.
    Confirm,
    /// Has arguments that are also headers.
    Route {
        #[schema(header = "Region")]
        region: Option<&'a str>,
        #[schema(header = "Dry-Run")]
        dry: Option<bool>,
        place: Option<Place>,
    },
    /// Has one in a raw schema.
    #[tool(input_schema = r#"{"type": "object",
        "properties": {"key": {"type": "string", "x-mcp-header": "A\u0026B"}}}"#)]
    Raw(json::Value<'a>),
}

#[derive(Describe, Deserialize)]
#[allow(dead_code, reason = "it only travels")]
pub struct Place {
    #[schema(header = "Floor")]
    floor: i32,
}

pub static SERVER: Server = Server::new("rig", "1.0")
    .tools(Tool::LIST)
    .prompts(&[Prompt::new("hello")])
    .resources(&[
        Resource::new("log://é", "good"),
        Resource::new("log://bad", "bad"),
    ]);

pub fn leak<T>(value: T) -> &'static mut T {
    Box::leak(Box::new(value))
}

pub fn engine(
    endpoint: Endpoint<'static>,
    hub: &'static Hub,
    output: usize,
) -> Engine<'static, Http<'static>> {
    let buffers = Buffers {
        frame: leak([0; FRAME]),
        output: vec![0; output].leak(),
        scratch: &mut [],
    };
    Engine::http(buffers, leak(endpoint))
        .calls(leak(Calls::<1>::new(hub)))
        .subscriptions(leak(Subscriptions::<1, 2>::new(hub)))
}

pub struct Rig<T: Transport<'static> = Http<'static>> {
    pub mcp: Connection<'static, Socket, T>,
    pub tickets: Vec<Ticket>,
    pub cancelled: Vec<Ticket>,
    /// How many calls reached the handler.
    pub calls: usize,
}

impl Rig {
    pub fn new() -> Self {
        Self::at(LOCAL)
    }

    pub fn at(endpoint: Endpoint<'static>) -> Self {
        Self::on(engine(endpoint, leak(Hub::new()), 64))
    }
}

impl<T: Transport<'static>> Rig<T> {
    pub fn on(engine: Engine<'static, T>) -> Self {
        let mcp = Connection::new(Socket::default(), engine);
        Self {
            mcp,
            tickets: Vec::new(),
            cancelled: Vec::new(),
            calls: 0,
        }
    }

    /// Serves until nothing is left to do.
    pub fn run(&mut self) -> Result<(), Error> {
        while self.mcp.poll()? {
            match self.mcp.next(&SERVER)? {
                Some(Event::Call(reply)) => {
                    self.calls += 1;
                    call(reply, &mut self.tickets)?;
                }
                Some(Event::Read(reply)) if reply.request().name() == "bad" => {
                    let mut stream = reply.stream_text()?;
                    stream.write("the start")?;
                    stream.fail("the flash is worn")?;
                }
                Some(Event::Read(reply)) => reply.send("all is well")?,
                Some(Event::Prompt(reply)) => reply.send("Hello.")?,
                Some(Event::Cancelled(ticket)) => self.cancelled.push(ticket),
                _ => {}
            }
        }
        Ok(())
    }

    /// Serves, and reads all that has been written so far.
    pub fn responses(&mut self) -> Vec<Response> {
        self.run().unwrap();
        Response::all(&self.mcp.io().written)
    }

    #[track_caller]
    pub fn latest(&mut self) -> Response {
        self.responses().pop().expect("no response")
    }

    pub fn send(&mut self, request: impl ToString) -> &mut Self {
        self.mcp.io().packets.push_back(request.to_string().into());
        self
    }

    /// The only response that `request` gets.
    #[track_caller]
    pub fn ask(&mut self, request: impl ToString) -> Response {
        self.mcp.io().written.clear();
        let responses = <[Response; 1]>::try_from(self.send(request).responses());
        let [response] = responses.expect("not one response");
        response
    }

    /// Whether the application has been told to close the socket.
    pub fn has_ended(&mut self) -> bool {
        self.mcp.engine().has_ended() && !self.mcp.wait().unwrap()
    }

    #[track_caller]
    pub fn check_alive(&mut self) {
        assert_eq!(self.ask(Post::echo("alive")).text(), "alive");
        assert!(!self.has_ended());
    }
}

fn call(mut reply: Reply<'_, kind::Call, Socket>, tickets: &mut Vec<Ticket>) -> Result<(), Error> {
    let request = reply.request();
    match request.parse::<Tool>().unwrap() {
        Tool::Echo { text } => reply.send(text),
        Tool::Stream { parts, report } => {
            if report == Some(true) {
                reply.notify(Progress::new(1))?;
            }
            let mut stream = reply.stream_text()?;
            parts.iter().try_for_each(|part| stream.write(part))?;
            stream.finish()
        }
        Tool::Who => reply.send(request.principal()),
        Tool::Slow => {
            tickets.extend(reply.defer());
            Ok(())
        }
        Tool::Forget => Ok(()),
        Tool::Confirm => reply.send(request.confirm("Sure?")),
        Tool::Route { .. } | Tool::Raw(_) => reply.send("routed"),
    }
}

/// Checks a refusal that reaches no handler, and after which the connection goes on.
#[track_caller]
pub fn check_refused(request: Post, status: u16, code: i32, cause: &str) -> Response {
    let mut rig = Rig::new();
    let response = rig.ask(request);
    response.check_error(status, code, cause);
    assert_eq!((rig.calls, response.closes()), (0, false));
    rig.check_alive();
    response
}

/// Checks a refusal after which nothing more is served, however the bytes arrive.
#[track_caller]
pub fn check_fatal(request: impl ToString, status: u16, code: i32, cause: &str) {
    let bytes = request.to_string() + &Post::echo("smuggled").to_string();
    for size in [1, bytes.len()] {
        let mut rig = Rig::new();
        rig.mcp.io().packets = bytes.as_bytes().chunks(size).map(Vec::from).collect();
        let [response] = <[Response; 1]>::try_from(rig.responses()).expect("not one response");
        response.check_error(status, code, cause);
        assert!(
            response.closes() && rig.has_ended() && rig.calls == 0,
            "{response:?}"
        );
    }
}

//! A server on a [`Wire`], and a client that speaks any revision to it.

use crate::wire::Wire;
use picomcp::blocking::{self, Connection};
use picomcp::lifecycle::Deprecation;
use picomcp::wire::Revision::{self, *};
use picomcp::{
    Buffers, Calls, Engine, Error, Hub, Parking, Server, Subscriptions, Ticket, Tools, kind,
};
use serde_json::{Value, json};

pub const MODERN: Revision = V2026_07_28;
pub const REVISIONS: [Revision; 5] = [V2024_11_05, V2025_03_26, V2025_06_18, V2025_11_25, MODERN];
pub const ERAS: [Revision; 2] = [V2025_11_25, MODERN];
pub const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
pub const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
pub const FRAME: usize = 1024;
pub const SCRATCH: usize = 128;

pub type Event<'a> = blocking::Event<'a, Wire>;
pub type Reply<'a, K = kind::Call> = blocking::Reply<'a, K, Wire>;
pub type Sent = Result<(), Error>;
pub type Handler<K = kind::Call> = fn(Reply<'_, K>) -> Sent;

/// The rig answers the first three itself.
#[derive(Tools)]
pub enum Tool<'a> {
    /// Returns the text.
    Echo { text: &'a str },
    /// Adds.
    Add { a: i32, b: i32 },
    /// Is deferred.
    Slow,
    /// Does what the test says.
    Custom,
}

pub const SERVER: Server = Server::new("rig", "1.0").tools(Tool::LIST);

pub fn leak<T>(value: T) -> &'static mut T {
    Box::leak(Box::new(value))
}

/// An engine without tables.
pub fn engine(frame: usize, output: usize) -> Engine<'static> {
    Engine::new(Buffers {
        frame: vec![0; frame].leak(),
        output: vec![0; output].leak(),
        scratch: vec![0; SCRATCH].leak(),
    })
}

/// An engine with room for 3 calls, 2 streams, 4 URIs and `FRAME` parked bytes.
pub fn full_engine(hub: &'static Hub) -> Engine<'static> {
    engine(FRAME, 64)
        .calls(leak(Calls::<3, 32>::new(hub)))
        .subscriptions(leak(Subscriptions::<2, 4, 32>::new(hub)))
        .parking(leak(Parking::new([0; FRAME])))
}

pub struct Rig {
    pub mcp: Connection<'static, Wire>,
    pub server: Server<'static>,
    pub hub: &'static Hub,
    pub revision: Revision,
    pub capabilities: Value,
    /// The id of the latest request.
    pub id: u64,
    /// Those of the calls of `slow`.
    pub tickets: Vec<Ticket>,
    pub cancelled: Vec<Ticket>,
    pub warnings: Vec<&'static Deprecation>,
    handler: Box<dyn FnMut(Event<'_>) -> Sent>,
}

impl Rig {
    pub fn new(server: Server<'static>) -> Self {
        let hub = leak(Hub::new());
        Self::with(server, hub, full_engine(hub))
    }

    pub fn on_engine(engine: Engine<'static>) -> Self {
        Self::with(SERVER, leak(Hub::new()), engine)
    }

    pub fn with(server: Server<'static>, hub: &'static Hub, engine: Engine<'static>) -> Self {
        Self {
            mcp: Connection::new(Wire::default(), engine),
            server,
            hub,
            revision: MODERN,
            capabilities: json!({}),
            id: 100,
            tickets: Vec::new(),
            cancelled: Vec::new(),
            warnings: Vec::new(),
            handler: Box::new(|_| panic!("no handler should run")),
        }
    }

    pub fn on(mut self, handler: impl FnMut(Event<'_>) -> Sent + 'static) -> Self {
        self.handler = Box::new(handler);
        self
    }

    pub fn on_call(self, mut handler: impl FnMut(Reply<'_>) -> Sent + 'static) -> Self {
        self.on(move |event| match event {
            Event::Call(reply) => handler(reply),
            _ => panic!("not a call"),
        })
    }

    pub fn on_read(self, handler: Handler<kind::Read>) -> Self {
        self.on(move |event| match event {
            Event::Read(reply) => handler(reply),
            _ => panic!("not a read"),
        })
    }

    pub fn declaring(mut self, capabilities: Value) -> Self {
        self.capabilities = capabilities;
        self
    }

    /// Speaks `revision` from here on, after a handshake if it has one.
    pub fn speaking(mut self, revision: Revision) -> Self {
        self.revision = revision;
        if revision.is_legacy() {
            let welcome = self.initialize(revision.as_str());
            assert_eq!(welcome["protocolVersion"], revision.as_str());
            assert!(self.notify("initialized", json!({})).is_empty());
        }
        self
    }

    pub fn initialize(&mut self, version: &str) -> Value {
        let client = json!({"name": "test", "version": "1"});
        let params = json!({"protocolVersion": version, "capabilities": self.capabilities, "clientInfo": client});
        self.ask("initialize", params)
    }

    /// Serves until nothing is left to do.
    pub fn run(&mut self) -> Sent {
        while self.mcp.poll()? {
            match self.mcp.next(&self.server)? {
                Some(Event::Call(reply)) => match reply.request().parse::<Tool>() {
                    Some(Tool::Echo { text }) => reply.send(text)?,
                    Some(Tool::Add { a, b }) => reply.send(i64::from(a) + i64::from(b))?,
                    Some(Tool::Slow) => self.tickets.extend(reply.defer()),
                    _ => (self.handler)(Event::Call(reply))?,
                },
                Some(Event::Cancelled(ticket)) => self.cancelled.push(ticket),
                Some(Event::Deprecated(feature)) => self.warnings.push(feature),
                Some(event) => (self.handler)(event)?,
                None => {}
            }
        }
        Ok(())
    }

    /// Serves, and takes what was written.
    pub fn frames(&mut self) -> Vec<Value> {
        self.run().unwrap();
        self.mcp.io().frames()
    }

    pub fn send(&mut self, bytes: impl AsRef<[u8]>) -> Vec<Value> {
        self.mcp.io().push(bytes);
        self.frames()
    }

    pub fn post(&mut self, frame: Value) -> Vec<Value> {
        self.send(format!("{frame}\n"))
    }

    pub fn notify(&mut self, name: &str, params: Value) -> Vec<Value> {
        let method = format!("notifications/{name}");
        self.post(json!({"jsonrpc": "2.0", "method": method, "params": params}))
    }

    /// A request with the next id, and with the `_meta` that the revision needs.
    pub fn frame(&mut self, method: &str, mut params: Value) -> Value {
        self.id += 1;
        if !self.revision.is_legacy() {
            params["_meta"][VERSION] = self.revision.as_str().into();
            params["_meta"][CAPABILITIES] = self.capabilities.clone();
        }
        json!({"jsonrpc": "2.0", "id": self.id, "method": method, "params": params})
    }

    pub fn request(&mut self, method: &str, params: Value) -> Vec<Value> {
        let frame = self.frame(method, params);
        self.post(frame)
    }

    /// The [outcome](Self::outcome) of a request that gets one frame.
    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let frames = self.request(method, params);
        self.outcome(frames)
    }

    #[track_caller]
    pub fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({"name": name, "arguments": arguments}))
    }

    /// The error or the result of the latest request, less what every result of its era has.
    #[track_caller]
    pub fn outcome(&self, frames: Vec<Value>) -> Value {
        let [mut frame] = <[Value; 1]>::try_from(frames).expect("not one frame");
        assert_eq!(frame["id"], self.id, "{frame}");
        let Some(result) = frame.get_mut("result").and_then(Value::as_object_mut) else {
            return frame["error"].take();
        };
        if !self.revision.is_legacy() {
            let asks = result.contains_key("inputRequests") || result.contains_key("requestState");
            let kind = if asks { "input_required" } else { "complete" };
            assert_eq!(result.remove("resultType").unwrap(), kind);
            let meta = result.remove("_meta").unwrap();
            assert!(meta["io.modelcontextprotocol/serverInfo"]["name"].is_string());
        }
        frame["result"].take()
    }

    /// Drops the link.
    pub fn reset(&mut self) {
        self.mcp.engine().reset();
        self.mcp.io().referee.end_line();
    }

    /// Shows that the server still works.
    #[track_caller]
    pub fn check_alive(&mut self) {
        check(self.call("add", json!({"a": 2, "b": 3})), text("5"));
    }
}

/// Asserts equality, except that the string `*` stands for anything and `~part` for any string
/// that contains `part`.
#[track_caller]
pub fn check(actual: impl Into<Value>, expected: Value) {
    fn fits(actual: &Value, expected: &Value) -> bool {
        match (actual, expected) {
            (_, Value::String(any)) if any == "*" => true,
            (Value::String(text), Value::String(part)) if part.starts_with('~') => {
                text.contains(&part[1..])
            }
            (Value::Array(a), Value::Array(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| fits(a, b))
            }
            (Value::Object(a), Value::Object(b)) => {
                a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| fits(a, b))
            }
            _ => actual == expected,
        }
    }
    let actual = actual.into();
    let is_fit = fits(&actual, &expected);
    assert!(is_fit, "\n     got {actual}\nexpected {expected}");
}

pub fn text(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

pub fn failure(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}], "isError": true})
}

/// An error whose message contains `part`.
pub fn error(code: i32, part: &str) -> Value {
    json!({"code": code, "message": format!("~{part}")})
}

pub fn with(mut object: Value, name: &str, value: impl Into<Value>) -> Value {
    object[name] = value.into();
    object
}

/// The frame of an error. A `null` id is left out.
pub fn refusal(id: impl Into<Value>, code: i32, part: &str) -> Value {
    let frame = json!({"jsonrpc": "2.0", "error": error(code, part)});
    match id.into() {
        Value::Null => frame,
        id => with(frame, "id", id),
    }
}

/// The frame of a tool's result of text, as a modern client gets it.
pub fn answer(id: impl Into<Value>, words: &str) -> Value {
    let result = with(with(text(words), "resultType", "complete"), "_meta", "*");
    json!({"jsonrpc": "2.0", "id": id.into(), "result": result})
}

pub fn notification(name: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": format!("notifications/{name}"), "params": params})
}

/// `result` with the default cache hints, if `revision` has such.
pub fn uncached(revision: Revision, result: Value) -> Value {
    match revision.is_legacy() {
        true => result,
        false => with(with(result, "ttlMs", 0), "cacheScope", "private"),
    }
}

//! The sessions of legacy clients, whose requests come on several connections.

mod calls;
mod changes;
mod lifetime;

use crate::request::{Post, VERSION};
use crate::response::Response;
use crate::rig::{FRAME, LOCAL, Rig, leak};
use picomcp::http::{Endpoint, HttpWithSessions, Sessions, Token};
use picomcp::{Buffers, Engine, Hub, Platform, Tables};
use serde_json::{Value, json};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const ID: &str = "Mcp-Session-Id";
const IDLE_MS: u64 = 1_800_000;
const ENDPOINT: Endpoint = LOCAL.tokens(&[Token::new("ada", "ada"), Token::new("bob", "bob")]);

type SessionEngine = Engine<'static, HttpWithSessions<'static>>;
type Link = Rig<HttpWithSessions<'static>>;

struct Clock(&'static AtomicU64);

impl Platform for Clock {
    fn now_ms(&self) -> u64 {
        self.0.load(Relaxed)
    }

    fn random(&self) -> [u8; 16] {
        fastrand::u128(..).to_le_bytes()
    }
}

/// A server with room for two sessions, and for three calls and streams.
#[derive(Clone, Copy)]
struct Board {
    now_ms: &'static AtomicU64,
    hub: &'static Hub,
    sessions: &'static Sessions<Clock, 2, 3, 48, 128>,
}

impl Board {
    fn new() -> Self {
        let now_ms = &*leak(AtomicU64::new(0));
        Self {
            now_ms,
            hub: leak(Hub::new()),
            sessions: leak(Sessions::new(Clock(now_ms))),
        }
    }

    fn pass(self, ms: u64) {
        self.now_ms.fetch_add(ms, Relaxed);
    }

    fn bare_engine(self, endpoint: &'static Endpoint) -> SessionEngine {
        Engine::http_with_sessions(buffers(), endpoint, self.sessions, self.hub)
    }

    fn engine(self) -> SessionEngine {
        let tables = leak(Tables::<1>::new(self.hub));
        self.bare_engine(&ENDPOINT).tables(tables)
    }

    fn connect(self) -> Link {
        Rig::on(self.engine())
    }

    /// The response to `post` on a connection of its own, which then closes.
    #[track_caller]
    fn ask(self, post: Post) -> Response {
        self.connect().ask(post)
    }

    /// A connection on which `post` has been served as far as it can be.
    fn begin(self, post: Post) -> Link {
        let mut link = self.connect();
        link.send(post).run().unwrap();
        link
    }

    #[track_caller]
    fn session(self, principal: &'static str) -> Session {
        let response = self.ask(signed(initialize(), principal));
        let id = response.header(ID).expect("no session").into();
        Session { id, principal }
    }

    fn knows(self, session: &Session) -> bool {
        let response = self.ask(session.request("ping", json!({})));
        if response.status != 200 {
            response.check_error(404, -32600, "no such session");
        }
        response.status == 200
    }
}

fn buffers() -> Buffers<'static> {
    Buffers {
        frame: leak([0; FRAME]),
        output: leak([0; 16]),
        scratch: &mut [],
    }
}

fn initialize() -> Post {
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {"elicitation": {}}});
    Post::legacy("initialize", hello).without(VERSION)
}

fn signed(post: Post, principal: &str) -> Post {
    post.add("Authorization", format!("Bearer {principal}"))
}

struct Session {
    id: String,
    principal: &'static str,
}

impl Session {
    /// The same id, from someone who has learned it.
    fn used_by(&self, principal: &'static str) -> Self {
        let id = self.id.clone();
        Self { id, principal }
    }

    fn post(&self, mut body: Value) -> Post {
        body["jsonrpc"] = "2.0".into();
        let post = Post::of(body).add(VERSION, "2025-11-25");
        signed(post, self.principal).add(ID, &self.id)
    }

    fn request(&self, method: &str, params: Value) -> Post {
        self.post(json!({"id": 1, "method": method, "params": params}))
    }

    fn call(&self, id: impl Into<Value>, name: &str) -> Post {
        self.post(json!({"id": id.into(), "method": "tools/call", "params": {"name": name}}))
    }

    fn cancel(&self, id: impl Into<Value>) -> Post {
        let params = json!({"requestId": id.into()});
        self.post(json!({"method": "notifications/cancelled", "params": params}))
    }

    fn bodiless(&self, method: &str) -> Post {
        let post = self.post(json!({})).body("").without("Content-Length");
        let line = format!("{method} /mcp HTTP/1.1");
        post.without("Content-Type").line(&line)
    }

    fn get(&self) -> Post {
        self.bodiless("GET").set("Accept", "text/event-stream")
    }

    fn delete(&self) -> Post {
        self.bodiless("DELETE")
    }
}

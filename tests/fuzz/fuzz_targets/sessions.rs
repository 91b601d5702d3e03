//! Legacy sessions on three connections, against a model of which responses must be open: nothing
//! reaches another session or principal, and no place in the table is lost.

#![no_main]

#[allow(dead_code, reason = "shared with the tests")]
#[path = "../../tests/http/response.rs"]
mod response;
#[path = "../../tests/http/socket.rs"]
mod socket;

use picomcp::blocking::{Connection, Event};
use picomcp::http::{Endpoint, HttpWithSessions, Sessions, Token};
use picomcp::{Buffers, Change, Engine, Hub, Platform, Resource, Server, Tables, Ticket, Tools};
use response::Response;
use serde_json::{Value, json};
use socket::Socket;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const LINKS: usize = 3;
const PRINCIPALS: [&str; 2] = ["ada", "bob"];
const URIS: [&str; 3] = ["a:a", "a:é", "a:a-rather-long-one"];

#[derive(Tools)]
enum Tool {
    /// Is deferred.
    Slow,
    /// Asks.
    Confirm,
}

static SERVER: Server = Server::new("fuzz", "1")
    .tools(Tool::LIST)
    .resources(&[Resource::new(URIS[0], "a")]);
static ENDPOINT: Endpoint =
    Endpoint::new("/mcp").tokens(&[Token::new("ada", "ada"), Token::new("bob", "bob")]);

libfuzzer_sys::fuzz_target!(init: picomcp_fuzz::sow(seeds()), |input: &[u8]| run(input));

/// Each step is three bytes: what to do, who does it (see [`Model::step`]), and an argument.
fn seeds() -> Vec<Vec<u8>> {
    let begin = [0, 0, 0, 0, 16, 0];
    let body = br#"{"jsonrpc":"2.0","id":1000016385,"result":{"action":"decline"}}"#;
    let scripts: [&[u8]; 6] = [
        &[1, 0, 1, 1, 21, 1, 3, 2, 1, 3, 18, 1, 10, 1, 0],
        &[2, 0, 1, 2, 1, 2, 4, 22, 0, 4, 2, 1, 4, 2, 201],
        &[
            5, 0, 0, 6, 1, 1, 6, 1, 2, 7, 0, 1, 6, 1, 4, 5, 1, 0, 8, 2, 0,
        ],
        &[1, 0, 1, 9, 0, 200, 1, 21, 1, 0, 1, 0, 0, 17, 0, 0, 17, 0],
        &[1, 0, 1, 11, 0, 0, 11, 0, 1, 2, 0, 0, 8, 17, 0, 8, 1, 0],
        &[&[2, 0, 1, 12, 1, body.len() as u8][..], body].concat(),
    ];
    scripts.map(|script| [&begin, script].concat()).into()
}

#[derive(Default)]
struct Counters {
    now_ms: AtomicU64,
    ids: AtomicU64,
}

impl Platform for &Counters {
    fn now_ms(&self) -> u64 {
        self.now_ms.load(Relaxed)
    }

    fn random(&self) -> [u8; 16] {
        u128::from(self.ids.fetch_add(1, Relaxed)).to_le_bytes()
    }

    fn session_idle_ms(&self) -> u32 {
        100
    }
}

fn run(mut input: &[u8]) {
    let (hub, counters) = (Hub::new(), Counters::default());
    let sessions = Sessions::<_, 2, LINKS, 40, 96>::new(&counters);
    let mut memory = [(); LINKS].map(|()| ([0; 512], [0; 16], Tables::<1>::new(&hub)));
    let links = memory.each_mut().map(|(frame, output, tables)| {
        let scratch = &mut [];
        let buffers = Buffers {
            frame,
            output,
            scratch,
        };
        let engine = Engine::http_with_sessions(buffers, &ENDPOINT, &sessions, &hub);
        Link {
            mcp: Connection::new(Socket::default(), engine.tables(tables)),
            ticket: None,
            open: None,
        }
    });
    let (sessions, counters, hub) = (Vec::new(), &counters, &hub);
    let mut model = Model {
        links,
        sessions,
        counters,
        hub,
    };
    while let Some(&[action, who, argument]) = input.split_off(..3) {
        model.step(action, who.into(), argument.into(), &mut input);
    }
}

struct Link<'b> {
    mcp: Connection<'b, Socket, HttpWithSessions<'b>>,
    ticket: Option<Ticket>,
    /// The session of the response that is open, and the id of its call if that is known.
    open: Option<(String, Option<usize>)>,
}

impl Link<'_> {
    fn serve(&mut self) {
        while self.mcp.poll().unwrap() {
            match self.mcp.next(&SERVER).unwrap() {
                Some(Event::Call(reply)) => match reply.request().parse::<Tool>().unwrap() {
                    Tool::Slow => self.ticket = reply.defer(),
                    Tool::Confirm => {
                        let answer = reply.request().confirm("Sure?");
                        reply.send(answer).unwrap();
                    }
                },
                Some(Event::Cancelled(ticket)) => assert_eq!(self.ticket.take(), Some(ticket)),
                _ => {}
            }
        }
        if self.response().is_some_and(|response| response.is_whole) {
            assert_eq!(self.ticket, None, "a call outlives its response");
            self.open = None;
        }
    }

    fn response(&mut self) -> Option<Response> {
        let mut responses = Response::all(&self.mcp.io().written);
        assert!(responses.len() <= 1, "{responses:?}");
        responses.pop()
    }

    /// Ends the connection, in one of two ways, and begins another.
    fn reconnect(&mut self, is_closed_by_client: bool) {
        if is_closed_by_client {
            self.mcp.io().ending = Some(Ok(0));
            self.serve();
        }
        self.mcp.engine().reset();
        (*self.mcp.io(), self.open) = (Socket::default(), None);
        self.serve();
        assert_eq!(self.ticket, None, "a call outlives its connection");
    }

    fn question(&mut self) -> Option<Value> {
        // An id that was sent as it came may be more than serde_json can read.
        self.open.as_ref()?.1?;
        let event = self.response()?.events().pop()?;
        event.get("id").cloned()
    }
}

struct Model<'b> {
    links: [Link<'b>; LINKS],
    /// The ids that were given out, each with its principal until it is deleted.
    sessions: Vec<(String, Option<&'static str>)>,
    counters: &'b Counters,
    hub: &'b Hub,
}

/// Which open responses of its session a request ends.
enum Ends {
    None,
    All,
    Call(usize),
    Link(usize),
    Unknown,
}

impl Model<'_> {
    /// The bits of `who` are two for the link, two for the session and one for the principal.
    fn step(&mut self, action: u8, who: usize, argument: usize, input: &mut &[u8]) {
        let (id, uri) = (argument % 3, URIS[argument % 3]);
        let message = |mut body: Value| {
            body["jsonrpc"] = "2.0".into();
            body.to_string().into_bytes()
        };
        let request =
            |method, params| message(json!({"id": id, "method": method, "params": params}));
        let link = &mut self.links[who % 4 % LINKS];
        let (method, body, ends) = match action % 13 {
            0 => {
                let hello =
                    json!({"protocolVersion": "2025-11-25", "capabilities": {"elicitation": {}}});
                return self.send(
                    who,
                    ("POST", None, request("initialize", hello)),
                    None,
                    Ends::None,
                );
            }
            1 => (
                "POST",
                request("tools/call", json!({"name": "slow"})),
                Ends::None,
            ),
            2 => (
                "POST",
                request("tools/call", json!({"name": "confirm"})),
                Ends::None,
            ),
            3 => {
                let body =
                    json!({"method": "notifications/cancelled", "params": {"requestId": id}});
                ("POST", message(body), Ends::Call(id))
            }
            4 => {
                let Some(question) = self.links[id].question() else {
                    return;
                };
                let result = json!({"action": "decline", "x": "é\n".repeat(argument / 8)});
                // Another session's question may have the same number as one of this session's.
                let mut askers = (0..LINKS)
                    .filter(|&place| self.links[place].question() == Some(question.clone()));
                let ends = askers.nth(1).map_or(Ends::Link(id), |_| Ends::Unknown);
                (
                    "POST",
                    message(json!({"id": question, "result": result})),
                    ends,
                )
            }
            5 => ("GET", Vec::new(), Ends::None),
            6 => {
                let method = ["resources/subscribe", "resources/unsubscribe"][argument / 3 % 2];
                ("POST", request(method, json!({"uri": uri})), Ends::None)
            }
            7 => {
                let changes = [Change::Resource(uri), Change::Tools];
                self.hub.announce(changes[argument / 3 % 2]);
                return self.serve_all(None, Ends::None);
            }
            8 => ("DELETE", Vec::new(), Ends::All),
            9 => {
                self.counters.now_ms.fetch_add(argument as u64, Relaxed);
                return;
            }
            10 => {
                if let Some(ticket) = link.ticket.take() {
                    link.mcp
                        .resume(&SERVER, ticket)
                        .unwrap()
                        .send("done")
                        .unwrap();
                    link.serve();
                    assert_eq!(link.open, None);
                }
                return;
            }
            11 => return link.reconnect(argument.is_multiple_of(2)),
            _ => {
                let body = input.split_off(..argument.min(input.len())).unwrap();
                ("POST", body.to_vec(), Ends::Unknown)
            }
        };
        let session = (who / 4 % 4).checked_rem(self.sessions.len());
        let call = matches!(action % 13, 1 | 2).then_some(id);
        self.send(who, (method, session, body), call, ends);
    }

    fn send(
        &mut self,
        who: usize,
        request: (&str, Option<usize>, Vec<u8>),
        call: Option<usize>,
        ends: Ends,
    ) {
        let ((method, session, body), principal) = (request, PRINCIPALS[who / 16 % 2]);
        let place = who % 4 % LINKS;
        if self.links[place].open.is_some() {
            self.links[place].reconnect(true);
        }
        let (id, owner) = session
            .map(|at| self.sessions[at].clone())
            .unwrap_or_default();
        let mut open = self.links.iter().filter_map(|link| link.open.as_ref());
        let is_in_use = open.any(|open| open.0 == id);
        let head = format!(
            "{method} /mcp HTTP/1.1\nHost: localhost\nAuthorization: Bearer {principal}\n\
             Mcp-Session-Id: {id}\nContent-Type: application/json\nContent-Length: {}\n\n",
            body.len(),
        );
        let link = &mut self.links[place];
        link.mcp.io().written.clear();
        link.mcp.io().packets.extend(
            [head.into(), body]
                .into_iter()
                .filter(|part| !part.is_empty()),
        );
        link.open = Some((id.clone(), call));
        link.serve();

        let response = link.response();
        let status = response.as_ref().map_or(200, |response| response.status);
        let is_own = owner == Some(principal);
        assert!(session.is_none() || is_own || status == 404, "{response:?}");
        assert!(!(is_own && is_in_use && status == 404), "{response:?}");
        if let Some(response) = &response {
            // The table has a place for each link.
            assert!(!response.body.contains("calls and streams are open"));
            let new = response.header("Mcp-Session-Id");
            self.sessions
                .extend(new.map(|id| (id.into(), Some(principal))));
        }
        if let (Some(at), 204) = (session, status) {
            self.sessions[at].1 = None;
        }
        self.serve_all(Some(id).filter(|_| is_own), ends);
    }

    fn serve_all(&mut self, session: Option<String>, ends: Ends) {
        for (place, link) in self.links.iter_mut().enumerate() {
            let Some((owner, call)) = link.open.clone() else {
                continue;
            };
            link.serve();
            let must_end = match ends {
                _ if Some(owner) != session => false,
                Ends::None => false,
                Ends::All => true,
                Ends::Call(id) if call.is_some() => call == Some(id),
                Ends::Link(asker) if call.is_some() => asker == place,
                _ => continue,
            };
            assert_eq!(link.open.is_none(), must_end, "{:?}", link.response());
        }
    }
}

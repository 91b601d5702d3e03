//! Handlers of a program's own, behind `Stdio::http`.

use crate::client::{PATIENCE, Request, Site, message, notification, text};
use picomcp::{Progress, Server, Ticket, Tools};
use picomcp_stdio::http::{Endpoint, Listener, Token};
use picomcp_stdio::{Event, Handle, Stdio};
use serde_json::json;
use std::sync::mpsc::{self, Receiver};
use std::thread;

#[derive(Tools)]
enum Tool<'a> {
    /// Names the caller.
    Who,
    /// Defers the call, and reports progress.
    Hold,
    /// Panics.
    Panic,
    /// Returns its argument.
    Route {
        #[schema(header = "Region")]
        region: &'a str,
    },
}

// `route` is on the last page.
static SERVER: Server = Server::new("test", "1").tools(Tool::LIST).page_size(2);

struct Running {
    site: Site,
    handle: Handle,
    held: Receiver<Ticket>,
    cancelled: Receiver<Ticket>,
}

fn start(endpoint: Endpoint<'static>) -> Running {
    let listener = Listener::bind(([127, 0, 0, 1], 0), endpoint).unwrap();
    let site = Site::at(&listener.url());
    let mut stdio = Stdio::new().http(listener);
    let ((hold, held), (cancel, cancelled)) = (mpsc::channel(), mpsc::channel());
    let handle = stdio.handle();
    thread::spawn(move || {
        stdio.run(&SERVER, |event| match event {
            Event::Call(mut reply) => match reply.request().parse::<Tool>().unwrap() {
                Tool::Who => {
                    let principal = reply.request().principal();
                    reply.send(principal)
                }
                Tool::Hold => {
                    reply.notify(Progress::new(1))?;
                    Ok(_ = hold.send(reply.defer().unwrap()))
                }
                Tool::Panic => panic!("on purpose"),
                Tool::Route { region } => reply.send(region),
            },
            Event::Cancelled(ticket) => Ok(_ = cancel.send(ticket)),
            _ => Ok(()),
        })
    });
    Running {
        site,
        handle,
        held,
        cancelled,
    }
}

fn hold() -> Request {
    Request::modern(
        "tools/call",
        json!({"name": "hold", "_meta": {"progressToken": 1}}),
    )
}

#[track_caller]
fn next(tickets: &Receiver<Ticket>) -> Ticket {
    tickets.recv_timeout(PATIENCE).unwrap()
}

#[test]
fn closing_a_connection_cancels_its_call_alone() {
    let server = start(Endpoint::new("/mcp"));
    let (kept, kept_ticket) = (server.site.send(&hold()), next(&server.held));
    drop(server.site.send(&hold()));
    assert_eq!(next(&server.held), next(&server.cancelled));

    // Also before the response has begun.
    let (mut silent, request) = (server.site.connect(), Request::call("hold", json!({})));
    silent.write(&(request.head() + &request.body));
    let ticket = next(&server.held);
    drop(silent);
    assert_eq!(next(&server.cancelled), ticket);

    server
        .handle
        .resume(kept_ticket, |reply| reply.send("Done."));
    assert_eq!(text(&kept.last().unwrap()), "Done.");
}

#[test]
fn a_session_cancels_its_own_calls_by_notification_or_by_ending() {
    let server = start(Endpoint::new("/mcp"));
    let (one, other) = (server.site.session(), server.site.session());
    let (_first, first) = (one.call(1, "hold", json!({})), next(&server.held));
    let (_second, second) = (other.call(1, "hold", json!({})), next(&server.held));
    other.post(notification("cancelled", json!({"requestId": 1})));
    assert_eq!(next(&server.cancelled), second);
    one.send(Request::bodiless("DELETE"));
    assert_eq!(next(&server.cancelled), first);
}

#[test]
fn a_panic_fails_only_its_call() {
    let server = start(Endpoint::new("/mcp"));
    let (held, ticket) = (server.site.send(&hold()), next(&server.held));
    assert_eq!(
        server
            .site
            .send(&Request::call("panic", json!({})))
            .refusal()
            .1,
        -32603
    );
    server.handle.resume(ticket, |_| panic!("on purpose"));
    assert_eq!(
        held.last().unwrap()["error"]["message"],
        "the work on this call panicked"
    );
    assert_eq!(text(&server.site.ask(&Request::call("who", json!({})))), "");
}

#[test]
fn each_token_is_a_principal_with_sessions_of_its_own() {
    static TOKENS: [Token; 2] = [Token::new("one", "ann"), Token::new("two", "bo")];
    let site = start(Endpoint::new("/mcp").tokens(&TOKENS)).site;
    let by = |request: Request, token| request.with("Authorization", &format!("Bearer {token}"));
    for (token, principal) in [("one", "ann"), ("two", "bo"), ("one", "ann")] {
        assert_eq!(
            text(&site.ask(&by(Request::call("who", json!({})), token))),
            principal
        );
    }
    let opened = site.send(&by(Request::initialize(), "one"));
    let id = opened.header("mcp-session-id").unwrap();
    let who = Request::post(message(1, "tools/call", &json!({"name": "who"})));
    for request in [
        who.clone(),
        Request::bodiless("GET"),
        Request::bodiless("DELETE"),
    ] {
        assert_eq!(
            site.send(&by(request.with("Mcp-Session-Id", id), "two"))
                .status,
            404
        );
    }
    assert_eq!(
        text(&site.ask(&by(who.with("Mcp-Session-Id", id), "one"))),
        "ann"
    );
}

#[test]
fn an_argument_must_match_its_header() {
    let site = start(Endpoint::new("/mcp")).site;
    let route = |region: &str| Request::call("route", json!({"region": region}));
    let params = json!({"name": "route", "arguments": {"region": "eu"}});
    let legacy = Request::post(message(1, "tools/call", &params));
    for request in [
        route("eu"),
        route("eu").with("Mcp-Param-Region", "us"),
        legacy.clone().with("Mcp-Param-Region", "us"),
    ] {
        let (status, code, cause) = site.send(&request).refusal();
        assert!(
            (status, code) == (400, -32020) && cause.ends_with("Mcp-Param-Region"),
            "{cause}"
        );
    }
    assert_eq!(text(&site.ask(&legacy)), "eu");
    assert_eq!(
        text(&site.ask(&route("é").with("Mcp-Param-Region", "=?base64?w6k=?="))),
        "é"
    );
}

#[cfg(feature = "tokio")]
#[test]
fn async_handlers_are_served() {
    #[derive(Tools)]
    enum Kettle {
        /// Boils the water.
        Boil,
    }
    static SERVER: Server = Server::new("kettle", "1").tools(Kettle::LIST);

    let listener = Listener::bind(([127, 0, 0, 1], 0), Endpoint::new("/mcp")).unwrap();
    let site = Site::at(&listener.url());
    let serving = Stdio::new()
        .http(listener)
        .serve_async(&SERVER, async |Kettle::Boil, _| "Boiled.");
    thread::spawn(|| {
        tokio::runtime::Builder::new_current_thread()
            .build()?
            .block_on(serving)
    });
    assert_eq!(
        text(&site.ask(&Request::call("boil", json!({})))),
        "Boiled."
    );
}

//! The limits on connections, requests, sessions and bodies. The library's unit tests have the timeouts.

use crate::client::{Connection, Request, Site, text};
use crate::command::serve;
use serde_json::json;

/// Connections that are silent, in the middle of a head, or kept alive after a call.
fn idle_connections(site: &Site, count: usize) -> Vec<Connection> {
    let open = |number| match number % 3 {
        0 => site.connect(),
        1 => {
            let mut connection = site.connect();
            connection.write("POST /mcp HTTP/1.1\r\nHo");
            connection
        }
        _ => site.send(&Request::add()).connection,
    };
    (0..count).map(open).collect()
}

/// Had the call waited for any of them to time out, that one would be closed.
pub fn idle_connections_delay_nobody(site: &Site) {
    let idle = idle_connections(site, 21);
    assert_eq!(text(&site.ask(&Request::add())), "42");
    let whole = Request::add().head() + &Request::add().body;
    for (number, mut connection) in idle.into_iter().enumerate() {
        let sent = if number % 3 == 1 {
            "POST /mcp HTTP/1.1\r\nHo".len()
        } else {
            0
        };
        connection.write(&whole[sent..]);
        assert_eq!(text(&connection.response().next().unwrap()), "42");
    }
}

#[test]
fn twenty_idle_connections_delay_nobody() {
    let (_process, site) = serve(&[]);
    idle_connections_delay_nobody(&site);
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "a process there has 256 descriptors")]
fn the_longest_idle_connection_makes_room() {
    let (_process, site) = serve(&[]);
    let session = site.session();
    let mut stream = session.listen();
    let mut idle = Vec::from_iter((0..260).map(|_| site.connect()));
    assert_eq!(text(&site.ask(&Request::add())), "42");
    assert!(idle[0].has_closed());
    assert_eq!(idle.pop().unwrap().send(&Request::add()).status, 200);
    session.call(1, "note_set", json!({"key": "a", "value": ""}));
    assert_eq!(
        stream.next().unwrap()["method"],
        "notifications/resources/list_changed"
    );
}

#[test]
fn one_request_too_many_is_refused_until_another_ends() {
    let (_process, site) = serve(&[]);
    let listen = Request::modern("subscriptions/listen", json!({"notifications": {}}));
    let mut streams = Vec::from_iter((0..128).map(|_| site.send(&listen)));
    assert!(streams.iter().all(|stream| stream.status == 200));
    let (status, _, cause) = site.send(&Request::add()).refusal();
    assert_eq!(
        (status, &*cause),
        (503, "128 requests are in progress: try again later")
    );
    streams.pop();
    crate::client::until(|| site.send(&Request::add()).status == 200);
}

#[test]
fn the_longest_idle_session_makes_room() {
    let (_process, site) = serve(&[]);
    let sessions = Vec::from_iter((0..64).map(|_| site.session()));
    let mut streams = vec![sessions[0].listen()];
    let newest = site.session();
    assert_eq!(sessions[1].listen().status, 404);
    streams.extend(sessions[2..].iter().chain([&newest]).map(|it| it.listen()));
    assert!(streams.iter().all(|stream| stream.status == 200));
    let (status, _, cause) = site.send(&Request::initialize()).refusal();
    assert_eq!((status, &*cause), (503, "all 64 sessions are in use"));
}

#[test]
fn a_body_may_be_as_long_as_a_frame() {
    let (_process, site) = serve(&["--max-frame", "1000"]);
    let echo = |length: usize| Request::call("echo", json!({"text": "x".repeat(length)}));
    let room = 1000 - echo(0).body.len();
    assert_eq!(text(&site.ask(&echo(room))).len(), room);
    let mut chunked = echo(room + 1).with("Transfer-Encoding", "chunked");
    chunked.body = format!("3e9\r\n{}\r\n0\r\n\r\n", chunked.body);
    let mut unsent = echo(0).with("Content-Length", "99999999999");
    unsent.body.clear();
    // The third is still being written when it is refused.
    for request in [echo(room + 1), chunked, echo(8 << 20), unsent] {
        let (status, _, cause) = site.send(&request).refusal();
        assert_eq!(
            (status, &*cause),
            (413, "the body is too long: the limit in bytes is 1000")
        );
    }
}

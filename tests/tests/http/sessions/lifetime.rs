//! How a session begins, whose it is, and how it ends.

use super::*;

#[test]
fn initialize_begins_a_session_that_any_connection_can_use() {
    let board = Board::new();
    let response = board.ask(signed(initialize(), "ada"));
    let tools = &response.json()["result"]["capabilities"]["tools"];
    assert_eq!(*tools, json!({"listChanged": true}));
    let id = response.header(ID).unwrap().to_owned();
    assert!(id.len() == 32 && id.bytes().all(|byte| byte.is_ascii_hexdigit()));
    assert_ne!(board.session("ada").id, id);

    let principal = "ada";
    let session = Session { id, principal };
    let mut link = board.connect();
    let respelt = format!("mcp-session-id:\t{} ", session.id);
    let who = session.call(1, "who").to_string();
    for post in [who.replace(&format!("{ID}: {}", session.id), &respelt), who] {
        let response = link.ask(post);
        assert_eq!((response.text(), response.header(ID)), ("ada".into(), None));
    }
}

#[test]
fn an_unknown_id_gets_404_and_reaches_no_handler() {
    let board = Board::new();
    let session = board.session("ada");
    let mut link = board.connect();
    for id in ["0".repeat(32), "short".into(), format!("{}0", session.id)] {
        let stale = Session { id, ..session };
        let response = link.ask(stale.call(7, "who"));
        response.check_error(404, -32600, "no such session");
        assert_eq!(response.json()["id"], 7);
        let again = signed(initialize(), "ada").add(ID, &stale.id);
        for post in [stale.cancel(1), stale.get(), stale.delete(), again] {
            assert_eq!(link.ask(post).status, 404);
        }
    }
    let twice = link.ask(session.call(1, "who").add(ID, "other"));
    twice.check_error(400, -32020, "Mcp-Session-Id");
    assert_eq!(link.calls, 0);
    assert_eq!(link.ask(session.call(1, "who")).text(), "ada");
}

#[test]
fn a_session_belongs_to_its_principal() {
    let board = Board::new();
    let ada = board.session("ada");
    let mut call = board.begin(ada.call(1, "slow"));
    let bob = ada.used_by("bob");
    for post in [bob.call(2, "who"), bob.cancel(1), bob.get(), bob.delete()] {
        board.ask(post).check_error(404, -32600, "no such session");
    }
    assert_eq!(board.ask(ada.used_by("eve").delete()).status, 401);
    assert_eq!((call.responses(), call.cancelled), (vec![], vec![]));
    assert!(board.knows(&ada));
}

#[test]
fn without_tokens_the_application_names_the_principal() {
    let board = Board::new();
    let ask = |principal: &'static str, post| {
        let mut engine = board.bare_engine(&LOCAL);
        engine.set_principal(principal);
        Rig::on(engine).ask(post)
    };
    let id = ask("wifi", initialize()).header(ID).unwrap().to_owned();
    let ping = || Post::legacy("ping", json!({})).add(ID, &id);
    assert_eq!(ask("wifi", ping()).status, 200);
    assert_eq!(ask("wif", ping()).status, 404);
    ask("x".repeat(45).leak(), initialize()).check_error(503, -32603, "48");
}

#[test]
fn other_clients_are_served_as_without_the_table() {
    let board = Board::new();
    let session = board.session("ada");
    let mut link = board.connect();
    link.ask(session.call(1, "who"));
    for post in [
        session.call(1, "confirm").without(ID),
        session.call(1, "confirm").set(ID, ""),
    ] {
        link.ask(post).check_error(200, -32603, "2026-07-28");
    }
    let modern = signed(Post::echo("hi"), "ada").add(ID, "stale");
    assert_eq!(link.ask(modern).text(), "hi");
    for post in [
        session.get().without(ID),
        session.delete().without(ID),
        session.delete().set(VERSION, "2026-07-28"),
        session.bodiless("PUT"),
        session.get().body("a body"),
    ] {
        link.ask(post).check_error(405, -32600, "POST");
    }
    let unserved = link.ask(session.delete().set(VERSION, "1999-01-01"));
    unserved.check_error(400, -32022, "1999-01-01");
    assert!(board.knows(&session));
}

#[test]
fn delete_ends_the_session_and_all_that_it_has_open() {
    let board = Board::new();
    let (ada, other) = (board.session("ada"), board.session("ada"));
    let mut call = board.begin(ada.call("a\n", "slow"));
    let mut stream = board.begin(ada.get());
    let mut spared = board.begin(other.call("a\n", "slow"));

    let mut link = board.connect();
    let response = link.ask(ada.delete());
    assert_eq!((response.status, response.closes()), (204, false));
    assert_eq!(link.ask(ada.delete()).status, 404);

    call.latest().check_error(200, -32603, "session has ended");
    assert_eq!(call.latest().json()["id"], "a\n");
    assert_eq!(call.cancelled, call.tickets);
    assert!(stream.latest().is_whole);
    assert_eq!(stream.ask(other.call(1, "who")).text(), "ada");
    assert_eq!(spared.responses(), []);

    assert_eq!(link.ask(other.delete().body("{}")).status, 204);
    assert_eq!(link.ask(other.call(1, "who")).status, 404);
}

#[test]
fn only_an_idle_session_expires() {
    let board = Board::new();
    let (idle, listening) = (board.session("ada"), board.session("ada"));
    let stream = board.begin(listening.get());
    for _ in 0..2 {
        board.pass(IDLE_MS);
        assert!(board.knows(&idle));
    }
    board.pass(IDLE_MS + 1);
    assert!(!board.knows(&idle));
    // Its time runs from the end of its stream.
    drop(stream);
    board.pass(IDLE_MS);
    assert!(board.knows(&listening));
}

#[test]
fn a_full_table_gives_up_only_the_principals_own_idle_session() {
    let board = Board::new();
    let (first, second) = (board.session("ada"), board.session("ada"));
    board.pass(1);
    assert!(board.knows(&first));
    let third = board.session("ada");
    assert_eq!(
        [&first, &second, &third].map(|s| board.knows(s)),
        [true, false, true]
    );

    let check_full = |principal| {
        let response = board.ask(signed(initialize(), principal));
        response.check_error(503, -32603, "the limit is 2");
        assert_eq!(response.header(ID), None);
    };
    check_full("bob");
    let streams = [&first, &third].map(|session| board.begin(session.get()));
    check_full("ada");
    let [_kept, closed] = streams;
    drop(closed);
    board.pass(IDLE_MS + 1);
    let bob = board.session("bob");
    assert!(board.knows(&bob) && board.knows(&first));
}

#[test]
fn two_sessions_never_share_an_id() {
    struct Stuck;
    impl Platform for Stuck {
        fn now_ms(&self) -> u64 {
            0
        }

        fn random(&self) -> [u8; 16] {
            [0x1f; 16]
        }
    }
    static HUB: Hub = Hub::new();
    static SESSIONS: Sessions<Stuck, 2, 1> = Sessions::new(Stuck);
    let mut link = Rig::on(Engine::http_with_sessions(
        buffers(),
        &LOCAL,
        &SESSIONS,
        &HUB,
    ));
    assert_eq!(link.ask(initialize()).header(ID), Some(&*"1f".repeat(16)));
    link.ask(initialize())
        .check_error(503, -32603, "randomness");
}

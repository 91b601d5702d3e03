//! Everything at once, in a seeded random order, on a link whose writes fall short and fail.

use crate::questions::{able, accept};
use crate::rig::*;
use crate::subscriptions::{NEWS, STREAM};
use embedded_io::ErrorKind;
use fastrand::Rng;
use picomcp::{Change, Hub, Progress, Ticket};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    Open,
    Answered,
    /// A cancellation is on its way, which a reply may still overtake.
    Cancelling,
    Cancelled,
}

struct Run {
    rig: Rig,
    random: Rng,
    fates: BTreeMap<u64, Fate>,
    /// The ids of the server's own requests.
    questions: Vec<Value>,
    finished: BTreeSet<Ticket>,
}

fn custom(reply: Reply<'_>) -> Sent {
    let request = reply.request();
    match request.argument("act").unwrap() {
        "forget" => Ok(()),
        "cut" => reply.stream_text()?.write("cut"),
        "stream" => reply.stream_image("x/y")?.finish_from(&[0; 200][..]),
        _ => reply.send(request.confirm("Sure?")),
    }
}

impl Run {
    fn push(&mut self, frame: Value) {
        let line = format!("{frame}\n");
        let (front, back) = line.split_at(self.random.usize(1..line.len()));
        self.rig.mcp.io().push(front);
        self.rig.mcp.io().push(back);
    }

    fn request(&mut self, method: &str, mut params: Value) {
        params["_meta"]["progressToken"] = (self.rig.id + 1).into();
        let frame = self.rig.frame(method, params);
        self.fates.insert(self.rig.id, Fate::Open);
        self.push(frame);
    }

    fn call(&mut self, name: &str, act: &str) {
        self.request(
            "tools/call",
            json!({"name": name, "arguments": {"act": act}}),
        );
    }

    fn listen(&mut self, uris: &[&str]) {
        self.rig.revision = MODERN;
        let filter = json!({"toolsListChanged": true, "resourceSubscriptions": uris});
        self.request("subscriptions/listen", json!({"notifications": filter}));
    }

    fn cancel(&mut self, id: u64) {
        self.push(notification("cancelled", json!({"requestId": id})));
        if let Some(fate @ Fate::Open) = self.fates.get_mut(&id) {
            *fate = Fate::Cancelling;
        }
    }

    fn open(&self) -> Vec<u64> {
        let open = self.fates.iter().filter(|(_, fate)| **fate == Fate::Open);
        open.map(|(id, _)| *id).collect()
    }

    fn resume(&mut self, ticket: Ticket, finishes: bool) {
        let is_void = self.finished.contains(&ticket) || self.rig.cancelled.contains(&ticket);
        let Some(mut reply) = self.rig.mcp.resume(&NEWS, ticket) else {
            return;
        };
        assert!(!is_void);
        _ = reply.notify(Progress::new(self.random.u32(..9)));
        if finishes {
            self.finished.insert(ticket);
            _ = reply.send("done");
        }
    }

    /// Serves all that was sent, and holds each frame against the fate of its request.
    fn settle(&mut self) {
        while self.rig.run().is_err() {}
        for frame in self.rig.frames().iter().filter(|frame| frame.is_object()) {
            let params = &frame["params"];
            let ids = [
                &frame["id"],
                &params["progressToken"],
                &params["_meta"][STREAM],
            ];
            match (
                frame["method"].as_str(),
                ids.into_iter().find_map(Value::as_u64),
            ) {
                (Some("elicitation/create"), _) => self.questions.push(frame["id"].clone()),
                (Some("notifications/cancelled"), Some(id)) => {
                    assert_eq!(self.fates[&id], Fate::Answered)
                }
                (Some(_), None) => {}
                (method, id) => {
                    let fate = self.fates.get_mut(&id.unwrap()).unwrap();
                    assert!(
                        matches!(fate, Fate::Open | Fate::Cancelling),
                        "{fate:?}: {frame}"
                    );
                    if method.is_none() {
                        *fate = Fate::Answered;
                    }
                }
            }
        }
        let cancelling = self
            .fates
            .values_mut()
            .filter(|fate| **fate == Fate::Cancelling);
        cancelling.for_each(|fate| *fate = Fate::Cancelled);
    }

    fn step(&mut self) {
        self.rig.revision = ERAS[self.random.usize(..2)];
        let uris = ["a://1", "a://2", "a://3"];
        match self.random.u8(..17) {
            0 => self.call("add", "with bad arguments"),
            1..=3 => self.call("slow", ""),
            4..=6 => {
                let act = self
                    .random
                    .choice(["forget", "cut", "stream", "ask", "ask"]);
                self.call("custom", act.unwrap());
            }
            7 => {
                let count = self.random.usize(..=3);
                self.listen(&uris[..count]);
            }
            8 => {
                let id = self.random.choice(self.open());
                self.cancel(id.unwrap_or(self.rig.id));
            }
            9 => self
                .rig
                .hub
                .announce(self.random.choice(uris).map(Change::Resource).unwrap()),
            10 => self.rig.hub.announce(Change::Tools),
            action @ 11..=12 => {
                if let Some(&ticket) = self.random.choice(self.rig.tickets.iter().rev().take(5)) {
                    self.resume(ticket, action == 11);
                }
            }
            13 => self.respond(),
            14 => {
                let writes = &mut self.rig.mcp.io().writes;
                writes.extend((0..self.random.usize(..12)).map(|_| Ok(self.random.usize(1..64))));
                writes.push_back(Err(ErrorKind::TimedOut));
            }
            _ => self.settle(),
        }
    }

    fn respond(&mut self) {
        self.random.shuffle(&mut self.questions);
        if let Some(id) = self.questions.pop() {
            self.push(
                json!({"jsonrpc": "2.0", "id": id, "result": accept(json!({"confirm": true}))}),
            );
        }
    }

    /// Answers or ends everything, and then takes all the room that there is.
    fn check_that_no_slot_leaked(&mut self) {
        self.rig.mcp.io().writes.clear();
        self.settle();
        while !self.questions.is_empty() {
            self.respond();
        }
        for ticket in self.rig.tickets.clone() {
            self.resume(ticket, true);
        }
        self.settle();
        assert_eq!(
            self.finished.len() + self.rig.cancelled.len(),
            self.rig.tickets.len()
        );
        self.rig.hub.announce(Change::Tools);
        let streams = self
            .rig
            .frames()
            .into_iter()
            .filter_map(|frame| frame["params"]["_meta"][STREAM].as_u64());
        assert_eq!(Vec::from_iter(BTreeSet::from_iter(streams)), self.open());
        self.open().into_iter().for_each(|id| self.cancel(id));

        (0..3).for_each(|_| self.call("slow", ""));
        (0..2).for_each(|_| self.listen(&["a://8", "a://9"]));
        self.rig.revision = ERAS[0];
        self.call("custom", &"x".repeat(FRAME - 200));
        self.settle();
        assert_eq!(self.open().len(), 6);
    }
}

#[test]
fn every_request_that_is_not_cancelled_gets_exactly_one_reply_and_no_slot_leaks() {
    for seed in 0..60 {
        println!("seed {seed}");
        let hub = leak(Hub::new());
        let engine = full_engine(hub);
        let engine = if seed % 2 == 0 {
            engine
        } else {
            engine.batched()
        };
        let rig = Rig::with(NEWS, hub, engine)
            .declaring(able())
            .on_call(custom);
        let mut run = Run {
            rig: rig.speaking(ERAS[0]),
            random: Rng::with_seed(seed),
            fates: BTreeMap::new(),
            questions: Vec::new(),
            finished: BTreeSet::new(),
        };
        (0..150).for_each(|_| run.step());
        run.check_that_no_slot_leaked();
        run.rig.mcp.close(&NEWS).unwrap();
        run.settle();
        assert!(run.open().is_empty());
    }
}

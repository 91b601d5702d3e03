//! Calls through bursts of errors, lost spans and resets, against tools that count their runs.
//!
//! `PICOMCP_LINK_CALLS` says how many. For a million, build with `--release`.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::board::Firmware;
use crate::sim::{ERAS, Sim, TIMEOUT};

const CALLS_PER_SEED: u32 = 1000;

#[derive(Debug, Default)]
struct Tally {
    right: u32,
    /// The errors, by their reason and whether the call may have run.
    failed: BTreeMap<(String, bool), u32>,
    faults: usize,
    resets: u32,
    slowest: Duration,
}

impl Tally {
    fn add(&mut self, other: Self) {
        self.right += other.right;
        for (error, count) in other.failed {
            *self.failed.entry(error).or_default() += count;
        }
        self.faults += other.faults;
        self.resets += other.resets;
        self.slowest = self.slowest.max(other.slowest);
    }
}

fn run(seed: u64, tally: &mut Tally) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let firmware = [Firmware::Checked, Firmware::Roomy(128)][seed as usize / 2 % 2];
    let mut sim = Sim::new(firmware, ERAS[seed as usize % 2], seed);
    let spacing = [500, 2000, 8000][seed as usize % 3];
    sim.to_board.make_noisy(spacing);
    sim.to_bridge.make_noisy(spacing);
    let mut must_not_run = Vec::new();
    let mut tags = 1..=CALLS_PER_SEED;
    while !tags.is_empty() {
        let mut awaited = BTreeMap::new();
        for tag in tags.by_ref().take([1, 1, 2, 4][rng.usize(..4)]) {
            let mut length = || rng.choice([0, 0, 0, 5, 5, 20, 60, 300]).unwrap();
            let (request, reply) = (length(), length());
            let answer = match rng.u8(..16) {
                tool @ 0..2 => {
                    let tool = ["block", "defer"][usize::from(tool)];
                    sim.call(tag, tool, json!({"tag": tag, "ms": rng.u32(..200)}));
                    "done".to_owned()
                }
                _ => sim.count(tag, request, reply),
            };
            awaited.insert(tag, answer);
        }
        let mut began = sim.now;
        if rng.u8(..100) == 0 {
            sim.pass(Duration::from_micros(rng.u64(..30_000)));
            sim.reset(Duration::from_millis(rng.choice([0, 0, 5, 300]).unwrap()));
            sim.log(["", "booting\r\n"][rng.usize(..2)]);
            tally.resets += 1;
        }
        while !awaited.is_empty() {
            let reply = sim.reply();
            tally.slowest = (sim.now - std::mem::replace(&mut began, sim.now)).max(tally.slowest);
            let tag = reply["id"].as_u64().unwrap() as u32;
            let answer = awaited.remove(&tag).expect("a second reply");
            let data = &reply["error"]["data"];
            if let (Value::String(reason), &Value::Bool(may_have_run)) =
                (&data["reason"], &data["mayHaveRun"])
            {
                assert_ne!(reason, "timeout", "seed {seed}: {reply}");
                must_not_run.extend((!may_have_run).then_some(tag));
                *(tally.failed.entry((reason.clone(), may_have_run))).or_default() += 1;
            } else {
                let text = &reply["result"]["content"][0]["text"];
                assert_eq!(*text, answer, "seed {seed}: {reply}");
                assert_eq!(sim.runs_of(tag), 1, "seed {seed}: {reply}");
                tally.right += 1;
            }
        }
    }
    sim.pass(Duration::from_secs(3));
    assert_eq!(sim.stdout.front(), None, "seed {seed}");
    assert!(
        sim.runs.iter().all(|&runs| runs <= 1),
        "seed {seed}: a call ran twice"
    );
    assert!(
        must_not_run.iter().all(|&tag| sim.runs_of(tag) == 0),
        "seed {seed}"
    );
    assert!(!sim.stderr.contains("the link is plain"), "seed {seed}");
    tally.faults += sim.to_board.faults + sim.to_bridge.faults;
}

#[test]
fn no_call_is_wrong_or_runs_twice() {
    let calls = std::env::var("PICOMCP_LINK_CALLS").map_or(6000, |calls| calls.parse().unwrap());
    let seeds = Mutex::new(0..calls / CALLS_PER_SEED);
    let next_seed = || seeds.lock().unwrap().next();
    let total = Mutex::new(Tally::default());
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while let Some(seed) = next_seed() {
                    let mut tally = Tally::default();
                    run(seed.into(), &mut tally);
                    total.lock().unwrap().add(tally);
                }
            });
        }
    });
    let tally = total.into_inner().unwrap();
    println!("{calls} calls: {tally:?}");
    assert!(
        tally.right > calls / 10 * 9 && tally.right < calls,
        "{tally:?}"
    );
    assert!(
        tally.faults > calls as usize / 10 && tally.resets > 0,
        "{tally:?}"
    );
    assert!(tally.slowest < TIMEOUT / 2, "{tally:?}");
}

//! Every fault at once, from seeds.

use super::{KEEPALIVE, Sim, TIMEOUT};
use crate::frames::*;

struct Random(u64);

impl Random {
    fn below(&mut self, limit: u64) -> u64 {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (self.0 >> 33) % limit
    }
}

fn disturb(sim: &mut Sim, random: &mut Random) {
    match random.below(16) {
        0 => {
            sim.board.boot_time = random.below(1500);
            sim.board.reset();
        }
        1 => {
            sim.unplug();
            sim.run(random.below(2000));
            sim.plug();
        }
        2 => sim.board.uart_errors = 1,
        3 => (sim.board.output).extend((0..20).map(|_| random.below(256) as u8)),
        4 => drop(sim.board.output.pop_front()),
        5 => sim.board.announce(),
        _ => {}
    }
}

#[test]
fn no_request_is_unanswered_answered_twice_or_run_twice() {
    const SEEDS: u64 = 25;
    const CALLS: u64 = 60;
    let tools = [
        "echo", "echo", "image", "block", "defer", "defer", "crash", "snap", "confirm",
    ];
    let mut succeeded = 0;
    for seed in 0..SEEDS {
        let random = &mut Random(seed);
        let mut sim = Sim::legacy();
        sim.exchange(listen("a"));
        sim.exchange(subscribe("pin://1"));
        let (mut cancelled, mut answered) = (Vec::new(), 0);
        for id in 0..CALLS + 30 {
            if id < CALLS {
                let tool = tools[random.below(tools.len() as u64) as usize];
                let amount = random.below(if tool == "snap" { 60 } else { 900 });
                let is_legacy = tool == "confirm" || random.below(2) == 0;
                sim.send(if is_legacy { legacy_call } else { call }(id, tool, amount));
                sim.run(random.below(300));
                disturb(&mut sim, random);
            }
            let victim = random.below(8 * CALLS);
            if victim <= id && sim.replies(victim).is_empty() {
                cancelled.push(victim);
                sim.send(cancel(victim));
            }
            let settled = |id| cancelled.contains(&id) || !sim.replies(id).is_empty();
            if id >= CALLS && (0..CALLS).all(settled) {
                break;
            }
            sim.run(if id < CALLS {
                random.below(900)
            } else {
                TIMEOUT / 5
            });
            let questions = sim.received("elicitation/create");
            sim.send_all(questions[answered..].iter().map(accept));
            answered = questions.len();
        }
        // Long enough for a stray second reply too.
        sim.run(TIMEOUT + KEEPALIVE);
        for id in 0..CALLS {
            let replies = sim.replies(id);
            let runs = sim.board.runs.iter().filter(|&&run| run == id).count();
            let context = format!("seed {seed}, call {id}, {runs} runs: {replies:?}");
            assert_eq!(
                replies.len(),
                usize::from(!cancelled.contains(&id)),
                "{context}"
            );
            assert!(runs <= 1, "{context}");
            for reply in replies {
                let denied = reply["error"]["data"]["mayHaveRun"] == false;
                assert!(!denied || runs == 0, "{context}");
                if !reply["result"]["tag"].is_null() {
                    assert_ran(reply, id);
                    succeeded += 1;
                }
            }
        }
        let events = sim.events();
        let is_legacy = |event: &serde_json::Value| event["uri"] == "pin://1";
        assert!(events.iter().any(is_legacy), "seed {seed}");
        assert!(!events.iter().all(is_legacy), "seed {seed}");
        assert!(sim.board.state.client.listens.len() <= 2, "seed {seed}");
    }
    assert!(succeeded > SEEDS * CALLS / 3, "{succeeded}");
}

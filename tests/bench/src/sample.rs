//! Timing that stands up to a busy machine.

use std::time::{Duration, Instant};

/// How long a job runs before the next has its turn: enough to warm caches and predictors.
const TURN: Duration = Duration::from_millis(2);

/// Does its work once, and says how long the part that counts took.
pub type Job<'a> = Box<dyn FnMut() -> Duration + 'a>;

pub fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// The least time of each job in nanoseconds. They take turns, so that all meet the same noise.
pub fn fastest(jobs: &mut [Job<'_>], rounds: usize) -> Vec<f64> {
    let mut least = vec![Duration::MAX; jobs.len()];
    for _ in 0..rounds {
        for (job, least) in jobs.iter_mut().zip(&mut least) {
            let start = Instant::now();
            for run in 0.. {
                if run >= 2 && start.elapsed() >= TURN {
                    break;
                }
                *least = job().min(*least);
            }
        }
    }
    least.iter().map(|time| time.as_nanos() as f64).collect()
}

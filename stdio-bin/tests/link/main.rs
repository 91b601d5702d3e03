//! The checked link: the bridge's state machine and the real engine, in simulated time.

#![cfg(all(feature = "bridge", feature = "legacy"))]

mod board;
mod cases;
mod line;
#[allow(
    dead_code,
    unused_imports,
    reason = "the simulation has no signals, and no port to lose"
)]
#[path = "../../src/bin/picomcp/bridge/machine/mod.rs"]
mod machine;
mod random;
mod sim;

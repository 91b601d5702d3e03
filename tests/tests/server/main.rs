//! The server, through its public API. Start with `rig`, which every test drives it by.

mod answers;
mod arguments;
mod asynch;
mod deferred;
#[cfg(feature = "deprecated")]
mod deprecated;
mod eras;
mod frames;
mod gate;
mod habits;
mod interleaving;
mod messages;
mod metadata;
mod official;
mod pages;
mod parking;
mod prompts;
mod questions;
mod reading;
mod resources;
mod rig;
mod sealed;
mod streams;
mod structured;
mod subscriptions;
mod task_questions;
mod tasks;
mod tools;
mod uploads;
mod wire;

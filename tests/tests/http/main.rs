//! Streamable HTTP, through the public API. Start with `rig`, which every test drives it by.

mod asynch;
mod bodies;
mod example;
mod guards;
mod habits;
mod large;
mod mirror;
mod request;
mod response;
mod rig;
mod sessions;
mod socket;
mod statuses;
mod streams;
mod tasks;

//! The server, through its public API. Start with `rig`, which every test drives it by.

mod eras;
mod frames;
mod official;
mod rig;
mod streams;
mod tools;
mod wire;

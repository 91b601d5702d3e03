//! The methods of the protocol, in a file for each family.
//!
//! A method checks its request and gives an [`Outcome`]. It writes nothing itself.

pub(super) mod completion;
pub(super) mod handshake;
pub(super) mod prompts;
pub(super) mod resources;
pub(super) mod subscriptions;
#[cfg(feature = "tasks")]
pub(super) mod tasks;
pub(super) mod tools;

use super::outcome::Outcome;
use super::request::Request;
use crate::rpc::refusal::Refusal;

pub(crate) type Served<'a> = Result<Outcome<'a>, Refusal<'a>>;
pub(crate) type Method = for<'a> fn(&Request<'a>) -> Served<'a>;

/// An optional family of methods, which both eras have.
pub(crate) struct MethodHooks {
    pub(crate) find: fn(&str) -> Option<Method>,
}

/// The clients that a method is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Era {
    Both,
    Modern,
    #[cfg_attr(not(feature = "legacy"), expect(dead_code))]
    Legacy,
    /// Legacy clients, also before they have shaken hands.
    Handshake,
}

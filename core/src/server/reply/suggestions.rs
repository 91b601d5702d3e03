//! The result of a completion.

use super::Answer;
use crate::rpc::frame::Purpose;
use crate::rpc::refusal::Refusal;
use crate::server::context::Scratch;
use crate::server::frame::{Members, members};
use crate::server::kind::Complete;
use crate::server::request::Request;

/// The specification's limit.
const MOST: usize = 100;

/// Values for the argument that is being typed. The first 100 are sent, and how many there are.
#[derive(Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Suggestions<'a, S> {
    values: &'a [S],
    filtered: bool,
}

impl<S> Clone for Suggestions<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Suggestions<'_, S> {}

impl<'a, S: AsRef<str>> Suggestions<'a, S> {
    /// All of `values`, best first.
    pub const fn all(values: &'a [S]) -> Self {
        Self {
            values,
            filtered: false,
        }
    }

    /// Those of `values` that begin with what has been typed.
    pub const fn matching(values: &'a [S]) -> Self {
        Self {
            values,
            filtered: true,
        }
    }
}

impl<S: AsRef<str>> Answer<Complete> for Suggestions<'_, S> {
    fn prepare<'s>(
        &'s self,
        request: &Request<'s>,
        _: Scratch<'s>,
    ) -> Result<impl Members, Refusal<'s>> {
        let typed = if self.filtered {
            request.completing().1
        } else {
            ""
        };
        let next = move |from: usize| {
            let mut candidates = (from..).zip(self.values.get(from..)?.iter().map(S::as_ref));
            candidates.find(|(_, value)| value.starts_with(typed))
        };
        let matches = || core::iter::successors(next(0), move |(at, _)| next(at + 1));
        let total = matches().count();
        let end = matches().take(MOST).last().map_or(0, |(last, _)| last + 1);
        Ok(members(Purpose::Result, move |_, w| {
            w.raw(r#""completion":{"values":["#);
            w.walk(&mut |w, from| {
                let (at, value) = next(from).filter(|_| from < end)?;
                w.raw(if from == 0 { "" } else { "," });
                w.string(value);
                Some(at + 1)
            });
            w.raw(r#"],"total":"#);
            w.unsigned(total as u64);
            w.raw(r#","hasMore":"#);
            w.boolean(total > MOST);
            w.raw("}");
        }))
    }
}

//! Requests that wait for their response, which shows whether they were served or refused.

use std::collections::VecDeque;

use super::Sender;
use super::report::Sign;

const REMEMBERED: usize = 256;

struct Request {
    /// A hash, since an id may be of any size.
    id: u64,
    sender: Sender,
    signs: Vec<Sign>,
}

#[derive(Default)]
pub struct Requests(VecDeque<Request>);

impl Requests {
    /// Holds `signs` until the response. Returns those of a request that can no longer get one.
    pub fn open(&mut self, sender: Sender, id: u64, signs: Vec<Sign>) -> Vec<Sign> {
        let mut given_up = self.close(Some(sender), id);
        // A server's request is kept so that its response is not taken for that of a client's.
        if sender == Sender::Server || !signs.is_empty() {
            self.0.push_back(Request { id, sender, signs });
        }
        if self.0.len() > REMEMBERED {
            given_up.extend(self.0.pop_front().into_iter().flat_map(|old| old.signs));
        }
        given_up
    }

    /// The signs of the latest request with this id, from `sender` if that is known.
    pub fn close(&mut self, sender: Option<Sender>, id: u64) -> Vec<Sign> {
        let matches = |open: &Request| open.id == id && sender.is_none_or(|it| it == open.sender);
        let request = self.0.iter().rposition(matches);
        let request = request.and_then(|index| self.0.remove(index));
        request.map_or_else(Vec::new, |request| request.signs)
    }

    pub fn signs(&self) -> impl Iterator<Item = &Sign> {
        self.0.iter().flat_map(|request| &request.signs)
    }
}

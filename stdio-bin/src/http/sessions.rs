//! The sessions of legacy clients.

use super::link::Link;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

pub(super) const MAX_SESSIONS: usize = 64;
/// How long a session lasts without a request or an open response.
const SESSION_TIMEOUT: Duration = Duration::from_secs(60 * 60);

#[derive(Default)]
pub(super) struct Sessions(BTreeMap<String, Session>);

struct Session {
    principal: &'static str,
    link: Arc<Link>,
}

impl Sessions {
    /// Returns the new session's id, or why there is none.
    pub(super) fn add(
        &mut self,
        principal: &'static str,
        link: Arc<Link>,
    ) -> Result<String, String> {
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(|error| format!("no session id: {error}"))?;
        let id = format!("{:032x}", u128::from_ne_bytes(random));
        // Many clients never end their session, so a full table is no reason to refuse.
        if self.0.len() >= MAX_SESSIONS {
            let idle = (self.0.iter()).filter_map(|(id, own)| Some((own.link.idle_since()?, id)));
            let oldest = idle.min().map(|(_, id)| id.clone());
            self.remove(&oldest.ok_or(format!("all {MAX_SESSIONS} sessions are in use"))?);
        }
        self.0.insert(id.clone(), Session { principal, link });
        Ok(id)
    }

    /// To any other principal, a session does not exist.
    pub(super) fn get(&self, id: &str, principal: &str) -> Option<Arc<Link>> {
        let session = self.0.get(id)?;
        (session.principal == principal && !session.link.has_closed()).then(|| session.link.clone())
    }

    pub(super) fn remove(&mut self, id: &str) {
        if let Some(session) = self.0.remove(id) {
            session.link.close();
        }
    }

    pub(super) fn expire(&mut self) {
        self.0.retain(|_, session| {
            (session.link.idle_since()).is_none_or(|since| since.elapsed() < SESSION_TIMEOUT)
        });
    }
}

//! Systems other than Unix. A port is not shared, and a closed stdout shows at the next write.

use std::io;

use crate::bridge::Events;
use crate::bridge::open::{Connection, OpenError, Target};

pub struct Sharing;

impl Sharing {
    pub fn new(_: Events) -> Self {
        Self
    }

    pub fn open(
        &self,
        _: Target<'_>,
        open: impl FnOnce() -> Result<Connection, OpenError>,
    ) -> Result<Connection, OpenError> {
        open()
    }

    pub fn release(&self) {}
}

#[derive(Default)]
pub struct Signals {}

impl Signals {
    pub fn watch(_: &Events) -> io::Result<Self> {
        Ok(Self {})
    }

    pub fn watch_stdout(_: &Events) {}

    pub fn received(&self) -> bool {
        false
    }

    pub fn reraise(&self) {}
}

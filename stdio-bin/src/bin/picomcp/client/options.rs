//! The options that the commands share.

use std::ffi::OsString;

use clap::ArgGroup;

use super::failure::Failure;
use crate::bridge;
use crate::connection::{self, Connection, Header};

const BOARD_OPTIONS: [&str; 5] = ["baud", "dtr", "rts", "wait", "require_checked"];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Era {
    Modern,
    Legacy,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Server")]
#[command(group = ArgGroup::new("server").required(true).args(["command", "url", "port", "usb", "tcp"]))]
pub struct Server {
    /// After `--`, a stdio server's command
    #[arg(last = true, conflicts_with_all = BOARD_OPTIONS)]
    command: Vec<OsString>,
    /// A Streamable HTTP endpoint
    #[arg(long, conflicts_with_all = BOARD_OPTIONS)]
    url: Option<String>,
    /// Send this with every HTTP request
    #[arg(long, short = 'H', value_name = "NAME: VALUE", value_parser = connection::header)]
    #[arg(conflicts_with_all = ["command", "port", "usb", "tcp"])]
    header: Vec<Header>,
    /// A board's serial port (see `picomcp ports`)
    #[arg(long)]
    port: Option<String>,
    #[command(flatten)]
    pub board: bridge::Options,
    /// Speak only 2026-07-28 (modern), or only the revisions before it (legacy)
    #[arg(long)]
    pub era: Option<Era>,
    /// The longest message to take from the server, and the largest file to send
    #[arg(long, value_name = "BYTES", default_value = "67108864")]
    #[arg(value_parser = clap::value_parser!(u32).range(crate::serve::FRAME_LIMITS))]
    pub max_frame: u32,
    /// Show the server's log on stderr
    #[arg(long, short)]
    pub verbose: bool,
}

impl Server {
    pub fn is_child(&self) -> bool {
        !self.command.is_empty()
    }

    pub fn is_http(&self) -> bool {
        self.url.is_some()
    }

    pub fn connect(&self) -> Result<Connection, Failure> {
        let limit = self.max_frame as usize;
        if let Some(url) = &self.url {
            Connection::http(url, &self.header, limit).map_err(Failure::Usage)
        } else if self.is_child() {
            Connection::spawn(&self.command, limit).map_err(Failure::Broken)
        } else {
            let mut board = self.board.clone();
            board.port.clone_from(&self.port);
            Connection::board(board, limit).map_err(Failure::Broken)
        }
    }
}

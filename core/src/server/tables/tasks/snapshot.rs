//! A link's copy of one task, and its form on the wire.

use super::shared::SharedTasks;
use super::slot::{Status, TaskSlot};
use super::{date, input};
use crate::json::{self, Value, Writer, search};
use crate::rpc::frame::{MAX_ENDING, Purpose};
use crate::rpc::refusal::ErrorTemplate;
use crate::server::frame::{Members, end_meta};
use crate::server::pending::{Ticket, UNFINISHED};
use crate::server::request::Request;
use crate::wire::ErrorCode;

static TOO_LARGE: ErrorTemplate =
    ErrorTemplate::internal("the task's answer is too large to keep: the limit in bytes is ");

pub(super) struct Snapshot<B> {
    pub(super) task: TaskSlot,
    /// Whether it is sent as the answer to the call, and so without details.
    pub(super) is_new: bool,
    epoch: u64,
    poll_interval: u32,
    /// The bytes that an answer may take.
    pub(super) room: usize,
    text: B,
}

impl<B: AsRef<[u8]> + AsMut<[u8]>> Snapshot<B> {
    pub(super) const fn new(text: B) -> Self {
        Self {
            task: TaskSlot::EMPTY,
            is_new: false,
            epoch: 0,
            poll_interval: 0,
            room: 0,
            text,
        }
    }

    /// Copies the task of `ticket`, if there is one.
    pub(super) fn load(&mut self, tasks: &mut SharedTasks<'_>, ticket: Ticket) -> Option<()> {
        let copy = self.text.as_mut();
        let is_found = tasks.with_task(ticket, &mut |slot, text, _| {
            search::copy(copy, search::within(text, 0..slot.message_end));
            let room = text
                .len()
                .min(copy.len())
                .saturating_sub(slot.principal_end);
            // A frame is written only with room for its last brace and a transport's ending.
            self.room = room.min(copy.len().saturating_sub(1 + MAX_ENDING));
            self.task = *slot;
        });
        is_found.then_some(())?;
        let body = copy.get_mut(self.task.principal_end..self.task.body_end);
        // Parsing leaves a round in the form that `Value` reads.
        let is_whole = match body {
            Some(round @ [_, ..]) if self.task.is_open() => json::parse(round).is_ok(),
            _ => self.task.message_end <= copy.len(),
        };
        if !is_whole {
            // Its questions nest too deeply, or this link's buffer is shorter than the table's rows.
            tasks.end(ticket, Status::TooLarge);
            self.task.status = Status::TooLarge;
        }
        let platform = tasks.platform();
        (self.epoch, self.poll_interval) = (platform.epoch_ms(), platform.poll_interval_ms());
        Some(())
    }

    /// The text up to `end`.
    pub(super) fn text(&self, end: usize) -> &str {
        search::text_within(self.text.as_ref(), 0..end)
    }

    fn body(&self) -> &[u8] {
        search::within(
            self.text.as_ref(),
            self.task.principal_end..self.task.body_end,
        )
    }

    pub(super) fn round(&self) -> Value<'_> {
        Value::scanned(search::text(self.body()).unwrap_or_default())
    }

    fn write_details(&self, request: &Request<'_>, w: &mut Writer<'_>) {
        let (task, body) = (&self.task, self.body());
        let message = search::within(self.text.as_ref(), task.body_end..task.message_end);
        if task.is_open() && !message.is_empty() {
            w.raw(STATUS_MESSAGE);
            w.bytes(message);
            w.byte(b'"');
        }
        let refusal = match task.status {
            Status::Working | Status::Cancelled => return,
            Status::InputRequired => {
                w.raw(r#","inputRequests":{"#);
                input::write_outstanding(self.round(), task.round, w);
                return w.byte(b'}');
            }
            Status::Completed => {
                w.raw(r#","result":{"#);
                return match body {
                    [b',', meta @ ..] => {
                        w.raw(r#""_meta":{"#);
                        w.bytes(meta);
                    }
                    _ => {
                        w.raw(r#""resultType":"complete","#);
                        w.bytes(body);
                    }
                };
            }
            Status::Failed(code) => {
                w.raw(STATUS_MESSAGE);
                w.group(1, |w| w.bytes(rest_of_string(body)));
                open_error(code, w);
                return w.bytes(body);
            }
            Status::TooLarge => TOO_LARGE.at(self.room),
            Status::Unfinished => UNFINISHED.plain(),
        };
        w.raw(STATUS_MESSAGE);
        refusal.write_message(w);
        open_error(ErrorCode::INTERNAL_ERROR, w);
        Members::write(&refusal, request, w);
        w.byte(b'}');
    }
}

const STATUS_MESSAGE: &str = r#","statusMessage":""#;

fn open_error(code: ErrorCode, w: &mut Writer<'_>) {
    w.raw(r#","error":{"code":"#);
    w.integer(code.0.into());
    w.raw(r#","message":""#);
}

/// JSON from the inside of a string, up to and including its closing quote.
fn rest_of_string(json: &[u8]) -> &[u8] {
    let mut end = 0;
    while let Some(&byte) = json.get(end).filter(|&&byte| byte != b'"') {
        end += if byte == b'\\' { 2 } else { 1 };
    }
    search::within(json, 0..end + 1)
}

impl<B: AsRef<[u8]> + AsMut<[u8]>> Members for Snapshot<B> {
    fn purpose(&self) -> Purpose {
        Purpose::ExtendedResult
    }

    fn write(&self, request: &Request<'_>, w: &mut Writer<'_>) {
        let task = &self.task;
        end_meta(if self.is_new { "task" } else { "complete" }, w);
        w.raw(r#","taskId":""#);
        w.group(1, |w| w.bytes(&task.hex_id()));
        let status = match task.status {
            _ if self.is_new => "working",
            Status::Working => "working",
            Status::InputRequired => "input_required",
            Status::Completed => "completed",
            Status::Cancelled => "cancelled",
            Status::Failed(_) | Status::TooLarge | Status::Unfinished => "failed",
        };
        w.quoted(r#"","status":""#, status);
        w.raw(r#","createdAt":""#);
        date::write(self.epoch.saturating_add(task.created), w);
        w.raw(r#"","lastUpdatedAt":""#);
        date::write(self.epoch.saturating_add(task.updated), w);
        w.raw(r#"","ttlMs":"#);
        w.unsigned(task.expires.saturating_sub(task.created));
        w.raw(r#","pollIntervalMs":"#);
        w.unsigned(self.poll_interval.into());
        if !self.is_new {
            self.write_details(request, w);
        }
    }
}

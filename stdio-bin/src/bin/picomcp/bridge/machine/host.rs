//! Messages from the host.

use picomcp::json::Quoted;

use super::host_lines::Refusal;
use super::{Bridge, Fault, Field, Kind, Message, Role};

/// How many messages may be queued, in flight or subscribed.
const MAX_PENDING: usize = 4096;
const MAX_QUEUED_BYTES: usize = 8 << 20;

impl Bridge {
    pub(super) fn host_bytes(&mut self, bytes: &[u8]) {
        for line in self.host_lines.push(bytes) {
            match line {
                Ok(message) => self.host_message(message),
                Err(refusal) => self.refuse(&refusal),
            }
        }
    }

    fn refuse(&mut self, Refusal { id, code, cause }: &Refusal) {
        let id = id.as_ref().map(|id| format!(r#""id":{id},"#));
        self.tell_host(format!(
            r#"{{"jsonrpc":"2.0",{}"error":{{"code":{code},"message":{}}}}}"#,
            id.unwrap_or_default(),
            Quoted(&format!("picomcp bridge: {cause}")),
        ));
    }

    fn host_message(&mut self, message: Message) {
        match message.kind() {
            Kind::Request => self.enqueue(message, Role::Request),
            Kind::Notification if message.method() == "notifications/cancelled" => {
                if let Some(id) = message.get(Field::Cancelled) {
                    self.host_cancelled(id);
                }
            }
            Kind::Notification => self.enqueue(message, Role::Notification),
            Kind::Result | Kind::Error => self.host_answered(&message),
        }
    }

    fn enqueue(&mut self, message: Message, role: Role) {
        let bytes = self.queued_bytes + message.text().len();
        let pending =
            self.queue.len() + self.urgent.len() + self.calls.len() + self.subscriptions.len();
        let job = self.job(message, role);
        if pending >= MAX_PENDING || bytes > MAX_QUEUED_BYTES {
            self.fail(&job, &Fault::QueueFull);
        } else {
            self.queued_bytes = bytes;
            self.queue.push_back(job);
        }
    }

    fn host_cancelled(&mut self, id: &str) {
        self.urgent.retain(|job| !job.serves(id));
        self.queue.retain(|job| {
            let cancelled = job.serves(id);
            if cancelled {
                self.queued_bytes -= job.message.text().len();
            }
            !cancelled
        });
        let calls = self.calls.extract_if(.., |call| call.job.serves(id));
        let subscriptions = (self.subscriptions).extract_if(.., |open| open.host_id() == id);
        let on_board: Vec<_> = (calls.map(|call| call.id))
            .chain(subscriptions.filter_map(|open| open.id))
            .collect();
        for id in on_board {
            self.cancel(id);
        }
    }
}

//! Answers the server's questions, and reports its notifications.

use crate::report;
use rmcp::model::{
    ClientConfig, CreateMessageRequestParams, CreateMessageResult, ElicitRequestParams,
    ElicitResult, Implementation, ListRootsResult, LoggingMessageNotificationParam,
    ProgressNotificationParam, ProtocolVersion, ResourceUpdatedNotificationParam, Root,
    SamplingMessage,
};
use rmcp::{ClientHandler, ErrorData, RoleClient};
use serde_json::{Value, from_value, json};
use std::sync::Mutex;

type Request = rmcp::service::RequestContext<RoleClient>;
type Notification = rmcp::service::NotificationContext<RoleClient>;

pub struct Handler {
    config: ClientConfig,
    answer: Mutex<Value>,
}

impl Handler {
    pub fn new(revision: ProtocolVersion) -> crate::Result<Self> {
        let capabilities = from_value(json!({"elicitation": {}, "roots": {}, "sampling": {}}))?;
        Ok(Self {
            config: ClientConfig::new(capabilities, Implementation::new("interop", "1.0.0"))
                .with_protocol_version(revision),
            answer: Mutex::default(),
        })
    }

    pub fn answer_with(&self, answer: Value) {
        *self.answer.lock().unwrap() = answer;
    }
}

impl ClientHandler for Handler {
    fn get_info(&self) -> ClientConfig {
        self.config.clone()
    }

    async fn create_elicitation(
        &self,
        params: ElicitRequestParams,
        _: Request,
    ) -> Result<ElicitResult, ErrorData> {
        report("question", json!(params)["message"].take());
        from_value(self.answer.lock().unwrap().take())
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }

    async fn list_roots(&self, _: Request) -> Result<ListRootsResult, ErrorData> {
        Ok(ListRootsResult::new(vec![Root::new("file:///project")]))
    }

    async fn create_message(
        &self,
        _: CreateMessageRequestParams,
        _: Request,
    ) -> Result<CreateMessageResult, ErrorData> {
        let message = SamplingMessage::assistant_text("Hello.");
        Ok(CreateMessageResult::new(message, "parrot".into()))
    }

    async fn on_progress(&self, params: ProgressNotificationParam, _: Notification) {
        report("progress", json!([params.progress, params.total]));
    }

    async fn on_logging_message(&self, params: LoggingMessageNotificationParam, _: Notification) {
        report("log", params.data);
    }

    async fn on_resource_updated(&self, params: ResourceUpdatedNotificationParam, _: Notification) {
        report("updated", json!(params.uri));
    }

    async fn on_resource_list_changed(&self, _: Notification) {
        report("list_changed", json!("resources"));
    }
}

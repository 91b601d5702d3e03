//! The methods, and the parameters that each takes.

use super::{
    BaseNotificationParams, BaseRequestParams, CallToolRequestParams, CancelledNotificationParams,
    CompleteRequestParams, ElicitRequestParams, GetPromptRequestParams, PaginatedRequestParams,
    ProgressNotificationParams, ReadResourceRequestParams, ResourceUpdatedNotificationParams,
    SubscriptionsAcknowledgedNotificationParams, SubscriptionsListenRequestParams,
};

methods! {
    /// The method of a request, with its parameters. A server asks for elicitation, sampling and
    /// roots in an [`InputRequest`](super::InputRequest), or in a request if the client is legacy.
    RequestParams {
        Discover(BaseRequestParams<'a>) = "server/discover",
        ListTools(PaginatedRequestParams<'a>) = "tools/list",
        CallTool(CallToolRequestParams<'a>) = "tools/call",
        ListResources(PaginatedRequestParams<'a>) = "resources/list",
        ListResourceTemplates(PaginatedRequestParams<'a>) = "resources/templates/list",
        ReadResource(ReadResourceRequestParams<'a>) = "resources/read",
        ListPrompts(PaginatedRequestParams<'a>) = "prompts/list",
        GetPrompt(GetPromptRequestParams<'a>) = "prompts/get",
        Complete(CompleteRequestParams<'a>) = "completion/complete",
        SubscriptionsListen(SubscriptionsListenRequestParams<'a>) = "subscriptions/listen",
        Elicit(ElicitRequestParams<'a>) = "elicitation/create",
        @["deprecated-sampling", "Sampling is deprecated (earliest removal 2027-07-28). Call a model provider's API yourself"]
        CreateMessage(super::CreateMessageRequestParams<'a>) = "sampling/createMessage",
        @["deprecated-roots", "Roots is deprecated (earliest removal 2027-07-28). Take paths from tool arguments, resource URIs or configuration"]
        ListRoots(super::ListRootsRequestParams<'a>) = "roots/list",
    }

    /// The method of a notification, with its parameters.
    NotificationParams {
        Cancelled(CancelledNotificationParams<'a>) = "notifications/cancelled",
        Progress(ProgressNotificationParams<'a>) = "notifications/progress",
        SubscriptionsAcknowledged(SubscriptionsAcknowledgedNotificationParams<'a>) = "notifications/subscriptions/acknowledged",
        ToolListChanged(BaseNotificationParams<'a>) = "notifications/tools/list_changed",
        PromptListChanged(BaseNotificationParams<'a>) = "notifications/prompts/list_changed",
        ResourceListChanged(BaseNotificationParams<'a>) = "notifications/resources/list_changed",
        ResourceUpdated(ResourceUpdatedNotificationParams<'a>) = "notifications/resources/updated",
        @["deprecated-logging", "Logging is deprecated (earliest removal 2027-07-28). Log to stderr, or use OpenTelemetry"]
        LoggingMessage(super::LoggingMessageNotificationParams<'a>) = "notifications/message",
    }
}

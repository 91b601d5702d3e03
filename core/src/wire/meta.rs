//! What all requests, notifications and results share.

use super::{ClientCapabilities, Implementation, ProgressToken, RequestId, Revision};

views! {
    /// The `_meta` of a request. `traceparent` and the keys of extensions are in `extra`.
    RequestMeta {} {
        /// The revision of this request. Legacy clients leave it out.
        protocol_version: &'a str = "io.modelcontextprotocol/protocolVersion",
        /// What the client can do for this request. Legacy clients leave it out.
        client_capabilities: ClientCapabilities<'a> = "io.modelcontextprotocol/clientCapabilities",
        /// Who the client says it is.
        client_info: Implementation<'a> = "io.modelcontextprotocol/clientInfo",
        /// Asks for progress notifications that carry this token.
        progress_token: ProgressToken<'a> = "progressToken",
        /// Asks for log messages of this level and above.
        @["deprecated-logging", "Logging is deprecated (earliest removal 2027-07-28). Log to stderr, or use OpenTelemetry"]
        log_level: super::LoggingLevel = "io.modelcontextprotocol/logLevel",
    }

    /// The `_meta` of a notification.
    NotificationMeta {} {
        /// The id of the `subscriptions/listen` request that asked for it.
        subscription_id: RequestId<'a> = "io.modelcontextprotocol/subscriptionId",
    }

    /// The `_meta` of a result.
    ResultMeta {} {
        /// Who the server says it is.
        server_info: Implementation<'a> = "io.modelcontextprotocol/serverInfo",
        /// In the result of `subscriptions/listen`, the subscription that ends.
        subscription_id: RequestId<'a> = "io.modelcontextprotocol/subscriptionId",
    }

    /// The parameters of a request that has none of its own.
    BaseRequestParams: Request {} {}

    /// The parameters of a request for a list.
    PaginatedRequestParams: Request {} {
        /// The `nextCursor` of the page before.
        cursor: &'a str = "cursor",
    }

    /// The parameters of a notification that has none of its own.
    BaseNotificationParams: Notification {} {}

    /// A result with no members of its own.
    EmptyResult: Result {} {}
}

impl<'a> RequestMeta<'a> {
    /// The members that every request of 2026-07-28 must have.
    pub fn modern(capabilities: ClientCapabilities<'a>) -> Self {
        Self::new()
            .protocol_version(Revision::V2026_07_28.as_str())
            .client_capabilities(capabilities)
    }
}

names! {
    /// How to read a result.
    #[derive(Default)]
    ResultType {
        /// The request is done.
        #[default]
        Complete = "complete",
        /// The request must be sent again, with answers.
        InputRequired = "input_required",
    }

    /// Who may share a cached result.
    CacheScope {
        /// Anyone.
        Public = "public",
        /// Only callers with the same authorization.
        Private = "private",
    }
}

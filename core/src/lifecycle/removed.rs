//! What revision 2025-11-25 had and 2026-07-28 does not.

use core::fmt;

/// A feature that MCP has already dropped.
///
/// It displays as one line that names the replacement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Removal {
    feature: &'static str,
    title: &'static str,
    proposal: Option<&'static str>,
    methods: &'static [&'static str],
    migration: &'static str,
}

impl Removal {
    /// The stable name for machines, such as `"set-level"`.
    pub const fn feature(&self) -> &'static str {
        self.feature
    }

    /// The name for people, such as `"logging/setLevel"`.
    pub const fn title(&self) -> &'static str {
        self.title
    }

    /// The proposal that removed it, where the changelog names one.
    pub const fn proposal(&self) -> Option<&'static str> {
        self.proposal
    }

    /// The first revision without it.
    pub const fn removed_in(&self) -> &'static str {
        "2026-07-28"
    }

    /// The methods that went with it, which neither side may send any more. Empty where a field,
    /// a header, an error code or one direction of a method went.
    pub const fn methods(&self) -> &'static [&'static str] {
        self.methods
    }

    /// What replaces it. The text needs no escaping in JSON.
    pub const fn migration(&self) -> &'static str {
        self.migration
    }
}

impl fmt::Display for Removal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        [
            self.title,
            ": removed in MCP ",
            self.removed_in(),
            ". ",
            self.migration,
            ".",
        ]
        .into_iter()
        .try_for_each(|part| f.write_str(part))
    }
}

/// The opening handshake.
pub const INITIALIZE: Removal = Removal {
    feature: "initialize",
    title: "The initialize handshake",
    proposal: Some("SEP-2575"),
    methods: &["initialize", "notifications/initialized"],
    migration: "Put version and capabilities in each request's _meta; answer server/discover",
};

/// The liveness check, in both directions.
pub const PING: Removal = Removal {
    feature: "ping",
    title: "ping",
    proposal: Some("SEP-2575"),
    methods: &["ping"],
    migration: "Rely on the transport, or have the client send server/discover",
};

/// A log level that lasts for the connection.
pub const SET_LEVEL: Removal = Removal {
    feature: "set-level",
    title: "logging/setLevel",
    proposal: Some("SEP-2575"),
    methods: &["logging/setLevel"],
    migration: "Log to stderr, or follow the logLevel in each request's _meta",
};

/// Subscribing to one resource at a time.
pub const RESOURCE_SUBSCRIBE: Removal = Removal {
    feature: "resource-subscribe",
    title: "resources/subscribe and unsubscribe",
    proposal: Some("SEP-2575"),
    methods: &["resources/subscribe", "resources/unsubscribe"],
    migration: "Name the URIs in subscriptions/listen, and cancel that to stop",
};

/// Change notifications that no subscription asked for.
pub const UNSOLICITED_CHANGES: Removal = Removal {
    feature: "unsolicited-changes",
    title: "Change notifications outside a subscription",
    proposal: Some("SEP-2575"),
    methods: &[],
    migration: "Send them only for an open subscriptions/listen, with its subscriptionId",
};

/// The client's notice that its roots changed, and the capability `roots.listChanged`.
pub const ROOTS_LIST_CHANGED: Removal = Removal {
    feature: "roots-list-changed",
    title: "notifications/roots/list_changed",
    proposal: Some("SEP-2575"),
    methods: &["notifications/roots/list_changed"],
    migration: "Take paths as arguments, or ask for roots in each request that needs them",
};

/// Requests that a server sends on its own.
pub const SERVER_REQUESTS: Removal = Removal {
    feature: "server-requests",
    title: "Server-initiated requests",
    proposal: Some("SEP-2322"),
    methods: &[],
    migration: "Return inputRequests, and read inputResponses when the client retries",
};

/// Progress notifications from the client to the server.
pub const CLIENT_PROGRESS: Removal = Removal {
    feature: "client-progress",
    title: "Progress from client to server",
    proposal: None,
    methods: &[],
    migration: "Expect none: the client retries the request once its input is ready",
};

/// The experimental tasks of the core protocol, with their fields and capabilities.
///
/// The extension that replaces them keeps the method names `tasks/get` and `tasks/cancel`.
pub const CORE_TASKS: Removal = Removal {
    feature: "core-tasks",
    title: "Tasks in the core protocol",
    proposal: Some("SEP-2663"),
    methods: &["tasks/result", "tasks/list", "notifications/tasks/status"],
    migration: "Use the extension io.modelcontextprotocol/tasks, and poll with tasks/get",
};

/// The signal that a URL elicitation has ended, and the `elicitationId` that it carried.
pub const ELICITATION_COMPLETE: Removal = Removal {
    feature: "elicitation-complete",
    title: "notifications/elicitation/complete and elicitationId",
    proposal: None,
    methods: &["notifications/elicitation/complete"],
    migration: "Keep your own id in requestState, and check the outcome on the retry",
};

/// The error code that asked for a URL elicitation.
pub const URL_ELICITATION_ERROR: Removal = Removal {
    feature: "url-elicitation-error",
    title: "Error -32042 (URL elicitation required)",
    proposal: None,
    methods: &[],
    migration: "Return the URL elicitation in inputRequests",
};

/// The error code for a missing resource.
pub const RESOURCE_NOT_FOUND_ERROR: Removal = Removal {
    feature: "resource-not-found-error",
    title: "Error -32002 (resource not found)",
    proposal: None,
    methods: &[],
    migration: "Answer with -32602",
};

/// Sessions on Streamable HTTP, and lists that differ by connection.
pub const SESSIONS: Removal = Removal {
    feature: "sessions",
    title: "Sessions and Mcp-Session-Id",
    proposal: Some("SEP-2567"),
    methods: &[],
    migration: "Hand out your own handles, and take them back as tool arguments",
};

/// The stream that a client opened with HTTP GET.
pub const HTTP_GET: Removal = Removal {
    feature: "http-get",
    title: "The HTTP GET stream",
    proposal: Some("SEP-2575"),
    methods: &[],
    migration: "POST subscriptions/listen",
};

/// Resuming a broken event stream.
pub const SSE_RESUMPTION: Removal = Removal {
    feature: "sse-resumption",
    title: "Resuming a stream with Last-Event-ID",
    proposal: Some("SEP-2575"),
    methods: &[],
    migration: "Send the request again under a new id",
};

/// Everything that revision 2026-07-28 dropped.
pub const REMOVED: &[Removal] = &[
    INITIALIZE,
    PING,
    SET_LEVEL,
    RESOURCE_SUBSCRIBE,
    UNSOLICITED_CHANGES,
    ROOTS_LIST_CHANGED,
    SERVER_REQUESTS,
    CLIENT_PROGRESS,
    CORE_TASKS,
    ELICITATION_COMPLETE,
    URL_ELICITATION_ERROR,
    RESOURCE_NOT_FOUND_ERROR,
    SESSIONS,
    HTTP_GET,
    SSE_RESUMPTION,
];

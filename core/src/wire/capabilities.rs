//! Discovery: who the peers are, and what they can do.

use super::{CacheScope, List, Map, Object, ResultMeta, ResultType};

views! {
    /// The result of `server/discover`.
    DiscoverResult: Result, Cached {
        /// The revisions that the server speaks.
        supported_versions: List<'a, &'a str> = "supportedVersions",
        /// What the server offers.
        capabilities: ServerCapabilities<'a> = "capabilities",
    } {
        /// Advice to a model on using the server.
        instructions: &'a str = "instructions",
    }

    /// A client or server program.
    Implementation: Listed {
        /// The program's name.
        name: &'a str = "name",
        /// The program's version.
        version: &'a str = "version",
    } {
        /// The program's home page.
        website_url: &'a str = "websiteUrl",
    }

    /// What a client can do. A member that is present declares a capability.
    ClientCapabilities {} {
        /// It can put questions to the user.
        elicitation: ElicitationCapability<'a> = "elicitation",
        /// The settings of each extension that it supports.
        extensions: Map<'a, Object<'a>> = "extensions",
        /// Capabilities outside the standard.
        experimental: Map<'a, Object<'a>> = "experimental",
        /// It can list roots.
        @["deprecated-roots", "Roots is deprecated (earliest removal 2027-07-28). Take paths from tool arguments, resource URIs or configuration"]
        roots: Object<'a> = "roots",
        /// It can sample a model.
        @["deprecated-sampling", "Sampling is deprecated (earliest removal 2027-07-28). Call a model provider's API yourself"]
        sampling: SamplingCapability<'a> = "sampling",
    }

    /// The modes of elicitation that a client has. With neither, it has forms.
    ElicitationCapability {} {
        /// It can show a form.
        form: Object<'a> = "form",
        /// It can send the user to a URL.
        url: Object<'a> = "url",
    }

    /// What a server offers. A member that is present declares a capability.
    ServerCapabilities {} {
        /// It has tools.
        tools: ListCapability<'a> = "tools",
        /// It has resources.
        resources: ResourcesCapability<'a> = "resources",
        /// It has prompts.
        prompts: ListCapability<'a> = "prompts",
        /// It completes arguments.
        completions: Object<'a> = "completions",
        /// The settings of each extension that it supports.
        extensions: Map<'a, Object<'a>> = "extensions",
        /// Capabilities outside the standard.
        experimental: Map<'a, Object<'a>> = "experimental",
        /// It sends log messages.
        @["deprecated-logging", "Logging is deprecated (earliest removal 2027-07-28). Log to stderr, or use OpenTelemetry"]
        logging: Object<'a> = "logging",
    }

    /// How a server offers tools or prompts.
    ListCapability {} {
        /// Whether it announces changes to the list.
        list_changed: bool = "listChanged",
    }

    /// How a server offers resources.
    ResourcesCapability {} {
        /// Whether it announces changes to a single resource.
        subscribe: bool = "subscribe",
        /// Whether it announces changes to the list.
        list_changed: bool = "listChanged",
    }

    /// A picture for a user interface.
    Icon: Media {
        /// An HTTPS URL or a `data:` URI.
        src: &'a str = "src",
    } {
        /// The sizes that it suits, such as `48x48` or `any`.
        sizes: List<'a, &'a str> = "sizes",
        /// The background that it suits.
        theme: Theme<'a> = "theme",
    }
}

#[cfg(feature = "deprecated-sampling")]
views! {
    /// What a client's sampling supports beyond plain messages.
    #[deprecated(note = "Sampling is deprecated (earliest removal 2027-07-28). Call a model provider's API yourself")]
    SamplingCapability {} {
        /// It honours `includeContext`.
        context: Object<'a> = "context",
        /// It honours `tools` and `toolChoice`.
        tools: Object<'a> = "tools",
    }
}

names! {
    /// The background behind an [`Icon`].
    Theme {
        /// A light one.
        Light = "light",
        /// A dark one.
        Dark = "dark",
    }
}

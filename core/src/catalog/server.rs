//! A server's name, and everything that it lists.

#![cfg_attr(feature = "deprecated-logging", allow(deprecated))]

use super::label::{Label, label_methods};
use super::page::{self, Pager};
use super::{Cache, Prompt, Resource, Template, Tool, completion, prompt, resource, tool};
use crate::json::Writer;
use crate::server::methods::{Route, Serve};
use crate::server::request::Request;
use crate::wire::Revision;

/// Who the server is and what it offers. Most are a `static`, and so cost no RAM.
///
/// It is passed in on every turn, so one that is built at run time may change between turns.
///
/// ```
/// use picomcp::{Resource, Server, Tools};
///
/// #[derive(Tools)]
/// enum Door {
///     /// Unlocks the door.
///     Unlock,
/// }
///
/// static SERVER: Server = Server::new("door", "1.0.0")
///     .tools(Door::LIST)
///     .resources(&[Resource::new("door://state", "state")]);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Server<'a> {
    label: Label<'a>,
    version: &'a str,
    website: &'a str,
    instructions: &'a str,
    pub(crate) cache: Cache,
    pub(crate) tools: &'a [Tool<'a>],
    pub(crate) list_tools: Serve,
    pub(crate) resources: &'a [Resource<'a>],
    pub(crate) templates: &'a [Template<'a>],
    pub(crate) prompts: &'a [Prompt<'a>],
    parts: [Option<&'static Part>; 3],
    extras: Option<&'static Extras>,
    pub(super) lists_resources_itself: bool,
    pub(super) pager: Option<&'static Pager>,
    pub(super) page_size: usize,
    #[cfg(feature = "deprecated-logging")]
    pub(crate) log_level: crate::wire::LoggingLevel,
}

/// The code for prompts, resources or completion. Only the setter names it, so a server without
/// that part does not link it.
#[derive(Debug)]
pub(crate) struct Part {
    /// Writes a comma and a member of `capabilities`.
    pub(super) advertise: fn(&Request<'_>, &mut Writer<'_>),
    pub(super) route: fn(&str) -> Option<Route>,
}

/// The code that a server with nothing but tools does without. Only setters name it.
#[derive(Debug)]
struct Extras {
    write_website: fn(&Server<'_>, &mut Writer<'_>),
    close_capabilities: fn(&Request<'_>, &mut Writer<'_>),
    route: fn(&Server<'_>, &str) -> Option<Route>,
}

static EXTRAS: Extras = Extras {
    write_website: |server, w| w.optional(r#","websiteUrl":"#, server.website),
    close_capabilities: |request, w| {
        for part in request.server.parts.iter().flatten() {
            (part.advertise)(request, w);
        }
        w.byte(b'}');
        w.optional(r#","instructions":"#, request.server.instructions);
    },
    route: |server, method| {
        let mut parts = server.parts.iter().flatten();
        parts.find_map(|part| (part.route)(method))
    },
};

const PROMPTS: usize = 0;
const RESOURCES: usize = 1;
const COMPLETIONS: usize = 2;

impl<'a> Server<'a> {
    /// A server that offers nothing yet.
    pub const fn new(name: &'a str, version: &'a str) -> Self {
        Self {
            label: Label::new(name),
            version,
            website: "",
            instructions: "",
            cache: Cache::NONE,
            tools: &[],
            list_tools: tool::list,
            resources: &[],
            templates: &[],
            prompts: &[],
            parts: [None; 3],
            extras: None,
            lists_resources_itself: false,
            pager: None,
            page_size: usize::MAX,
            #[cfg(feature = "deprecated-logging")]
            log_level: crate::wire::LoggingLevel::Info,
        }
    }

    label_methods!(label);

    /// Sets the URL of its website.
    pub const fn website(self, website: &'a str) -> Self {
        Self { website, ..self }.with_extras()
    }

    /// Tells the model how to use the server as a whole.
    pub const fn instructions(self, instructions: &'a str) -> Self {
        Self {
            instructions,
            ..self
        }
        .with_extras()
    }

    /// Offers tools, such as the `LIST` of a [set](trait@crate::Tools).
    pub const fn tools(self, tools: &'a [Tool<'a>]) -> Self {
        Self { tools, ..self }.with_tool_list()
    }

    /// Offers resources, each at one URI.
    pub const fn resources(mut self, resources: &'a [Resource<'a>]) -> Self {
        self.parts[RESOURCES] = Some(&resource::PART);
        Self { resources, ..self }.with_extras()
    }

    /// Offers families of resources. A URI goes to the first that matches, if no resource has it.
    pub const fn templates(mut self, templates: &'a [Template<'a>]) -> Self {
        self.parts[RESOURCES] = Some(&resource::PART);
        Self { templates, ..self }.with_extras()
    }

    /// Has the application answer `resources/list`, as an event, for resources that come and go.
    /// Each must match a template, or be among [`resources`](Self::resources), to be read.
    pub const fn list_resources_on_request(mut self) -> Self {
        self.parts[RESOURCES] = Some(&resource::PART);
        Self {
            lists_resources_itself: true,
            ..self
        }
        .with_extras()
    }

    /// Offers prompts.
    pub const fn prompts(mut self, prompts: &'a [Prompt<'a>]) -> Self {
        self.parts[PROMPTS] = Some(&prompt::PART);
        Self { prompts, ..self }.with_extras()
    }

    /// Offers to complete the arguments of prompts and the variables of templates.
    pub const fn completions(mut self) -> Self {
        self.parts[COMPLETIONS] = Some(&completion::PART);
        self.with_extras()
    }

    /// Says how long the lists and the result of `server/discover` stay fresh.
    pub const fn cache(self, cache: Cache) -> Self {
        Self { cache, ..self }
    }

    /// Sends lists in pages of `entries`, and at least one. Some hosts read only the first page.
    pub const fn page_size(self, entries: usize) -> Self {
        Self {
            pager: Some(&page::PAGED),
            page_size: if entries == 0 { 1 } else { entries },
            ..self
        }
        .with_tool_list()
    }

    const fn with_extras(self) -> Self {
        Self {
            extras: Some(&EXTRAS),
            ..self
        }
    }

    /// Chooses the code that lists the tools, so that a `static` server links no other.
    const fn with_tool_list(self) -> Self {
        let mut rest = self.tools;
        while let [tool, later @ ..] = rest
            && tool.is_listable()
        {
            rest = later;
        }
        let list_tools = match (rest, self.pager) {
            ([], None) => tool::list,
            ([], Some(_)) => tool::list_page,
            _ => tool::refuse_list,
        };
        Self { list_tools, ..self }
    }

    pub(crate) fn write_identity(&self, w: &mut Writer<'_>, revision: Revision) {
        self.label.open(w, revision);
        w.quoted(r#","version":""#, self.version);
        if let Some(extras) = self.extras {
            (extras.write_website)(self, w);
        }
        w.byte(b'}');
    }

    /// Writes the rest of `capabilities`, and then the instructions.
    pub(crate) fn close_capabilities(&self, request: &Request<'_>, w: &mut Writer<'_>) {
        match self.extras {
            Some(extras) => (extras.close_capabilities)(request, w),
            None => w.byte(b'}'),
        }
    }

    pub(crate) fn route(&self, method: &str) -> Option<Route> {
        (self.extras?.route)(self, method)
    }

    /// Whether it has lists of tools, of prompts and of resources.
    pub(crate) fn lists(&self) -> [bool; 3] {
        [
            true,
            self.parts[PROMPTS].is_some(),
            self.parts[RESOURCES].is_some(),
        ]
    }

    #[cfg(feature = "legacy")]
    pub(crate) fn legacy_client(
        &self,
        revision: Revision,
        abilities: crate::server::client::CapabilitySet,
    ) -> crate::server::client::Client {
        crate::server::client::Client {
            revision,
            abilities: Some(abilities),
            #[cfg(feature = "deprecated-logging")]
            log_level: Some(self.log_level),
        }
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Server<'_> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "Server {=str} {=str}", self.label.name, self.version);
    }
}

//! A server's name, and everything that it lists.

#![cfg_attr(feature = "deprecated-logging", allow(deprecated))]

use super::label::{Label, label_setters};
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
    pub(crate) instructions: &'a str,
    pub(crate) cache: Cache,
    pub(crate) tools: &'a [Tool<'a>],
    pub(crate) list_tools: Serve,
    pub(crate) resources: &'a [Resource<'a>],
    pub(crate) templates: &'a [Template<'a>],
    pub(crate) prompts: &'a [Prompt<'a>],
    pub(crate) parts: [Option<&'static Part>; 3],
    pub(super) lists_resources_itself: bool,
    pub(super) pager: &'static Pager,
    pub(super) page_size: usize,
    #[cfg(feature = "deprecated-logging")]
    pub(crate) log_level: crate::wire::LoggingLevel,
}

/// The code for prompts, resources or completion. Only the setter names it, so a server without
/// that part does not link it.
#[derive(Debug)]
pub(crate) struct Part {
    /// Writes a comma and a member of `capabilities`.
    pub(crate) advertise: fn(&Request<'_>, &mut Writer<'_>),
    pub(super) route: fn(&str) -> Option<Route>,
}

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
            lists_resources_itself: false,
            pager: &page::WHOLE,
            page_size: usize::MAX,
            #[cfg(feature = "deprecated-logging")]
            log_level: crate::wire::LoggingLevel::Info,
        }
    }

    label_setters!(label);

    /// Sets the URL of its website.
    pub const fn website(self, website: &'a str) -> Self {
        Self { website, ..self }
    }

    /// Tells the model how to use the server as a whole.
    pub const fn instructions(self, instructions: &'a str) -> Self {
        Self {
            instructions,
            ..self
        }
    }

    /// Offers tools, such as the `LIST` of a [set](trait@crate::Tools).
    pub const fn tools(self, tools: &'a [Tool<'a>]) -> Self {
        let mut rest = tools;
        while let [tool, later @ ..] = rest
            && tool.is_listable()
        {
            rest = later;
        }
        // Chosen here, so that a `static` server links no check.
        let list_tools = if rest.is_empty() {
            tool::list
        } else {
            tool::refuse_list
        };
        Self {
            tools,
            list_tools,
            ..self
        }
    }

    /// Offers resources, each at one URI.
    pub const fn resources(mut self, resources: &'a [Resource<'a>]) -> Self {
        self.parts[RESOURCES] = Some(&resource::PART);
        Self { resources, ..self }
    }

    /// Offers families of resources. A URI goes to the first that matches, if no resource has it.
    pub const fn templates(mut self, templates: &'a [Template<'a>]) -> Self {
        self.parts[RESOURCES] = Some(&resource::PART);
        Self { templates, ..self }
    }

    /// Has the application answer `resources/list`, as an event, for resources that come and go.
    /// Each must match a template, or be among [`resources`](Self::resources), to be read.
    pub const fn list_resources_on_request(mut self) -> Self {
        self.parts[RESOURCES] = Some(&resource::PART);
        Self {
            lists_resources_itself: true,
            ..self
        }
    }

    /// Offers prompts.
    pub const fn prompts(mut self, prompts: &'a [Prompt<'a>]) -> Self {
        self.parts[PROMPTS] = Some(&prompt::PART);
        Self { prompts, ..self }
    }

    /// Offers to complete the arguments of prompts and the variables of templates.
    pub const fn completions(mut self) -> Self {
        self.parts[COMPLETIONS] = Some(&completion::PART);
        self
    }

    /// Says how long the lists and the result of `server/discover` stay fresh.
    pub const fn cache(self, cache: Cache) -> Self {
        Self { cache, ..self }
    }

    /// Sends lists in pages of `entries`, and at least one. Some hosts read only the first page.
    pub const fn page_size(self, entries: usize) -> Self {
        Self {
            pager: &page::PAGED,
            page_size: if entries == 0 { 1 } else { entries },
            ..self
        }
    }

    pub(crate) fn write_identity(&self, w: &mut Writer<'_>, revision: Revision) {
        self.label.open(w, revision);
        w.quoted(r#","version":""#, self.version);
        w.optional(r#","websiteUrl":"#, self.website);
        w.raw("}");
    }

    pub(crate) fn route(&self, method: &str) -> Option<Route> {
        self.parts
            .iter()
            .flatten()
            .find_map(|part| (part.route)(method))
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
        abilities: crate::server::client::Abilities,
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

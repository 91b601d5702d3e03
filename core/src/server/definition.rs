//! A server: its catalogue, and the methods that serve it.

use super::methods::{Method, MethodHooks, completion, prompts, resources, tools};
use crate::catalog::label::label_methods;
use crate::catalog::{
    Cache, Catalog, Feature, Prompt, RawObject, Resource, Template, Tool, paging,
};
use crate::hook::Hook;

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
    pub(crate) catalog: Catalog<'a>,
    /// Chosen to suit the tools and the paging, so that a `static` server links no other.
    pub(crate) list_tools: Method,
    families: [Hook<MethodHooks>; Feature::COUNT],
}

impl<'a> Server<'a> {
    /// A server that offers nothing yet.
    pub const fn new(name: &'a str, version: &'a str) -> Self {
        Self {
            catalog: Catalog::new(name, version),
            list_tools: tools::list,
            families: [Hook::NONE; Feature::COUNT],
        }
    }

    label_methods!(catalog.label);

    /// Sets the URL of its website.
    pub const fn website(mut self, website: &'a str) -> Self {
        self.catalog.website = website;
        self.catalog.link_optional_members();
        self
    }

    /// Tells the model how to use the server as a whole.
    pub const fn instructions(mut self, instructions: &'a str) -> Self {
        self.catalog.instructions = instructions;
        self.catalog.link_optional_members();
        self
    }

    /// Declares extensions in its capabilities: an object from each one's identifier to its settings.
    pub const fn extensions(mut self, extensions: &'a RawObject<'a>) -> Self {
        self.catalog.extensions = Some(extensions);
        self.catalog.link_optional_members();
        self
    }

    /// Offers tools, such as the `LIST` of a [set](trait@crate::Tools).
    pub const fn tools(mut self, tools: &'a [Tool<'a>]) -> Self {
        self.catalog.tools = tools;
        self.list_tools = tools::choose_list(&self.catalog);
        self
    }

    /// Offers resources, each at one URI.
    pub const fn resources(mut self, resources: &'a [Resource<'a>]) -> Self {
        self.catalog.resources = resources;
        self.offer(Feature::Resources, resources::choose_hooks(&self.catalog))
    }

    /// Offers families of resources. A URI goes to the first that matches, if no resource has it.
    pub const fn templates(mut self, templates: &'a [Template<'a>]) -> Self {
        self.catalog.templates = templates;
        self.offer(Feature::Resources, resources::choose_hooks(&self.catalog))
    }

    /// Has the application answer `resources/list`, as an event, for resources that come and go.
    /// Each must match a template, or be among [`resources`](Self::resources), to be read.
    pub const fn list_resources_on_request(mut self) -> Self {
        self.catalog.lists_resources_on_request = true;
        self.offer(Feature::Resources, resources::choose_hooks(&self.catalog))
    }

    /// Offers prompts.
    pub const fn prompts(mut self, prompts: &'a [Prompt<'a>]) -> Self {
        self.catalog.prompts = prompts;
        self.offer(Feature::Prompts, prompts::choose_hooks(&self.catalog))
    }

    /// Offers to complete the arguments of prompts and the variables of templates.
    pub const fn completions(self) -> Self {
        self.offer(Feature::Completions, &completion::HOOKS)
    }

    /// Says how long the lists and the result of `server/discover` stay fresh.
    pub const fn cache(mut self, cache: Cache) -> Self {
        self.catalog.cache = cache;
        self
    }

    /// Sends lists in pages of `entries`, and at least one. Some hosts read only the first page.
    pub const fn page_size(mut self, entries: usize) -> Self {
        if self.catalog.page_bytes == 0 {
            self.catalog.paging = Hook::to(&paging::BY_COUNT);
        }
        self.catalog.page_size = if entries == 0 { 1 } else { entries };
        self.link_paged_lists()
    }

    /// Sends lists in pages whose whole frame takes at most `bytes`, for links that cap a message.
    /// An entry that is too large by itself gets a page of its own. [`page_size`](Self::page_size)
    /// holds as well.
    pub const fn page_bytes(mut self, bytes: u16) -> Self {
        self.catalog.paging = Hook::to(&paging::BY_COUNT_AND_BYTES);
        self.catalog.page_bytes = if bytes == 0 { 1 } else { bytes };
        self.link_paged_lists()
    }

    const fn link_paged_lists(mut self) -> Self {
        self.list_tools = tools::choose_list(&self.catalog);
        if self.catalog.offers(Feature::Prompts) {
            self = self.offer(Feature::Prompts, prompts::choose_hooks(&self.catalog));
        }
        if self.catalog.offers(Feature::Resources) {
            self = self.offer(Feature::Resources, resources::choose_hooks(&self.catalog));
        }
        self
    }

    #[expect(clippy::indexing_slicing, reason = "each feature has its place")]
    const fn offer(mut self, feature: Feature, methods: &'static MethodHooks) -> Self {
        self.families[feature as usize] = Hook::to(methods);
        self.catalog.offer(feature);
        self
    }

    /// The code for a method of prompts, resources or completion, if that is offered.
    pub(crate) fn method(&self, name: &str) -> Option<Method> {
        let mut families = self.families.iter().filter_map(|family| family.get());
        families.find_map(|family| (family.find)(name))
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Server<'_> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "Server {=str} {=str}", self.name(), self.catalog.version);
    }
}

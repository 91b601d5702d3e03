//! A server's name, and everything that it lists.

#![cfg_attr(feature = "deprecated-logging", allow(deprecated))]

use super::identity::Identity;
use super::label::Label;
use super::paging::PagingHooks;
use super::{Cache, Prompt, RawObject, Resource, Template, Tool};
use crate::hook::Hook;
use crate::json::Writer;
use crate::tuning;
use crate::wire::Revision;

/// What a server may offer besides tools. Each has a capability and a family of methods.
#[derive(Clone, Copy)]
pub(crate) enum Feature {
    Prompts,
    Resources,
    Completions,
}

impl Feature {
    pub(crate) const COUNT: usize = CAPABILITIES.len();
}

/// Each feature's capability up to its members, and those members where changes are announced.
const CAPABILITIES: [(&str, &str); 3] = [
    (r#","prompts":{"#, r#""listChanged":true"#),
    (
        r#","resources":{"#,
        r#""subscribe":true,"listChanged":true"#,
    ),
    (r#","completions":{"#, ""),
];

/// The data of a [`Server`](crate::Server).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Catalog<'a> {
    pub(crate) label: Label<'a>,
    pub(crate) version: &'a str,
    identity: Identity,
    pub(crate) tools: &'a [Tool<'a>],
    pub(crate) cache: Cache,
    hooks: Hook<CatalogHooks>,
    pub(crate) website: &'a str,
    pub(crate) instructions: &'a str,
    pub(crate) extensions: Option<&'a RawObject<'a>>,
    pub(crate) resources: &'a [Resource<'a>],
    pub(crate) templates: &'a [Template<'a>],
    pub(crate) prompts: &'a [Prompt<'a>],
    /// A bit for each [`Feature`] that is offered.
    features: u8,
    pub(crate) lists_resources_on_request: bool,
    pub(crate) paging: Hook<PagingHooks>,
    pub(crate) page_size: usize,
    /// The most bytes in a page's frame, or 0 for any number. 16 bits fit in padding.
    pub(crate) page_bytes: u16,
    #[cfg(feature = "deprecated-logging")]
    pub(crate) log_level: crate::wire::LoggingLevel,
}

/// The code that a server with nothing but a name and tools does without.
struct CatalogHooks {
    write_website: fn(&Catalog<'_>, &mut Writer<'_>),
    close_capabilities: fn(&Catalog<'_>, &mut Writer<'_>, bool),
}

static HOOKS: CatalogHooks = CatalogHooks {
    write_website: |catalog, w| w.optional(r#","websiteUrl":"#, catalog.website),
    close_capabilities: |catalog, w, announces| {
        for (bit, (opening, changes)) in CAPABILITIES.iter().enumerate() {
            if catalog.features & 1 << bit != 0 {
                w.raw(opening);
                w.raw(if announces { changes } else { "" });
                w.byte(b'}');
            }
        }
        if let Some(extensions) = catalog.extensions {
            extensions.write(r#","extensions":"#, w);
        }
        w.byte(b'}');
        w.optional(r#","instructions":"#, catalog.instructions);
    },
};

impl<'a> Catalog<'a> {
    pub(crate) const fn new(name: &'a str, version: &'a str) -> Self {
        Self {
            label: Label::new(name),
            version,
            identity: Identity::new(name, version),
            tools: &[],
            cache: Cache::NONE,
            hooks: Hook::NONE,
            website: "",
            instructions: "",
            extensions: None,
            resources: &[],
            templates: &[],
            prompts: &[],
            features: 0,
            lists_resources_on_request: false,
            paging: Hook::NONE,
            page_size: usize::MAX,
            page_bytes: 0,
            #[cfg(feature = "deprecated-logging")]
            log_level: crate::wire::LoggingLevel::Info,
        }
    }

    /// Links the code that writes the website, the instructions and the optional capabilities.
    pub(crate) const fn link_optional_members(&mut self) {
        self.hooks = Hook::to(&HOOKS);
    }

    pub(crate) const fn offer(&mut self, feature: Feature) {
        self.features |= 1 << feature as u8;
        self.link_optional_members();
    }

    pub(crate) const fn offers(&self, feature: Feature) -> bool {
        self.features & 1 << feature as u8 != 0
    }

    /// Writes the value of `serverInfo`.
    #[tuning::for_speed(inline(always))]
    pub(crate) fn write_identity(&self, w: &mut Writer<'_>, revision: Revision) {
        match self.identity.json().filter(|_| self.label.has_only_name()) {
            Some(json) => w.bytes(json),
            None => {
                self.label.open(w, revision);
                w.quoted(r#","version":""#, self.version);
            }
        }
        if let Some(hooks) = self.hooks.get() {
            (hooks.write_website)(self, w);
        }
        w.byte(b'}');
    }

    /// Writes the members `capabilities` and `instructions`, after a comma.
    pub(crate) fn write_capabilities(&self, w: &mut Writer<'_>, announces: bool) {
        w.raw(r#","capabilities":{"tools":{"#);
        if announces {
            w.raw(r#""listChanged":true"#);
        }
        w.byte(b'}');
        if cfg!(feature = "deprecated-logging") {
            w.raw(r#","logging":{}"#);
        }
        match self.hooks.get() {
            Some(hooks) => (hooks.close_capabilities)(self, w, announces),
            None => w.byte(b'}'),
        }
    }

    /// What a read can match, counting the resources and then the templates.
    pub(crate) fn readable(&self, place: usize) -> Option<&'a Resource<'a>> {
        match place.checked_sub(self.resources.len()) {
            Some(place) => self.templates.get(place).map(|template| &template.0),
            None => self.resources.get(place),
        }
    }

    /// The URIs and names that can be completed: those of the templates, then of the resources.
    pub(crate) fn completable_uris(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let templates = self.templates.iter().map(|template| &template.0);
        let all = templates.chain(self.resources);
        all.map(|resource| (resource.uri, resource.label.name))
    }

    /// The name of what can be completed, counting the prompts and then the completable URIs.
    pub(crate) fn completable_name(&self, place: usize) -> &'a str {
        let prompts = self.prompts.iter().map(|prompt| prompt.label.name);
        let mut names = prompts.chain(self.completable_uris().map(|(_, name)| name));
        names.nth(place).unwrap_or_default()
    }
}

//! Resources and their templates.

use super::Cache;
use super::label::{Label, label_methods, meta_method};
use super::uri_template;
use crate::hook::Hook;
use crate::json::Writer;
use crate::wire::Revision;

/// Something that clients can read at a URI.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Resource<'a> {
    pub(crate) label: Label<'a>,
    pub(crate) uri: &'a str,
    pub(crate) mime_type: &'a str,
    pub(crate) cache: Cache,
    size: Option<u64>,
}

impl<'a> Resource<'a> {
    /// A resource that handlers know by `name`.
    pub const fn new(uri: &'a str, name: &'a str) -> Self {
        Self {
            label: Label::new(name),
            uri,
            mime_type: "",
            cache: Cache::NONE,
            size: None,
        }
    }

    label_methods!(label);
    meta_method!(label);

    /// Where it is.
    pub const fn uri(&self) -> &'a str {
        self.uri
    }

    /// Sets the MIME type of its contents.
    pub const fn mime_type(self, mime_type: &'a str) -> Self {
        Self { mime_type, ..self }
    }

    /// Says how long its contents stay fresh.
    pub const fn cache(self, cache: Cache) -> Self {
        Self { cache, ..self }
    }

    /// Says how many bytes it holds.
    pub const fn size(self, bytes: u64) -> Self {
        Self {
            size: Some(bytes),
            ..self
        }
    }

    /// Opens an object and writes the members, with the URI after `uri_prefix`.
    pub(crate) fn open(&self, w: &mut Writer<'_>, revision: Revision, uri_prefix: &str) {
        self.label.open(w, revision);
        w.raw(uri_prefix);
        w.string(self.uri);
        w.optional(r#","mimeType":"#, self.mime_type);
        if let Some(size) = self.size {
            w.raw(r#","size":"#);
            w.unsigned(size);
        }
    }

    pub(crate) fn write(&self, w: &mut Writer<'_>, revision: Revision) {
        self.open(w, revision, r#","uri":"#);
        w.raw("}");
    }
}

/// A family of resources, whose URIs fit a pattern such as `pin://{port}/{number}`.
///
/// It matches what RFC 6570 expands it to, with any operator. `{name}` takes at least one byte and
/// no `/`, `?` or `#`, and `{+name}` anything at all. Variables with another operator, such as
/// `{/path}` or `{?q,limit}`, may be left out. An expression ends at the first place where the text
/// after it follows, and the last takes what the pattern's end leaves.
/// [`Request::variable`](crate::Request::variable) reads them.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Template<'a>(pub(crate) Resource<'a>, Hook<TemplateHooks>);

/// The matcher, which a server with only plain resources does not link.
struct TemplateHooks {
    matches: fn(&str, &str) -> bool,
}

static TEMPLATE_HOOKS: TemplateHooks = TemplateHooks {
    matches: |pattern, uri| uri_template::matches(pattern, uri, &mut |_, _| {}),
};

impl<'a> Template<'a> {
    /// A template that handlers know by `name`.
    pub const fn new(pattern: &'a str, name: &'a str) -> Self {
        Self(Resource::new(pattern, name), Hook::to(&TEMPLATE_HOOKS))
    }

    label_methods!(0.label);
    meta_method!(0.label);

    /// Sets the MIME type of every resource in the family.
    pub const fn mime_type(self, mime_type: &'a str) -> Self {
        Self(self.0.mime_type(mime_type), self.1)
    }

    /// Says how long their contents stay fresh.
    pub const fn cache(self, cache: Cache) -> Self {
        Self(self.0.cache(cache), self.1)
    }

    pub(crate) fn matches(&self, uri: &str) -> bool {
        let hooks = self.1.get();
        hooks.is_some_and(|hooks| (hooks.matches)(self.0.uri, uri))
    }

    pub(crate) fn write(&self, w: &mut Writer<'_>, revision: Revision) {
        self.0.open(w, revision, r#","uriTemplate":"#);
        w.raw("}");
    }
}

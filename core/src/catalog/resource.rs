//! Resources and templates, and the methods that list and read them.

use super::label::{Label, label_methods};
use super::server::Part;
use super::{Cache, page, uri_template};
use crate::json::Writer;
use crate::rpc::refusal::{Builtin, Form};
use crate::server::frame::Purpose;
use crate::server::methods::{Route, WRONG_TYPE};
use crate::server::request::Request;
use crate::server::tables::Tables;
use crate::server::turn::{Action, Routed};
use crate::wire::envelope::Member;
use crate::wire::{ErrorCode, Revision};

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
/// Of RFC 6570, `{name}` matches anything but `/`, `?` and `#`, and `{+name}` anything at all.
/// Each takes at least one byte, up to the first place where the text after it follows; the last
/// takes what the pattern's end leaves. [`Request::variable`] reads them.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Template<'a>(pub(crate) Resource<'a>);

impl<'a> Template<'a> {
    /// A template that handlers know by `name`.
    pub const fn new(pattern: &'a str, name: &'a str) -> Self {
        Self(Resource::new(pattern, name))
    }

    label_methods!(0.label);

    /// Sets the MIME type of every resource in the family.
    pub const fn mime_type(self, mime_type: &'a str) -> Self {
        Self(self.0.mime_type(mime_type))
    }

    /// Says how long their contents stay fresh.
    pub const fn cache(self, cache: Cache) -> Self {
        Self(self.0.cache(cache))
    }
}

impl<'a> Request<'a> {
    /// The template's variable `name`, percent-decoded into `buffer`.
    ///
    /// `None` if there is no such variable, or its value is not UTF-8 or is longer than `buffer`.
    /// The value may hold any character, `/` and `..` included.
    pub fn variable<'v>(&self, name: &str, buffer: &'v mut [u8]) -> Option<&'v str> {
        let mut found = None;
        uri_template::matches(self.readable()?.uri, self.uri(), &mut |variable, value| {
            found = found.or((variable == name).then_some(value));
        });
        uri_template::decode(found?, buffer)
    }

    /// The resource or template that a `resources/read` matched.
    pub(crate) fn readable(&self) -> Option<&'a Resource<'a>> {
        let entry = self.head.entry.get()?;
        match entry.checked_sub(self.server.resources.len()) {
            Some(template) => self
                .server
                .templates
                .get(template)
                .map(|template| &template.0),
            None => self.server.resources.get(entry),
        }
    }
}

pub(super) static PART: Part = Part {
    advertise: |request, w| {
        w.raw(r#","resources":{"#);
        w.raw(if request.head.announces.get() {
            r#""subscribe":true,"listChanged":true}"#
        } else {
            "}"
        });
    },
    route: |method| match method {
        "resources/read" => Some(Route::Both(read)),
        "resources/list" => Some(Route::Both(list)),
        "resources/templates/list" => Some(Route::Both(list_templates)),
        _ => None,
    },
};

static LIST: Form = Form::result(|_, request, w| {
    page::write(
        request,
        w,
        r#""resources":["#,
        request.server.resources,
        Resource::write,
    );
});
static TEMPLATES: Form = Form::result(|_, request, w| {
    page::write(
        request,
        w,
        r#""resourceTemplates":["#,
        request.server.templates,
        |template, w, revision| {
            template.0.open(w, revision, r#","uriTemplate":"#);
            w.raw("}");
        },
    );
});

const fn not_found_as(code: ErrorCode) -> Form {
    Form::new(
        Purpose::Error(code),
        "no such resource: ",
        |builtin, _, w| {
            builtin.write_message(w);
            w.raw(r#","data":{"uri":"#);
            w.string(builtin.subject());
            w.raw("}");
        },
    )
}

pub(crate) fn not_found<'a>(request: &Request<'a>) -> Builtin<'a> {
    static MODERN: Form = not_found_as(ErrorCode::INVALID_PARAMS);
    static LEGACY: Form = not_found_as(ErrorCode::LEGACY_RESOURCE_NOT_FOUND);
    if request.is_legacy() {
        &LEGACY
    } else {
        &MODERN
    }
    .about(request.uri())
}

fn list<'a>(request: &Request<'a>, _: &mut Tables<'_>) -> Routed<'a> {
    if request.server.lists_resources_itself {
        return Ok(Action::ListResources);
    }
    page::check(request, request.server.resources.len())?;
    Err(LIST.plain())
}

fn list_templates<'a>(request: &Request<'a>, _: &mut Tables<'_>) -> Routed<'a> {
    page::check(request, request.server.templates.len())?;
    Err(TEMPLATES.plain())
}

fn read<'a>(request: &Request<'a>, _: &mut Tables<'_>) -> Routed<'a> {
    let uri = request
        .member(Member::Uri)
        .as_str()
        .ok_or(WRONG_TYPE.about("uri"))?;
    let exact = request
        .server
        .resources
        .iter()
        .map(|resource| resource.uri == uri);
    let templates = request.server.templates.iter();
    let fitting =
        templates.map(|template| uri_template::matches(template.0.uri, uri, &mut |_, _| {}));
    let entry = exact
        .chain(fitting)
        .position(|matches| matches)
        .ok_or(not_found(request))?;
    request.head.entry.set(Some(entry));
    Ok(Action::Read)
}

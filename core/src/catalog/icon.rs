//! Icons of servers, tools, resources and prompts.

use crate::json::Writer;

/// An image that a host may show beside a name.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Icon<'a> {
    source: &'a str,
    mime_type: &'a str,
    sizes: &'a [&'a str],
    theme: &'static str,
}

impl<'a> Icon<'a> {
    /// An icon at an `https:` or `data:` URI.
    pub const fn new(source: &'a str) -> Self {
        Self {
            source,
            mime_type: "",
            sizes: &[],
            theme: "",
        }
    }

    /// Sets the MIME type.
    pub const fn mime_type(self, mime_type: &'a str) -> Self {
        Self { mime_type, ..self }
    }

    /// Sets the sizes that it suits, such as `48x48` or `any`.
    pub const fn sizes(self, sizes: &'a [&'a str]) -> Self {
        Self { sizes, ..self }
    }

    /// Marks it as drawn for a dark background, or else for a light one.
    pub const fn dark(self, dark: bool) -> Self {
        Self {
            theme: if dark { "dark" } else { "light" },
            ..self
        }
    }
}

pub(super) fn write_member(icons: &[Icon<'_>], w: &mut Writer<'_>) {
    w.raw(r#","icons":["#);
    w.each(icons, |w, icon| {
        w.raw(r#"{"src":"#);
        w.string(icon.source);
        w.optional(r#","mimeType":"#, icon.mime_type);
        w.optional(r#","theme":"#, icon.theme);
        if !icon.sizes.is_empty() {
            w.raw(r#","sizes":["#);
            w.each(icon.sizes, |w, size| w.string(size));
            w.raw("]");
        }
        w.raw("}");
    });
    w.raw("]");
}

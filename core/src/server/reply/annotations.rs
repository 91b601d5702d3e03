//! Hints about a block of content.

use super::decimal::Decimal;
use super::text::PreparedText;
use crate::json::Writer;

/// Hints about a block of [`Content`](crate::Content).
///
/// ```
/// use picomcp::{Annotations, Content};
///
/// const ASIDE: Annotations = Annotations::new().for_user().priority(0.2);
/// let block = Content::text("Sampled at 10 Hz.").annotations(&ASIDE);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Annotations<'a> {
    is_for_user: bool,
    is_for_assistant: bool,
    thousandths: Option<u16>,
    last_modified: &'a str,
    /// A pointer, so that a program without annotations links no code for them.
    write: fn(&Annotations<'_>, &mut Writer<'_>),
}

impl<'a> Annotations<'a> {
    /// No hints yet.
    pub const fn new() -> Self {
        Self {
            is_for_user: false,
            is_for_assistant: false,
            thousandths: None,
            last_modified: "",
            write,
        }
    }

    /// Adds the user to the audience.
    pub const fn for_user(self) -> Self {
        Self {
            is_for_user: true,
            ..self
        }
    }

    /// Adds the model to the audience.
    pub const fn for_assistant(self) -> Self {
        Self {
            is_for_assistant: true,
            ..self
        }
    }

    /// Says how much the block matters, from 0 to 1, to three places.
    pub const fn priority(self, priority: f32) -> Self {
        let thousandths = (priority * 1000.0 + 0.5) as u16;
        Self {
            thousandths: Some(if thousandths < 1000 {
                thousandths
            } else {
                1000
            }),
            ..self
        }
    }

    /// Says when it last changed, in ISO 8601, as in `"2025-01-12T15:00:58Z"`.
    pub const fn last_modified(self, last_modified: &'a str) -> Self {
        Self {
            last_modified,
            ..self
        }
    }

    /// Writes the member `annotations`, after a comma.
    pub(super) fn write(&self, w: &mut Writer<'_>) {
        (self.write)(self, w);
    }
}

fn write(annotations: &Annotations<'_>, w: &mut Writer<'_>) {
    let mut has_member = false;
    let mut name = |w: &mut Writer<'_>, name| {
        w.raw(if core::mem::replace(&mut has_member, true) {
            ","
        } else {
            ""
        });
        w.raw(name);
    };
    w.raw(r#","annotations":{"#);
    match (annotations.is_for_user, annotations.is_for_assistant) {
        (true, true) => name(w, r#""audience":["user","assistant"]"#),
        (true, false) => name(w, r#""audience":["user"]"#),
        (false, true) => name(w, r#""audience":["assistant"]"#),
        (false, false) => {}
    }
    if let Some(thousandths) = annotations.thousandths {
        name(w, r#""priority":"#);
        Decimal::scaled(thousandths.into(), 3).write(w);
    }
    if !annotations.last_modified.is_empty() {
        name(w, r#""lastModified":"#);
        w.string(annotations.last_modified);
    }
    w.byte(b'}');
}

impl Default for Annotations<'_> {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Annotations<'_> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "Annotations {{ .. }}");
    }
}

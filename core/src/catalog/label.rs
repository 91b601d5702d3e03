//! The names and texts that most entries share.

use super::icon::{self, Icon};
use super::raw_object::RawObject;
use crate::hook::Hook;
use crate::json::Writer;
use crate::wire::Revision;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Label<'a> {
    pub(crate) name: &'a str,
    pub(crate) description: &'a str,
    title: &'a str,
    icons: &'a [Icon<'a>],
    meta: Option<&'a RawObject<'a>>,
    display: Hook<DisplayHooks>,
}

/// Writes the title, the icons and `_meta`.
struct DisplayHooks {
    write: fn(&Label<'_>, &mut Writer<'_>, Revision),
}

impl<'a> Label<'a> {
    pub(crate) const fn new(name: &'a str) -> Self {
        Self {
            name,
            description: "",
            title: "",
            icons: &[],
            meta: None,
            display: Hook::NONE,
        }
    }

    pub(crate) const fn set_title(&mut self, title: &'a str) {
        self.title = title;
        if self.display.get().is_none() {
            self.display = Hook::to(&DisplayHooks { write: write_title });
        }
    }

    pub(crate) const fn set_icons(&mut self, icons: &'a [Icon<'a>]) {
        self.icons = icons;
        self.display = Hook::to(&DisplayHooks { write: write_all });
    }

    pub(crate) const fn set_meta(&mut self, meta: &'a RawObject<'a>) {
        self.meta = Some(meta);
        self.display = Hook::to(&DisplayHooks { write: write_all });
    }

    #[inline(always)]
    pub(crate) fn has_only_name(&self) -> bool {
        self.display.get().is_none() && self.description.is_empty()
    }

    /// Opens an object and writes these members.
    pub(crate) fn open(&self, w: &mut Writer<'_>, revision: Revision) {
        w.quoted(r#"{"name":""#, self.name);
        if let Some(display) = self.display.get() {
            (display.write)(self, w, revision);
        }
        w.description(self.description);
    }
}

fn write_all(label: &Label<'_>, w: &mut Writer<'_>, revision: Revision) {
    write_title(label, w, revision);
    if revision.knows(Revision::V2025_11_25) {
        icon::write_member(label.icons, w);
    }
    if let Some(meta) = label.meta
        && revision.knows(Revision::V2025_06_18)
    {
        meta.write(r#","_meta":"#, w);
    }
}

fn write_title(label: &Label<'_>, w: &mut Writer<'_>, revision: Revision) {
    if revision.knows(Revision::V2025_06_18) {
        w.optional(r#","title":"#, label.title);
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Label<'_> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "{=str:?}", self.name);
    }
}

/// The setters of the [`Label`] at the given path of fields.
macro_rules! label_methods {
    ($($field:tt).+) => {
        /// The name that handlers know it by.
        pub const fn name(&self) -> &'a str {
            self.$($field).+.name
        }

        /// Sets the name that people see.
        pub const fn title(mut self, title: &'a str) -> Self {
            self.$($field).+.set_title(title);
            self
        }

        /// Says what it is for, to models and to people.
        pub const fn description(mut self, description: &'a str) -> Self {
            self.$($field).+.description = description;
            self
        }

        /// Sets the icons.
        pub const fn icons(mut self, icons: &'a [crate::Icon<'a>]) -> Self {
            self.$($field).+.set_icons(icons);
            self
        }
    };
}
pub(crate) use label_methods;

/// The setter of `_meta`, for the entries that have one.
macro_rules! meta_method {
    ($($field:tt).+) => {
        /// Sets its `_meta`, which clients get from 2025-06-18 on.
        pub const fn meta(mut self, meta: &'a crate::RawObject<'a>) -> Self {
            self.$($field).+.set_meta(meta);
            self
        }
    };
}
pub(crate) use meta_method;

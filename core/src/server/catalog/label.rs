//! The names and texts that most entries share.

use super::icon::Icons;
use crate::json::Writer;
use crate::wire::Revision;

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(crate) struct Label<'a> {
    pub(crate) name: &'a str,
    pub(crate) title: &'a str,
    pub(crate) description: &'a str,
    pub(crate) icons: Icons<'a>,
}

impl<'a> Label<'a> {
    pub(crate) const fn new(name: &'a str) -> Self {
        Self {
            name,
            title: "",
            description: "",
            icons: Icons::NONE,
        }
    }

    /// Opens an object and writes these members.
    pub(crate) fn open(&self, w: &mut Writer<'_>, revision: Revision) {
        w.quoted(r#"{"name":""#, self.name);
        if revision.knows(Revision::V2025_06_18) {
            w.optional(r#","title":"#, self.title);
        }
        w.optional(r#","description":"#, self.description);
        self.icons.write(w, revision);
    }
}

/// The setters of the [`Label`] at the given path of fields.
macro_rules! label_setters {
    ($($field:tt).+) => {
        /// Sets the name that people see.
        pub const fn title(mut self, title: &'a str) -> Self {
            self.$($field).+.title = title;
            self
        }

        /// Says what it is for, to models and to people.
        pub const fn description(mut self, description: &'a str) -> Self {
            self.$($field).+.description = description;
            self
        }

        /// Sets the icons.
        pub const fn icons(mut self, icons: &'a [crate::Icon<'a>]) -> Self {
            self.$($field).+.icons = super::icon::Icons::new(icons);
            self
        }
    };
}
pub(super) use label_setters;

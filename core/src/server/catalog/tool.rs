//! Tools as clients see them listed.

use super::icon::{Icon, Icons};
use crate::json::{Encode, Value, Writer};
use crate::schema::Schema;
use crate::wire::Revision;

/// A set of tools, each with its typed arguments. Derive it on an enum.
pub trait Tools {
    /// This type, borrowing from a request for `'a`.
    type Call<'a>;

    /// The tools, in the order in which they are listed.
    const LIST: &'static [Tool<'static>];

    /// The call of the tool `name`, or `None` if the set has no such tool or the arguments do not
    /// deserialize. The server has already validated them against the tool's schema.
    fn parse<'a>(name: &str, arguments: Value<'a>) -> Option<Self::Call<'a>>;
}

/// One entry of `tools/list`. Build it at run time, or let [`derive(Tools)`](macro@crate::Tools) do so.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Tool<'a> {
    pub(crate) name: &'a str,
    title: &'a str,
    description: &'a str,
    pub(crate) input: &'a Schema<'a>,
    pub(crate) output: Option<&'a Schema<'a>>,
    icons: Icons<'a>,
    hints: [Option<bool>; 4],
}

const HINT_NAMES: [&str; 4] = ["readOnly", "destructive", "idempotent", "openWorld"];

impl<'a> Tool<'a> {
    /// A tool whose arguments fit `input`, the schema of an object.
    ///
    /// Some hosts reject names outside `[A-Za-z0-9_-]{1,64}`.
    pub const fn new(name: &'a str, input: &'a Schema<'a>) -> Self {
        Self { name, title: "", description: "", input, output: None, icons: Icons::NONE, hints: [None; 4] }
    }

    /// The name that calls use.
    pub const fn name(&self) -> &'a str {
        self.name
    }

    /// Sets the name that people see.
    pub const fn title(self, title: &'a str) -> Self {
        Self { title, ..self }
    }

    /// Sets what the model is told about the tool.
    pub const fn description(self, description: &'a str) -> Self {
        Self { description, ..self }
    }

    /// Promises a structured result that fits `output`, the schema of an object.
    pub const fn output(self, output: &'a Schema<'a>) -> Self {
        Self { output: Some(output), ..self }
    }

    /// Sets the icons.
    pub const fn icons(self, icons: &'a [Icon<'a>]) -> Self {
        Self { icons: Icons::new(icons), ..self }
    }

    /// Says whether the tool changes nothing.
    pub const fn read_only(mut self, hint: bool) -> Self {
        self.hints[0] = Some(hint);
        self
    }

    /// Says whether the tool may destroy or overwrite something.
    pub const fn destructive(mut self, hint: bool) -> Self {
        self.hints[1] = Some(hint);
        self
    }

    /// Says whether repeating a call has no further effect.
    pub const fn idempotent(mut self, hint: bool) -> Self {
        self.hints[2] = Some(hint);
        self
    }

    /// Says whether the tool reaches things outside a closed set, as a web search does.
    pub const fn open_world(mut self, hint: bool) -> Self {
        self.hints[3] = Some(hint);
        self
    }

    pub(crate) fn write(&self, w: &mut Writer<'_>, revision: Revision) {
        w.raw(r#"{"name":"#);
        w.string(self.name);
        w.optional(r#","description":"#, self.description);
        w.raw(r#","inputSchema":"#);
        self.input.encode(w);
        if revision.knows(Revision::V2025_06_18) {
            w.optional(r#","title":"#, self.title);
            if let Some(output) = self.output {
                w.raw(r#","outputSchema":"#);
                output.encode(w);
            }
        }
        self.icons.write(w, revision);
        let mut annotated = false;
        for (name, hint) in HINT_NAMES.iter().zip(&self.hints) {
            if let Some(hint) = hint
                && revision.knows(Revision::V2025_03_26)
            {
                w.raw(if annotated { ",\"" } else { r#","annotations":{""# });
                w.raw(name);
                w.raw("Hint\":");
                w.boolean(*hint);
                annotated = true;
            }
        }
        w.raw(if annotated { "}}" } else { "}" });
    }
}

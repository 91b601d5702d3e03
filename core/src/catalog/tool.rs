//! Tools.

use super::label::{Label, label_methods, meta_method};
use crate::hook::Hook;
use crate::json::index::Indexed;
use crate::json::{Value, Writer};
use crate::rpc::refusal::ErrorTemplate;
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

    /// As `parse`, where the scanner may have indexed the arguments.
    #[doc(hidden)]
    #[inline(always)]
    fn __parse<'a>(name: &str, arguments: Value<'a>, _: Indexed<'a>) -> Option<Self::Call<'a>> {
        Self::parse(name, arguments)
    }
}

/// One entry of `tools/list`. Build it at run time, or let [`derive(Tools)`](macro@crate::Tools) do so.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)] // Small offsets make short instructions.
pub struct Tool<'a> {
    label: Label<'a>,
    pub(crate) input: &'a Schema<'a>,
    pub(crate) output: Option<&'a Schema<'a>>,
    hints: [Option<bool>; 4],
    hooks: Hook<ToolHooks>,
}

/// The code for hints and output schemas.
struct ToolHooks {
    write: fn(&Tool<'_>, &mut Writer<'_>, Revision),
    /// The error for a success without structure.
    unstructured: Option<&'static ErrorTemplate>,
}

static HINTED: ToolHooks = ToolHooks {
    write: |tool, w, revision| tool.write_optional(w, revision),
    unstructured: None,
};

static STRUCTURED: ToolHooks = ToolHooks {
    unstructured: Some(&ErrorTemplate::internal(
        "the tool has an outputSchema, but gave no structured result",
    )),
    ..HINTED
};

const HINT_NAMES: [&str; 4] = [
    r#""readOnlyHint":"#,
    r#""destructiveHint":"#,
    r#""idempotentHint":"#,
    r#""openWorldHint":"#,
];

impl<'a> Tool<'a> {
    /// A tool whose arguments fit `input`, the schema of an object.
    ///
    /// Some hosts reject names outside `[A-Za-z0-9_-]{1,64}`.
    pub const fn new(name: &'a str, input: &'a Schema<'a>) -> Self {
        Self {
            label: Label::new(name),
            input,
            output: None,
            hints: [None; 4],
            hooks: Hook::NONE,
        }
    }

    label_methods!(label);
    meta_method!(label);

    /// Promises a structured result that fits `output`, the schema of an object.
    pub const fn output(self, output: &'a Schema<'a>) -> Self {
        Self {
            output: Some(output),
            hooks: Hook::to(&STRUCTURED),
            ..self
        }
    }

    /// Says whether the tool changes nothing.
    pub const fn read_only(self, hint: bool) -> Self {
        self.hint(0, hint)
    }

    /// Says whether the tool may destroy or overwrite something.
    pub const fn destructive(self, hint: bool) -> Self {
        self.hint(1, hint)
    }

    /// Says whether repeating a call has no further effect.
    pub const fn idempotent(self, hint: bool) -> Self {
        self.hint(2, hint)
    }

    /// Says whether the tool reaches things outside a closed set, as a web search does.
    pub const fn open_world(self, hint: bool) -> Self {
        self.hint(3, hint)
    }

    #[expect(clippy::indexing_slicing, reason = "the callers pass constants")]
    const fn hint(mut self, index: usize, hint: bool) -> Self {
        self.hints[index] = Some(hint);
        if self.hooks.get().is_none() {
            self.hooks = Hook::to(&HINTED);
        }
        self
    }

    /// Whether the writer can list its schemas.
    pub(crate) const fn is_listable(&self) -> bool {
        self.input.fits_encoder(1)
            && !matches!(self.output, Some(output) if !output.fits_encoder(1))
    }

    pub(crate) fn write(&self, w: &mut Writer<'_>, revision: Revision) {
        w.group(64, |w| {
            self.label.open(w, revision);
            w.raw(r#","inputSchema":"#);
        });
        if w.is_full() {
            return;
        }
        self.input.write(w);
        if let Some(hooks) = self.hooks.get() {
            (hooks.write)(self, w, revision);
        }
        w.byte(b'}');
    }

    /// The error for a success without structure, if the tool promised some.
    pub(crate) fn unstructured(&self) -> Option<&'static ErrorTemplate> {
        self.hooks.get()?.unstructured
    }

    fn write_optional(&self, w: &mut Writer<'_>, revision: Revision) {
        if let Some(output) = self.output
            && revision.knows(Revision::V2025_06_18)
        {
            w.raw(r#","outputSchema":"#);
            output.write(w);
        }
        let mut annotated = false;
        for (name, hint) in HINT_NAMES.iter().zip(&self.hints) {
            if let Some(hint) = hint
                && revision.knows(Revision::V2025_03_26)
            {
                if annotated {
                    w.byte(b',');
                } else {
                    w.raw(r#","annotations":{"#);
                }
                w.raw(name);
                w.boolean(*hint);
                annotated = true;
            }
        }
        if annotated {
            w.byte(b'}');
        }
    }
}

//! Tools, and the methods that list and call them.

use super::label::{Label, label_methods};
use super::page;
use crate::json::{Value, Writer, same};
use crate::rpc::refusal::Form;
use crate::schema::Schema;
use crate::server::methods::WRONG_TYPE;
use crate::server::reply::call::write_text_result;
use crate::server::request::Request;
use crate::server::tables::Tables;
use crate::server::turn::{Action, Routed};
use crate::tuning;
use crate::wire::Revision;
use crate::wire::envelope::Member;
use core::fmt;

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
#[repr(C)] // Small offsets make short instructions.
pub struct Tool<'a> {
    label: Label<'a>,
    pub(crate) input: &'a Schema<'a>,
    pub(crate) output: Option<&'a Schema<'a>>,
    hints: [Option<bool>; 4],
    extras: Option<&'static Extras>,
}

/// The code for hints and output schemas. Only their setters name it.
struct Extras {
    write: fn(&Tool<'_>, &mut Writer<'_>, Revision),
    /// The error for a success without structure.
    unstructured: Option<&'static Form>,
}

static HINTED: Extras = Extras {
    write: |tool, w, revision| tool.write_extras(w, revision),
    unstructured: None,
};

static STRUCTURED: Extras = Extras {
    unstructured: Some(&UNSTRUCTURED),
    ..HINTED
};

impl fmt::Debug for Extras {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Extras")
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Extras {
    fn format(&self, _: defmt::Formatter<'_>) {}
}

const HINT_NAMES: [&str; 4] = ["readOnly", "destructive", "idempotent", "openWorld"];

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
            extras: None,
        }
    }

    label_methods!(label);

    /// Promises a structured result that fits `output`, the schema of an object.
    pub const fn output(self, output: &'a Schema<'a>) -> Self {
        Self {
            output: Some(output),
            extras: Some(&STRUCTURED),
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
        if self.extras.is_none() {
            self.extras = Some(&HINTED);
        }
        self
    }

    /// Whether the writer can list its schemas.
    pub(super) const fn is_listable(&self) -> bool {
        self.input.fits_encoder(1)
            && !matches!(self.output, Some(output) if !output.fits_encoder(1))
    }

    pub(crate) fn write(&self, w: &mut Writer<'_>, revision: Revision) {
        self.label.open(w, revision);
        w.raw(r#","inputSchema":"#);
        self.input.write(w);
        if let Some(extras) = self.extras {
            (extras.write)(self, w, revision);
        }
        w.byte(b'}');
    }

    fn write_extras(&self, w: &mut Writer<'_>, revision: Revision) {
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
                w.raw(if annotated {
                    ",\""
                } else {
                    r#","annotations":{""#
                });
                w.raw(name);
                w.raw("Hint\":");
                w.boolean(*hint);
                annotated = true;
            }
        }
        w.raw(if annotated { "}" } else { "" });
    }
}

impl Request<'_> {
    /// The error for a success without structure, if the tool promised some.
    #[tuning::for_speed(inline)]
    #[tuning::for_size(inline(never))]
    pub(crate) fn unstructured(&self) -> Option<&'static Form> {
        self.tool()?.extras?.unstructured
    }
}

static UNKNOWN: Form = Form::bad_params("unknown tool: ");
static UNSTRUCTURED: Form =
    Form::internal("the tool has an outputSchema, but gave no structured result");
static TOO_DEEP: Form = Form::internal("a schema is nested too deeply: ");
/// A tool's error rather than the protocol's, so that the model sees it and can try again.
static BAD_ARGUMENT: Form =
    Form::result(|builtin, _, w| write_text_result(w, |w| builtin.write_detail(w), true));
static LIST: Form = Form::result(|_, request, w| {
    w.raw(r#""tools":["#);
    w.each(request.server.tools, |w, tool| {
        tool.write(w, request.revision())
    });
    w.byte(b']');
    request.server.cache.write(request, w);
});
static PAGE: Form = Form::result(|_, request, w| {
    page::write(
        request,
        w,
        r#""tools":["#,
        request.server.tools,
        Tool::write,
    );
});

pub(super) fn list<'a>(request: &Request<'a>, _: &mut Tables<'_>) -> Routed<'a> {
    page::check_first(request)?;
    Err(LIST.plain())
}

pub(super) fn list_page<'a>(request: &Request<'a>, _: &mut Tables<'_>) -> Routed<'a> {
    page::check(request, request.server.tools.len())?;
    Err(PAGE.plain())
}

/// Stands in for [`list`] where some tool is not [listable](Tool::is_listable).
pub(super) fn refuse_list<'a>(request: &Request<'a>, _: &mut Tables<'_>) -> Routed<'a> {
    let tool = request.server.tools.iter().find(|tool| !tool.is_listable());
    Err(TOO_DEEP.about(tool.map_or("", Tool::name)))
}

#[inline(always)]
pub(crate) fn call<'a>(request: &Request<'a>) -> Routed<'a> {
    let name = request.text(Member::Name).ok_or(WRONG_TYPE.about("name"))?;
    let mut tools = request.server.tools.iter().enumerate();
    let (entry, tool) = tools
        .find(|(_, tool)| same(tool.name(), name))
        .ok_or(UNKNOWN.about(name))?;
    request.head.entry.set(Some(entry));
    let arguments = request.arguments();
    if !arguments.is_object() {
        return Err(WRONG_TYPE.about("arguments"));
    }
    BAD_ARGUMENT.unless_fits(tool.input, arguments)?;
    Ok(Action::Call)
}

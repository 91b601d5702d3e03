//! A server and its tools.

use crate::arena::Arena;
use crate::foreign::{Out, Text, array};
use crate::request::Handler;
use crate::schema::{self, Node, Property, Walk};
use crate::status::{Result, Status, ensure, given, status};
use core::cell::{Cell, UnsafeCell};
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

const HINT_READ_ONLY: u32 = 1;
const HINT_DESTRUCTIVE: u32 = 2;
const HINT_NOT_DESTRUCTIVE: u32 = 4;
const HINT_IDEMPOTENT: u32 = 8;
const HINT_CLOSED_WORLD: u32 = 16;

type CoreTool = picomcp::Tool<'static>;

#[repr(C)]
pub struct Tool {
    name: Text,
    description: Text,
    arguments: *const Property,
    argument_count: usize,
    pub handler: Option<Handler>,
    details: Option<&'static Details>,
    title: Text,
    hints: u32,
    results: *const Property,
    result_count: usize,
}

/// The code for a tool's title, hints and results, which only their macro names.
pub struct Details(fn(&Tool, &mut CoreTool, &mut Arena) -> Result);

pub struct Server {
    /// Whether a link uses the server, which from then on does not change.
    is_shared: AtomicBool,
    pub has_upload: bool,
    pub tools: &'static [Tool],
    /// The handlers of what else it offers.
    pub offers: Cell<Option<&'static crate::offers::Offers>>,
    definition: UnsafeCell<picomcp::Server<'static>>,
}

impl Server {
    pub fn definition(&self) -> &picomcp::Server<'static> {
        // SAFETY: only links ask for it, and `change` refuses once there is one.
        unsafe { &*self.definition.get() }
    }

    pub fn share(&self) {
        self.is_shared.store(true, Relaxed);
    }

    /// Replaces the definition with what `change` makes of it.
    pub fn change(
        &self,
        change: impl FnOnce(picomcp::Server<'static>) -> Result<picomcp::Server<'static>>,
    ) -> Result {
        ensure(!self.is_shared.load(Relaxed), Status::ErrorUnsupported)?;
        // SAFETY: no link has the server yet, so there is no reference to its definition.
        unsafe { *self.definition.get() = change(*self.definition.get())? };
        Ok(())
    }
}

impl Tool {
    fn convert(&self, name: &'static str, arena: &mut Arena, walk: &mut Walk) -> Result<CoreTool> {
        ensure(self.handler.is_some(), Status::ErrorTable)?;
        let description = self.description.optional()?;
        // SAFETY: the two fields are an array and its length.
        let arguments = unsafe { array(self.arguments, self.argument_count) }?;
        let input = arena.slot::<Node>()?;
        let input = input.write(schema::object(arguments, arena, walk)?);
        let mut tool = CoreTool::new(name, input).description(description);
        match self.details {
            Some(details) => (details.0)(self, &mut tool, arena)?,
            // They would otherwise be dropped without a word.
            None => ensure(
                self.title.is_null() && self.hints == 0 && self.results.is_null(),
                Status::ErrorTable,
            )?,
        }
        Ok(tool)
    }
}

#[unsafe(no_mangle)]
static picomcp_tool_details: Details = Details(|entry, tool, arena| {
    arena.enter(entry.name)?;
    let has = |hint| entry.hints & hint != 0;
    let conflicts = has(HINT_DESTRUCTIVE) && has(HINT_READ_ONLY | HINT_NOT_DESTRUCTIVE);
    ensure(
        entry.hints < 2 * HINT_CLOSED_WORLD && !conflicts,
        Status::ErrorTable,
    )?;
    *tool = tool.title(entry.title.optional()?);
    if has(HINT_READ_ONLY) {
        *tool = tool.read_only(true);
    }
    if has(HINT_DESTRUCTIVE | HINT_NOT_DESTRUCTIVE) {
        *tool = tool.destructive(has(HINT_DESTRUCTIVE));
    }
    if has(HINT_IDEMPOTENT) {
        *tool = tool.idempotent(true);
    }
    if has(HINT_CLOSED_WORLD) {
        *tool = tool.open_world(false);
    }
    // SAFETY: the two fields are an array and its length.
    let results = unsafe { array(entry.results, entry.result_count) }?;
    if !results.is_empty() {
        let mut walk = Walk::default();
        let output = schema::object(results, arena, &mut walk)?;
        ensure(!walk.has_upload, Status::ErrorTable)?;
        *tool = tool.output(arena.put(output)?);
    }
    Ok(())
});

/// The suffix changes with any layout or signature, so that a header from another version fails at
/// the link. Every program calls this.
#[unsafe(no_mangle)]
unsafe extern "C" fn picomcp_server_new_abi1(
    arena: Option<&mut Arena>,
    name: Text,
    version: Text,
    tools: *const Tool,
    count: usize,
    server: Out<Option<&'static Server>>,
) -> Status {
    Arena::create(arena, server, |arena| {
        let (name, version) = (arena.enter(name)?, version.required()?);
        // SAFETY: the header asks for an array and its length.
        let tools = unsafe { array(tools, count) }?;
        let mut has_upload = false;
        let slot = arena.slot()?;
        let listed = arena.convert_named(
            tools,
            |tool| tool.name,
            |arena, tool, name| {
                let mut walk = Walk::default();
                let tool = tool.convert(name, arena, &mut walk);
                has_upload |= walk.has_upload;
                tool
            },
        )?;
        Ok(slot.write(Server {
            is_shared: AtomicBool::new(false),
            has_upload,
            tools,
            offers: Cell::new(None),
            definition: picomcp::__bindings::server(name, version, listed).into(),
        }))
    })
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_set_instructions(server: Option<&Server>, instructions: Text) -> Status {
    status(|| given(server)?.change(|server| Ok(server.instructions(instructions.required()?))))
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_set_page_bytes(server: Option<&Server>, bytes: u16) -> Status {
    status(|| given(server)?.change(|server| Ok(server.page_bytes(bytes))))
}

//! The printer: its public API, and the state that its parts share.

mod attributes;
mod globals;
mod instructions;
mod metadata;
mod numbering;
mod structs;
mod values;

use std::cell::{OnceCell, RefCell};
use std::fmt;
use std::ops::Range;

use dxil_core::limits;
use hashbrown::HashMap;

use self::numbering::{Locals, Numbering};
use crate::error::{Result, error};
use crate::inst::Operation;
use crate::spelling::Text;
use crate::{
    BinaryOp, Block, Constant, Context, Function, HandleMap, Inst, InstRef, MathFlags, Metadata,
    Module, Type, Value,
};

/// The text of a module, as DXC lists it from `target datalayout` on, without its comments on instructions.
///
/// A module that fails [`verify`](crate::verify) is printed too, with `<badref>` for what is not there.
///
/// # Errors
///
/// If the text would be out of all proportion to the module: see
/// [`MAX_LISTING_EXPANSION`](limits::MAX_LISTING_EXPANSION).
pub fn print(cx: &Context, module: &Module) -> Result<String> {
    Printer::new(cx, module).module()
}

/// Prints a module with comments, or single pieces of it with the numbers that they have in its listing.
///
/// The module, and each function, is numbered once, when it is first needed. A piece is cut short, and ends
/// in `...`, after [`MAX_PIECE_BYTES`](limits::MAX_PIECE_BYTES).
///
/// ```
/// use dxil_ir::text::Printer;
/// use dxil_ir::{Builder, Context, Module};
///
/// let cx = Context::new();
/// let mut module = Module::new();
/// let halve = module.add_function(&cx, "halve", cx.function_type(cx.f32(), &[cx.f32()]));
/// let mut b = Builder::new(&cx, &mut module, halve);
/// let x = b.param(0);
/// let y = b.fmul(x, 0.5f32);
/// b.ret(y);
/// b.finish()?;
///
/// let printer = Printer::new(&cx, &module);
/// assert_eq!(printer.inst(halve, y.as_inst().unwrap()), "%2 = fmul float %0, 5.000000e-01");
/// let listing = printer.module_after("; halves\n".into(), |_, comment| comment.push_str("  ; a call"))?;
/// assert!(listing.starts_with("; halves\n") && listing.contains("  ret float %2\n"));
/// # Ok::<(), dxil_ir::Error>(())
/// ```
pub struct Printer<'a> {
    cx: &'a Context,
    module: &'a Module,
    numbering: OnceCell<Numbering<'a>>,
    locals: RefCell<HashMap<Function, Locals<'a>>>,
}

/// Appends a line that goes above an instruction, and what follows the instruction on its own line.
type Comment<'a> = dyn FnMut(InstRef<'_>, &mut String, &mut String) + 'a;

/// How many items a list starts with room for, which is enough for most shaders.
const ROOM: usize = 96;

const BAD_REFERENCE: &str = "<badref>";

impl<'a> Printer<'a> {
    /// A printer for `module`. This costs nothing until something is printed.
    pub fn new(cx: &'a Context, module: &'a Module) -> Self {
        Self { cx, module, numbering: OnceCell::new(), locals: RefCell::default() }
    }

    /// The whole module.
    ///
    /// # Errors
    ///
    /// As for [`print`](fn@print).
    pub fn module(&self) -> Result<String> {
        self.listing(String::new(), None)
    }

    /// The whole module after `header`, with comments on calls and on instructions that have a location.
    ///
    /// What `comment` appends to an empty string goes at the end of the instruction's line. That must start
    /// with a `;`, after any blanks, and hold no line break. It may use this printer.
    ///
    /// # Errors
    ///
    /// As for [`print`](fn@print). The comments count as part of the text.
    pub fn module_after(
        &self,
        header: String,
        mut comment: impl FnMut(InstRef<'_>, &mut String),
    ) -> Result<String> {
        self.module_with_lines(header, |it, _, after| {
            if it.call().is_some() || it.location().is_some() {
                comment(it, after);
            }
        })
    }

    /// Like [`module_after`](Self::module_after), for every instruction, and with a second kind of comment: what
    /// `comment` appends to its first string gets a line of its own above the instruction.
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn module_with_lines(
        &self,
        header: String,
        mut comment: impl FnMut(InstRef<'_>, &mut String, &mut String),
    ) -> Result<String> {
        self.listing(header, Some(&mut comment))
    }

    /// A type: `%dx.types.Handle`.
    pub fn ty(&self, ty: Type) -> String {
        self.piece(|writer| writer.ty(ty))
    }

    /// A constant, after its type: `i32 7`, `void ()* @main`.
    pub fn constant(&self, constant: impl Into<Constant>) -> String {
        let constant = constant.into();
        self.piece(|writer| writer.typed_constant(constant))
    }

    /// What a piece of metadata holds, with the nodes in it by number: `!{i32 1, !4}`, `!"text"`.
    pub fn metadata(&self, metadata: Metadata) -> String {
        self.piece(|writer| writer.metadata_contents(metadata))
    }

    /// The number that a node has in the listing, if the module uses it.
    pub fn metadata_number(&self, node: Metadata) -> Option<u32> {
        self.numbering().node_numbers[node]
    }

    /// An instruction of `function`, with no indentation: `%3 = add i32 %1, %2`. A `switch` takes several lines.
    pub fn inst(&self, function: Function, inst: Inst) -> String {
        self.local_piece(function, |writer, locals| {
            if locals.body.owns(inst.into()) {
                writer.inst(locals, locals.body.at(inst));
            } else {
                writer.out.put(BAD_REFERENCE);
            }
        })
    }

    /// An operand in `function`, without its type: `%3`, `%sum`, `7`.
    pub fn value(&self, function: Function, value: impl Into<Value>) -> String {
        let value = value.into();
        self.local_piece(function, |writer, locals| writer.value(locals, value))
    }

    /// A block of `function`, as a branch names it: `%7`, `%entry`.
    pub fn block(&self, function: Function, block: Block) -> String {
        self.local_piece(function, |writer, locals| writer.block(locals, block))
    }

    fn numbering(&self) -> &Numbering<'a> {
        self.numbering.get_or_init(|| Numbering::new(self.cx, self.module))
    }

    fn writer(&self, out: Text, earlier: Option<Earlier>) -> Writer<'_> {
        Writer { cx: self.cx, module: self.module, numbering: self.numbering(), out, earlier }
    }

    fn listing(&self, header: String, comment: Option<&mut Comment<'_>>) -> Result<String> {
        const BYTES_A_LINE: usize = 112;
        let insts: usize = self.module.bodies().map(|(_, body)| body.inst_bound()).sum();
        let lines = insts + self.numbering().nodes.len() + 4 * self.module.functions().len() + ROOM;
        let limit = (self.numbering().size + self.module.size())
            .saturating_mul(limits::MAX_LISTING_EXPANSION)
            .saturating_add(limits::LISTING_ALLOWANCE);
        let out = Text::after(header, lines * BYTES_A_LINE, limit);
        let mut writer = self.writer(out, Some(Earlier::new()));
        writer.module(comment);
        if !writer.out.is_past_limit() {
            return Ok(writer.out.finish());
        }
        Err(error!(
            Limit,
            "the module repeats huge types, constants or names so often that its text is over the limit of {} MiB",
            limit >> 20
        ))
    }

    fn piece(&self, write: impl FnOnce(&mut Writer<'_>)) -> String {
        let mut writer = self.writer(Text::default(), None);
        write(&mut writer);
        writer.out.finish()
    }

    fn local_piece(
        &self,
        function: Function,
        write: impl FnOnce(&mut Writer<'_>, &Locals<'_>),
    ) -> String {
        let Some(body) = self.module.body(function) else { return BAD_REFERENCE.into() };
        let mut all = self.locals.borrow_mut();
        let locals = all.entry(function).or_insert_with(|| Locals::new(self.cx, body));
        self.piece(|writer| write(writer, locals))
    }
}

impl fmt::Debug for Printer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Printer").finish_non_exhaustive()
    }
}

/// One piece of text that is being written.
struct Writer<'a> {
    cx: &'a Context,
    module: &'a Module,
    numbering: &'a Numbering<'a>,
    out: Text,
    /// Only a whole listing is long enough to pay for these tables.
    earlier: Option<Earlier>,
}

/// Where each type and constant was first printed, so that later uses copy that text.
struct Earlier {
    types: HandleMap<Type, Range<usize>>,
    constants: HandleMap<Constant, Range<usize>>,
    typed_constants: HandleMap<Constant, Range<usize>>,
    /// For each operator, its last flags and type, and their text.
    headings: [Option<(MathFlags, Type, Range<usize>)>; BinaryOp::ALL.len()],
    /// Likewise for each callee.
    calls: HandleMap<Constant, Option<(Operation, Type, Range<usize>)>>,
}

impl Earlier {
    fn new() -> Self {
        Self {
            types: HandleMap::new().sized(ROOM),
            constants: HandleMap::new().sized(ROOM),
            typed_constants: HandleMap::new().sized(ROOM),
            headings: Default::default(),
            calls: HandleMap::new(),
        }
    }
}

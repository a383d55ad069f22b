//! The location of a finding, and how it is formatted.

use std::cell::RefCell;
use std::fmt;

use dxil_core::Escaped;
use dxil_ir::text::Printer;
use dxil_ir::{
    Block, Context, Function, GlobalVariable, HandleMap, Inst, Metadata, Module, SourceLines, Type,
    passes,
};
use dxil_resources::Resource;
use dxil_shader::Entry;
use hashbrown::HashMap;

use crate::Finding;

/// What a finding is about.
#[derive(Clone, Copy)]
pub(crate) enum Place<'a> {
    Module,
    Function(Function),
    Inst(Function, Inst),
    Variable(GlobalVariable),
    /// Anything else, as a message names it: a resource, an element, a part.
    Subject(&'a dyn fmt::Display),
}

impl From<Function> for Place<'_> {
    fn from(function: Function) -> Self {
        Self::Function(function)
    }
}

impl From<GlobalVariable> for Place<'_> {
    fn from(variable: GlobalVariable) -> Self {
        Self::Variable(variable)
    }
}

impl<'a> From<&'a Entry> for Place<'a> {
    fn from(entry: &'a Entry) -> Self {
        Self::Subject(entry)
    }
}

impl<'a> From<&'a Resource> for Place<'a> {
    fn from(resource: &'a Resource) -> Self {
        Self::Subject(resource)
    }
}

/// The `!dbg` of each instruction of a function.
type Locations = HandleMap<Inst, Option<Metadata>>;

/// Formats the places of one module. It does no work until there is a finding.
pub(crate) struct Locator<'a> {
    cx: &'a Context,
    module: &'a Module,
    /// The same code with its debug info, or else `module` again.
    debug_module: &'a Module,
    locations: RefCell<HashMap<Function, Locations>>,
    lines: SourceLines<'a>,
    printer: Printer<'a>,
}

/// Erases the lifetime of a [`Locator`], whose caches would otherwise make `Checker` invariant in it.
pub(crate) trait Locate {
    fn locate(&self, finding: Finding, place: Place<'_>) -> Finding;
    fn ty(&self, ty: Type) -> String;
    fn block(&self, function: Function, block: Block) -> String;
}

impl Locate for Locator<'_> {
    fn locate(&self, mut finding: Finding, place: Place<'_>) -> Finding {
        let name = |function| Some(Escaped(self.module.function(function)?.name()).to_string());
        let details = &mut finding.0;
        match place {
            Place::Module => {}
            Place::Function(function) => details.function = name(function),
            Place::Inst(function, inst) => {
                details.function = name(function);
                let text = self.printer.inst(function, inst);
                details.instruction = text.lines().next().map(str::to_owned);
                let mut all = self.locations.borrow_mut();
                let locations = all
                    .entry(function)
                    .or_insert_with(|| self.match_up(function).unwrap_or_default());
                details.source =
                    locations[inst].and_then(|location| self.lines.locate(self.cx, location));
            }
            Place::Variable(variable) => {
                let def = self.module.variable(variable);
                details.subject = def.map(|def| format!("variable @{}", Escaped(def.name())));
            }
            Place::Subject(subject) => details.subject = Some(subject.to_string()),
        }
        finding
    }

    fn ty(&self, ty: Type) -> String {
        self.printer.ty(ty)
    }

    fn block(&self, function: Function, block: Block) -> String {
        self.printer.block(function, block)
    }
}

impl<'a> Locator<'a> {
    pub(crate) fn new(cx: &'a Context, module: &'a Module, debug_module: &'a Module) -> Self {
        let printer = Printer::new(cx, module);
        let lines = SourceLines::new(debug_module.source_files(cx));
        Self { cx, module, debug_module, locations: RefCell::default(), lines, printer }
    }

    /// Takes each instruction's location from the function of the same name in the debug module, which differs
    /// only by its `llvm.dbg` calls. If the instruction counts differ, a line could be wrong, so none is given.
    fn match_up(&self, function: Function) -> Option<Locations> {
        let (def, debug) = (self.module.function(function)?, self.debug_module);
        let twin = debug.body(debug.function_named(def.name())?)?;
        let mut twins = twin
            .all_insts()
            .filter(|&inst| !passes::is_debug_call(self.cx, debug, twin.kind(inst)));
        let mut locations = Locations::new();
        for inst in def.body.as_ref()?.all_insts() {
            locations[inst] = twin.location(twins.next()?);
        }
        twins.next().is_none().then_some(locations)
    }
}

//! Where a rule is broken, as handles, and how that becomes the text of a finding.

use std::fmt;

use dxil_core::Escaped;
use dxil_ir::text::Printer;
use dxil_ir::{Context, Function, GlobalVariable, Inst, Metadata, Module};
use dxil_shader::Entry;

use crate::{Finding, SourceLocation};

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

impl From<(Function, Inst)> for Place<'_> {
    fn from((function, inst): (Function, Inst)) -> Self {
        Self::Inst(function, inst)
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

/// Puts the places of one module into words. It costs nothing until there is a finding.
pub(crate) struct Locator<'a> {
    cx: &'a Context,
    module: &'a Module,
    pub(crate) printer: Printer<'a>,
}

impl<'a> Locator<'a> {
    pub(crate) fn new(cx: &'a Context, module: &'a Module) -> Self {
        Self { cx, module, printer: Printer::new(cx, module) }
    }

    pub(crate) fn locate(&self, mut finding: Finding, place: Place<'_>) -> Finding {
        let name = |function| Some(Escaped(self.module.function(function)?.name()).to_string());
        match place {
            Place::Module => {}
            Place::Function(function) => finding.function = name(function),
            Place::Inst(function, inst) => {
                finding.function = name(function);
                let text = self.printer.inst(function, inst);
                finding.instruction = text.lines().next().map(str::to_owned);
                let location = self.module.body(function).and_then(|body| body.location(inst));
                finding.source = location.and_then(|location| source(self.cx, location));
            }
            Place::Variable(variable) => {
                let def = self.module.variable(variable);
                finding.subject = def.map(|def| format!("variable @{}", Escaped(def.name())));
            }
            Place::Subject(subject) => finding.subject = Some(subject.to_string()),
        }
        finding
    }
}

/// The place that a `DILocation` names.
fn source(cx: &Context, location: Metadata) -> Option<SourceLocation> {
    let location = cx.as_md_debug(location)?;
    let scope = cx.as_md_debug(location.operand("scope"))?;
    let file = cx.as_md_debug(scope.operand("file")).unwrap_or(scope);
    let number = |field| u32::try_from(location.number(field)?).ok().filter(|&number| number != 0);
    Some(SourceLocation {
        file: Escaped(cx.as_md_string(file.operand("filename"))?).to_string(),
        line: number("line")?,
        column: number("column"),
    })
}

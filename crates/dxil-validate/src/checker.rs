//! The context that every rule runs in: the shader, its analysis, and the report.

use std::cell::RefCell;
use std::fmt;

use dxil_core::{Severity, ShaderModel, ValidatorVersion};
use dxil_ir::{Context, DataLayout, Module};
use dxil_shader::Shader;
use dxil_shader::derive::Analysis;

use crate::place::{Locate, Locator, Place};
use crate::{Finding, Report, Rule};

/// An IR verifier: the full one, or the one that skips what the bitcode reader has already checked.
pub(crate) type Verify = fn(&Context, &Module) -> Result<(), dxil_ir::Error>;

/// One shader under validation. Its module has passed [`dxil_ir::verify`] and its metadata has DXIL's shape,
/// but any value in either may be out of range.
pub(crate) struct Checker<'a> {
    pub(crate) cx: &'a Context,
    pub(crate) shader: &'a Shader,
    pub(crate) module: &'a Module,
    pub(crate) model: ShaderModel,
    pub(crate) validator: ValidatorVersion,
    /// The derived shader flags, and each function's requirements.
    pub(crate) analysis: Analysis,
    pub(crate) layout: DataLayout<'a>,
    /// Also spells types and blocks as a listing does.
    pub(crate) locator: Box<dyn Locate + 'a>,
    report: RefCell<Report>,
}

impl<'a> Checker<'a> {
    /// Fails if the module is not well formed, since no other rule could then trust it.
    pub(crate) fn new(
        cx: &'a Context,
        shader: &'a Shader,
        debug_module: &'a Module,
        verify: Verify,
    ) -> Result<Self, Finding> {
        let locator = Locator::new(cx, &shader.module, debug_module);
        if let Err(error) = verify(cx, &shader.module) {
            let place = match (error.function(), error.inst()) {
                (Some(function), Some(inst)) => Place::Inst(function, inst),
                (function, _) => function.map_or(Place::Module, Place::Function),
            };
            return Err(locator.locate(Finding::new(Rule::BitcodeValid, error.message()), place));
        }
        let layout = DataLayout::new(cx, shader.module.data_layout());
        Ok(Self {
            layout: layout.map_err(|error| Finding::new(Rule::BitcodeValid, error))?,
            cx,
            shader,
            module: &shader.module,
            model: shader.shader_model(),
            validator: shader.validator_version,
            analysis: Analysis::new(cx, shader),
            locator: Box::new(locator),
            report: RefCell::new(Report::of([])),
        })
    }

    /// Records a finding.
    ///
    /// The message starts in lower case, has no full stop, and says what would be right. Names from the shader
    /// go through [`dxil_core::Escaped`].
    #[cold]
    pub(crate) fn report<'p>(
        &self,
        rule: Rule,
        place: impl Into<Place<'p>>,
        message: impl fmt::Display,
    ) {
        // Warnings must not crowd out the error that decides the verdict.
        let decides = rule.severity() == Severity::Error && self.is_valid();
        if decides || !self.report.borrow().is_truncated() {
            self.extend([self.locator.locate(Finding::new(rule, message), place.into())]);
        }
    }

    pub(crate) fn extend(&self, findings: impl IntoIterator<Item = Finding>) {
        self.report.borrow_mut().extend(findings);
    }

    pub(crate) fn finding_count(&self) -> usize {
        self.report.borrow().findings().len()
    }

    /// Whether there is no error so far.
    pub(crate) fn is_valid(&self) -> bool {
        self.report.borrow().is_valid()
    }

    /// Whether the report takes no more findings, so that a rule can skip an expensive search.
    pub(crate) fn is_full(&self) -> bool {
        self.report.borrow().is_truncated() && !self.is_valid()
    }

    pub(crate) fn finish(self) -> Report {
        self.report.into_inner()
    }
}

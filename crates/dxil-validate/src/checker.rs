//! What every rule on a module is given: the shader, and a place to put findings.

use std::cell::RefCell;
use std::fmt;

use dxil_core::{ShaderModel, ValidatorVersion};
use dxil_ir::text::Printer;
use dxil_ir::{Context, Module};
use dxil_shader::Shader;

use crate::place::{Locator, Place};
use crate::{Finding, Report, Rule};

/// One shader under validation. Its module has passed [`dxil_ir::verify`] and its metadata has DXIL's shape,
/// but any value in either may be out of range.
pub(crate) struct Checker<'a> {
    pub(crate) cx: &'a Context,
    pub(crate) shader: &'a Shader,
    pub(crate) module: &'a Module,
    pub(crate) model: ShaderModel,
    pub(crate) validator: ValidatorVersion,
    locator: Locator<'a>,
    report: RefCell<Report>,
}

impl<'a> Checker<'a> {
    pub(crate) fn new(cx: &'a Context, shader: &'a Shader) -> Self {
        Self {
            cx,
            shader,
            module: &shader.module,
            model: shader.model(),
            validator: shader.validator,
            locator: Locator::new(cx, &shader.module),
            report: RefCell::default(),
        }
    }

    /// Spells types and values for a message.
    pub(crate) fn printer(&self) -> &Printer<'a> {
        &self.locator.printer
    }

    /// Records a finding. [`report!`] is the short way to call it.
    #[cold]
    #[inline(never)]
    pub(crate) fn add(&self, rule: Rule, place: Place<'_>, message: fmt::Arguments<'_>) {
        let finding = self.locator.locate(Finding::new(rule, message), place);
        self.report.borrow_mut().push(finding);
    }

    pub(crate) fn finish(self) -> Report {
        self.report.into_inner()
    }
}

/// Records a finding: `report!(checker, InstrNoUDivByZero, (function, inst), "the divisor is 0")`.
///
/// The place is anything that turns into a [`Place`]. The message starts in lower case, has no full stop, and
/// says what would be right; names from the shader go through [`dxil_core::Escaped`].
macro_rules! report {
    ($checker:expr, $rule:ident, $place:expr, $($message:tt)+) => {
        $checker.add($crate::Rule::$rule, $place.into(), format_args!($($message)+))
    };
}

pub(crate) use report;

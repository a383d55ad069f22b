//! Gives the code its locations, and the source's variables their values. Only a build that is not optimised gets
//! any instruction from here.

use dxil::ir::DataLayout;
use dxil::ir::debug::DebugVariable;
use naga::proc::TypeResolution;
use naga::{AddressSpace, Expression, Span, Statement};

use super::expressions::Scope;
use super::{Expr, Lowering, Operand};
use crate::error::Result;
use crate::v31::debug::{Declaration, Declared};

/// The most scalars that are loaded only to be shown. A `let` may name a large array in a buffer.
const MAX_SHOWN_SCALARS: u64 = 1024;
/// Likewise for what a parameter points at, which is loaded again after each store through it.
const MAX_SHOWN_POINTEE_BYTES: u64 = 256;

impl<'a> Lowering<'a, '_> {
    pub(super) fn debug_begin_function(&mut self, is_entry: bool) {
        if let Some(debug) = &mut self.shared.debug {
            let code = is_entry.then(|| self.b.function());
            self.b.set_location(debug.begin_function(self.function, code));
        }
    }

    pub(super) fn debug_end_function(&mut self) {
        if let Some(end) = self.shared.debug.as_ref().and_then(|it| it.end_of_function()) {
            self.reach(end, false);
        }
    }

    fn is_debug_level(&self) -> bool {
        self.shared.debug.as_ref().is_some_and(|it| !it.is_optimized)
    }

    pub(super) fn debug_parameters(&mut self) {
        if self.shared.debug.is_none() {
            return;
        }
        let function = self.function;
        for (position, argument) in function.arguments.iter().enumerate() {
            if self.input.module.types[argument.ty].inner.pointer_space().is_some() {
                self.show_pointee(position);
                continue;
            }
            let variable =
                self.shared.debug.as_mut().and_then(|it| it.parameter(function, position));
            self.describe(variable, self.arguments[position], &TypeResolution::Handle(argument.ty));
        }
    }

    /// Loads what a parameter points at, if that is small and no other thread can write it.
    fn show_pointee(&mut self, position: usize) -> Option<()> {
        let Operand::Pointer(pointer) = self.arguments[position] else { return None };
        let (cx, ty) = (self.b.context(), self.b.type_of(pointer));
        let bytes = DataLayout::new(cx, DataLayout::NATIVE).ok()?.size_of(cx.pointee(ty)?)?;
        let space =
            self.input.module.types[self.function.arguments[position].ty].inner.pointer_space();
        let is_own = matches!(space, Some(AddressSpace::Function | AddressSpace::Private));
        if self.is_debug_level() && is_own && bytes <= MAX_SHOWN_POINTEE_BYTES {
            let variable = self.shared.debug.as_mut()?.parameter(self.function, position)?;
            let value = self.b.load(pointer);
            self.b.debug_value(variable, value);
        }
        Some(())
    }

    /// Shows anew each parameter that a statement may have written through.
    #[inline]
    pub(super) fn debug_after_statement(&mut self, statement: &Statement) {
        let pointers = match statement {
            _ if !self.is_debug_level() => return,
            Statement::Store { pointer, .. } => std::slice::from_ref(pointer),
            Statement::Call { arguments, .. } => arguments,
            _ => return,
        };
        let expressions = &self.function.expressions;
        for &pointer in pointers {
            let mut root = &expressions[pointer];
            while let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } = root
            {
                root = &expressions[*base];
            }
            if let Expression::FunctionArgument(position) = *root {
                self.show_pointee(position as usize);
            }
        }
    }

    /// Describes the `var`s, once they have their memory.
    pub(super) fn debug_variables(&mut self) -> Result<()> {
        let function = self.function;
        for (handle, _) in function.local_variables.iter() {
            if let Some(variable) =
                self.shared.debug.as_mut().and_then(|it| it.local(function, handle))
            {
                self.b.debug_declare(variable, self.locals[handle.index()].address);
                if self.is_debug_level() {
                    // This stores its zero, even if the code never needs that.
                    self.local(handle)?;
                }
            }
        }
        Ok(())
    }

    fn describe(
        &mut self,
        variable: Option<DebugVariable>,
        operand: Operand<'_>,
        ty: &TypeResolution,
    ) {
        let Some(variable) = variable else { return };
        let value = match operand {
            Operand::Value(value) => Some(value),
            Operand::Buffer(place, _)
                if self.is_debug_level() && place.layout().scalar_count() <= MAX_SHOWN_SCALARS =>
            {
                self.load_whole(place, ty).ok()
            }
            _ => None,
        };
        if let Some(value) = value {
            self.b.debug_value(variable, value);
        }
    }

    #[inline]
    pub(super) fn debug_begin_block(&mut self) {
        if let Some(debug) = &mut self.shared.debug {
            debug.begin_block();
        }
    }

    #[inline]
    pub(super) fn debug_end_block(&mut self) {
        if let Some(brace) = self.shared.debug.as_mut().and_then(|it| it.end_block()) {
            self.reach(brace, false);
        }
    }

    #[inline]
    pub(super) fn debug_statement(
        &mut self,
        statement: &Statement,
        span: impl Fn() -> Option<Span>,
    ) {
        let Some(debug) = &self.shared.debug else { return };
        // The span of an `Emit` covers those of its expressions, and so maybe that of a constant far away.
        let last = match statement {
            Statement::Emit(range) => range.first_and_last().map(|(_, last)| last),
            _ => None,
        };
        let span = last.map(|last| self.function.expressions.get_span(last)).or_else(span);
        if let Some(offset) = span.and_then(|span| debug.offset_of(span)) {
            self.reach(offset, true);
        } else if let Statement::Return { .. } = statement {
            // naga adds this where control reaches the end.
            self.debug_end_function();
        }
    }

    #[inline]
    pub(super) fn debug_expression(&mut self, expr: Expr) {
        if let Some(debug) = &mut self.shared.debug
            && let Some(offset) = debug.offset_of(self.function.expressions.get_span(expr))
        {
            self.b.set_location(debug.location(offset));
        }
    }

    fn reach(&mut self, offset: usize, is_statement: bool) {
        let passed =
            self.shared.debug.as_mut().map(|it| it.reach(offset, is_statement)).unwrap_or_default();
        for declaration in passed {
            self.pass(declaration);
        }
        self.b.set_location(self.shared.debug.as_mut().and_then(|it| it.location(offset)));
    }

    fn pass(&mut self, declaration: Declaration) -> Option<()> {
        let debug = self.shared.debug.as_mut().filter(|_| self.b.is_reachable())?;
        self.b.set_location(debug.location_of(declaration));
        match declaration.what {
            Declared::Let(position, expr) => {
                let ty = &self.info[expr].ty;
                let variable = debug.resolve(ty).and_then(|ty| debug.named_value(position, ty));
                let operand = self.operand_at_no_cost(expr)?;
                self.describe(variable, operand, ty);
            }
            // naga has moved a constant first value to the function's start. This gives the line a place to stop.
            Declared::Var(handle) => {
                let ty = TypeResolution::Handle(self.function.local_variables[handle].ty);
                debug.resolve(&ty).filter(|_| !self.input.types.facts(&ty).has_array)?;
                let address = self.locals[handle.index()].address;
                let value = self.b.load(address);
                self.b.store(address, value);
            }
        }
        Some(())
    }

    /// What an expression stands for, if that takes no code.
    fn operand_at_no_cost(&mut self, expr: Expr) -> Option<Operand<'a>> {
        match self.function.expressions[expr] {
            _ if let Some(operand) = self.expressions[expr.index()] => Some(operand),
            Expression::FunctionArgument(position) => Some(self.arguments[position as usize]),
            Expression::Literal(_) | Expression::Constant(_) | Expression::ZeroValue(_) => {
                self.constant(Scope::Function, expr, 0).ok().map(Operand::Value)
            }
            _ => None,
        }
    }
}

//! Expands calls, and joins the ways out of a function.

use dxil::ir::{Block, Builder};
use naga::valid::FunctionInfo;
use naga::{Expression, Function, Handle, TypeInner};

use super::control::Task;
use super::operand::{Operand, Scalars};
use super::{Expr, Frame, Lowering};
use crate::error::{Error, Result};

/// The ways out of one expansion of a function.
pub(super) struct Returns {
    exit: Block,
    /// The blocks that branch to `exit`, each with its result.
    edges: Vec<(Block, Option<Scalars>)>,
    /// The result of a `return` at the very end, which needs no branch.
    last: Option<Scalars>,
}

impl<'a> Frame<'a> {
    pub(super) fn new(b: &mut Builder<'_>, function: &'a Function, info: &'a FunctionInfo) -> Self {
        Self {
            function,
            info,
            arguments: Vec::with_capacity(function.arguments.len()),
            locals: Vec::with_capacity(function.local_variables.len()),
            expressions: vec![None; function.expressions.len()],
            bound: Vec::with_capacity(function.expressions.len()),
            skipped: Default::default(),
            targets: Vec::new(),
            returns: Returns { exit: b.create_block(), edges: Vec::new(), last: None },
            has_call_result: false,
        }
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn start_call(
        &mut self,
        callee: Handle<Function>,
        arguments: &[Expr],
        result: Option<Expr>,
    ) -> Result<()> {
        let (function, info) = (&self.input.module.functions[callee], &self.input.info[callee]);
        self.grow(function.expressions.len())?;
        let mut frame = Frame::new(&mut self.b, function, info);
        for &argument in arguments {
            frame.arguments.push(self.operand(argument)?);
        }
        let caller = std::mem::replace(&mut self.frame, frame);
        self.tasks.push(Task::EndCall(Box::new(caller), result));
        self.start_function(callee.index())
    }

    /// Makes the locals of the current function, and schedules its body. `number` tells it from the others.
    pub(super) fn start_function(&mut self, number: usize) -> Result<()> {
        let function: &'a Function = self.frame.function;
        for (handle, local) in function.local_variables.iter() {
            let operand = self.local(number, handle, local);
            let span = || function.local_variables.get_span(handle).to_range();
            self.frame.locals.push(operand.map_err(|error| error.or_at(span()))?);
        }
        self.tasks.push(Task::Run(&function.body, 0));
        Ok(())
    }

    fn local(
        &mut self,
        number: usize,
        handle: Handle<naga::LocalVariable>,
        local: &naga::LocalVariable,
    ) -> Result<Operand> {
        match self.input.module.types[local.ty].inner {
            TypeInner::RayQuery { .. } => return Err(Error::unsupported("ray queries")),
            TypeInner::HitObject => return Err(Error::unsupported("ray tracing pipelines")),
            TypeInner::CooperativeMatrix { .. } => {
                return Err(Error::unsupported("cooperative matrices"));
            }
            _ => {}
        }
        let (function, shape) = (self.frame.function, self.input.shapes.of(local.ty));
        let init = local
            .init
            .filter(|&init| !matches!(function.expressions[init], Expression::ZeroValue(_)));
        let init = init.map(|init| self.value(init)).transpose()?;
        match init {
            Some(table)
                if self.input.shapes.extent(shape).has_array
                    && !self.writes.local(number, function, handle) =>
            {
                Ok(Operand::Value(table))
            }
            _ => self.add_local(shape, init).map(Operand::Pointer),
        }
    }

    pub(super) fn return_statement(&mut self, value: Option<Expr>) -> Result<()> {
        let value = value.map(|value| self.value(value)).transpose()?;
        if let Some(Task::EndCall(..)) | None = self.tasks.last() {
            self.frame.returns.last = value;
            return Ok(());
        }
        self.return_early(value)
    }

    /// Returns from outside every loop and switch.
    pub(super) fn jump_to_exit(&mut self, value: Option<Scalars>) {
        self.frame.returns.edges.push((self.b.current_block(), value));
        self.jump(self.frame.returns.exit);
    }

    pub(super) fn end_call(&mut self, caller: Frame<'a>, result: Option<Expr>) -> Result<()> {
        let value = self.end_function()?;
        self.frame = caller;
        if let (Some(result), Some(value)) = (result, value) {
            self.bind(result, Operand::Value(value));
            self.frame.has_call_result = true;
        }
        Ok(())
    }

    /// Goes on after the current function, and gives its result.
    pub(super) fn end_function(&mut self) -> Result<Option<Scalars>> {
        let mut edges = std::mem::take(&mut self.frame.returns.edges);
        if !self.b.is_terminated() {
            // A `discard` or a loop's counter can lead to the end of a function with no `return`.
            let value = match (self.frame.returns.last, &self.frame.function.result) {
                (None, Some(result)) => Some(self.zero(self.input.shapes.of(result.ty))?),
                (last, _) => last,
            };
            if edges.is_empty() {
                return Ok(value);
            }
            edges.push((self.b.current_block(), value));
        }
        self.merge(self.frame.returns.exit);
        let edges: Vec<_> =
            edges.into_iter().filter_map(|(block, value)| Some((block, value?))).collect();
        let Some(&(_, first)) = edges.first() else { return Ok(None) };
        self.grow(edges.len() * first.len as usize)?;
        let (start, mut inputs) = (self.pool.len(), Vec::with_capacity(edges.len()));
        for component in 0..first.len {
            inputs.clear();
            inputs.extend(
                edges
                    .iter()
                    .map(|&(block, value)| (self.pool[(value.start + component) as usize], block)),
            );
            let (value, _) = inputs[0];
            let is_shared = inputs.iter().all(|&(other, _)| other == value);
            self.pool.push(if is_shared {
                value
            } else {
                self.b.phi(self.b.type_of(value), &inputs)
            });
        }
        Ok(Some(self.kept_since(start)))
    }
}

//! Inlined calls, returns, and the instructions that end an invocation.

use dxil::ShaderModel;
use dxil::ir::{self, Value};
use dxil::lower::LowerExt;
use dxil::ops::BuilderExt;
use spirv::Op;

use super::Lowering;
use super::control::Construct;
use super::lines::Position;
use super::operands::Operand;
use crate::error::{Error, Result, malformed};
use crate::module::{Id, Instruction};

pub(super) struct Call {
    /// It differs from that of every other call.
    pub(super) number: u32,
    pub(super) function: Id,
    pub(super) position: Position,
    /// The type of the result, or `void` unless that is a value.
    pub(super) ty: ir::Type,
    /// The result id, the block and the next instruction in the caller.
    site: Option<(Id, Id, usize)>,
    /// What the function returns at its end, if it returns nowhere else.
    result: Option<Operand>,
    pub(super) returns_early: bool,
    may_terminate: bool,
}

impl Lowering<'_, '_> {
    pub(super) fn start_entry(&mut self) -> Result<()> {
        self.start_call(self.input.entry.function, Vec::new(), None)
    }

    pub(super) fn call(&mut self, inst: Instruction<'_>) -> Result<()> {
        let [_, id, function] = inst.words()?;
        let arguments =
            inst.rest(3).iter().map(|&argument| self.operand(argument)).collect::<Result<_>>()?;
        self.start_call(function, arguments, Some((id, self.run.block, inst.end())))
    }

    fn start_call(
        &mut self,
        function: Id,
        arguments: Vec<Operand>,
        site: Option<(Id, Id, usize)>,
    ) -> Result<()> {
        let callee = self
            .globals
            .module
            .code
            .functions
            .get(&function)
            .ok_or_else(|| malformed!("%{function} is not a function"))?;
        let entry = callee.entry.ok_or_else(|| {
            malformed!("the function %{function} has no body: link the module first")
        })?;
        if callee.parameters.len() != arguments.len() {
            return Err(malformed!(
                "the function %{function} takes {} arguments, not {}",
                callee.parameters.len(),
                arguments.len()
            ));
        }
        if !self.run.active.insert(function) {
            return Err(malformed!("the function %{function} is recursive"));
        }
        self.spend(arguments.len())?;
        let ty = self.globals.ty(callee.result_type)?.value.unwrap_or(self.cx.void());
        self.calls += 1;
        let call = Call {
            number: self.calls,
            function,
            position: self.position_of_call()?,
            ty,
            site,
            result: None,
            returns_early: false,
            may_terminate: false,
        };
        self.b.flow().begin_body(ty);
        self.push_frame(Construct::Call(Box::new(call)), None)?;
        for (&parameter, argument) in callee.parameters.iter().zip(arguments) {
            self.define(parameter, argument);
        }
        self.enter(entry)
    }

    pub(super) fn current_call(&mut self) -> Result<&mut Call> {
        let position = self.around().call;
        match self.run.frames.get_mut(position).map(|frame| &mut frame.construct) {
            Some(Construct::Call(call)) => Ok(call),
            _ => Err(malformed!("an instruction is outside every function")),
        }
    }

    pub(super) fn ret(&mut self, result: Option<Id>) -> Result<()> {
        let result = result.map(|result| self.operand(result)).transpose()?;
        let is_at_end = self.around().call + 1 == self.run.frames.len();
        self.run.next = None;
        match (self.current_call()?, result) {
            (call, result) if is_at_end && !call.returns_early => call.result = result,
            (_, Some(Operand::Value(value))) => self.return_early(Some(value))?,
            (_, Some(_)) => {
                return Err(Error::unsupported(
                    "a function that returns a pointer or a resource in several places",
                ));
            }
            (_, None) => self.return_early(None)?,
        }
        Ok(())
    }

    /// With no value, a function that has a result returns zero.
    fn return_early(&mut self, value: Option<Value>) -> Result<()> {
        let (cx, call) = (self.cx, self.current_call()?);
        call.returns_early = true;
        match value.or((call.ty != cx.void()).then(|| cx.zero(call.ty).into())) {
            Some(value) => self.b.flow().ret(value),
            None => self.b.flow().ret_void(),
        }
        Ok(())
    }

    pub(super) fn end_call(&mut self) -> Result<()> {
        let Some(Construct::Call(call)) = self.run.frames.pop().map(|frame| frame.construct) else {
            return Ok(());
        };
        self.run.active.remove(&call.function);
        let gathered = self.b.flow().end_body();
        let Some((id, block, next)) = call.site else { return Ok(()) };
        if let Some(result) = call.result.or(gathered.map(Operand::Value)) {
            self.define(id, result);
        }
        (self.run.block, self.run.next) = (block, Some(next));
        self.b.set_location(call.position.inlined_at);
        if let Some(flag) = self.run.has_terminated.filter(|_| call.may_terminate) {
            let has_terminated = self.b.get(flag);
            self.b.flow().begin_if(has_terminated);
            self.current_call()?.may_terminate = true;
            self.return_early(None)?;
            self.b.flow().end_if();
        }
        Ok(())
    }

    /// Returns from every open call.
    fn terminate(&mut self) -> Result<()> {
        if self.around().call > 0 {
            let flag = *self.run.has_terminated.get_or_insert_with(|| self.b.declare(self.cx.i1()));
            self.b.set(flag, true);
            self.current_call()?.may_terminate = true;
        }
        self.return_early(None)
    }

    /// Translates an instruction that ends the invocation.
    pub(super) fn end_invocation(&mut self, inst: Instruction<'_>) -> Result<()> {
        self.run.next = None;
        match inst.op {
            Op::Kill | Op::TerminateInvocation => {
                self.b.dx().discard(true);
                // The lane goes on as a helper, which has no effects and keeps its neighbours' derivatives right.
                // Only a loop could tell, by not ending.
                if self.globals.module.code.has_loops { self.terminate() } else { Ok(()) }
            }
            Op::EmitMeshTasksEXT => {
                let counts = self.values::<3>(inst.operands)?;
                if let Some(&payload) = inst.operands.get(3) {
                    self.pointer(payload)?;
                }
                let (counts, variable) = (self.b.math().vector(&counts), self.mesh_group_counts());
                self.b.set(variable, counts);
                self.terminate()
            }
            _ => {
                self.close_incoming_payload()?;
                match inst.op {
                    Op::IgnoreIntersectionKHR | Op::IgnoreIntersectionNV => {
                        self.b.dx().ignore_hit()
                    }
                    _ => self.b.dx().accept_hit_and_end_search(),
                }
                self.b.unreachable();
                self.b.start_unreachable_block();
                Ok(())
            }
        }
    }

    pub(super) fn is_helper(&mut self) -> Result<Value> {
        self.input.require(ShaderModel::V6_6, "asking for a helper invocation")?;
        Ok(self.b.dx().is_helper_lane())
    }
}

//! Phis, as variables that each branch sets, and selects of pointers.
//!
//! A pointer is a variable and indices, so a choice among pointers into one variable is a choice of indices.

use dxil::ir::{self, Value};
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::Lowering;
use super::operands::Operand;
use super::pointers::Pointer;
use crate::error::{Error, Result, malformed};
use crate::globals::Kind;
use crate::module::Id;

pub(super) type Phis = HashMap<Id, Phi>;

pub(super) struct Phi {
    /// The call that it is in.
    call: u32,
    /// Its first input.
    shape: Operand,
    /// One for each value that may differ from those of `shape`.
    variables: SmallVec<[Option<ir::Variable>; 2]>,
}

fn unrelated() -> Error {
    Error::lacking("choice between pointers or resources, other than by an index into one variable")
}

impl Lowering<'_, '_> {
    /// Gives the phis of the current block's successors their inputs. A phi is read only at the start of its block,
    /// so it does no harm to set those of a branch that is not taken.
    pub(super) fn set_phis(&mut self) -> Result<()> {
        let (inputs, call) =
            (self.globals.module.code.phi_inputs(self.run.block), self.current_call()?.number);
        self.spend(inputs.len())?;
        for input in inputs {
            let mut operand = self.operand(input.value)?;
            let mut phi = match self.run.phis.remove(&input.phi) {
                Some(phi) if phi.call == call => phi,
                _ => self.new_phi(operand.clone(), call)?,
            };
            self.check_related(&mut phi.shape, &mut operand)?;
            for (variable, value) in phi.variables.iter().zip(operand.values_mut()) {
                if let Some(variable) = *variable {
                    self.b.set(variable, *value);
                }
            }
            self.run.phis.insert(input.phi, phi);
        }
        Ok(())
    }

    fn new_phi(&mut self, mut shape: Operand, call: u32) -> Result<Phi> {
        let mut is_fixed = SmallVec::<[bool; 8]>::new();
        for pointer in shape.pointers_mut() {
            is_fixed.extend(self.struct_steps(pointer)?);
        }
        let mut variables = SmallVec::new();
        for (position, value) in shape.values_mut().enumerate() {
            let varies = is_fixed.get(position) != Some(&true);
            variables.push(varies.then(|| self.b.declare(self.b.type_of(*value))));
        }
        Ok(Phi { call, shape, variables })
    }

    pub(super) fn read_phi(&mut self, id: Id) -> Result<Operand> {
        let phi = self
            .run
            .phis
            .get(&id)
            .ok_or_else(|| malformed!("`OpPhi` has no input for a block that leads to it"))?;
        let mut operand = phi.shape.clone();
        for (variable, value) in phi.variables.iter().zip(operand.values_mut()) {
            if let Some(variable) = *variable {
                *value = self.b.get(variable);
            }
        }
        for pointer in operand.pointers_mut() {
            pointer.is_non_uniform = true;
        }
        Ok(operand)
    }

    pub(super) fn select_pointers(
        &mut self,
        condition: Value,
        mut yes: Operand,
        mut no: Operand,
    ) -> Result<Operand> {
        self.check_related(&mut yes, &mut no)?;
        for (first, second) in
            yes.values_mut().zip(no.values_mut()).filter(|(first, second)| first != second)
        {
            *first = self.b.select(condition, *first, *second);
        }
        for pointer in yes.pointers_mut() {
            pointer.is_non_uniform = true;
        }
        Ok(yes)
    }

    /// Fails unless two operands are values, or differ only in their indices into arrays.
    fn check_related(&self, first: &mut Operand, second: &mut Operand) -> Result<()> {
        if std::mem::discriminant(first) != std::mem::discriminant(second) {
            return Err(malformed!("the operands are not of one type"));
        }
        for (first, second) in first.pointers_mut().iter().zip(second.pointers_mut()) {
            if first.root != second.root
                || first.variable.id != second.variable.id
                || first.path.len() != second.path.len()
            {
                return Err(unrelated());
            }
            let mut steps =
                self.struct_steps(first)?.into_iter().zip(first.path.iter().zip(&second.path));
            if steps.any(|(is_of_struct, (first, second))| is_of_struct && first != second) {
                return Err(unrelated());
            }
        }
        Ok(())
    }

    /// Whether each index of a pointer is that of a struct's member.
    pub(super) fn struct_steps(&self, pointer: &Pointer) -> Result<SmallVec<[bool; 8]>> {
        let (mut ty, mut steps) = (pointer.variable.ty, SmallVec::new());
        for &index in &pointer.path {
            let outer = self.globals.ty(ty)?;
            steps.push(matches!(outer.kind, Kind::Struct(_)));
            ty = outer.member(self.cx.as_uint(index))?;
        }
        Ok(steps)
    }
}

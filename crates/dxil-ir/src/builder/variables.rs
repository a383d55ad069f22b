//! Mutable variables. Until `finish`, each is a stack slot that no block holds.

use super::Builder;
use crate::body::NewInst;
use crate::debug::Piece;
use crate::error::error;
use crate::inst::Operation;
use crate::{Align, HandleMap, Inst, IntoValue, MemoryAccess, Type, Value};

/// A mutable local of one [`Builder`], from [`declare`](Builder::declare).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    pub(super) slot: Inst,
    ty: Type,
}

impl Variable {
    /// The type of its values.
    pub fn ty(self) -> Type {
        self.ty
    }
}

#[derive(Default)]
pub(super) struct Variables {
    slots: Vec<Inst>,
    /// For each slot, its value and the epoch in which that holds.
    known: HandleMap<Inst, Option<(u64, Value)>>,
    /// Goes up whenever the builder's position changes. No value has epoch 0.
    epoch: u64,
    /// The variable of the source that each slot is.
    pub(super) described: HandleMap<Inst, Option<Piece>>,
}

impl Variables {
    pub(super) fn slots(&self) -> &[Inst] {
        &self.slots
    }

    pub(super) fn forget_values(&mut self) {
        self.epoch += 1;
    }

    fn remember(&mut self, slot: Inst, value: Value) {
        self.known[slot] = Some((self.epoch + 1, value));
    }
}

/// Variables, which spare a front end the building of phis.
///
/// ```
/// use dxil_ir::{Builder, Context, IntPredicate, Module};
///
/// let cx = Context::new();
/// let mut module = Module::new();
/// let count = module.add_function(&cx, "count_to_ten", cx.function_type(cx.i32(), &[]));
/// let mut b = Builder::new(&cx, &mut module, count);
/// let (repeat, done) = (b.create_block(), b.create_block());
/// let i = b.declare(cx.i32());
/// b.br(repeat);
///
/// b.switch_to(repeat);
/// let old = b.get(i);
/// let new = b.add(old, 1);
/// b.set(i, new);
/// let more = b.icmp(IntPredicate::Ult, new, 10);
/// b.cond_br(more, repeat, done);
///
/// b.switch_to(done);
/// let total = b.get(i);
/// b.ret(total);
/// b.finish()?;
/// assert_eq!(module.body(count).unwrap().phis(repeat).count(), 1);
/// # Ok::<(), dxil_ir::Error>(())
/// ```
impl Builder<'_> {
    /// A new variable. It holds zero until it is set.
    #[track_caller]
    pub fn declare(&mut self, ty: Type) -> Variable {
        if !self.cx.is_data_type(ty) {
            self.record_error(error!(Type, "a variable cannot hold a `{}`", ty.display(self.cx)));
        }
        let op = Operation::Alloca { ty, align: Align::UNSTATED };
        let slot = self.body.make_inst(NewInst::new(op, self.cx.pointer(ty), &[self.value(1u32)]));
        self.variables.slots.push(slot);
        self.variables.known[slot] = Some((0, slot.into()));
        Variable { slot, ty }
    }

    #[track_caller]
    pub(super) fn is_declared(&mut self, variable: Variable) -> bool {
        let declared =
            self.body.owns(variable.slot.into()) && self.variables.known[variable.slot].is_some();
        if !declared {
            self.record_error(error!(Invalid, "the variable is another builder's"));
        }
        declared
    }

    /// Gives a variable a value from here on.
    #[track_caller]
    pub fn set(&mut self, variable: Variable, value: impl IntoValue) {
        let value = self.value(value);
        if self.type_of(value) != variable.ty {
            let (wanted, found) =
                (variable.ty.display(self.cx), self.type_of(value).display(self.cx));
            self.record_error(error!(
                Type,
                "a variable of type `{wanted}` cannot be set to a `{found}`"
            ));
        } else if self.is_declared(variable) {
            self.access(Operation::Store(MemoryAccess::default()), &[value, variable.slot.into()]);
            self.variables.remember(variable.slot, value);
            if let Some(piece) = self.variables.described[variable.slot] {
                self.record_value(piece, value);
            }
        }
    }

    /// The value that a variable has here. The handle may stand in for another until `finish`, so do not
    /// keep it beyond that.
    #[track_caller]
    pub fn get(&mut self, variable: Variable) -> Value {
        if !self.is_declared(variable) {
            return self.cx.undef(variable.ty).into();
        }
        match self.variables.known[variable.slot] {
            Some((epoch, value)) if epoch == self.variables.epoch + 1 => value,
            _ => {
                let value =
                    self.access(Operation::Load(MemoryAccess::default()), &[variable.slot.into()]);
                self.variables.remember(variable.slot, value);
                value
            }
        }
    }

    /// Adds a load or a store that will be gone in the end, and so is never the last instruction.
    #[track_caller]
    fn access(&mut self, op: Operation, operands: &[Value]) -> Value {
        let last = self.last;
        let value = self.add_plain(op, operands);
        self.last = last;
        value
    }
}

//! Dynamic indexing of values, which LLVM allows only of memory.

use std::collections::HashMap;

use dxil_ir::{
    AddressSpace, Builder, Constant, Inst, InstKind, IntPredicate, IntoValue, Linkage, TypeKind,
    Value,
};

use super::Math;
use super::scalar::{Components, int_like};
use super::shape::Class;
use crate::LowerExt;

/// A longer array is indexed in memory.
const MAX_CHOICES: u64 = 4;

/// How many of the module's latest variables are searched for a table that another function has made.
const RECENT_VARIABLES: usize = 64;

/// The address of each array value that has been put in memory.
#[derive(Default)]
struct Spills(HashMap<Value, Value>);

/// Dynamic indexing. The index is an integer of any width.
impl Math<'_, '_> {
    /// A member of a vector, a matrix or an array.
    ///
    /// Among a vector's components or up to four elements it selects, and an index out of bounds gives the last.
    /// A longer array is put in memory, once, and there the index must be in bounds.
    #[track_caller]
    pub fn index(mut self, x: impl IntoValue, index: impl IntoValue) -> Value {
        let (cx, x, index) = (self.b.context(), self.b.value(x), self.b.value(index));
        let count = match self.count_choices("index", x, index) {
            Ok(count) => count,
            Err(undef) => return undef,
        };
        let b = self.b;
        if let Some(position) = cx.as_uint(index) {
            return b.math().member(x, position.min(count - 1) as u32);
        }
        if count > MAX_CHOICES && cx.vector_len(b.type_of(x)).is_none() {
            let array = spill(b, x);
            let address = b.member_address(array, index);
            return b.load(address);
        }
        let mut members = b.math().members(x);
        let mut chosen = members.pop().unwrap_or(x);
        for (member, position) in members.into_iter().zip(0u32..) {
            let is_chosen = b.icmp(IntPredicate::Eq, index, int_like(b, index, position));
            chosen = b.select(is_chosen, member, chosen);
        }
        chosen
    }

    /// A vector, a matrix or an array with one member replaced. An index out of bounds replaces none.
    #[track_caller]
    pub fn replace(
        mut self,
        x: impl IntoValue,
        index: impl IntoValue,
        new: impl IntoValue,
    ) -> Value {
        let (x, index, new) = (self.b.value(x), self.b.value(index), self.b.value(new));
        if let Err(undef) = self.count_choices("replace", x, index) {
            return undef;
        }
        let (b, mut members) = (&mut *self.b, Components::new());
        for (old, position) in b.math().members(x).into_iter().zip(0u32..) {
            members.push(match b.context().as_uint(index) {
                Some(index) if index == position.into() => new,
                Some(_) => old,
                None => {
                    let is_chosen = b.icmp(IntPredicate::Eq, index, int_like(b, index, position));
                    b.select(is_chosen, new, old)
                }
            });
        }
        b.aggregate(b.type_of(x), &members)
    }

    #[track_caller]
    fn count_choices(&mut self, name: &str, x: Value, index: Value) -> Result<u64, Value> {
        let cx = self.b.context();
        match (cx.type_kind(self.b.type_of(x)), cx.int_bits(self.b.type_of(index))) {
            (TypeKind::Array { len: len @ 1.., .. }, Some(8..=64)) => Ok(len),
            (TypeKind::Vector { len: len @ 1.., .. }, Some(8..=64)) => Ok(len.into()),
            _ => Err(self.refuse(
                name,
                "a vector or an array, and an integer",
                &[x, index].map(|it| (it, Class::Any)),
            )),
        }
    }
}

/// The address of a copy of `array`. That is made where the value is, and so serves all its uses.
fn spill(b: &mut Builder<'_>, array: Value) -> Value {
    if let Some(&address) = b.extension::<Spills>().0.get(&array) {
        return address;
    }
    let address = match array.as_constant() {
        Some(constant) => table(b, constant),
        None => {
            let address = b.alloca(b.type_of(array));
            b.store(address, array);
            // A parameter is there from the start, where the `alloca` is.
            if let (Some(store), Some(definition)) =
                (b.last_inst(), array.as_inst().or(address.as_inst()))
            {
                move_after(b, store, definition);
            }
            address
        }
    };
    b.extension::<Spills>().0.insert(array, address);
    address
}

fn move_after(b: &mut Builder<'_>, inst: Inst, definition: Inst) {
    let body = b.body();
    let mut later = std::iter::successors(body.next_inst(definition), |&it| body.next_inst(it));
    match (
        later.find(|&it| !matches!(body.kind(it), InstKind::Phi { .. })),
        body.block_of(definition),
    ) {
        (Some(next), _) if next != inst => b.body_mut().move_before(inst, next),
        (None, Some(block)) => b.body_mut().move_to_end(inst, block),
        _ => {}
    }
}

fn table(b: &mut Builder<'_>, contents: Constant) -> Value {
    let (cx, module) = (b.context(), b.module_mut());
    for (variable, def) in module.variables().rev().take(RECENT_VARIABLES) {
        if def.is_constant && def.unnamed_addr && def.initializer == Some(contents) {
            return variable.into();
        }
    }
    let ty = cx.constant_type(contents);
    let variable = module.add_variable(cx, "table", ty, AddressSpace::DEFAULT);
    let def = &mut module[variable];
    (def.linkage, def.is_constant, def.unnamed_addr) = (Linkage::Internal, true, true);
    (def.initializer, def.align) = (Some(contents), cx.natural_align(ty));
    variable.into()
}

//! Loads, stores and addresses: one access for each whole value, to the storage that now holds it.

use smallvec::SmallVec;

use super::storage::{Address, Cell};
use super::values::{Parts, Rewriter};
use crate::error::Result;
use crate::inst::Operation;
use crate::optimizer::cursor::defined;
use crate::optimizer::legalize::is_constant_array;
use crate::{
    CastOp, Constant, ConstantKind, Inst, InstKind, IntPredicate, MemoryAccess, Type, Value,
    ValueKind,
};

/// What a load or a store goes to.
#[derive(Clone)]
enum Place {
    Split(Address),
    /// A pointer into memory that stays as it is, and the path to a member.
    Pointer(Value, SmallVec<[u32; 4]>),
}

impl Rewriter<'_, '_> {
    /// The address that a value is, if it points into an object that is split.
    #[inline]
    fn address(&mut self, pointer: Value) -> Option<Address> {
        let constant = match pointer.kind() {
            ValueKind::Inst(inst) => {
                return self.address_of[inst].map(|at| self.addresses[at as usize]);
            }
            ValueKind::Constant(constant) => constant,
            _ => return None,
        };
        match self.at.cx.constant_kind(constant) {
            ConstantKind::Variable(variable) => {
                let root = self.objects.variables[variable]?;
                self.objects.object(root).is_split.then(|| {
                    self.describe_global(root);
                    Address::root(root)
                })
            }
            ConstantKind::Expr(expr)
                if let InstKind::GetElementPtr { pointer, indices, .. } = expr.kind() =>
            {
                Some(self.address(pointer)?.step(&mut self.at, self.objects, indices))
            }
            _ => None,
        }
    }

    pub(super) fn set_address(&mut self, pointer: Inst, address: Address) {
        self.address_of[pointer] = Some(self.addresses.len() as u32);
        self.addresses.push(address);
        self.at.body.remove(pointer);
    }

    pub(super) fn visit_address(&mut self, inst: Inst) {
        let Some(base) = self.address(self.at.body.operands(inst)[0]) else { return };
        let indices = Parts::from_slice(&self.at.body.operands(inst)[1..]);
        let address = base.step(&mut self.at, self.objects, &indices);
        self.set_address(inst, address);
    }

    pub(super) fn visit_atomic(&mut self, inst: Inst) {
        if let Some(address) = self.address(self.at.body.operands(inst)[0])
            && let Cell::Pointer(pointer, _) =
                self.storage.cell(&mut self.at, self.module, self.objects, address)
        {
            self.at.body.operands_mut(inst)[0] = pointer;
        }
    }

    pub(super) fn visit_load(&mut self, inst: Inst, access: MemoryAccess) {
        let (pointer, ty) = (self.at.body.operands(inst)[0], self.at.body.inst_type(inst));
        let place = match self.address(pointer) {
            Some(address) => Place::Split(address),
            // A library loads a resource as a struct, to pass it to the op that makes its handle.
            None if self.shapes.is_whole(ty) || self.is_passed[inst] => return,
            None => Place::Pointer(pointer, SmallVec::new()),
        };
        let mut parts = Parts::new();
        self.load(&place, ty, access, &mut parts);
        self.define(inst, &parts);
    }

    pub(super) fn visit_store(&mut self, inst: Inst, access: MemoryAccess) -> Result<()> {
        let &[value, pointer] = self.at.body.operands(inst) else { return Ok(()) };
        let ty = self.at.type_of(value);
        let place = match (self.address(pointer), value.as_constant()) {
            (Some(address), Some(constant))
                if !self.shapes.is_whole(ty) && !self.objects.is_in_array(address.node) =>
            {
                self.store_constant(address, constant, access)?;
                self.at.body.remove(inst);
                return Ok(());
            }
            (Some(address), _) => Place::Split(address),
            _ if self.shapes.is_whole(ty)
                || self.is_unsplit(value)
                || self.is_fill(value, pointer) =>
            {
                return Ok(());
            }
            _ => Place::Pointer(pointer, SmallVec::new()),
        };
        self.spend(ty)?;
        let parts = self.parts(value);
        self.store(&place, ty, access, &mut parts.into_iter());
        self.at.body.remove(inst);
        Ok(())
    }

    /// Whether a store puts a constant in a whole flat array. It stays one instruction until legalization, so that
    /// the array may yet become a table, or lose its last dynamic index.
    fn is_fill(&mut self, value: Value, pointer: Value) -> bool {
        let (cx, body) = (self.at.cx, &*self.at.body);
        let is_object = cx.as_variable(pointer).is_some()
            || matches!(body.definition(pointer), Some(InstKind::Alloca { .. }));
        let element = cx.member_type(self.at.type_of(value), 0);
        is_object
            && is_constant_array(cx, value)
            && element.is_some_and(|it| {
                self.shapes.is_whole(it) && super::objects::stored_type(cx, it) == it
            })
    }

    /// Recursion is safe here and in `fill`, as the verifier limits the nesting of types.
    fn store_constant(
        &mut self,
        address: Address,
        constant: Constant,
        access: MemoryAccess,
    ) -> Result<()> {
        let (cx, node) = (self.at.cx, self.objects.node(address.node));
        if self.objects.is_leaf(address.node, self.shapes) {
            self.spend(node.ty)?;
            self.store(
                &Place::Split(address),
                node.ty,
                access,
                &mut [defined(cx, constant.into())].into_iter(),
            );
        } else if node.is_indexed {
            if !cx.is_zero(constant) {
                self.spend(node.ty)?;
            }
            self.fill(address, address, constant)?;
        } else {
            for (index, _) in self.shapes.members(node.ty) {
                let member = cx.constant_member(constant, index.into());
                let member = member.unwrap_or_else(|| {
                    cx.zero(cx.member_type(node.ty, index.into()).unwrap_or(node.ty))
                });
                let address = address.member(cx, self.objects, index.into());
                self.store_constant(address, member, access)?;
            }
        }
        Ok(())
    }

    /// Fills each flat array under `address` from `whole`, which is the constant for the array at `outer`.
    fn fill(&mut self, outer: Address, address: Address, whole: Constant) -> Result<()> {
        let (cx, node) = (self.at.cx, self.objects.node(address.node));
        if self.objects.is_leaf(address.node, self.shapes) {
            self.storage.fill(&mut self.at, self.module, self.objects, (outer, address), whole);
            return self.spend(node.ty);
        }
        for (index, _) in
            self.shapes.members(node.ty).take(if node.is_indexed { 1 } else { usize::MAX })
        {
            let member = address.member(cx, self.objects, index.into());
            self.fill(outer, member, whole)?;
        }
        Ok(())
    }

    fn member(&mut self, place: &Place, index: u32) -> Place {
        match place {
            Place::Split(address) => {
                Place::Split(address.member(self.at.cx, self.objects, index.into()))
            }
            Place::Pointer(base, path) => {
                Place::Pointer(*base, path.iter().copied().chain([index]).collect())
            }
        }
    }

    /// Where a value of type `ty` is, if it is in one piece.
    fn cell(&mut self, place: &Place, ty: Type) -> Option<Cell> {
        match *place {
            Place::Split(address) => (self.objects.is_leaf(address.node, self.shapes))
                .then(|| self.storage.cell(&mut self.at, self.module, self.objects, address)),
            Place::Pointer(base, ref path) => self
                .shapes
                .is_whole(ty)
                .then(|| Cell::Pointer(self.at.member_address(base, path, ty), ty)),
        }
    }

    /// Recursion is safe here and in `store`, as the verifier limits the nesting of types.
    fn load(&mut self, place: &Place, ty: Type, access: MemoryAccess, parts: &mut Parts) {
        let cx = self.at.cx;
        match self.cell(place, ty) {
            Some(Cell::Fixed(value)) => parts.push(value),
            Some(Cell::Pointer(pointer, stored)) => {
                let access = MemoryAccess { align: cx.natural_align(stored), ..access };
                let value = self.at.add(Operation::Load(access), stored, &[pointer]);
                parts.push(match ty {
                    _ if ty == stored => value,
                    _ if ty == cx.i1() => self.at.compare(IntPredicate::Ne, value, 0),
                    _ => self.at.resize(value, ty, CastOp::ZExt),
                });
            }
            None => {
                let start = parts.len();
                for (index, member) in self.shapes.members(ty) {
                    let place = self.member(place, index);
                    self.load(&place, member, access, parts);
                }
                if self.shapes.is_whole(ty) {
                    let whole = self.assemble(ty, &mut parts.drain(start..));
                    parts.push(whole);
                }
            }
        }
    }

    fn store(
        &mut self,
        place: &Place,
        ty: Type,
        access: MemoryAccess,
        parts: &mut dyn Iterator<Item = Value>,
    ) {
        let cx = self.at.cx;
        let cell = self.cell(place, ty);
        let value = (cell.is_some() || self.shapes.is_whole(ty)).then(|| parts.next()).flatten();
        if self.storage.described.is_some()
            && let (Some(_), Some(value), &Place::Split(address)) = (cell, value, place)
        {
            self.describe_store(address, value);
        }
        match (cell, value) {
            (Some(Cell::Pointer(pointer, stored)), Some(value)) => {
                let value =
                    if ty == stored { value } else { self.at.resize(value, stored, CastOp::ZExt) };
                let access = MemoryAccess { align: cx.natural_align(stored), ..access };
                self.at.add(Operation::Store(access), cx.void(), &[value, pointer]);
            }
            (Some(_), _) => {}
            (None, whole) => {
                let mut components = whole.map(|whole| self.members_of(whole).into_iter());
                let parts = components.as_mut().map_or(parts, |components| components as _);
                for (index, member) in self.shapes.members(ty) {
                    let place = self.member(place, index);
                    self.store(&place, member, access, parts);
                }
            }
        }
    }
}

//! The storage that takes the place of a split object: for each leaf of its tree and each combination of
//! the indices that are always constant, one scalar or one flat array.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::debug::Described;
use super::objects::{NodeId, Objects, StorageClass, stored_type};
use crate::body::NewInst;
use crate::inst::Operation;
use crate::optimizer::cursor::{Cursor, defined};
use crate::{
    AddressSpace, BinaryOp, CastOp, Constant, Context, GlobalVariable, Inst, MemoryAccess, Module,
    Type, TypeKind, Value,
};

/// A pointer into a split object.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub(super) node: NodeId,
    /// The indices into the arrays that are split, as the digits of one number.
    slice: u64,
    /// The position among the elements of the arrays that stay is `index * scale + offset`.
    index: Option<Value>,
    scale: u32,
    offset: u32,
}

impl Address {
    pub(super) fn root(node: NodeId) -> Self {
        Self { node, slice: 0, index: None, scale: 1, offset: 0 }
    }

    /// The address of a member. An index past the end gives the last one, here or when it is used.
    pub(super) fn member(mut self, cx: &Context, objects: &mut Objects<'_>, index: u64) -> Self {
        let node = objects.node(self.node);
        let len = sequence_len(cx, node.ty);
        match len {
            Some(len) if node.is_indexed => {
                self.scale = self.scale.wrapping_mul(len as u32);
                self.offset = self.offset.wrapping_mul(len as u32).wrapping_add(index as u32);
            }
            Some(len) => self.slice = self.slice.wrapping_mul(len).wrapping_add(index.min(len - 1)),
            None => {}
        }
        Self { node: objects.child(self.node, index), ..self }
    }

    /// The address that a `getelementptr` gives.
    pub(super) fn step(
        mut self,
        at: &mut Cursor<'_>,
        objects: &mut Objects<'_>,
        indices: &[Value],
    ) -> Self {
        let Some((&first, path)) = indices.split_first() else { return self };
        self.advance(at, first);
        for &index in path {
            let constant = at.cx.as_uint(index);
            self = self.member(at.cx, objects, constant.unwrap_or(0));
            if constant.is_none() {
                self.advance(at, index);
            }
        }
        self
    }

    fn advance(&mut self, at: &mut Cursor<'_>, elements: Value) {
        if let Some(elements) = at.cx.as_int(elements) {
            self.offset = self.offset.wrapping_add(elements as u32);
            return;
        }
        let elements = at.resize(elements, at.cx.i32(), CastOp::SExt);
        self.index = Some(
            self.scaled(at).map_or(elements, |start| at.binary(BinaryOp::Add, start, elements)),
        );
        self.scale = 1;
    }

    fn scaled(self, at: &mut Cursor<'_>) -> Option<Value> {
        Some(at.with_constant(BinaryOp::Mul, self.index?, self.scale.into()))
    }
}

/// The length of an array or a vector. An empty array is given one element, for its accesses to go to.
fn sequence_len(cx: &Context, ty: Type) -> Option<u64> {
    match cx.type_kind(ty) {
        TypeKind::Array { len, .. } => Some(len.max(1)),
        TypeKind::Vector { len, .. } => Some(len.into()),
        _ => None,
    }
}

/// Where one whole value is.
#[derive(Clone, Copy)]
pub(super) enum Cell {
    /// It never changes, or is never read.
    Fixed(Value),
    /// A pointer to it, and the type that memory holds it in.
    Pointer(Value, Type),
}

#[derive(Clone, Copy)]
enum Store {
    Scalar(Cell),
    Array { base: Value, len: u64, element: Type, element_pointer: Type },
}

/// One step from the root of an object to a leaf.
#[derive(Clone, Copy)]
pub(super) enum Step {
    Member(u64),
    Every(u64),
}

#[derive(Default)]
pub(super) struct Storage<'a> {
    of_module: HashMap<(u64, NodeId), Store>,
    of_function: HashMap<(u64, NodeId), Store>,
    /// The scalar allocas of the current function.
    slots: Vec<Inst>,
    /// Whether any private array is left, which constant indices might yet remove.
    pub(super) has_private_arrays: bool,
    pub(super) described: Option<Described<'a>>,
}

impl Storage<'_> {
    /// Ends a function, and gives the allocas that are to become values.
    pub(super) fn take_slots(&mut self) -> Vec<Inst> {
        self.of_function.clear();
        std::mem::take(&mut self.slots)
    }

    /// Where the leaf at `address` is.
    pub(super) fn cell(
        &mut self,
        at: &mut Cursor<'_>,
        module: &mut Module,
        objects: &Objects<'_>,
        address: Address,
    ) -> Cell {
        let cx = at.cx;
        match self.store(at, module, objects, address) {
            Store::Scalar(cell) => cell,
            Store::Array { base, len, element, element_pointer } => {
                let index = match address.scaled(at) {
                    Some(start) => at.with_constant(BinaryOp::Add, start, address.offset.into()),
                    None => cx.constant(address.offset.min((len - 1) as u32)).into(),
                };
                let operands = [base, cx.constant(0u32).into(), index];
                let op = Operation::GetElementPtr { in_bounds: true };
                Cell::Pointer(at.add(op, element_pointer, &operands), element)
            }
        }
    }

    fn store(
        &mut self,
        at: &mut Cursor<'_>,
        module: &mut Module,
        objects: &Objects<'_>,
        address: Address,
    ) -> Store {
        let key = (address.slice, address.node);
        let known = self.of_function.get(&key).or_else(|| self.of_module.get(&key)).copied();
        known.unwrap_or_else(|| {
            let store = self.create(at, module, objects, address);
            if let Some(described) = &mut self.described
                && let Store::Scalar(Cell::Pointer(base, _)) | Store::Array { base, .. } = store
            {
                described.add_storage(at, objects, address, base);
            }
            store
        })
    }

    /// Stores to the whole flat array that holds the leaf at `address`. `whole` is the constant for `outer`, which is
    /// the outermost array around that leaf.
    pub(super) fn fill(
        &mut self,
        at: &mut Cursor<'_>,
        module: &mut Module,
        objects: &Objects<'_>,
        (outer, address): (Address, Address),
        whole: Constant,
    ) {
        if let Store::Array { base, len, element, .. } = self.store(at, module, objects, address) {
            let (cx, depth) = (at.cx, path_to(at.cx, objects, outer).len());
            let contents =
                initial(cx, whole, &path_to(cx, objects, address)[depth..], cx.array(element, len));
            at.store(contents.into(), base);
        }
    }

    fn create(
        &mut self,
        at: &mut Cursor<'_>,
        module: &mut Module,
        objects: &Objects<'_>,
        address: Address,
    ) -> Store {
        let (cx, key) = (at.cx, (address.slice, address.node));
        let (object, ty) = (objects.object(address.node), objects.node(address.node).ty);
        let path = path_to(cx, objects, address);
        let dimensions = path
            .iter()
            .filter_map(|step| if let Step::Every(len) = step { Some(*len) } else { None });
        let len = dimensions.reduce(u64::saturating_mul);
        let element = stored_type(cx, ty);
        let whole = len.map_or(element, |len| cx.array(element, len));
        let in_memory = |base: Value, space| match len {
            Some(len) => {
                Store::Array { base, len, element, element_pointer: cx.pointer_in(element, space) }
            }
            None => Store::Scalar(Cell::Pointer(base, element)),
        };
        let initial_value = |variable: GlobalVariable| {
            let first = module[variable].initializer.map(|whole| initial(cx, whole, &path, ty));
            defined(cx, first.unwrap_or_else(|| cx.zero(ty)).into())
        };
        let store = match object.class {
            StorageClass::Stack | StorageClass::Private(_) if !object.is_read => {
                Store::Scalar(Cell::Fixed(cx.zero(ty).into()))
            }
            StorageClass::Stack if len.is_none() => Store::Scalar(self.slot(at, ty, None)),
            StorageClass::Stack => {
                self.has_private_arrays = true;
                in_memory(at.alloca(whole).into(), AddressSpace::DEFAULT)
            }
            StorageClass::Private(variable) if len.is_none() && !object.is_written => {
                Store::Scalar(Cell::Fixed(initial_value(variable)))
            }
            StorageClass::Private(variable) if len.is_none() && !object.outlives_a_call => {
                Store::Scalar(self.slot(at, ty, Some(initial_value(variable))))
            }
            StorageClass::Private(variable) | StorageClass::Shared(variable) => {
                let space =
                    cx.address_space(cx.constant_type(variable)).unwrap_or(AddressSpace::DEFAULT);
                self.has_private_arrays |= space == AddressSpace::DEFAULT;
                let old = module[variable].clone();
                let new = module.add_variable(cx, old.name(), whole, space);
                let def = &mut module[new];
                (def.linkage, def.is_constant, def.unnamed_addr) =
                    (old.linkage, old.is_constant, old.unnamed_addr);
                def.initializer = old.initializer.map(|first| initial(cx, first, &path, whole));
                def.align = cx.natural_align(whole);
                return *self.of_module.entry(key).or_insert(in_memory(new.into(), space));
            }
        };
        *self.of_function.entry(key).or_insert(store)
    }

    fn slot(&mut self, at: &mut Cursor<'_>, ty: Type, first: Option<Value>) -> Cell {
        let slot = at.alloca(ty);
        if let Some(first) = first {
            let op = Operation::Store(MemoryAccess::default());
            let store = at.body.make_inst(NewInst::new(op, at.cx.void(), &[first, slot.into()]));
            at.body.place(store, at.body.entry(), at.body.next_inst(slot));
        }
        self.slots.push(slot);
        Cell::Pointer(slot.into(), ty)
    }
}

pub(super) fn path_to(
    cx: &Context,
    objects: &Objects<'_>,
    address: Address,
) -> SmallVec<[Step; 4]> {
    let (mut path, mut child, mut slice) = (SmallVec::new(), address.node, address.slice);
    while let Some(parent) = objects.node(child).parent {
        let node = objects.node(parent);
        path.push(match sequence_len(cx, node.ty) {
            Some(len) if node.is_indexed => Step::Every(len),
            Some(len) => Step::Member(slice % len),
            None => Step::Member((child - node.first_child.unwrap_or(child)).into()),
        });
        slice /= sequence_len(cx, node.ty).filter(|_| !node.is_indexed).unwrap_or(1);
        child = parent;
    }
    path.reverse();
    path
}

/// The part of an initializer that `path` picks, as a constant of type `ty`.
fn initial(cx: &Context, whole: Constant, path: &[Step], ty: Type) -> Constant {
    if cx.is_zero(whole) {
        return cx.zero(ty);
    } else if cx.is_undef(whole) {
        return cx.undef(ty);
    }
    let is_array = path.iter().any(|step| matches!(step, Step::Every(_)));
    let element = if is_array { cx.member_type(ty, 0).unwrap_or(ty) } else { ty };
    let mut members = vec![Some(whole)];
    for &step in path {
        let picks = match step {
            Step::Member(index) => index..index + 1,
            Step::Every(len) => 0..len,
        };
        let pick = |&outer: &Option<Constant>| {
            picks.clone().map(move |index| cx.constant_member(outer?, index))
        };
        members = members.iter().flat_map(pick).collect();
    }
    let convert = |member: Option<Constant>| match member {
        Some(member) if cx.constant_type(member) == element => member,
        member => member
            .and_then(|narrow| cx.as_uint(narrow))
            .map_or(cx.zero(element), |n| cx.const_int(element, n)),
    };
    let members: Vec<Constant> = members.into_iter().map(convert).collect();
    if !is_array {
        return members[0];
    }
    cx.const_aggregate(ty, &members).expect("a part of a constant is within the limits")
}

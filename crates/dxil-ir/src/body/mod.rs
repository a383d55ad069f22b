//! A function's code: small records in a linked order, with their lists in shared pools.

mod annotations;
pub(crate) mod edit;
mod layout;
mod names;
pub(crate) mod records;
mod walk;

pub use self::walk::InstRef;
use crate::handle::{Owner, pool_offset};
use crate::inst::Operation;
use crate::{Block, Context, Inst, InstKind, Type, TypeKind, Value, ValueKind};

/// The blocks and instructions of one function.
///
/// A [`Builder`](crate::Builder) adds instructions. The methods here walk, move, edit and remove them,
/// and check nothing: [`verify`](crate::verify) does. There are no use lists: see [`Uses`](crate::Uses)
/// and [`replace_uses`](Self::replace_uses).
///
/// # Panics
///
/// An [`Inst`] or a [`Block`] belongs to the body that made it, and to its clones. Most uses of one with
/// another body panic. So does growth past 2^26 instructions or blocks, or 2^32 operands or bytes of names.
#[derive(Clone, Debug)]
pub struct Body {
    owner: Owner,
    params: Box<[Type]>,
    result: Type,
    insts: Vec<InstData>,
    /// One for each of `insts`.
    places: Vec<Place>,
    blocks: Vec<BlockData>,
    first_block: Option<Block>,
    last_block: Option<Block>,
    value_pool: Vec<Value>,
    block_pool: Vec<Block>,
    /// Each list of indices follows its own length.
    index_pool: Vec<u32>,
    /// Boxed, like the annotations, as most functions have none.
    names: Option<Box<names::Names>>,
    annotations: Option<Box<annotations::Annotations>>,
    records: Option<Box<records::Records>>,
}

/// What a forward walk needs of an instruction. The rest is in [`Place`], so that such walks touch less memory.
#[derive(Clone, Debug)]
struct InstData {
    op: Operation,
    ty: Type,
    values_start: u32,
    values_len: u32,
    /// Where the blocks or the indices start, for an operation that has either.
    extra_start: u32,
    next: Option<Inst>,
}

#[derive(Clone, Debug, Default)]
struct Place {
    /// `None` before the instruction is placed and after it is removed.
    block: Option<Block>,
    prev: Option<Inst>,
}

#[derive(Clone, Debug, Default)]
struct BlockData {
    first: Option<Inst>,
    last: Option<Inst>,
    prev: Option<Block>,
    next: Option<Block>,
    placed: bool,
}

impl InstData {
    #[inline]
    fn values(&self) -> std::ops::Range<usize> {
        self.values_start as usize..self.values_start as usize + self.values_len as usize
    }

    #[inline]
    fn blocks(&self) -> std::ops::Range<usize> {
        let len = match self.op {
            Operation::Phi | Operation::Switch => self.values_len as usize,
            Operation::Jump => 1,
            Operation::Branch => 2,
            _ => return 0..0,
        };
        self.extra_start as usize..self.extra_start as usize + len
    }
}

/// An instruction to add to a body. See [`Operation`] for the order of the lists.
#[derive(Clone, Copy)]
pub(crate) struct NewInst<'a> {
    pub(crate) op: Operation,
    pub(crate) ty: Type,
    pub(crate) values: &'a [Value],
    pub(crate) blocks: &'a [Block],
    pub(crate) indices: &'a [u32],
}

impl<'a> NewInst<'a> {
    /// One with neither blocks nor indices.
    #[inline]
    pub(crate) fn new(op: Operation, ty: Type, values: &'a [Value]) -> Self {
        Self { op, ty, values, blocks: &[], indices: &[] }
    }
}

/// How many inputs a phi with `len` of them has room for, so that adding one seldom moves the rest.
fn phi_capacity(len: usize) -> usize {
    if len == 0 { 0 } else { len.next_power_of_two() }
}

impl Body {
    /// A body with no blocks, for a function of type `ty`.
    pub(crate) fn new(cx: &Context, ty: Type) -> Self {
        let TypeKind::Function { result, params, .. } = cx.type_kind(ty) else {
            unreachable!("a function has a function type");
        };
        Self {
            owner: Owner::fresh(),
            params: params.into(),
            result,
            insts: Vec::new(),
            places: Vec::new(),
            blocks: Vec::new(),
            first_block: None,
            last_block: None,
            value_pool: Vec::new(),
            block_pool: Vec::new(),
            index_pool: Vec::new(),
            names: None,
            annotations: None,
            records: None,
        }
    }

    pub(crate) fn reserve(&mut self, insts: usize, operands: usize) {
        self.insts.reserve(insts);
        self.places.reserve(insts);
        self.value_pool.reserve(operands);
    }

    pub(crate) fn reserve_blocks(&mut self, blocks: usize) {
        self.blocks.reserve_exact(blocks);
        self.block_pool.reserve(4 * blocks.saturating_sub(1));
    }

    /// Frees the unused capacity for instructions, if it is large.
    pub(crate) fn trim(&mut self) {
        const MUCH: usize = 256;
        if self.insts.capacity() - self.insts.len() > MUCH {
            self.insts.shrink_to_fit();
            self.places.shrink_to_fit();
        }
    }

    #[inline]
    fn data(&self, inst: Inst) -> &InstData {
        &self.insts[self.owner.index(inst.0)]
    }

    #[inline]
    fn data_mut(&mut self, inst: Inst) -> &mut InstData {
        &mut self.insts[self.owner.index(inst.0)]
    }

    #[inline]
    fn place_of(&self, inst: Inst) -> &Place {
        &self.places[self.owner.index(inst.0)]
    }

    #[inline]
    fn place_of_mut(&mut self, inst: Inst) -> &mut Place {
        &mut self.places[self.owner.index(inst.0)]
    }

    #[inline]
    fn block_data(&self, block: Block) -> &BlockData {
        &self.blocks[self.owner.index(block.0)]
    }

    #[inline]
    fn block_data_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.blocks[self.owner.index(block.0)]
    }

    /// Makes an instruction that is in no block yet.
    #[inline]
    pub(crate) fn make_inst(&mut self, new: NewInst<'_>) -> Inst {
        self.push_inst(new, Place::default(), None)
    }

    #[inline(always)]
    fn push_inst(&mut self, new: NewInst<'_>, place: Place, next: Option<Inst>) -> Inst {
        let inst = self.inst_at(self.insts.len());
        let (values_start, values_len, extra_start) = self.store_lists(new);
        let NewInst { op, ty, .. } = new;
        self.insts.push(InstData { op, ty, values_start, values_len, extra_start, next });
        self.places.push(place);
        inst
    }

    /// Turns an instruction into another, with the same handle, place, name and metadata.
    pub(crate) fn rewrite(&mut self, inst: Inst, new: NewInst<'_>) {
        let (values_start, values_len, extra_start) = self.store_lists(new);
        let data = self.data_mut(inst);
        *data = InstData { op: new.op, ty: new.ty, values_start, values_len, extra_start, ..*data };
    }

    #[inline(always)]
    fn store_lists(&mut self, new: NewInst<'_>) -> (u32, u32, u32) {
        let values_start = self.value_pool.len();
        self.value_pool.extend_from_slice(new.values);
        let mut extra_start = 0;
        if !new.indices.is_empty() {
            extra_start = self.index_pool.len();
            self.index_pool.reserve(if extra_start == 0 { 32 } else { 0 });
            self.index_pool.push(new.indices.len() as u32);
            for &index in new.indices {
                self.index_pool.push(index);
            }
        } else if let Some(&filler) = new.blocks.first() {
            extra_start = self.block_pool.len();
            self.block_pool.extend_from_slice(new.blocks);
            if new.op == Operation::Phi {
                let capacity = phi_capacity(new.values.len());
                self.value_pool.resize(values_start + capacity, new.values[0]);
                self.block_pool.resize(extra_start + capacity, filler);
            }
        }
        (pool_offset(values_start), pool_offset(new.values.len()), pool_offset(extra_start))
    }

    /// One more than the highest index of an instruction, removed ones included.
    pub(crate) fn inst_bound(&self) -> usize {
        self.insts.len()
    }

    /// One more than the highest index of a block, removed ones included.
    pub(crate) fn block_bound(&self) -> usize {
        self.blocks.len()
    }

    /// How many instructions, operands and bytes of names it holds.
    pub(crate) fn size(&self) -> usize {
        let names = self.names.as_ref().map_or(0, |names| names.size());
        self.insts.len() + self.value_pool.len() + self.index_pool.len() + names
    }

    /// Every operand, and some that are no longer in use. A value that is not here is certainly unused.
    pub(crate) fn possible_operands(&self) -> &[Value] {
        &self.value_pool
    }

    /// The instruction that was made at this position.
    #[inline]
    pub(crate) fn inst_at(&self, index: usize) -> Inst {
        Inst(self.owner.id(index))
    }

    /// The block that was made at this position.
    #[inline]
    pub(crate) fn block_at(&self, index: usize) -> Block {
        Block(self.owner.id(index))
    }

    /// Whether `value` can be looked up here: it is not local, or it is one of this body's.
    #[inline]
    pub(crate) fn owns(&self, value: Value) -> bool {
        match value.kind() {
            ValueKind::Inst(inst) => self.owns_inst(inst),
            ValueKind::Param(_) => self.owner.index(value.id()) < self.params.len(),
            ValueKind::LocalMetadata(local) => self.owns(local),
            ValueKind::Constant(_) | ValueKind::Metadata(_) => true,
        }
    }

    #[inline]
    pub(crate) fn owns_inst(&self, inst: Inst) -> bool {
        self.owner.index(inst.0) < self.insts.len()
    }

    #[inline]
    pub(crate) fn owns_block(&self, block: Block) -> bool {
        self.owner.index(block.0) < self.blocks.len()
    }

    /// The function's parameters.
    pub fn params(&self) -> impl ExactSizeIterator<Item = Value> + Clone + use<> {
        let owner = self.owner;
        (0..self.params.len()).map(move |position| Value::param(owner.id(position)))
    }

    /// The parameter at `position`.
    pub fn param(&self, position: usize) -> Option<Value> {
        (position < self.params.len()).then(|| Value::param(self.owner.id(position)))
    }

    /// The type that the function returns.
    pub fn result_type(&self) -> Type {
        self.result
    }

    /// The type of an instruction's result, which is `void` if it has none.
    #[inline]
    pub fn inst_type(&self, inst: Inst) -> Type {
        self.data(inst).ty
    }

    /// The type of any operand.
    #[inline]
    pub fn value_type(&self, cx: &Context, value: impl Into<Value>) -> Type {
        let value = value.into();
        match value.as_inst() {
            Some(inst) => self.inst_type(inst),
            None => self.type_of_any(cx, value),
        }
    }

    #[inline]
    fn type_of_any(&self, cx: &Context, value: Value) -> Type {
        match value.kind() {
            ValueKind::Inst(inst) => self.inst_type(inst),
            ValueKind::Constant(constant) => cx.constant_type(constant),
            ValueKind::Param(_) => self.params[self.owner.index(value.id())],
            ValueKind::Metadata(_) | ValueKind::LocalMetadata(_) => cx.metadata_type(),
        }
    }

    /// What an instruction does, and to what.
    #[inline]
    pub fn kind(&self, inst: Inst) -> InstKind<'_> {
        self.at(inst).kind()
    }

    /// The instruction that defines `value`, if it is an instruction's result.
    #[inline]
    pub fn definition(&self, value: Value) -> Option<InstKind<'_>> {
        value.as_inst().map(|inst| self.kind(inst))
    }

    #[inline]
    pub(crate) fn operation(&self, inst: Inst) -> Operation {
        self.data(inst).op
    }

    /// The values that an instruction uses, in LLVM's order: a store's value before its pointer, a
    /// condition first, and a call's arguments before its callee.
    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Value] {
        &self.value_pool[self.data(inst).values()]
    }

    /// The targets of a terminator, a switch's default first, or the blocks of a phi's inputs.
    #[inline]
    pub fn block_operands(&self, inst: Inst) -> &[Block] {
        &self.block_pool[self.data(inst).blocks()]
    }

    #[inline]
    pub(crate) fn indices(&self, inst: Inst) -> &[u32] {
        let data = self.data(inst);
        if !matches!(data.op, Operation::ExtractValue | Operation::InsertValue) {
            return &[];
        }
        let start = data.extra_start as usize;
        &self.index_pool[start + 1..][..self.index_pool[start] as usize]
    }

    /// An instruction's parts, from which a copy can be made.
    #[cfg(feature = "passes")]
    #[inline]
    pub(crate) fn parts(&self, inst: Inst) -> NewInst<'_> {
        let (op, ty, values) = (self.operation(inst), self.inst_type(inst), self.operands(inst));
        NewInst { op, ty, values, blocks: self.block_operands(inst), indices: self.indices(inst) }
    }

    /// Whether an instruction ends its block.
    #[inline]
    pub fn is_terminator(&self, inst: Inst) -> bool {
        self.operation(inst).is_terminator()
    }

    /// The instruction that ends a block, if it has one yet.
    #[inline]
    pub fn terminator(&self, block: Block) -> Option<Inst> {
        self.last_inst(block).filter(|&inst| self.is_terminator(inst))
    }

    /// The blocks that a block can branch to, once for each edge.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        self.terminator(block).map_or(&[], |inst| self.block_operands(inst))
    }

    /// The phis that open a block.
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> + Clone {
        self.insts(block).take_while(|&inst| self.operation(inst) == Operation::Phi)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_and_handles_stay_small() {
        assert_eq!(size_of::<InstData>(), 28);
        assert_eq!(size_of::<Option<Value>>(), 4);
        assert_eq!(size_of::<Option<Type>>(), 4);
    }
}

//! Rewrites the pointers of a web as byte offsets, and its loads and stores as those of words.

use hashbrown::HashMap;

use super::{Array, Pointer, compared, key};
use crate::body::NewInst;
use crate::body::edit::Replacements;
use crate::error::{Result, error};
use crate::inst::Operation;
use crate::optimizer::cursor::{Cursor, terminator};
use crate::optimizer::memory::definition;
use crate::{
    AddressSpace, AtomicOp, AtomicOrdering, BinaryOp, Body, CastOp, Cfg, Constant, ConstantKind,
    Context, DataLayout, Function, Inst, InstKind, IntPredicate, Linkage, MemoryAccess, Module,
    Type, TypeKind, Value,
};

const WORD_BYTES: u64 = 4;
/// The offset that stands for null: a word before every object.
const NULL_OFFSET: i32 = -4;
/// A longer array is cleared by a loop.
const MAX_UNROLLED: u64 = 256;

pub(super) struct Plan<'a> {
    cx: &'a Context,
    layout: &'a DataLayout<'a>,
    arrays: &'a [Array],
    /// The storage of each array. One of `alloca`s alone gets it when its function is rewritten.
    storage: Vec<Option<Value>>,
    array_of: HashMap<Pointer, usize>,
    /// The byte offset of each object, and of each pointer so far.
    offsets: HashMap<Pointer, Value>,
}

impl<'a> Plan<'a> {
    /// Adds the arrays that hold a global.
    pub(super) fn new(
        cx: &'a Context,
        module: &mut Module,
        layout: &'a DataLayout<'a>,
        arrays: &'a [Array],
        array_of: HashMap<Pointer, usize>,
    ) -> Result<Self> {
        let (storage, offsets) = Default::default();
        let mut plan = Self { cx, layout, arrays, storage, array_of, offsets };
        for array in arrays {
            plan.offsets.extend(
                array.objects.iter().map(|&(object, offset)| (object, cx.constant(offset).into())),
            );
            let storage = plan.add_variable(module, array)?;
            plan.storage.push(storage);
        }
        Ok(plan)
    }

    fn add_variable(&self, module: &mut Module, array: &Array) -> Result<Option<Value>> {
        let (cx, ty) = (self.cx, self.cx.array(self.cx.i32(), array.words.into()));
        let Some(first) = array.objects.iter().find_map(|it| cx.as_variable(it.0.1)) else {
            return Ok(None);
        };
        let (mut bytes, mut is_constant, mut is_defined) =
            (vec![0; array.words as usize * 4], true, false);
        for &((_, object), offset) in &array.objects {
            let def = cx.as_variable(object).map(|it| &module[it]);
            is_constant &= def.is_some_and(|def| def.is_constant);
            if let Some(initializer) =
                def.and_then(|def| def.initializer).filter(|&it| !cx.is_undef(it))
            {
                self.write_constant(initializer, &mut bytes[offset as usize..])?;
                is_defined = true;
            }
        }
        let words = Vec::from_iter(
            bytes.as_chunks().0.iter().map(|&word| cx.constant(u32::from_le_bytes(word))),
        );
        let is_shared = array.space == AddressSpace::GROUP_SHARED;
        let name = module[first].name().to_vec();
        let variable = module.add_variable(cx, name, ty, array.space);
        let def = &mut module[variable];
        (def.is_constant, def.align) = (is_constant, cx.natural_align(ty));
        if !is_shared {
            def.linkage = Linkage::Internal;
        }
        // A store of part of a word reads the rest of it.
        if is_defined || !is_shared || array.has_small_stores {
            def.initializer = Some(cx.const_aggregate(ty, &words)?);
        }
        Ok(Some(variable.into()))
    }

    fn write_constant(&self, constant: Constant, bytes: &mut [u8]) -> Result<()> {
        let (cx, ty) = (self.cx, self.cx.constant_type(constant));
        match cx.constant_kind(constant) {
            ConstantKind::Undef | ConstantKind::Null => {}
            ConstantKind::Int(bits) | ConstantKind::Float(bits) => {
                let size = self.size_of(ty).min(8) as usize;
                let wide = cx.as_float(constant).filter(|_| ty == cx.f16() && size == 4);
                let bits = wide.map_or(bits, |number| (number as f32).to_bits().into());
                bytes[..size].copy_from_slice(&bits.to_le_bytes()[..size]);
            }
            ConstantKind::Aggregate(members) => {
                let fields = self.layout.field_offsets(ty);
                for (index, &member) in members.iter().enumerate() {
                    let offset = fields.as_ref().map_or_else(
                        || index as u64 * self.size_of(cx.constant_type(member)),
                        |it| it[index],
                    );
                    self.write_constant(member, &mut bytes[offset as usize..])?;
                }
            }
            _ => {
                return Err(error!(
                    Unsupported,
                    "a variable that is reached through a cast starts with an address in it"
                ));
            }
        }
        Ok(())
    }

    fn size_of(&self, ty: Type) -> u64 {
        self.layout.size_of(ty).unwrap_or(0)
    }

    pub(super) fn rewrite(&mut self, function: Function, body: &mut Body, cfg: &Cfg) {
        let cx = self.cx;
        let (mut values, mut removed, mut phis) = (Replacements::default(), Vec::new(), Vec::new());
        for inst in
            Vec::from_iter(cfg.reverse_postorder().iter().flat_map(|&block| body.insts(block)))
        {
            let (op, operands) = (body.operation(inst), body.operands(inst).to_vec());
            let pointer = match op {
                Operation::Load(_) | Operation::AtomicRmw(..) | Operation::CmpXchg { .. } => {
                    operands[0]
                }
                Operation::ICmp(_) => compared(cx, &operands),
                Operation::Store(_) => operands[1],
                _ => inst.into(),
            };
            let Some(&array) = self.array_of.get(&key(cx, function, pointer)) else { continue };
            let at = &mut Cursor { cx, body, before: inst };
            let ty = cx.array(cx.i32(), self.arrays[array].words.into());
            let base = *self.storage[array].get_or_insert_with(|| {
                let alloca = at.alloca(ty);
                // A store of part of a word reads the rest of it.
                if self.arrays[array].has_small_stores {
                    let before = at.body.next_inst(alloca).expect("a block has a terminator");
                    Cursor { cx, body: at.body, before }.store(cx.zero(ty).into(), alloca.into());
                }
                alloca.into()
            });
            let words = |access: MemoryAccess| Words {
                base,
                is_shared: self.arrays[array].space == AddressSpace::GROUP_SHARED,
                access,
                layout: self.layout,
            };
            let offset = |at: &mut Cursor<'_>, position: usize| {
                self.offset(at, function, operands[position])
            };
            let own = match op {
                Operation::Alloca { .. } => None,
                Operation::Phi => {
                    let new = at.insert(NewInst::new(Operation::Phi, cx.i32(), &[]));
                    phis.push((inst, new));
                    Some(new.into())
                }
                Operation::Select => {
                    let (yes, no) = (offset(at, 1), offset(at, 2));
                    Some(at.select(operands[0], yes, no))
                }
                Operation::Load(access) => {
                    let (offset, ty) = (offset(at, 0), at.body.inst_type(inst));
                    values.insert(inst.into(), words(access).load(at, offset, ty));
                    None
                }
                Operation::Store(access) => {
                    let offset = offset(at, 1);
                    words(access).store(at, offset, operands[0]);
                    None
                }
                Operation::ICmp(_) => {
                    // Null is the lowest address.
                    let offsets = [offset(at, 0), offset(at, 1)].map(|it| add(at, it, WORD_BYTES));
                    at.body.operands_mut(inst).copy_from_slice(&offsets);
                    continue;
                }
                Operation::AtomicRmw(..) | Operation::CmpXchg { .. } => {
                    let offset = offset(at, 0);
                    at.body.operands_mut(inst)[0] =
                        words(MemoryAccess::default()).address(at, offset);
                    continue;
                }
                _ => Some(self.derive(at, function, inst.into())),
            };
            self.offsets.extend(own.map(|offset| ((Some(function), inst.into()), offset)));
            removed.push(inst);
        }
        for (old, new) in phis {
            for position in 0..body.operands(old).len() {
                let (input, from) =
                    (body.operands(old)[position], body.block_operands(old)[position]);
                let offset = self.offset(
                    &mut Cursor { cx, before: terminator(body, from), body },
                    function,
                    input,
                );
                body.add_phi_input(new, offset, from);
            }
        }
        for inst in removed {
            body.remove(inst);
        }
        values.apply(cx, body);
    }

    fn offset(&self, at: &mut Cursor<'_>, function: Function, pointer: Value) -> Value {
        let known = self.offsets.get(&(pointer.as_inst().map(|_: Inst| function), pointer));
        known.copied().unwrap_or_else(|| self.derive(at, function, pointer))
    }

    /// The offset of a cast or a `getelementptr`. An `undef` pointer may be given any.
    fn derive(&self, at: &mut Cursor<'_>, function: Function, pointer: Value) -> Value {
        let cx = self.cx;
        let (base, indices) = match definition(cx, at.body, pointer) {
            Some(InstKind::Cast { value, .. }) => (value, Vec::new()),
            Some(InstKind::GetElementPtr { pointer, indices, .. }) => (pointer, indices.to_vec()),
            _ if cx.is_zero(pointer) => return cx.constant(NULL_OFFSET).into(),
            _ => return cx.constant(0u32).into(),
        };
        let (mut offset, mut ty) = (self.offset(at, function, base), at.type_of(base));
        for index in indices {
            let field =
                cx.as_uint(index).filter(|_| matches!(cx.type_kind(ty), TypeKind::Struct { .. }));
            let start = field.and_then(|field| self.layout.field_offset(ty, field as usize));
            ty = cx.type_kind(ty).parts().nth(field.unwrap_or(0) as usize).unwrap_or(ty);
            let bytes = start
                .or_else(|| Some(cx.as_int(index)?.cast_unsigned().wrapping_mul(self.size_of(ty))));
            offset = match bytes {
                Some(bytes) => add(at, offset, bytes),
                None => {
                    let index = at.resize(index, cx.i32(), CastOp::SExt);
                    let bytes = at.with_constant(BinaryOp::Mul, index, self.size_of(ty));
                    at.binary(BinaryOp::Add, offset, bytes)
                }
            };
        }
        offset
    }
}

/// Folds constants, so that an index stays constant for SROA even if nothing else is folded.
fn fold(at: &mut Cursor<'_>, op: BinaryOp, value: Value, constant: u64) -> Value {
    match at.cx.as_uint(value) {
        Some(known) => at.cx.constant(crate::eval::binary(op, 32, known, constant) as u32).into(),
        None => at.with_constant(op, value, constant),
    }
}

fn add(at: &mut Cursor<'_>, offset: Value, bytes: u64) -> Value {
    fold(at, BinaryOp::Add, offset, bytes & u64::from(u32::MAX))
}

/// One load or store of an array of words. Bytes are little-endian.
struct Words<'a> {
    base: Value,
    is_shared: bool,
    access: MemoryAccess,
    layout: &'a DataLayout<'a>,
}

impl Words<'_> {
    fn address(&self, at: &mut Cursor<'_>, offset: Value) -> Value {
        let cx = at.cx;
        let operands = [self.base, cx.constant(0u32).into(), fold(at, BinaryOp::LShr, offset, 2)];
        let space = if self.is_shared { AddressSpace::GROUP_SHARED } else { AddressSpace::DEFAULT };
        at.add(
            Operation::GetElementPtr { in_bounds: true },
            cx.pointer_in(cx.i32(), space),
            &operands,
        )
    }

    /// The size of a number, and that of the pieces of it that cannot straddle two words.
    fn sizes(&self, ty: Type) -> (u64, u64) {
        let size = self.layout.size_of(ty).unwrap_or(WORD_BYTES);
        (size, size.min(WORD_BYTES).min(self.access.align.bytes().map_or(WORD_BYTES, u64::from)))
    }

    /// Private memory needs no ordering.
    fn word_access(&self, cx: &Context) -> MemoryAccess {
        let access = if self.is_shared { self.access } else { MemoryAccess::default() };
        MemoryAccess { align: cx.natural_align(cx.i32()), ..access }
    }

    /// How many bits of its word come before `offset`.
    fn shift(at: &mut Cursor<'_>, offset: Value) -> Value {
        let byte = fold(at, BinaryOp::And, offset, WORD_BYTES - 1);
        fold(at, BinaryOp::Shl, byte, 3)
    }

    fn load(&self, at: &mut Cursor<'_>, offset: Value, ty: Type) -> Value {
        let cx = at.cx;
        if let TypeKind::Vector { element, len } = cx.type_kind(ty) {
            let mut vector = cx.undef(ty).into();
            for index in 0..len {
                let offset = add(at, offset, u64::from(index) * self.sizes(element).0);
                let operands = [vector, self.load(at, offset, element), cx.constant(index).into()];
                vector = at.add(Operation::InsertElement, ty, &operands);
            }
            return vector;
        }
        let (size, piece) = self.sizes(ty);
        let (wide, mut bits) = (if size > WORD_BYTES { cx.i64() } else { cx.i32() }, None);
        for start in (0..size).step_by(piece as usize) {
            let offset = add(at, offset, start);
            let address = self.address(at, offset);
            let mut part = at.add(Operation::Load(self.word_access(cx)), cx.i32(), &[address]);
            if piece < WORD_BYTES {
                let shift = Self::shift(at, offset);
                part = at.binary(BinaryOp::LShr, part, shift);
                part = at.with_constant(BinaryOp::And, part, (1 << (8 * piece)) - 1);
            }
            let part = at.resize(part, wide, CastOp::ZExt);
            let part = at.with_constant(BinaryOp::Shl, part, 8 * start);
            bits = Some(bits.map_or(part, |bits| at.binary(BinaryOp::Or, bits, part)));
        }
        let bits = bits.unwrap_or_else(|| cx.zero(wide).into());
        match cx.float_bits(ty) {
            None if ty == cx.i1() => at.compare(IntPredicate::Ne, bits, 0),
            None => at.resize(bits, ty, CastOp::ZExt),
            // At minimum precision, a `half` takes a word and has no bits of its own.
            Some(16) if size == WORD_BYTES => {
                let single = at.bitcast(bits, cx.f32());
                at.add(Operation::Cast(CastOp::FpTrunc), ty, &[single])
            }
            Some(width) => {
                let bits = at.resize(bits, cx.int(width), CastOp::ZExt);
                at.bitcast(bits, ty)
            }
        }
    }

    fn store(&self, at: &mut Cursor<'_>, offset: Value, mut value: Value) {
        let (cx, ty) = (at.cx, at.type_of(value));
        // A vector, or the constant that fills a whole array.
        if let (Some(element), Some(len)) = (cx.member_type(ty, 0), cx.member_count(ty)) {
            if cx.is_zero(value) && len > MAX_UNROLLED {
                return at.repeat(cx.constant(len as u32).into(), |at, index| {
                    let bytes = at.with_constant(BinaryOp::Mul, index, self.sizes(element).0);
                    let offset = at.binary(BinaryOp::Add, offset, bytes);
                    self.store(at, offset, cx.zero(element).into());
                });
            }
            for index in 0..len {
                let offset = add(at, offset, index * self.sizes(element).0);
                let member = cx.constant_member(value, index).map(Value::from);
                let operands = [value, cx.constant(index as u32).into()];
                let member =
                    member.unwrap_or_else(|| at.add(Operation::ExtractElement, element, &operands));
                self.store(at, offset, member);
            }
            return;
        }
        let (size, piece) = self.sizes(ty);
        if ty == cx.f16() && size == WORD_BYTES {
            value = at.add(Operation::Cast(CastOp::FpExt), cx.f32(), &[value]);
        }
        if let Some(width) = cx.float_bits(at.type_of(value)) {
            value = at.bitcast(value, cx.int(width));
        }
        let bits =
            at.resize(value, if size > WORD_BYTES { cx.i64() } else { cx.i32() }, CastOp::ZExt);
        for start in (0..size).step_by(piece as usize) {
            let part = at.with_constant(BinaryOp::LShr, bits, 8 * start);
            let (offset, part) = (add(at, offset, start), at.resize(part, cx.i32(), CastOp::ZExt));
            let address = self.address(at, offset);
            if piece == WORD_BYTES {
                at.add(Operation::Store(self.word_access(cx)), cx.void(), &[part, address]);
            } else {
                self.store_part(at, address, offset, part, (1 << (8 * piece)) - 1);
            }
        }
    }

    fn store_part(
        &self,
        at: &mut Cursor<'_>,
        address: Value,
        offset: Value,
        part: Value,
        mask: u32,
    ) {
        let (cx, shift) = (at.cx, Self::shift(at, offset));
        let part = at.with_constant(BinaryOp::And, part, mask.into());
        let [part, mask] =
            [part, cx.constant(mask).into()].map(|it| at.binary(BinaryOp::Shl, it, shift));
        let others = at.with_constant(BinaryOp::Xor, mask, u32::MAX.into());
        if self.is_shared {
            // Another thread may be writing the rest of the word.
            let access =
                MemoryAccess { ordering: Some(AtomicOrdering::SeqCst), ..MemoryAccess::default() };
            for (op, operand) in [(AtomicOp::And, others), (AtomicOp::Or, part)] {
                at.add(Operation::AtomicRmw(op, access), cx.i32(), &[address, operand]);
            }
        } else {
            let old = at.load(address);
            let kept = at.binary(BinaryOp::And, old, others);
            let new = at.binary(BinaryOp::Or, kept, part);
            at.store(new, address);
        }
    }
}

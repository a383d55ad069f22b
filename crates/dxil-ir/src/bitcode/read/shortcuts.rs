//! Shortcuts for the records that make up most of a shader.
//!
//! Each takes a record only if its operands are defined and have just the types that are wanted. Any other
//! goes the long way, which also names what is wrong with it.

use std::sync::LazyLock;

use dxil_core::limits::MAX_ENTITIES;

use super::function::FunctionReader;
use super::instruction::decode_comparison;
use super::{Fields, Reader, Typed};
use crate::bitcode::abbreviation::Encoding;
use crate::bitcode::bits::BitBuffer;
use crate::bitcode::codes::{self, call_bits, entry, metadata};
use crate::bitcode::shared::{FUNCTION_ID_WIDTH, METADATA_ID_WIDTH, SharedAbbreviations};
use crate::bitcode::stream_reader::{KnownInfo, Record, StreamReader};
use crate::bitcode::stream_writer::{Abbreviation, StreamWriter};
use crate::body::NewInst;
use crate::inst::Operation;
use crate::metadata::FIXED_ATTACHMENT_KINDS;
use crate::{Align, CallingConvention, CastOp, Inst, MemoryAccess, Type, TypeKind};

const BINARY: Abbreviation<4> = SharedAbbreviations::new(0).binary();
const FLAGGED: Abbreviation<5> = SharedAbbreviations::new(0).binary_with_flags();
const NOT_VOLATILE: u64 = 0;

/// The records of LLVM's own kinds of attachment, which open every file's list.
static FIXED_KINDS: LazyLock<BitBuffer> = LazyLock::new(|| {
    let mut buffer = BitBuffer::default();
    buffer.write(|bits| {
        for (number, name) in (0..).zip(FIXED_ATTACHMENT_KINDS) {
            bits.fixed(entry::UNABBREVIATED, METADATA_ID_WIDTH);
            let head = [metadata::KIND, name.len() as u64 + 1, number];
            head.into_iter().chain(name.bytes().map(u64::from)).for_each(|it| bits.vbr(it, 6));
        }
    });
    buffer
});

/// DXC's info block, for each width that the number of a type has in most shaders.
pub(super) static USUAL_INFO: LazyLock<Vec<KnownInfo>> = LazyLock::new(|| {
    let known = |type_bits| {
        let mut writer = StreamWriter::new(256);
        SharedAbbreviations::new(type_bits).write_info_block(&mut writer);
        let bytes = writer.finish();
        let mut reader = StreamReader::new(&bytes);
        reader.next_entry(&mut Record::default()).ok()?;
        reader.into_known_info()
    };
    (3..=8).filter_map(known).collect()
});

impl Reader<'_> {
    /// Takes LLVM's own kinds of attachment all at once, if a block of metadata opens with them.
    pub(super) fn read_fixed_kinds(&mut self) {
        if self.module.attachment_kinds.is_empty()
            && self.stream.id_width() == METADATA_ID_WIDTH
            && let Some(end) = self.stream.bits().after(&FIXED_KINDS)
        {
            self.module.attachment_kinds.extend(self.cx.fixed_attachment_kinds());
            self.stream.resume_at(end);
        }
    }
}

impl FunctionReader<'_, '_> {
    /// An operand that has been defined.
    #[inline(always)]
    fn earlier(&self, distance: u64) -> Option<Typed> {
        let values = &self.reader.values;
        values.get(values.len().wrapping_sub(usize::try_from(distance).ok()?)).copied()
    }

    #[inline(always)]
    fn stated_type(&self, number: u64) -> Option<Type> {
        self.reader.types.get(usize::try_from(number).ok()?).copied()
    }

    /// Whether the block has DXC's abbreviations for arithmetic, under DXC's ids.
    pub(super) fn has_usual_abbreviations(&self) -> bool {
        let stream = &self.reader.stream;
        stream.id_width() == FUNCTION_ID_WIDTH
            && stream.defines(BINARY.id, &BINARY.encodings)
            && stream.defines(FLAGGED.id, &FLAGGED.encodings)
    }

    /// Reads plain arithmetic in [those](Self::has_usual_abbreviations) straight from the bits, for as long as it comes.
    #[inline(never)]
    pub(super) fn read_arithmetic(&mut self) {
        let used = self.reader.values.len().max(self.body.inst_bound());
        let has_block = self.current < self.body.block_bound();
        for _ in used + 1..if has_block { MAX_ENTITIES } else { 0 } {
            let mut bits = self.reader.stream.bits();
            let id = bits.fixed(FUNCTION_ID_WIDTH);
            if id != BINARY.id && id != FLAGGED.id {
                return;
            }
            let [_, lhs, rhs, code, flags] = FLAGGED.encodings;
            let mut field = |encoding| match encoding {
                Encoding::Vbr(width) => bits.vbr(width),
                Encoding::Fixed(width) => bits.fixed(width),
                _ => unreachable!("arithmetic has only numbers"),
            };
            let (lhs, rhs, code) = (field(lhs), field(rhs), field(code));
            let flags = if id == FLAGGED.id { field(flags) } else { 0 };
            let Some(typed) = self.plain_binary(lhs, rhs, code, flags) else { return };
            self.reader.values.push(typed);
            self.reader.stream.resume_at(bits.position());
        }
    }

    /// Whether [`read_arithmetic`](Self::read_arithmetic) may find any.
    #[inline(always)]
    pub(super) fn is_arithmetic_next(&self) -> bool {
        (BINARY.id..=FLAGGED.id).contains(&self.reader.stream.bits().fixed(FUNCTION_ID_WIDTH))
    }

    /// Arithmetic on `float`, `half` or `i32`.
    #[inline(always)]
    fn plain_binary(&mut self, lhs: u64, rhs: u64, code: u64, flags: u64) -> Option<Typed> {
        let cx = self.reader.cx;
        let (Typed { value: lhs, ty }, rhs) = (self.earlier(lhs)?, self.earlier(rhs)?);
        if ty != rhs.ty || (ty != cx.f32() && ty != cx.i32() && ty != cx.f16()) {
            return None;
        }
        let (op, flags) = codes::decode_binary(code, flags, ty != cx.i32())?;
        let values = [lhs, rhs.value];
        let new = NewInst::new(Operation::Binary(op, flags), ty, &values);
        Some(Typed { value: self.body.make_inst(new).into(), ty })
    }

    /// A field of a struct.
    #[inline(always)]
    pub(super) fn plain_extract(&mut self, fields: &[u64]) -> Option<(Inst, Type)> {
        let &[aggregate, index] = fields else { return None };
        let (aggregate, index) = (self.earlier(aggregate)?, u32::try_from(index).ok()?);
        let TypeKind::Struct { fields, .. } = self.reader.cx.type_kind(aggregate.ty) else {
            return None;
        };
        let (ty, values, indices) = (*fields.get(index as usize)?, [aggregate.value], [index]);
        let new =
            NewInst { indices: &indices, ..NewInst::new(Operation::ExtractValue, ty, &values) };
        Some((self.body.make_inst(new), ty))
    }

    /// A cast from `i32` to `float`, or back.
    #[inline(always)]
    pub(super) fn plain_conversion(&mut self, fields: &[u64]) -> Option<(Inst, Type)> {
        let (cx, &[value, ty, op]) = (self.reader.cx, fields.as_array()?);
        let (value, ty, op) = (self.earlier(value)?, self.stated_type(ty)?, CastOp::from_code(op)?);
        let types = match op {
            CastOp::UiToFp | CastOp::SiToFp => (cx.i32(), cx.f32()),
            CastOp::FpToUi | CastOp::FpToSi => (cx.f32(), cx.i32()),
            _ => return None,
        };
        let values = [value.value];
        let new = NewInst::new(Operation::Cast(op), ty, &values);
        ((value.ty, ty) == types).then(|| (self.body.make_inst(new), ty))
    }

    /// A comparison of two `float`s or two `i32`s.
    #[inline(always)]
    pub(super) fn plain_comparison(&mut self, fields: &[u64]) -> Option<(Inst, Type)> {
        let (cx, (&[lhs, rhs, code], flags @ ([] | [_]))) =
            (self.reader.cx, fields.split_first_chunk()?)
        else {
            return None;
        };
        let (lhs, rhs) = (self.earlier(lhs)?, self.earlier(rhs)?);
        let op = decode_comparison(code, Fields(flags).or_zero()).ok()?;
        let ty = if matches!(op, Operation::ICmp(_)) { cx.i32() } else { cx.f32() };
        let values = [lhs.value, rhs.value];
        let new = NewInst::new(op, cx.i1(), &values);
        (lhs.ty == ty && rhs.ty == ty).then(|| (self.body.make_inst(new), cx.i1()))
    }

    /// The address of an array's element.
    #[inline(never)]
    pub(super) fn plain_address(&mut self, fields: &[u64]) -> Option<(Inst, Type)> {
        let (cx, &[in_bounds, stated, pointer, first, second]) =
            (self.reader.cx, fields.as_array()?);
        let (stated, pointer) = (self.stated_type(stated)?, self.earlier(pointer)?);
        let (first, second) = (self.earlier(first)?, self.earlier(second)?);
        let (TypeKind::Pointer { pointee, space }, TypeKind::Array { element, .. }) =
            (cx.type_kind(pointer.ty), cx.type_kind(stated))
        else {
            return None;
        };
        if pointee != stated || first.ty != cx.i32() || second.ty != cx.i32() {
            return None;
        }
        let (op, ty) =
            (Operation::GetElementPtr { in_bounds: in_bounds != 0 }, cx.pointer_in(element, space));
        let values = [pointer.value, first.value, second.value];
        Some((self.body.make_inst(NewInst::new(op, ty, &values)), ty))
    }

    /// A branch, which ends its block.
    #[inline(never)]
    pub(super) fn plain_branch(&mut self, fields: &[u64]) -> Option<(Inst, Type)> {
        let (cx, block) = (self.reader.cx, |number| self.block(number).ok());
        let (op, values, blocks): (_, &[_], &[_]) = match *fields {
            [target] => (Operation::Jump, &[], &[block(target)?]),
            [yes, no, condition] => {
                let condition = self.earlier(condition).filter(|it| it.ty == cx.i1())?;
                (Operation::Branch, &[condition.value], &[block(yes)?, block(no)?])
            }
            _ => return None,
        };
        let inst = self.body.make_inst(NewInst { blocks, ..NewInst::new(op, cx.void(), values) });
        self.finish_block();
        Some((inst, cx.void()))
    }

    /// An access to a `float` or an `i32`.
    #[inline(always)]
    fn plain_access(&self, pointer: Typed, ty: Type, align: u64) -> Option<MemoryAccess> {
        let (cx, align) = (self.reader.cx, Align::from_code(align)?);
        let is_plain = (ty == cx.f32() || ty == cx.i32()) && cx.pointee(pointer.ty) == Some(ty);
        is_plain.then_some(MemoryAccess { align, ..MemoryAccess::default() })
    }

    #[inline(always)]
    pub(super) fn plain_load(&mut self, fields: &[u64]) -> Option<(Inst, Type)> {
        let &[pointer, ty, align, NOT_VOLATILE] = fields else { return None };
        let (pointer, ty) = (self.earlier(pointer)?, self.stated_type(ty)?);
        let op = Operation::Load(self.plain_access(pointer, ty, align)?);
        Some((self.body.make_inst(NewInst::new(op, ty, &[pointer.value])), ty))
    }

    #[inline(always)]
    pub(super) fn plain_store(&mut self, fields: &[u64]) -> Option<(Inst, Type)> {
        let &[pointer, value, align, NOT_VOLATILE] = fields else { return None };
        let (pointer, value) = (self.earlier(pointer)?, self.earlier(value)?);
        let op = Operation::Store(self.plain_access(pointer, value.ty, align)?);
        let (void, values) = (self.reader.cx.void(), [value.value, pointer.value]);
        Some((self.body.make_inst(NewInst::new(op, void, &values)), void))
    }

    /// A call in the default convention, as that of an op is.
    #[inline(never)]
    pub(super) fn plain_call(&mut self, fields: &[u64]) -> Option<(Inst, Type)> {
        let cx = self.reader.cx;
        let &[attributes, call_bits::STATES_TYPE, stated, callee, ref args @ ..] = fields else {
            return None;
        };
        let attributes = self.reader.attribute_list(&mut Fields(&[attributes])).ok()?;
        let stated = self.stated_type(stated)?;
        let callee = self.earlier(callee)?;
        let TypeKind::Function { result, params, .. } = cx.type_kind(stated) else { return None };
        if params.len() != args.len() || cx.pointee(callee.ty) != Some(stated) {
            return None;
        }
        self.values.clear();
        for (&arg, &param) in args.iter().zip(params) {
            // Metadata has numbers of its own.
            let value = match param == cx.metadata_type() {
                true => self.earlier_metadata(self.absolute(arg))?,
                false => self.earlier(arg).filter(|arg| arg.ty == param)?.value,
            };
            self.values.push(value);
        }
        self.values.push(callee.value);
        let op =
            Operation::Call { attributes, convention: CallingConvention::default(), tail: None };
        let new = NewInst::new(op, result, &self.values);
        Some((self.body.make_inst(new), result))
    }
}

//! A fast path for binary instructions, which are most of a large shader.
//!
//! It only decodes: it reads their fields straight from the bits, in the two abbreviations that DXC gives them.
//! It leaves any record that it cannot take, a faulty one included, to the general path.

use dxil_core::limits::MAX_ENTITIES;

use super::Typed;
use super::function::FunctionReader;
use super::instruction::decode_binary;
use crate::Block;
use crate::bitcode::abbreviation::Encoding;
use crate::bitcode::shared::{FUNCTION_ID_WIDTH, SharedAbbreviations};
use crate::bitcode::stream_writer::Abbreviation;
use crate::body::NewInst;
use crate::inst::Operation;
use crate::typing::Rules;

const ID: Encoding = Encoding::Fixed(FUNCTION_ID_WIDTH);
const BINARY: Abbreviation<4> = SharedAbbreviations { type_bits: 0 }.binary();
const FLAGGED: Abbreviation<5> = SharedAbbreviations { type_bits: 0 }.binary_with_flags();

impl FunctionReader<'_, '_> {
    /// Whether the block has DXC's abbreviations for arithmetic, under DXC's ids.
    pub(super) fn has_usual_abbreviations(&self) -> bool {
        let stream = &self.reader.stream;
        stream.id_width() == FUNCTION_ID_WIDTH
            && stream.defines(BINARY.id, &BINARY.encodings)
            && stream.defines(FLAGGED.id, &FLAGGED.encodings)
    }

    /// Whether the next record has one of those abbreviations.
    #[inline]
    pub(super) fn is_arithmetic_next(&self) -> bool {
        (BINARY.id..=FLAGGED.id).contains(&self.reader.stream.peek().take(ID))
    }

    /// Reads such records for as long as they come.
    #[inline(never)]
    pub(super) fn read_arithmetic(&mut self) {
        if self.current >= self.body.block_bound() {
            return;
        }
        let block = self.body.block_at(self.current);
        let used = self.reader.values.len().max(self.body.inst_bound());
        for _ in used + 1..MAX_ENTITIES {
            let mut word = self.reader.stream.peek();
            let id = word.take(ID);
            if id != BINARY.id && id != FLAGGED.id {
                return;
            }
            let [_, lhs, rhs, code, flags] = FLAGGED.encodings;
            let (lhs, rhs, code) = (word.take(lhs), word.take(rhs), word.take(code));
            let flags = if id == FLAGGED.id { word.take(flags) } else { 0 };
            let Some(bits) = word.bits_taken() else { return };
            let Some(typed) = self.make_binary(block, lhs, rhs, code, flags) else { return };
            self.reader.values.push(typed);
            self.reader.stream.skip(bits);
        }
    }

    #[inline]
    fn make_binary(
        &mut self,
        block: Block,
        lhs: u64,
        rhs: u64,
        code: u64,
        flags: u64,
    ) -> Option<Typed> {
        let (cx, lhs, rhs) = (self.reader.cx, self.earlier(lhs)?, self.earlier(rhs)?);
        let (binary, flags) = decode_binary(cx, code, flags, lhs.ty).ok()?;
        let (op, values) = (Operation::Binary(binary, flags), [lhs.value, rhs.value]);
        let ty = Rules::new(cx, op).binary(binary, lhs.ty, rhs.ty).ok()?;
        Some(Typed {
            value: self.body.push_in_order(block, NewInst::new(op, ty, &values)).into(),
            ty,
        })
    }

    /// An operand that is defined already.
    #[inline]
    fn earlier(&self, distance: u64) -> Option<Typed> {
        let values = &self.reader.values;
        values.get(values.len().wrapping_sub(usize::try_from(distance).ok()?)).copied()
    }
}

//! Loads and stores of raw and structured buffers.

use dxil_core::{ResourceKind as K, ShaderModel};
use dxil_ir::{Builder, Type, Value};
use dxil_ops::{BuilderExt, LowPrecision};

use super::{require_type, scalar_bits};
use crate::handle::require_model;
use crate::values::{List, members, padded};
use crate::words::{Encoding, add, number, undef};
use crate::{ResourceHandle, Values};

/// The most words that one op moves.
const OP_WORDS: u32 = 4;

/// How scalars of one type lie in a buffer.
struct Layout {
    encoding: Encoding,
    word_type: Type,
    word_bytes: u32,
    alignment: u32,
}

/// The mask of an op that moves `words` words.
fn mask(words: usize) -> u8 {
    (1 << words) - 1
}

impl ResourceHandle {
    #[track_caller]
    fn layout(&self, b: &mut Builder<'_>, address: &[Value], ty: Type) -> Option<Layout> {
        let cx = b.context();
        let is_raw = matches!(self.info.kind, K::RAW_BUFFER | K::STRUCTURED_BUFFER);
        self.require(b, is_raw, "be addressed by bytes")?;
        self.require_address(b, address)?;
        let bits = scalar_bits(b, ty)?;
        let is_minimum = bits == 16 && LowPrecision::of(b.module()) == LowPrecision::Minimum;
        // `bufferLoad` converts minimum precision itself, and `rawBufferLoad` does not.
        let encoding = match is_minimum && self.has_raw_ops() {
            true => Encoding::Widened,
            false => Encoding::of(cx, ty, self.model >= ShaderModel::V6_3),
        };
        let bytes = if is_minimum || bits == 1 { 4 } else { bits / 8 };
        Some(Layout {
            encoding,
            word_type: encoding.word_type(cx, ty),
            word_bytes: bytes / encoding.words_per_scalar(),
            // A byte address is only known to be a multiple of four.
            alignment: if self.info.is_struct() { bytes } else { bytes.min(4) },
        })
    }

    fn has_raw_ops(&self) -> bool {
        self.model >= ShaderModel::V6_2
    }

    /// An op's two address operands, `bytes` further on.
    #[track_caller]
    fn advanced(&self, b: &mut Builder<'_>, address: &[Value], bytes: u32) -> [Value; 2] {
        let cx = b.context();
        let mut operands = padded(address, undef(cx));
        let last = address.len() - 1;
        operands[last] = add(b, address[last], number(cx, bytes));
        operands
    }

    #[track_caller]
    pub(super) fn load_raw(
        &self,
        b: &mut Builder<'_>,
        address: &[Value],
        ty: Type,
        count: u32,
    ) -> Option<Values> {
        if b.context().vector_len(ty).is_some() {
            return self.load_vectors(b, address, ty, count);
        }
        let Layout { encoding, word_type, word_bytes, alignment } = self.layout(b, address, ty)?;
        let total = count * encoding.words_per_scalar();
        let (mut words, mut source) = (List::new(), None);
        for first in (0..total).step_by(OP_WORDS as usize) {
            let [x, y] = self.advanced(b, address, first * word_bytes);
            let taken = OP_WORDS.min(total - first);
            let mask = mask(taken as usize);
            let loaded = if self.has_raw_ops() {
                b.dx().raw_buffer_load(word_type, self.value, x, y, mask, alignment)
            } else {
                b.dx().buffer_load(word_type, self.value, x, y)
            };
            words.extend(members(b, loaded, taken));
            source = (first == 0).then_some(loaded);
        }
        Some(Values::new(encoding.unpack(b, ty, &words), source))
    }

    #[track_caller]
    pub(super) fn store_raw(
        &self,
        b: &mut Builder<'_>,
        address: &[Value],
        values: &[Value],
    ) -> Option<()> {
        let cx = b.context();
        self.require(b, self.info.is_uav(), "be written")?;
        let ty = b.type_of(*values.first()?);
        require_type(b, values, ty)?;
        if cx.vector_len(ty).is_some() {
            return self.store_vectors(b, address, ty, values);
        }
        let Layout { encoding, word_type, word_bytes, alignment } = self.layout(b, address, ty)?;
        for (words, op) in encoding.pack(b, ty, values).chunks(OP_WORDS as usize).zip(0..) {
            let [x, y] = self.advanced(b, address, op * OP_WORDS * word_bytes);
            let [v0, v1, v2, v3] = padded(words, cx.undef(word_type));
            let mask = mask(words.len());
            if self.has_raw_ops() {
                b.dx().raw_buffer_store(self.value, x, y, v0, v1, v2, v3, mask, alignment);
            } else {
                b.dx().buffer_store(self.value, x, y, v0, v1, v2, v3, mask);
            }
        }
        Some(())
    }

    /// The size and the alignment of a vector.
    #[track_caller]
    fn vector_layout(
        &self,
        b: &mut Builder<'_>,
        address: &[Value],
        ty: Type,
    ) -> Option<(u32, u32)> {
        let cx = b.context();
        require_model(b, self.model, ShaderModel::V6_9, "a vector in a buffer")?;
        let layout = self.layout(b, address, cx.scalar_type(ty))?;
        self.require(
            b,
            layout.encoding == Encoding::Direct,
            "hold a vector of `i1` or of minimum precision",
        )?;
        Some((layout.word_bytes * cx.vector_len(ty)?, layout.alignment))
    }

    #[track_caller]
    fn load_vectors(
        &self,
        b: &mut Builder<'_>,
        address: &[Value],
        ty: Type,
        count: u32,
    ) -> Option<Values> {
        let (bytes, alignment) = self.vector_layout(b, address, ty)?;
        let (mut vectors, mut source) = (List::new(), None);
        for index in 0..count {
            let [x, y] = self.advanced(b, address, index * bytes);
            let loaded = b.dx().raw_buffer_vector_load(ty, self.value, x, y, alignment);
            vectors.push(b.extract_value(loaded, 0));
            source = (index == 0).then_some(loaded);
        }
        Some(Values::new(vectors, source))
    }

    #[track_caller]
    fn store_vectors(
        &self,
        b: &mut Builder<'_>,
        address: &[Value],
        ty: Type,
        vectors: &[Value],
    ) -> Option<()> {
        let (bytes, alignment) = self.vector_layout(b, address, ty)?;
        for (&vector, index) in vectors.iter().zip(0..) {
            let [x, y] = self.advanced(b, address, index * bytes);
            b.dx().raw_buffer_vector_store(self.value, x, y, vector, alignment);
        }
        Some(())
    }
}

//! Writes the bitstream: blocks, abbreviations and records, with no regard to what they mean.

use super::abbreviation::{self, CHAR6_CODES, Encoding};
use super::codes::{MAGIC, entry};

/// An abbreviation that has been defined, and its id.
#[derive(Clone, Copy)]
pub(super) struct Abbreviation<const N: usize> {
    pub(super) id: u64,
    pub(super) encodings: [Encoding; N],
}

/// Where a block's length goes, and what its end restores.
#[must_use]
pub(super) struct OpenBlock {
    start: usize,
    outer_width: u32,
    outer_next_id: u64,
}

pub(super) struct StreamWriter {
    bytes: Vec<u8>,
    /// Fewer than 32 bits that are not in `bytes` yet.
    pending: u64,
    pending_bits: u32,
    width: u32,
    next_id: u64,
}

impl StreamWriter {
    pub(super) fn new(capacity: usize) -> Self {
        let mut bytes = Vec::with_capacity(capacity);
        bytes.extend(MAGIC);
        Self { bytes, pending: 0, pending_bits: 0, width: 2, next_id: entry::FIRST_ABBREVIATION }
    }

    pub(super) fn finish(self) -> Vec<u8> {
        self.bytes
    }

    /// A value that fits in `width` bits, of which there are at most 32.
    #[inline(always)]
    fn fixed(&mut self, value: u64, width: u32) {
        debug_assert!(value >> width == 0, "{value} does not fit in {width} bits");
        self.pending |= value << self.pending_bits;
        self.pending_bits += width;
        if self.pending_bits >= 32 {
            self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.pending_bits -= 32;
        }
    }

    #[inline(always)]
    fn vbr(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(value & (more - 1) | more, width);
            value >>= width - 1;
        }
        self.fixed(value, width);
    }

    fn align(&mut self) {
        self.fixed(0, (32 - self.pending_bits) % 32);
    }

    /// Starts a block whose entries have ids of `width` bits, and which has `shared` abbreviations from
    /// the info block.
    pub(super) fn enter(&mut self, id: u64, width: u32, shared: u64) -> OpenBlock {
        self.fixed(entry::ENTER_BLOCK, self.width);
        self.vbr(id, 8);
        self.vbr(width.into(), 4);
        self.align();
        self.fixed(0, 32);
        OpenBlock {
            start: self.bytes.len(),
            outer_width: std::mem::replace(&mut self.width, width),
            outer_next_id: std::mem::replace(&mut self.next_id, entry::FIRST_ABBREVIATION + shared),
        }
    }

    pub(super) fn leave(&mut self, block: OpenBlock) {
        self.fixed(entry::END_BLOCK, self.width);
        self.align();
        let words = ((self.bytes.len() - block.start) / 4) as u32;
        self.bytes[block.start - 4..block.start].copy_from_slice(&words.to_le_bytes());
        (self.width, self.next_id) = (block.outer_width, block.outer_next_id);
    }

    /// Defines the next abbreviation of the current block.
    #[inline]
    pub(super) fn define<const N: usize>(&mut self, encodings: [Encoding; N]) -> Abbreviation<N> {
        self.write_definition(&encodings);
        self.next_id += 1;
        Abbreviation { id: self.next_id - 1, encodings }
    }

    pub(super) fn write_definition(&mut self, encodings: &[Encoding]) {
        self.fixed(entry::DEFINE_ABBREVIATION, self.width);
        self.vbr(encodings.len() as u64, 5);
        for &encoding in encodings {
            let (kind, width) = match encoding {
                Encoding::Literal(value) => {
                    self.fixed(1, 1);
                    self.vbr(value, 8);
                    continue;
                }
                Encoding::Fixed(width) => (abbreviation::FIXED, Some(width)),
                Encoding::Vbr(width) => (abbreviation::VBR, Some(width)),
                Encoding::Array => (abbreviation::ARRAY, None),
                Encoding::Char6 => (abbreviation::SIX_BIT_CHAR, None),
                Encoding::Blob => (abbreviation::BLOB, None),
            };
            self.fixed(kind << 1, 4);
            width.into_iter().for_each(|width| self.vbr(width.into(), 5));
        }
    }

    /// An unabbreviated record.
    pub(super) fn record(&mut self, code: u64, fields: &[u64]) {
        self.record_with_tail::<u64>(code, fields, &[]);
    }

    /// An unabbreviated record that ends in a list, such as the bytes of a name.
    #[inline]
    pub(super) fn record_with_tail<T: Copy + Into<u64>>(
        &mut self,
        code: u64,
        fields: &[u64],
        tail: &[T],
    ) {
        self.fixed(entry::UNABBREVIATED, self.width);
        self.vbr(code, 6);
        self.vbr((fields.len() + tail.len()) as u64, 6);
        fields.iter().for_each(|&field| self.vbr(field, 6));
        tail.iter().for_each(|&item| self.vbr(item.into(), 6));
    }

    /// A record of a fixed length, its code first, in an abbreviation with no array.
    #[inline(always)]
    pub(super) fn abbreviated<const N: usize>(
        &mut self,
        abbreviation: Abbreviation<N>,
        fields: [u64; N],
    ) {
        self.fixed(abbreviation.id, self.width);
        for (encoding, field) in abbreviation.encodings.into_iter().zip(fields) {
            self.scalar(encoding, field);
        }
    }

    /// A record, its code first, in an abbreviation that ends in an array.
    #[inline(always)]
    pub(super) fn abbreviated_list<const N: usize, T: Copy + Into<u64>>(
        &mut self,
        abbreviation: Abbreviation<N>,
        head: &[u64],
        list: &[T],
    ) {
        debug_assert_eq!(head.len(), N - 2);
        self.fixed(abbreviation.id, self.width);
        for (&encoding, &field) in abbreviation.encodings.iter().zip(head) {
            self.scalar(encoding, field);
        }
        self.vbr(list.len() as u64, 6);
        list.iter().for_each(|&item| self.scalar(abbreviation.encodings[N - 1], item.into()));
    }

    #[inline(always)]
    fn scalar(&mut self, encoding: Encoding, value: u64) {
        match encoding {
            Encoding::Fixed(width) => self.fixed(value, width),
            Encoding::Vbr(width) => self.vbr(value, width),
            Encoding::Char6 => self.fixed(CHAR6_CODES[usize::from(value as u8)].into(), 6),
            _ => debug_assert_eq!(encoding, Encoding::Literal(value)),
        }
    }
}

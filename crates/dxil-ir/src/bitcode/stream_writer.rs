//! Writes the bitstream: blocks, abbreviations and records, with no regard to what they mean.

use super::abbreviation::{self, CHAR6_CODES, Encoding};
use super::bits::{BitBuffer, BitWriter};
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
    buffer: BitBuffer,
    width: u32,
    next_id: u64,
}

impl StreamWriter {
    pub(super) fn new(capacity: usize) -> Self {
        let mut buffer = BitBuffer::with_capacity(capacity);
        buffer.writer().fixed(u32::from_le_bytes(MAGIC).into(), 32);
        Self { buffer, width: 2, next_id: entry::FIRST_ABBREVIATION }
    }

    /// The whole bytes so far.
    pub(super) fn len(&self) -> usize {
        self.buffer.len()
    }

    pub(super) fn finish(self) -> Vec<u8> {
        self.buffer.into_bytes()
    }

    /// Starts an entry with this id. The rest of it goes to the writer that is returned.
    #[inline(always)]
    fn entry(&mut self, id: u64) -> BitWriter<'_> {
        let mut bits = self.buffer.writer();
        bits.fixed(id, self.width);
        bits
    }

    /// Starts a block whose entries have ids of `width` bits, and which has `shared` abbreviations from
    /// the info block.
    pub(super) fn enter(&mut self, id: u64, width: u32, shared: u64) -> OpenBlock {
        let mut bits = self.entry(entry::ENTER_BLOCK);
        bits.vbr(id, 8);
        bits.vbr(width.into(), 4);
        bits.align();
        bits.fixed(0, 32);
        drop(bits);
        OpenBlock {
            start: self.buffer.len(),
            outer_width: std::mem::replace(&mut self.width, width),
            outer_next_id: std::mem::replace(&mut self.next_id, entry::FIRST_ABBREVIATION + shared),
        }
    }

    pub(super) fn leave(&mut self, block: OpenBlock) {
        self.entry(entry::END_BLOCK).align();
        self.buffer.patch(block.start - 4, ((self.buffer.len() - block.start) / 4) as u32);
        (self.width, self.next_id) = (block.outer_width, block.outer_next_id);
    }

    /// Defines the next abbreviation of the current block.
    #[inline]
    pub(super) fn define<const N: usize>(&mut self, encodings: [Encoding; N]) -> Abbreviation<N> {
        self.write_definition(&{ encodings });
        self.next_id += 1;
        Abbreviation { id: self.next_id - 1, encodings }
    }

    pub(super) fn write_definition(&mut self, encodings: &[Encoding]) {
        let mut bits = self.entry(entry::DEFINE_ABBREVIATION);
        bits.vbr(encodings.len() as u64, 5);
        for &encoding in encodings {
            let (kind, width) = match encoding {
                Encoding::Literal(value) => {
                    bits.fixed(1, 1);
                    bits.vbr(value, 8);
                    continue;
                }
                Encoding::Fixed(width) => (abbreviation::FIXED, Some(width)),
                Encoding::Vbr(width) => (abbreviation::VBR, Some(width)),
                Encoding::Array => (abbreviation::ARRAY, None),
                Encoding::Char6 => (abbreviation::SIX_BIT_CHAR, None),
            };
            bits.fixed(kind << 1, 4);
            if let Some(width) = width {
                bits.vbr(width.into(), 5);
            }
        }
    }

    /// An unabbreviated record.
    #[inline(never)]
    pub(super) fn record(&mut self, code: u64, fields: &[u64]) {
        self.start_record(code, fields.len(), fields);
    }

    /// An unabbreviated record that ends in text, where `widen` makes the field of each character.
    pub(super) fn text_record(
        &mut self,
        code: u64,
        fields: &[u64],
        text: &[u8],
        widen: impl Fn(u8) -> u64,
    ) {
        let mut bits = self.start_record(code, fields.len() + text.len(), fields);
        for &item in text {
            bits.vbr(widen(item), 6);
        }
    }

    /// Writes the first `fields` of an unabbreviated record that has `len` in all.
    #[inline(always)]
    fn start_record(&mut self, code: u64, len: usize, fields: &[u64]) -> BitWriter<'_> {
        let mut bits = self.entry(entry::UNABBREVIATED);
        bits.vbr(code, 6);
        bits.vbr(len as u64, 6);
        for &field in fields {
            bits.vbr(field, 6);
        }
        bits
    }

    /// A record of a fixed length, its code first, in an abbreviation with no array.
    #[inline(always)]
    pub(super) fn abbreviated<const N: usize>(
        &mut self,
        abbreviation: Abbreviation<N>,
        fields: [u64; N],
    ) {
        write_fields(&mut self.entry(abbreviation.id), &abbreviation.encodings, &fields);
    }

    /// A record, its code first, in an abbreviation that ends in an array.
    pub(super) fn abbreviated_list<const N: usize, T: Copy + Into<u64>>(
        &mut self,
        abbreviation: Abbreviation<N>,
        head: &[u64],
        list: &[T],
    ) {
        debug_assert_eq!(head.len(), N - 2);
        let bits = &mut self.entry(abbreviation.id);
        for (&encoding, &field) in abbreviation.encodings.iter().zip(head) {
            write_field(bits, encoding, field);
        }
        bits.vbr(list.len() as u64, 6);
        let encoding = abbreviation.encodings[N - 1];
        for &item in list {
            write_field(bits, encoding, item.into());
        }
    }
}

/// The first fields are unrolled, so that the `match` on their encodings, which are constants, folds away.
#[inline(always)]
fn write_fields(bits: &mut BitWriter<'_>, encodings: &[Encoding], fields: &[u64]) {
    macro_rules! unrolled {
        ($($at:literal)*) => {$(if let Some(&field) = fields.get($at) { write_field(bits, encodings[$at], field) })*};
    }
    unrolled!(0 1 2 3 4);
    for at in 5..fields.len() {
        write_field(bits, encodings[at], fields[at]);
    }
}

#[inline(always)]
fn write_field(bits: &mut BitWriter<'_>, encoding: Encoding, value: u64) {
    match encoding {
        Encoding::Fixed(width) => bits.fixed(value, width),
        Encoding::Vbr(width) => bits.vbr(value, width),
        Encoding::Char6 => bits.fixed(CHAR6_CODES[usize::from(value as u8)].into(), 6),
        _ => debug_assert_eq!(encoding, Encoding::Literal(value)),
    }
}

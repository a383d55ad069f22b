//! Reading and writing fixed-width and variable-width (VBR) numbers.
//!
//! The hot loops work on a copy of the state, which stays in registers.

/// A position in the input. Past the end it reads zeros, so that only whole entries need checking.
#[derive(Clone, Copy)]
pub(super) struct BitReader<'a> {
    bytes: &'a [u8],
    /// The next `left` bits, which end at the bit offset `end`.
    word: u64,
    left: u32,
    end: usize,
}

/// How many bits a load of eight bytes gives at least, after the shift to a position within the first.
pub(super) const WORD_BITS: u32 = 57;

/// At least [`WORD_BITS`] bits from `position` on.
#[inline]
pub(super) fn word_at(bytes: &[u8], position: usize) -> u64 {
    let word = match bytes.get(position / 8..position / 8 + 8) {
        Some(word) => u64::from_le_bytes(word.try_into().unwrap_or_default()),
        None => last_word(bytes, position / 8),
    };
    word >> (position % 8)
}

impl<'a> BitReader<'a> {
    #[inline]
    pub(super) fn new(bytes: &'a [u8], position: usize) -> Self {
        let end = position + WORD_BITS as usize;
        Self { bytes, word: word_at(bytes, position), left: WORD_BITS, end }
    }

    #[inline]
    pub(super) fn position(&self) -> usize {
        self.end - self.left as usize
    }

    #[inline]
    pub(super) fn remaining(&self) -> usize {
        (self.bytes.len() * 8).saturating_sub(self.position())
    }

    pub(super) fn align(&mut self) {
        *self = Self::new(self.bytes, self.position().next_multiple_of(32));
    }

    /// The next `width` bits and some more, without moving on.
    #[inline]
    fn peek(&mut self, width: u32) -> u64 {
        if self.left < width {
            *self = Self::new(self.bytes, self.position());
        }
        self.word
    }

    #[inline]
    fn skip(&mut self, width: u32) {
        self.word >>= width;
        self.left -= width;
    }

    /// Up to 32 bits.
    #[inline]
    pub(super) fn fixed(&mut self, width: u32) -> u64 {
        let word = self.peek(width);
        self.skip(width);
        word & ((1 << width) - 1)
    }

    /// Fills `fields` with numbers of `WIDTH` bits, of which `BATCH` fit into a word.
    #[inline(always)]
    pub(super) fn fill<const WIDTH: u32, const BATCH: usize>(
        &mut self,
        fields: &mut [u64],
        decode: impl Fn(u64) -> u64,
    ) {
        const { assert!(WIDTH * BATCH as u32 <= WORD_BITS) };
        let mut fill = |batch: &mut [u64]| {
            let mut word = self.peek(WORD_BITS);
            self.skip(WIDTH * batch.len() as u32);
            for field in batch {
                *field = decode(word & ((1 << WIDTH) - 1));
                word >>= WIDTH;
            }
        };
        let (batches, rest) = fields.as_chunks_mut::<BATCH>();
        for batch in batches {
            fill(batch);
        }
        fill(rest);
    }

    /// A VBR number, in chunks of `width` bits (at most 16). The high bit of a chunk says that more follow.
    #[inline(always)]
    pub(super) fn vbr(&mut self, width: u32) -> u64 {
        let (word, more) = (self.peek(2 * width), 1 << (width - 1));
        if word & more == 0 {
            self.skip(width);
            return word & (more - 1);
        }
        let value = word & (more - 1) | word >> 1 & (more - 1) << (width - 1);
        self.skip(2 * width);
        if word & more << width == 0 { value } else { self.more_chunks(value, 2, width) }
    }

    /// Fills `fields` with VBR6 numbers.
    #[inline(always)]
    pub(super) fn fill_vbr6(&mut self, mut fields: &mut [u64]) {
        /// The lowest bit of each of four pairs of chunks.
        const PAIRS: u64 = 0x001_001_001_001;
        if fields.len() > 4 {
            // Text often follows a number.
            fields[0] = self.vbr(6);
            fields = &mut fields[1..];
            // Letters take two chunks each, and small numbers one. Decode four at a time while there are only those.
            while fields.len() >= 4 {
                let word = self.peek(48);
                let (four, bits) = if word & (0x820 * PAIRS) == 0x020 * PAIRS {
                    let joined = word & (0x01F * PAIRS) | word >> 1 & (0x3E0 * PAIRS);
                    ([0, 12, 24, 36].map(|shift| joined >> shift & 0x3FF), 48)
                } else if word & 0x82_0820 == 0 {
                    ([0, 6, 12, 18].map(|shift| word >> shift & 0x1F), 24)
                } else {
                    break;
                };
                self.skip(bits);
                fields[..4].copy_from_slice(&four);
                fields = &mut fields[4..];
            }
        }
        for field in fields {
            *field = self.vbr(6);
        }
    }

    /// Adds to `value`, which has `chunks` chunks. What does not fit into 64 bits is dropped.
    #[inline(always)]
    pub(super) fn more_chunks(&mut self, mut value: u64, chunks: u32, width: u32) -> u64 {
        let (more, mut shift) = (1 << (width - 1), chunks * (width - 1));
        loop {
            let chunk = self.fixed(width);
            value |= (chunk & (more - 1)).checked_shl(shift).unwrap_or(0);
            shift = shift.saturating_add(width - 1);
            if chunk & more == 0 {
                return value;
            }
        }
    }
}

#[cold]
#[inline(never)]
fn last_word(bytes: &[u8], start: usize) -> u64 {
    let rest = bytes.get(start..).unwrap_or_default();
    rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// The output, in whole words, and the bits that do not fill one yet.
#[derive(Default)]
pub(super) struct BitBuffer {
    words: Vec<[u8; 8]>,
    pending: u64,
    pending_bits: u32,
}

/// Adds to a [`BitBuffer`], which gets the pending bits back when this is dropped.
pub(super) struct BitWriter<'a> {
    buffer: &'a mut BitBuffer,
    pending: u64,
    pending_bits: u32,
}

impl BitBuffer {
    pub(super) fn with_capacity(bytes: usize) -> Self {
        Self { words: Vec::with_capacity(bytes / 8), ..Self::default() }
    }

    #[inline]
    pub(super) fn writer(&mut self) -> BitWriter<'_> {
        BitWriter { pending: self.pending, pending_bits: self.pending_bits, buffer: self }
    }

    /// The whole bytes so far.
    pub(super) fn len(&self) -> usize {
        self.words.len() * 8 + self.pending_bits as usize / 8
    }

    /// Fills in four aligned bytes of zeros, after which at least four more have been written.
    pub(super) fn patch(&mut self, offset: usize, value: u32) {
        self.words.as_flattened_mut()[offset..offset + 4].copy_from_slice(&value.to_le_bytes());
    }

    pub(super) fn into_bytes(mut self) -> Vec<u8> {
        let len = self.len();
        self.words.push(self.pending.to_le_bytes());
        let mut bytes = self.words.into_flattened();
        bytes.truncate(len);
        bytes
    }
}

impl Drop for BitWriter<'_> {
    #[inline]
    fn drop(&mut self) {
        (self.buffer.pending, self.buffer.pending_bits) = (self.pending, self.pending_bits);
    }
}

impl BitWriter<'_> {
    /// A value that fits in `width` bits, of which there are at most 32.
    #[inline]
    pub(super) fn fixed(&mut self, value: u64, width: u32) {
        debug_assert!(value >> width == 0, "{value} does not fit in {width} bits");
        self.pending |= value << self.pending_bits;
        self.pending_bits += width;
        if self.pending_bits >= 64 {
            self.buffer.words.push(self.pending.to_le_bytes());
            self.pending_bits -= 64;
            self.pending = value >> (width - self.pending_bits);
        }
    }

    /// A VBR number, in chunks of `width` bits (at most 16). The high bit of a chunk says that more follow.
    #[inline(always)]
    pub(super) fn vbr(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        if value < more {
            return self.fixed(value, width);
        }
        while value >= more * more {
            self.fixed(value & (more - 1) | more, width);
            value >>= width - 1;
        }
        self.fixed(value & (more - 1) | more | (value >> (width - 1)) << width, 2 * width);
    }

    pub(super) fn align(&mut self) {
        self.fixed(0, self.pending_bits.wrapping_neg() % 32);
    }
}

//! Reads the bitstream: blocks, abbreviations and records, with no regard to what they mean.

use std::ops::Range;

use dxil_core::limits;

use super::abbreviation::{self, CHAR6, Encoding};
use super::codes::{block, entry, info};
use crate::error::{Result, ensure, error};

/// A position in the input. Past the end it reads zeros, so that only whole entries need checking.
#[derive(Clone, Copy)]
struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl Bits<'_> {
    /// At least the next 57 bits.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let start = self.position / 8;
        let word = match self.bytes.get(start..start + 8) {
            Some(word) => u64::from_le_bytes(word.try_into().unwrap_or_default()),
            None => last_word(self.bytes, start),
        };
        word >> (self.position % 8)
    }

    /// Up to 32 bits.
    #[inline(always)]
    fn fixed(&mut self, width: u32) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += width as usize;
        value
    }

    /// Chunks of 2 to 32 bits. What does not fit into 64 bits is dropped.
    #[inline(always)]
    fn vbr(&mut self, width: u32) -> u64 {
        let more = 1 << (width - 1);
        let word = self.peek();
        if word & more == 0 {
            self.position += width as usize;
            return word & (more - 1);
        }
        if width <= 16 && word >> width & more == 0 {
            self.position += 2 * width as usize;
            return word & (more - 1) | (word >> width & (more - 1)) << (width - 1);
        }
        let (mut value, mut shift) = (0, 0u32);
        loop {
            let chunk = self.fixed(width);
            value |= (chunk & (more - 1)).checked_shl(shift).unwrap_or(0);
            shift = shift.saturating_add(width - 1);
            if chunk & more == 0 {
                return value;
            }
        }
    }

    #[inline(always)]
    fn scalar(&mut self, encoding: Encoding) -> u64 {
        match encoding {
            Encoding::Literal(value) => value,
            Encoding::Fixed(width) => self.fixed(width),
            Encoding::Vbr(width) => self.vbr(width),
            _ => CHAR6[self.fixed(6) as usize].into(),
        }
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    #[inline(always)]
    fn remaining(&self) -> usize {
        (self.bytes.len() * 8).saturating_sub(self.position)
    }

    /// The length of a list, each of whose items takes at least `width` bits.
    #[inline(always)]
    fn length(&mut self, chunk: u32, width: u64) -> Result<usize> {
        let len = self.vbr(chunk);
        ensure!(
            len.saturating_mul(width) <= self.remaining() as u64,
            Malformed,
            "a record of {len} fields runs past the end of the bitcode"
        );
        Ok(len as usize)
    }
}

#[cold]
fn last_word(bytes: &[u8], start: usize) -> u64 {
    bytes
        .get(start..)
        .unwrap_or_default()
        .iter()
        .rev()
        .fold(0, |word, &byte| word << 8 | u64::from(byte))
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Entry {
    /// A record with this code.
    Record(u64),
    /// The start of a block with this id, which has been entered.
    Block(u64),
}

#[derive(Clone, Copy)]
struct Scope {
    id: u64,
    width: u32,
    /// Where the block's abbreviations start in `StreamReader::active`.
    first_abbreviation: usize,
    /// Where the block ends, by its header.
    end: usize,
}

pub(super) struct StreamReader<'a> {
    bits: Bits<'a>,
    entry_start: usize,
    scope: Scope,
    outer: Vec<Scope>,
    encodings: Vec<Encoding>,
    /// The abbreviations of the open blocks, as ranges of `encodings`.
    active: Vec<Range<usize>>,
    /// Those that the info block gave to each kind of block.
    shared: [Vec<Range<usize>>; block::USE_LISTS as usize + 1],
    /// See [`spend`](Self::spend).
    budget: usize,
}

impl<'a> StreamReader<'a> {
    /// A reader that stands after the magic number.
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self {
            bits: Bits { bytes, position: 32 },
            entry_start: 0,
            scope: Scope { id: u64::MAX, width: 2, first_abbreviation: 0, end: 0 },
            outer: Vec::with_capacity(4),
            encodings: Vec::with_capacity(128),
            active: Vec::with_capacity(16),
            shared: Default::default(),
            budget: bytes
                .len()
                .saturating_mul(8)
                .saturating_add(limits::BITCODE_EXPANSION_ALLOWANCE),
        }
    }

    /// The offset of the entry that was read last.
    pub(super) fn entry_start(&self) -> u64 {
        self.entry_start as u64
    }

    /// How much of the current block is left.
    pub(super) fn block_bits(&self) -> usize {
        self.scope.end.saturating_sub(self.bits.position)
    }

    /// Accounts for work that takes no bits of input, such as literal fields or a shared list that is
    /// copied, so that a small input cannot ask for much.
    #[inline]
    pub(super) fn spend(&mut self, items: usize) -> Result<()> {
        let left = self.budget.checked_sub(items);
        self.budget = left.ok_or_else(|| {
            error!(Limit, "the bitcode describes far more than its size accounts for")
        })?;
        Ok(())
    }

    /// The next entry of the current block, or `None` at its end. A record's fields go into `fields`.
    #[inline]
    pub(super) fn next(&mut self, fields: &mut Vec<u64>) -> Result<Option<Entry>> {
        loop {
            self.entry_start = self.bits.position.min(self.bits.bytes.len() * 8);
            let entry = match self.bits.fixed(self.scope.width) {
                entry::END_BLOCK => {
                    self.leave_block()?;
                    None
                }
                entry::ENTER_BLOCK => Some(Entry::Block(self.enter_block()?)),
                entry::DEFINE_ABBREVIATION => {
                    let abbreviation = self.read_abbreviation()?;
                    self.active.push(abbreviation);
                    continue;
                }
                entry::UNABBREVIATED => Some(Entry::Record(self.read_unabbreviated(fields)?)),
                id => Some(Entry::Record(self.read_abbreviated(id, fields)?)),
            };
            ensure!(
                self.bits.position <= self.bits.bytes.len() * 8,
                Malformed,
                "the bitcode ends too early"
            );
            return Ok(entry);
        }
    }

    /// The code of the next record of a block that holds no blocks.
    pub(super) fn next_record(&mut self, fields: &mut Vec<u64>) -> Result<Option<u64>> {
        match self.next(fields)? {
            Some(Entry::Block(id)) => {
                Err(error!(Malformed, "block {id} stands where only records can"))
            }
            Some(Entry::Record(code)) => Ok(Some(code)),
            None => Ok(None),
        }
    }

    fn enter_block(&mut self) -> Result<u64> {
        let (id, width) = (self.bits.vbr(8), self.bits.vbr(4));
        self.bits.align();
        let bits = (self.bits.fixed(32) as usize).saturating_mul(32);
        ensure!(
            bits <= self.bits.remaining(),
            Malformed,
            "the bitcode ends too early, within block {id}"
        );
        let end = self.bits.position + bits;
        ensure!((2..=32).contains(&width), Malformed, "block {id} has entries of {width} bits");
        let scope = Scope { id, width: width as u32, first_abbreviation: self.active.len(), end };
        self.outer.push(std::mem::replace(&mut self.scope, scope));
        let shared = usize::try_from(id).ok().and_then(|id| self.shared.get(id));
        self.active.extend(shared.into_iter().flatten().cloned());
        self.spend(self.active.len() - scope.first_abbreviation)?;
        Ok(id)
    }

    fn leave_block(&mut self) -> Result<()> {
        self.bits.align();
        let Scope { id, end, .. } = self.scope;
        ensure!(
            self.outer.is_empty() || self.bits.position == end,
            Malformed,
            "block {id} does not end where its header says"
        );
        self.active.truncate(self.scope.first_abbreviation);
        self.scope = self.outer.pop().unwrap_or(self.scope);
        Ok(())
    }

    /// Reads the info block, whose abbreviations are for other blocks.
    pub(super) fn read_info_block(&mut self) -> Result<()> {
        debug_assert_eq!(self.scope.id, block::INFO);
        let (mut target, mut fields) = (None::<usize>, Vec::new());
        loop {
            let mut ahead = self.bits;
            if ahead.fixed(self.scope.width) == entry::DEFINE_ABBREVIATION {
                (self.entry_start, self.bits) = (self.bits.position, ahead);
                let abbreviation = self.read_abbreviation()?;
                let target =
                    target.ok_or_else(|| error!(Malformed, "an abbreviation is for no block"))?;
                self.shared
                    .get_mut(target)
                    .into_iter()
                    .for_each(|list| list.push(abbreviation.clone()));
                continue;
            }
            match self.next_record(&mut fields)? {
                Some(info::SET_BLOCK) => {
                    target = fields.first().and_then(|&id| usize::try_from(id).ok())
                }
                Some(_) => {}
                None => return Ok(()),
            }
        }
    }

    fn read_abbreviation(&mut self) -> Result<Range<usize>> {
        let start = self.encodings.len();
        for _ in 0..self.bits.length(5, 4)? {
            let encoding = self.read_encoding()?;
            self.encodings.push(encoding);
        }
        let is_list = |encoding: &Encoding| matches!(encoding, Encoding::Array | Encoding::Blob);
        let scalars = match &self.encodings[start..] {
            [
                scalars @ ..,
                Encoding::Array,
                Encoding::Fixed(_) | Encoding::Vbr(_) | Encoding::Char6,
            ]
            | [scalars @ .., Encoding::Blob]
            | scalars => scalars,
        };
        ensure!(
            !scalars.is_empty() && !scalars.iter().any(is_list),
            Malformed,
            "an abbreviation is malformed"
        );
        Ok(start..self.encodings.len())
    }

    fn read_encoding(&mut self) -> Result<Encoding> {
        if self.bits.fixed(1) == 1 {
            return Ok(Encoding::Literal(self.bits.vbr(8)));
        }
        Ok(match self.bits.fixed(3) {
            kind @ (abbreviation::FIXED | abbreviation::VBR) => match (kind, self.bits.vbr(5)) {
                (_, 0) => Encoding::Literal(0),
                (abbreviation::FIXED, width @ ..=32) => Encoding::Fixed(width as u32),
                (_, width @ 2..=32) => Encoding::Vbr(width as u32),
                (_, width) => {
                    return Err(error!(Malformed, "an abbreviation has a field of {width} bits"));
                }
            },
            abbreviation::ARRAY => Encoding::Array,
            abbreviation::SIX_BIT_CHAR => Encoding::Char6,
            abbreviation::BLOB => Encoding::Blob,
            kind => {
                return Err(error!(Malformed, "an abbreviation has the unknown encoding {kind}"));
            }
        })
    }

    #[inline]
    fn read_unabbreviated(&mut self, fields: &mut Vec<u64>) -> Result<u64> {
        let mut bits = self.bits;
        let code = bits.vbr(6);
        let len = bits.length(6, 6)?;
        fields.clear();
        fields.extend((0..len).map(|_| bits.vbr(6)));
        self.bits = bits;
        Ok(code)
    }

    #[inline]
    fn read_abbreviated(&mut self, id: u64, fields: &mut Vec<u64>) -> Result<u64> {
        let defined = &self.active[self.scope.first_abbreviation..];
        let range = defined.get((id - entry::FIRST_ABBREVIATION) as usize);
        let range =
            range.ok_or_else(|| error!(Malformed, "abbreviation {id} is not defined"))?.clone();
        self.spend(range.len())?;
        let (mut bits, encodings) = (self.bits, &self.encodings[range]);
        let code = bits.scalar(encodings[0]);
        fields.clear();
        for &encoding in &encodings[1..] {
            match encoding {
                Encoding::Array => {
                    let len = bits.length(6, 1)?;
                    match encodings[encodings.len() - 1] {
                        Encoding::Fixed(width) => {
                            fields.extend((0..len).map(|_| bits.fixed(width)))
                        }
                        item => fields.extend((0..len).map(|_| bits.scalar(item))),
                    }
                    break;
                }
                Encoding::Blob => {
                    let len = bits.length(6, 8)?;
                    bits.align();
                    fields.extend((0..len).map(|_| bits.fixed(8)));
                    bits.align();
                }
                _ => fields.push(bits.scalar(encoding)),
            }
        }
        self.bits = bits;
        Ok(code)
    }
}

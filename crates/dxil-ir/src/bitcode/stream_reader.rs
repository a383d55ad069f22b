//! Reads the bitstream: blocks, abbreviations and records, with no regard to what they mean.
//!
//! The format is described in DXC's `docs/BitCodeFormat.rst`.

use std::convert::identity;
use std::ops::Deref;

use dxil_core::Budget;
use smallvec::SmallVec;

use super::abbreviation::{self, CHAR6, Encoding};
use super::bits::{BitReader, WORD_BITS, word_at};
use super::codes::{block, entry, info};
use crate::Error;
use crate::error::{Result, bail, ensure, error};

#[derive(Clone, Copy, Debug)]
pub(super) enum Entry {
    /// A record with this code.
    Record(u64),
    /// The start of a block with this id, which has been entered.
    Block(u64),
}

/// The fields of a record, in a buffer that is reused for the next.
#[derive(Default)]
pub(super) struct Record {
    room: Vec<u64>,
    len: usize,
}

impl Record {
    /// Makes the record end `len` fields after `start`, and returns those to fill.
    #[inline]
    fn part(&mut self, start: usize, len: usize) -> &mut [u64] {
        let end = start + len;
        if self.room.len() < end {
            self.grow(end);
        }
        self.len = end;
        &mut self.room[start..end]
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        self.room.resize(len.max(96), 0);
    }
}

impl Deref for Record {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        &self.room[..self.len]
    }
}

/// How to read one field of an abbreviation. Literal, fixed and VBR fields differ only in these numbers.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Step {
    literal: u64,
    mask: u32,
    /// The bit that says that more chunks follow, if there can be any.
    more: u32,
    width: u32,
    is_char6: bool,
}

impl Step {
    fn fixed(width: u32) -> Self {
        Self { mask: ((1u64 << width) - 1) as u32, width, ..Self::default() }
    }

    fn chunks(width: u32) -> Self {
        Self { more: 1 << (width - 1), width, ..Self::fixed(width - 1) }
    }

    fn literal(literal: u64) -> Self {
        Self { literal, ..Self::default() }
    }

    /// The step for a single number.
    #[inline]
    fn of(encoding: Encoding) -> Option<Self> {
        match encoding {
            Encoding::Literal(value) => Some(Self::literal(value)),
            Encoding::Fixed(width) => Some(Self::fixed(width)),
            Encoding::Vbr(width) => Some(Self::chunks(width)),
            Encoding::Array | Encoding::Char6 => None,
        }
    }

    /// Shifts the field out of `word`.
    #[inline]
    fn take(&self, word: &mut u64) -> u64 {
        let (mut chunk, mut shift) = (*word as u32, 0);
        let mut value = u64::from(chunk & self.mask) | self.literal;
        *word >>= self.width;
        while chunk & self.more != 0 {
            (chunk, shift) = (*word as u32, shift + self.width - 1);
            value |= u64::from(chunk & self.mask) << shift;
            *word >>= self.width;
        }
        value
    }

    /// Reads the field at `position`, and moves that on.
    #[inline]
    fn read(&self, bytes: &[u8], position: &mut usize) -> u64 {
        let mut word = marked_word(bytes, *position);
        let mut value = self.take(&mut word);
        match bits_taken(word) {
            Some(bits) => *position += bits,
            None => (value, *position) = long_number(bytes, *position, self.width),
        }
        value
    }
}

/// The bits from `position` on, with a sentinel bit above them. Where that ends up tells how many were consumed.
#[inline]
fn marked_word(bytes: &[u8], position: usize) -> u64 {
    word_at(bytes, position) & ((1 << WORD_BITS) - 1) | 1 << WORD_BITS
}

/// How many bits were shifted out of a marked word, unless that is more than it had.
#[inline]
fn bits_taken(rest: u64) -> Option<usize> {
    Some((WORD_BITS - rest.checked_ilog2()?) as usize)
}

/// The next bits of a stream, which are enough for most records of a few small numbers.
pub(super) struct Word(u64);

impl Word {
    /// Decodes a number. That is right only if [`bits_taken`](Self::bits_taken) then has an answer.
    #[inline]
    pub(super) fn take(&mut self, encoding: Encoding) -> u64 {
        Step::of(encoding).map_or(0, |step| step.take(&mut self.0))
    }

    /// How many bits have been decoded, unless that is more than the word had.
    #[inline]
    pub(super) fn bits_taken(&self) -> Option<usize> {
        bits_taken(self.0)
    }
}

/// A number in chunks of `width` bits, and the position after it.
#[cold]
fn long_number(bytes: &[u8], position: usize, width: u32) -> (u64, usize) {
    let mut bits = BitReader::new(bytes, position);
    (bits.more_chunks(0, 0, width), bits.position())
}

/// A range of `StreamReader::steps` for the code and the scalar fields, which an array or a blob may follow.
#[derive(Clone, Copy)]
struct Abbreviation {
    start: u32,
    end: u32,
    tail: Tail,
    has_char6: bool,
    /// Its code, if that is fixed and only plain numbers follow, as in nearly every instruction.
    plain_code: Option<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tail {
    None,
    /// The step of its items is the one at `end`.
    Array,
    Blob,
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

const BLOCK_KINDS: usize = block::USE_LISTS as usize + 1;

pub(super) struct StreamReader<'a> {
    bytes: &'a [u8],
    /// In bits.
    position: usize,
    entry_start: usize,
    scope: Scope,
    outer: SmallVec<[Scope; 4]>,
    steps: Vec<Step>,
    /// The abbreviations of the open blocks.
    active: Vec<Abbreviation>,
    /// Those that the info block gave to each kind of block.
    shared: [Vec<Abbreviation>; BLOCK_KINDS],
    pub(super) budget: Budget,
}

/// The length of a list, each of whose items takes at least `width` bits.
#[inline(always)]
fn length(bits: &mut BitReader<'_>, chunk: u32, width: u64) -> Result<usize> {
    let len = bits.vbr(chunk);
    // A short list needs no check of its own: the end of its entry has one.
    if len < 64 || len.saturating_mul(width) <= bits.remaining() as u64 {
        Ok(len as usize)
    } else {
        Err(too_long(len))
    }
}

#[cold]
fn too_long(len: u64) -> Error {
    error!(Malformed, "a record of {len} fields runs past the end of the bitcode")
}

impl<'a> StreamReader<'a> {
    /// A reader that stands after the magic number.
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self {
            bytes,
            position: 32,
            entry_start: 0,
            scope: Scope { id: u64::MAX, width: 2, first_abbreviation: 0, end: 0 },
            outer: SmallVec::new(),
            steps: Vec::with_capacity(128),
            active: Vec::with_capacity(16),
            shared: Default::default(),
            budget: Budget::for_fields(bytes.len()),
        }
    }

    /// The bits from the next entry on.
    #[inline]
    fn bits(&self) -> BitReader<'a> {
        BitReader::new(self.bytes, self.position)
    }

    /// The next entry, to decode without reading it.
    #[inline]
    pub(super) fn peek(&self) -> Word {
        Word(marked_word(self.bytes, self.position))
    }

    /// Moves past what has been [peeked](Self::peek) at.
    #[inline]
    pub(super) fn skip(&mut self, bits: usize) {
        self.position += bits;
    }

    /// The bits of an entry's id in the current block.
    pub(super) fn id_width(&self) -> u32 {
        self.scope.width
    }

    /// Whether the abbreviation with this id has just these single fields.
    #[inline]
    pub(super) fn defines(&self, id: u64, encodings: &[Encoding]) -> bool {
        self.abbreviation(id).is_some_and(|it| {
            let steps = &self.steps[it.start as usize..it.end as usize];
            it.tail == Tail::None
                && steps.len() == encodings.len()
                && steps.iter().zip(encodings).all(|(&step, &it)| Some(step) == Step::of(it))
        })
    }

    /// The offset of the entry that was read last.
    pub(super) fn entry_start(&self) -> u64 {
        self.entry_start.min(self.bytes.len() * 8) as u64
    }

    /// How much of the current block is left.
    pub(super) fn block_bits(&self) -> usize {
        self.scope.end.saturating_sub(self.position)
    }

    /// The next entry of the current block, or `None` at its end.
    #[inline(always)]
    pub(super) fn next(&mut self, record: &mut Record) -> Result<Option<Entry>> {
        loop {
            let mut bits = self.bits();
            self.entry_start = self.position;
            let id = bits.fixed(self.scope.width);
            let code = match id {
                entry::UNABBREVIATED => {
                    let code = read_unabbreviated(&mut bits, record)?;
                    self.position = bits.position();
                    code
                }
                entry::FIRST_ABBREVIATION.. => match self.read_short(id, bits.position(), record) {
                    Some(code) => code,
                    None => self.read_abbreviated(id, bits.position(), record)?,
                },
                _ => {
                    self.position = bits.position();
                    match id {
                        entry::END_BLOCK => return self.leave_block().map(|()| None),
                        entry::ENTER_BLOCK => {
                            return self.enter_block().map(|id| Some(Entry::Block(id)));
                        }
                        _ => self
                            .read_abbreviation()
                            .map(|abbreviation| self.active.push(abbreviation))?,
                    }
                    continue;
                }
            };
            return self.check_end().map(|()| Some(Entry::Record(code)));
        }
    }

    /// Like [`next`](Self::next), where it is not worth inlining.
    #[inline(never)]
    pub(super) fn next_entry(&mut self, record: &mut Record) -> Result<Option<Entry>> {
        self.next(record)
    }

    /// The code of the next record of a block that holds no blocks.
    #[inline(never)]
    pub(super) fn next_record(&mut self, record: &mut Record) -> Result<Option<u64>> {
        self.next_record_inlined(record)
    }

    /// [`next_record`](Self::next_record), for the blocks that have the most records.
    #[inline(always)]
    pub(super) fn next_record_inlined(&mut self, record: &mut Record) -> Result<Option<u64>> {
        match self.next(record)? {
            Some(Entry::Block(id)) => {
                Err(error!(Malformed, "block {id} is inside a block that holds only records"))
            }
            Some(Entry::Record(code)) => Ok(Some(code)),
            None => Ok(None),
        }
    }

    #[inline]
    fn check_end(&self) -> Result<()> {
        ensure!(self.position <= self.bytes.len() * 8, Malformed, "the bitcode ends too early");
        Ok(())
    }

    #[inline(never)]
    fn enter_block(&mut self) -> Result<u64> {
        let mut header = self.bits();
        let (id, width) = (header.vbr(8), header.vbr(4));
        header.align();
        let bits = (header.fixed(32) as usize).saturating_mul(32);
        self.position = header.position();
        self.check_end()?;
        ensure!(
            bits <= header.remaining(),
            Malformed,
            "the bitcode ends too early, within block {id}"
        );
        ensure!((2..=32).contains(&width), Malformed, "block {id} has entries of {width} bits");
        let (first_abbreviation, end) = (self.active.len(), self.position + bits);
        let scope = Scope { id, width: width as u32, first_abbreviation, end };
        self.outer.push(std::mem::replace(&mut self.scope, scope));
        if let Some(shared) = usize::try_from(id).ok().and_then(|id| self.shared.get(id)) {
            self.active.extend_from_slice(shared);
        }
        self.budget.spend(self.active.len() - first_abbreviation)?;
        Ok(id)
    }

    #[inline(never)]
    fn leave_block(&mut self) -> Result<()> {
        self.position = self.position.next_multiple_of(32);
        self.check_end()?;
        let Scope { id, end, first_abbreviation, .. } = self.scope;
        let Some(outer) = self.outer.pop() else { return Ok(()) };
        ensure!(self.position == end, Malformed, "block {id} does not end where its header says");
        self.active.truncate(first_abbreviation);
        self.scope = outer;
        Ok(())
    }

    /// Reads the `BLOCKINFO` block, whose abbreviations are for other blocks.
    pub(super) fn read_info_block(&mut self, record: &mut Record) -> Result<()> {
        let mut target = None::<usize>;
        loop {
            let mut ahead = self.bits();
            if ahead.fixed(self.scope.width) == entry::DEFINE_ABBREVIATION {
                (self.entry_start, self.position) = (self.position, ahead.position());
                let abbreviation = self.read_abbreviation()?;
                let target = target.ok_or_else(|| {
                    error!(Malformed, "an abbreviation comes before any `SETBID` record")
                })?;
                if let Some(list) = self.shared.get_mut(target) {
                    list.reserve(8usize.saturating_sub(list.len()));
                    list.push(abbreviation);
                }
                continue;
            }
            match self.next_record(record)? {
                Some(info::SET_BLOCK) => {
                    target = record.first().and_then(|&id| usize::try_from(id).ok())
                }
                Some(_) => {}
                None => return Ok(()),
            }
        }
    }

    #[inline(never)]
    fn read_abbreviation(&mut self) -> Result<Abbreviation> {
        let (mut bits, start, mut tail) = (self.bits(), self.steps.len(), Tail::None);
        for left in (0..length(&mut bits, 5, 4)?).rev() {
            if bits.fixed(1) == 1 {
                self.steps.push(Step::literal(bits.vbr(8)));
                continue;
            }
            let step = match (bits.fixed(3), left, tail) {
                (kind @ (abbreviation::FIXED | abbreviation::VBR), ..) => match bits.vbr(5) {
                    width @ ..=32 if kind == abbreviation::FIXED || width == 0 => {
                        Step::fixed(width as u32)
                    }
                    width @ 2..=32 => Step::chunks(width as u32),
                    width => {
                        bail!(Malformed, "an abbreviation has a field of {width} bits");
                    }
                },
                (abbreviation::SIX_BIT_CHAR, ..) => Step { is_char6: true, ..Step::fixed(6) },
                (kind @ abbreviation::ARRAY, 1, _) | (kind @ abbreviation::BLOB, 0, Tail::None) => {
                    tail = if kind == abbreviation::ARRAY { Tail::Array } else { Tail::Blob };
                    continue;
                }
                (kind, ..) => {
                    bail!(
                        Malformed,
                        "an abbreviation has encoding {kind} where that is not allowed"
                    );
                }
            };
            self.steps.push(step);
        }
        self.position = bits.position();
        let (steps, item) = self.steps[start..]
            .split_at(self.steps.len() - start - usize::from(tail == Tail::Array));
        let is_whole = !steps.is_empty() && item.iter().all(|item| item.width > 0);
        ensure!(
            is_whole,
            Malformed,
            "an abbreviation has no code, or an array of items that take no bits"
        );
        let has_char6 = steps.iter().any(|step| step.is_char6);
        let is_plain = tail == Tail::None && !has_char6 && steps[0].width == 0 && steps.len() <= 8;
        let plain_code = u8::try_from(steps[0].literal).ok().filter(|_| is_plain);
        let (start, end) = (start as u32, (start + steps.len()) as u32);
        Ok(Abbreviation { start, end, tail, has_char6, plain_code })
    }

    #[inline]
    fn abbreviation(&self, id: u64) -> Option<&Abbreviation> {
        let own = self.active.get(self.scope.first_abbreviation..)?;
        own.get((id - entry::FIRST_ABBREVIATION) as usize)
    }

    /// Like [`read_abbreviated`](Self::read_abbreviated), for a plain record that fits into a word.
    #[inline(always)]
    fn read_short(&mut self, id: u64, position: usize, record: &mut Record) -> Option<u64> {
        let &Abbreviation { start, end, plain_code, .. } = self.abbreviation(id)?;
        let (code, steps) = (plain_code?, &self.steps[start as usize + 1..end as usize]);
        let mut word = marked_word(self.bytes, position);
        for (field, step) in record.part(0, steps.len()).iter_mut().zip(steps) {
            *field = step.take(&mut word);
        }
        let bits = bits_taken(word)?;
        self.budget.spend(steps.len()).ok()?;
        self.position = position + bits;
        Some(code.into())
    }

    /// Reads the record at `position`, and returns its code.
    #[inline(never)]
    fn read_abbreviated(
        &mut self,
        id: u64,
        mut position: usize,
        record: &mut Record,
    ) -> Result<u64> {
        let abbreviation = self.abbreviation(id).copied();
        let abbreviation =
            abbreviation.ok_or_else(|| error!(Malformed, "abbreviation {id} is not defined"))?;
        let (start, end) = (abbreviation.start as usize, abbreviation.end as usize);
        let [code_step, steps @ ..] = &self.steps[start..end] else {
            unreachable!("an abbreviation has a code")
        };
        self.budget.spend(steps.len())?;
        let mut code = code_step.literal;
        if code_step.width > 0 {
            code = code_step.read(self.bytes, &mut position);
        }
        let head = record.part(0, steps.len());
        for (field, step) in head.iter_mut().zip(steps) {
            *field = step.read(self.bytes, &mut position);
        }
        if abbreviation.has_char6 {
            let all = [&mut code].into_iter().chain(head).zip(&self.steps[start..]);
            for (field, _) in all.filter(|(_, step)| step.is_char6) {
                *field = char6(*field);
            }
        }
        self.position = match abbreviation.tail {
            Tail::None => position,
            Tail::Array => read_array(self.bytes, position, &self.steps[end], record)?,
            Tail::Blob => read_blob(self.bytes, position, record)?,
        };
        Ok(code)
    }
}

#[inline]
fn char6(code: u64) -> u64 {
    CHAR6[code as usize % CHAR6.len()].into()
}

#[inline(always)]
fn read_unabbreviated(bits: &mut BitReader<'_>, record: &mut Record) -> Result<u64> {
    let code = bits.vbr(6);
    let len = length(bits, 6, 6)?;
    bits.fill_vbr6(record.part(0, len));
    Ok(code)
}

/// Adds an array of `item`s to a record, and returns the position after it.
#[inline]
fn read_array(bytes: &[u8], position: usize, item: &Step, record: &mut Record) -> Result<usize> {
    let mut bits = BitReader::new(bytes, position);
    let len = length(&mut bits, 6, item.width.into())?;
    let list = record.part(record.len, len);
    match item {
        Step { is_char6: true, .. } => bits.fill::<6, 9>(list, char6),
        Step { more: 0, width: 7, .. } => bits.fill::<7, 8>(list, identity),
        Step { more: 0, width: 8, .. } => bits.fill::<8, 7>(list, identity),
        &Step { more: 0, width, .. } => list.fill_with(|| bits.fixed(width)),
        Step { width: 6, .. } => bits.fill_vbr6(list),
        _ => {
            let mut position = bits.position();
            list.fill_with(|| item.read(bytes, &mut position));
            return Ok(position);
        }
    }
    Ok(bits.position())
}

/// Adds aligned bytes to a record, and returns the position after them.
#[cold]
fn read_blob(bytes: &[u8], position: usize, record: &mut Record) -> Result<usize> {
    let mut bits = BitReader::new(bytes, position);
    let len = length(&mut bits, 6, 8)?;
    bits.align();
    record.part(record.len, len).fill_with(|| bits.fixed(8));
    Ok(bits.position().next_multiple_of(32))
}

//! Bitcode as a flat list of entries, so that a field can change without breaking the stream around it.

const MAGIC: &[u8] = b"BC\xc0\xde";
const INFO_BLOCK: u64 = 0;
const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
/// The most fields in a record: an abbreviation can describe any number in no bits.
const MAX_FIELDS: u64 = 1 << 14;

const END: u64 = 0;
const ENTER: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED: u64 = 3;
/// The width of the four built-in abbreviation IDs, which is all that a stream with no abbreviations needs.
const ID_WIDTH: u32 = 2;

#[derive(Clone)]
pub(crate) enum Entry {
    Enter(u64),
    /// The code, and then the fields.
    Record(Vec<u64>),
    End,
}

#[derive(Clone, Copy)]
enum Field {
    Literal(u64),
    Fixed(u32),
    Chunked(u32),
    Char6,
    Array,
}

struct Scope {
    id: u64,
    width: u32,
    abbreviations: Vec<Vec<Field>>,
}

pub(crate) fn decode(bitcode: &[u8]) -> Option<Vec<Entry>> {
    let mut bits = Reader { bytes: bitcode.strip_prefix(MAGIC)?, at: 0 };
    let (mut entries, mut scopes) = (Vec::new(), Vec::<Scope>::new());
    let (mut shared, mut described) = (Vec::<(u64, Vec<Field>)>::new(), 0);
    loop {
        let is_info = scopes.last().is_some_and(|scope| scope.id == INFO_BLOCK);
        let entry = match bits.fixed(scopes.last().map_or(ID_WIDTH, |scope| scope.width))? {
            END => {
                bits.align();
                scopes.pop()?;
                Entry::End
            }
            ENTER => {
                let (id, width) = (bits.chunked(8)?, bits.width(4)?);
                bits.align();
                bits.fixed(32)?;
                let own = shared.iter().filter(|it| it.0 == id).map(|it| it.1.clone());
                scopes.push(Scope { id, width, abbreviations: own.collect() });
                Entry::Enter(id)
            }
            DEFINE_ABBREVIATION => {
                let abbreviation = bits.abbreviation()?;
                match is_info {
                    true => shared.push((described, abbreviation)),
                    false => scopes.last_mut()?.abbreviations.push(abbreviation),
                }
                continue;
            }
            UNABBREVIATED => {
                let record = bits.record(&[Field::Chunked(6), Field::Array, Field::Chunked(6)])?;
                described = *record.get(1).filter(|_| is_info).unwrap_or(&described);
                Entry::Record(record)
            }
            id => Entry::Record(bits.record(scopes.last()?.abbreviations.get(id as usize - 4)?)?),
        };
        entries.push(entry);
        if scopes.is_empty() {
            return Some(entries);
        }
    }
}

/// Writes every record unabbreviated.
pub(crate) fn encode(entries: &[Entry]) -> Option<Vec<u8>> {
    let (mut bits, mut starts) = (Writer { bytes: MAGIC.to_vec(), spare: 0 }, Vec::new());
    for entry in entries {
        match entry {
            Entry::Enter(id) => {
                bits.fixed(ENTER, ID_WIDTH);
                bits.chunked(*id, 8);
                bits.chunked(ID_WIDTH.into(), 4);
                bits.align();
                bits.fixed(0, 32);
                starts.push(bits.bytes.len());
            }
            Entry::Record(record) => {
                let (code, fields) = record.split_first()?;
                bits.fixed(UNABBREVIATED, ID_WIDTH);
                for &field in [*code, fields.len() as u64].iter().chain(fields) {
                    bits.chunked(field, 6);
                }
            }
            Entry::End => {
                bits.fixed(END, ID_WIDTH);
                bits.align();
                let start = starts.pop()?;
                let words = (bits.bytes.len() - start) as u32 / 4;
                bits.bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
            }
        }
    }
    Some(bits.bytes)
}

struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Reader<'_> {
    fn fixed(&mut self, width: u32) -> Option<u64> {
        let (start, shift) = (self.at / 8, self.at % 8);
        self.at += width as usize;
        let bytes = self.bytes.get(start..self.at.div_ceil(8))?;
        let word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        Some(word >> shift & ((1 << width) - 1))
    }

    fn chunked(&mut self, width: u32) -> Option<u64> {
        let (mut value, mut shift, more) = (0, 0, 1 << width.checked_sub(1)?);
        loop {
            let chunk = self.fixed(width)?;
            value |= (chunk & !more).checked_shl(shift)?;
            if chunk & more == 0 {
                return Some(value);
            }
            shift += width - 1;
        }
    }

    fn width(&mut self, chunk: u32) -> Option<u32> {
        self.chunked(chunk).filter(|&width| width <= 32).map(|width| width as u32)
    }

    fn align(&mut self) {
        self.at = self.at.next_multiple_of(32);
    }

    fn abbreviation(&mut self) -> Option<Vec<Field>> {
        (0..self.chunked(5)?)
            .map(|_| match self.fixed(1)? {
                1 => self.chunked(8).map(Field::Literal),
                _ => match self.fixed(3)? {
                    1 => self.width(5).map(Field::Fixed),
                    2 => self.width(5).map(Field::Chunked),
                    3 => Some(Field::Array),
                    4 => Some(Field::Char6),
                    _ => None,
                },
            })
            .collect()
    }

    fn record(&mut self, abbreviation: &[Field]) -> Option<Vec<u64>> {
        let (head, item) = match abbreviation {
            [head @ .., Field::Array, item] => (head, Some(*item)),
            head => (head, None),
        };
        let mut record: Vec<_> = head.iter().map(|&it| self.field(it)).collect::<Option<_>>()?;
        if let Some(item) = item {
            for _ in 0..self.chunked(6).filter(|&len| len <= MAX_FIELDS)? {
                record.push(self.field(item)?);
            }
        }
        Some(record).filter(|it| !it.is_empty())
    }

    fn field(&mut self, field: Field) -> Option<u64> {
        match field {
            Field::Literal(value) => Some(value),
            Field::Fixed(width) => self.fixed(width),
            Field::Chunked(width) => self.chunked(width),
            Field::Char6 => Some(CHAR6[self.fixed(6)? as usize].into()),
            Field::Array => None,
        }
    }
}

struct Writer {
    bytes: Vec<u8>,
    /// The unused bits of the last byte.
    spare: u32,
}

impl Writer {
    fn fixed(&mut self, mut value: u64, mut width: u32) {
        while width > 0 {
            if self.spare == 0 {
                self.bytes.push(0);
                self.spare = 8;
            }
            let (last, taken) = (self.bytes.len() - 1, width.min(self.spare));
            self.bytes[last] |= (value << (8 - self.spare)) as u8;
            (value, width, self.spare) = (value >> taken, width - taken, self.spare - taken);
        }
    }

    fn chunked(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(value & (more - 1) | more, width);
            value >>= width - 1;
        }
        self.fixed(value, width);
    }

    fn align(&mut self) {
        self.spare = 0;
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }
}

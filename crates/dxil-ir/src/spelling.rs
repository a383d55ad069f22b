//! A text buffer that writes numbers, names and types as LLVM does, for the printer and for messages.

use std::fmt;
use std::num::NonZeroU64;
use std::ops::Range;

use dxil_core::limits;

use crate::{AddressSpace, Context, Type, TypeKind};

/// Text that is being written. It is always UTF-8, and kept as bytes so that no piece is checked alone.
///
/// Once it is past its limit it drops long strings, so a writer need only check the limit in its own loops.
pub(crate) struct Text {
    /// The text and then zeroed padding, so that a short write takes one bounds check and one store.
    bytes: Vec<u8>,
    len: usize,
    limit: usize,
}

impl Default for Text {
    /// Room for one piece of a message.
    fn default() -> Self {
        Self { bytes: Vec::new(), len: 0, limit: limits::MAX_PIECE_BYTES }
    }
}

/// Most types and operands take no more bytes than this.
const SHORT: usize = 32;

const HEX_DIGITS: &[u8; 16] = b"0123456789ABCDEF";

/// Whether a name can hold this byte with no quotes and no escape. DXC reads `$` too, but quotes it.
#[inline]
const fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_')
}

/// A set of bytes.
type Bytes = [bool; 256];

macro_rules! bytes {
    (|$byte:ident| $test:expr) => {
        &const {
            let (mut set, mut $byte) = ([false; 256], 0);
            while $byte < 128 {
                set[$byte as usize] = $test;
                $byte += 1;
            }
            set
        }
    };
}

const IN_NAMES: &Bytes = bytes!(|byte| is_name_byte(byte));
pub(crate) const IN_METADATA_NAMES: &Bytes = bytes!(|byte| is_name_byte(byte) || byte == b'$');
const IN_QUOTES: &Bytes =
    bytes!(|byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\'));

/// Whether `set` has all of `bytes`. It does not exit early, which saves a branch for each byte.
#[inline]
fn has_all(set: &Bytes, bytes: &[u8]) -> bool {
    bytes.iter().fold(true, |all, &byte| all & set[usize::from(byte)])
}

/// The digits of a number below 10^8 as little-endian text, and their count.
///
/// This is a branchless SWAR conversion: it splits the number into two groups of four digits, four of two and
/// eight of one, dividing all groups at once by multiplying with a reciprocal.
#[inline]
fn short_decimal(number: u64) -> (u64, usize) {
    let fours = (number / 10_000) | ((number % 10_000) << 32);
    let hundreds = ((fours * 10_486) >> 20) & 0x7F_0000_007F;
    let twos = hundreds | ((fours - 100 * hundreds) << 16);
    let tens = ((twos * 103) >> 10) & 0x000F_000F_000F_000F;
    let digits = tens | ((twos - 10 * tens) << 8);
    let zeros = (digits | 1 << 56).trailing_zeros() / 8;
    ((digits | u64::from_le_bytes([b'0'; 8])) >> (8 * zeros), 8 - zeros as usize)
}

/// A name such as `%12`, as up to eight bytes of little-endian text that one store writes.
///
/// For a longer one, the low byte is zero, the next is the sigil, and the rest is the number itself.
#[derive(Clone, Copy)]
pub(crate) struct Numbered(NonZeroU64);

impl Numbered {
    #[inline]
    pub(crate) fn new(sigil: u8, number: u32) -> Self {
        let (sigil, number) = (u64::from(sigil), u64::from(number));
        let word = match number {
            ..10_000_000 => short_decimal(number).0 << 8 | sigil,
            _ => number << 16 | sigil << 8,
        };
        Self(NonZeroU64::new(word).unwrap_or(NonZeroU64::MIN))
    }
}

impl Text {
    /// Appends to `start`, which does not count towards the limit, with room for `more` bytes.
    pub(crate) fn after(start: String, more: usize, limit: usize) -> Self {
        let mut bytes = start.into_bytes();
        bytes.reserve(more);
        Self { len: bytes.len(), limit: limit.saturating_add(bytes.len()), bytes }
    }

    /// The text, which is cut short and ends in `...` if it went past its limit.
    pub(crate) fn finish(mut self) -> String {
        self.bytes.truncate(self.len);
        let mut text =
            String::from_utf8(self.bytes).expect("only whole strings and ASCII are written");
        if text.len() > self.limit {
            text.replace_range(text.floor_char_boundary(self.limit).., "...");
        }
        text
    }

    #[inline]
    pub(crate) fn is_past_limit(&self) -> bool {
        self.len > self.limit
    }

    /// How many bytes of a piece of `len` to write: all, or just enough to pass the limit.
    #[inline]
    fn clip(&self, len: usize) -> usize {
        len.min(self.limit.saturating_add(1).saturating_sub(self.len))
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// Makes sure of room for `len` more bytes.
    fn reserve(&mut self, len: usize) {
        let end = self.len + len;
        if self.bytes.len() < end {
            self.bytes.resize(end + end.clamp(2 * SHORT, 1024), 0);
        }
    }

    #[cold]
    #[inline(never)]
    fn put_beyond(&mut self, bytes: &[u8]) {
        self.reserve(bytes.len());
        self.bytes[self.len..][..bytes.len()].copy_from_slice(bytes);
    }

    #[inline]
    fn put_bytes(&mut self, bytes: &[u8]) -> &mut Self {
        match self.bytes.get_mut(self.len..self.len + bytes.len()) {
            Some(room) => room.copy_from_slice(bytes),
            None => self.put_beyond(bytes),
        }
        self.len += bytes.len();
        self
    }

    #[inline]
    pub(crate) fn put(&mut self, text: &str) -> &mut Self {
        self.put_bytes(text.as_bytes())
    }

    /// Writes again what was written earlier.
    #[inline]
    pub(crate) fn repeat(&mut self, range: Range<usize>) {
        match self.bytes.get(range.start..).and_then(<[u8]>::first_chunk::<SHORT>) {
            Some(&chunk) if range.len() <= SHORT => self.put_prefix(chunk, range.len()),
            _ => self.repeat_long(range),
        }
    }

    #[inline(never)]
    fn repeat_long(&mut self, range: Range<usize>) {
        let len = self.clip(range.len());
        self.reserve(len);
        self.bytes.copy_within(range.start..range.start + len, self.len);
        self.len += len;
    }

    /// Writes the first `len` bytes of `chunk`, which must be whole characters. A copy of a fixed size needs no call.
    #[inline]
    pub(crate) fn put_prefix<const N: usize>(&mut self, chunk: [u8; N], len: usize) {
        let end = self.len + len;
        self.put_bytes(&chunk).len = end;
    }

    /// Writes the comma that goes before all but the first item of a list.
    #[inline]
    pub(crate) fn separate(&mut self, position: usize) -> &mut Self {
        if position > 0 { self.put(", ") } else { self }
    }

    #[inline]
    pub(crate) fn number(&mut self, number: impl Into<u64>) -> &mut Self {
        self.decimal(number.into())
    }

    fn decimal(&mut self, number: u64) -> &mut Self {
        if number < 10 {
            return self.put_bytes(&[b'0' + number as u8]);
        }
        if number >= 100_000_000 {
            return self.digits::<10>(number, 1);
        }
        let (text, len) = short_decimal(number);
        self.put_prefix(text.to_le_bytes(), len);
        self
    }

    #[inline]
    pub(crate) fn numbered(&mut self, Numbered(word): Numbered) {
        let bytes = word.get().to_le_bytes();
        if bytes[0] != 0 {
            return self.put_prefix(bytes, word.ilog2() as usize / 8 + 1);
        }
        self.put_bytes(&[bytes[1]]).decimal(word.get() >> 16);
    }

    pub(crate) fn signed(&mut self, number: i64) -> &mut Self {
        if number < 0 { self.put("-") } else { self }.number(number.unsigned_abs())
    }

    /// Writes a number with at least `width` digits.
    pub(crate) fn digits<const RADIX: u64>(&mut self, mut number: u64, width: usize) -> &mut Self {
        let start = self.len;
        let count = number.checked_ilog(RADIX).map_or(1, |log| log as usize + 1).max(width);
        self.put_prefix([b'0'; SHORT], count);
        for digit in self.bytes[start..self.len].iter_mut().rev() {
            *digit = HEX_DIGITS[(number % RADIX) as usize];
            number /= RADIX;
        }
        self
    }

    /// Writes the bytes that are `plain`, which must be ASCII, as they are, and the others as `\XX`.
    fn escape(&mut self, mut bytes: &[u8], plain: &Bytes) -> &mut Self {
        bytes = &bytes[..self.clip(bytes.len())];
        let is_plain = has_all(plain, bytes);
        while !is_plain && let Some(at) = bytes.iter().position(|&byte| !plain[usize::from(byte)]) {
            let [high, low] = [bytes[at] >> 4, bytes[at] & 15].map(|n| HEX_DIGITS[usize::from(n)]);
            self.put_bytes(&bytes[..at]).put_bytes(&[b'\\', high, low]);
            bytes = &bytes[at + 1..];
        }
        self.put_bytes(bytes)
    }

    /// Writes bytes between quotes, with all but printable ASCII escaped.
    pub(crate) fn quoted(&mut self, bytes: &[u8]) -> &mut Self {
        self.put("\"").escape(bytes, IN_QUOTES).put("\"")
    }

    /// Writes a name, in quotes if it needs them.
    pub(crate) fn name(&mut self, name: &[u8]) -> &mut Self {
        let name = &name[..self.clip(name.len())];
        let starts_well = name.first().is_some_and(|first| !first.is_ascii_digit());
        if !starts_well || !has_all(IN_NAMES, name) {
            return self.quoted(name);
        }
        self.put_bytes(name)
    }

    /// Writes the name of a list of nodes or of an attachment, which has escapes and no quotes.
    pub(crate) fn metadata_name(&mut self, name: &[u8]) -> &mut Self {
        match name {
            [] => self.put("<empty name> "),
            [digit @ b'0'..=b'9', rest @ ..] => {
                self.escape(&[*digit], &[false; 256]).escape(rest, IN_METADATA_NAMES)
            }
            _ => self.escape(name, IN_METADATA_NAMES),
        }
    }
}

/// A name after its sigil, in quotes if it needs them: `@main`, `%"class.Buffer<float>"`.
#[derive(Clone, Copy)]
pub(crate) struct Name<'a>(pub(crate) &'static str, pub(crate) &'a [u8]);

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Text::default();
        text.put(self.0).name(self.1);
        f.pad(&text.finish())
    }
}

impl Type {
    /// The type as text spells it, cut short after [`MAX_PIECE_BYTES`](limits::MAX_PIECE_BYTES).
    pub fn display(self, cx: &Context) -> impl fmt::Display + '_ {
        fmt::from_fn(move |f| {
            let mut text = Text::default();
            let identified = &|out: &mut Text, _, name: &[u8]| _ = out.name(name);
            TypeSpeller { cx, identified }.write(&mut text, self);
            f.pad(&text.finish())
        })
    }
}

/// Writes types.
pub(crate) struct TypeSpeller<'a> {
    pub(crate) cx: &'a Context,
    /// Writes what follows the `%` of an identified struct, given its name.
    pub(crate) identified: &'a dyn Fn(&mut Text, Type, &[u8]),
}

impl TypeSpeller<'_> {
    pub(crate) fn write(&self, out: &mut Text, ty: Type) {
        let extent = self.cx.type_extent(ty);
        match self.cx.type_kind(ty) {
            _ if out.is_past_limit() => {}
            TypeKind::Struct { name: Some(name), .. } => (self.identified)(out.put("%"), ty, name),
            // Nothing checks a type as it is made.
            _ if extent.depth > limits::MAX_NESTING || extent.size > limits::MAX_TYPE_SIZE => {
                out.put("<type past the limits>");
            }
            TypeKind::Void => _ = out.put("void"),
            TypeKind::Label => _ = out.put("label"),
            TypeKind::Metadata => _ = out.put("metadata"),
            TypeKind::Int(bits) => _ = out.put("i").number(bits),
            TypeKind::Float(16) => _ = out.put("half"),
            TypeKind::Float(32) => _ = out.put("float"),
            TypeKind::Float(_) => _ = out.put("double"),
            TypeKind::Foreign(foreign) => _ = out.put(foreign.name().unwrap_or("<unknown type>")),
            TypeKind::Pointer { pointee, space } => {
                self.write(out, pointee);
                if space != AddressSpace::DEFAULT {
                    out.put(" addrspace(").number(space.raw()).put(")");
                }
                out.put("*");
            }
            TypeKind::Array { element, len } => {
                self.write(out.put("[").number(len).put(" x "), element);
                out.put("]");
            }
            TypeKind::Vector { element, len } => {
                self.write(out.put("<").number(len).put(" x "), element);
                out.put(">");
            }
            TypeKind::Struct { fields, packed, .. } => self.write_fields(out, fields, packed),
            TypeKind::Function { result, params, variadic } => {
                self.write(out, result);
                self.write_list(out.put(" ("), params);
                if variadic {
                    out.separate(params.len()).put("...");
                }
                out.put(")");
            }
        }
    }

    pub(crate) fn write_fields(&self, out: &mut Text, fields: &[Type], packed: bool) {
        let (open, close) = if packed { ("<{", "}>") } else { ("{", "}") };
        let space = if fields.is_empty() { "" } else { " " };
        self.write_list(out.put(open).put(space), fields);
        out.put(space).put(close);
    }

    fn write_list(&self, out: &mut Text, types: &[Type]) {
        for (position, &ty) in types.iter().enumerate() {
            self.write(out.separate(position), ty);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Numbered, Text};

    #[test]
    fn numbers_are_spelled_as_rust_spells_them() {
        // Every value of each half, and both sides of each power of ten.
        let halves = (0..10_000).flat_map(|half| [half, half * 10_001]);
        let edges = (0..20).flat_map(|power| [10u64.pow(power) - 1, 10u64.pow(power)]);
        for number in halves.chain(edges) {
            let mut text = Text::default();
            text.number(number).numbered(Numbered::new(b'%', number as u32));
            assert_eq!(text.finish(), format!("{number}%{}", number as u32));
        }
    }
}

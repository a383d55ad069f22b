//! Abbreviations: how the fields of a record are packed into bits.

/// How one field is stored. The first field of an abbreviation is the record's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    /// Always this value, in no bits.
    Literal(u64),
    /// This many bits.
    Fixed(u32),
    /// Chunks of this many bits, the highest of which says that more follow.
    Vbr(u32),
    /// A length, and then all the remaining fields in the next encoding.
    Array,
    /// One of [`CHAR6`], in six bits.
    Char6,
}

/// The numbers of the encodings in the definition of an abbreviation.
pub(super) const FIXED: u64 = 1;
pub(super) const VBR: u64 = 2;
pub(super) const ARRAY: u64 = 3;
pub(super) const SIX_BIT_CHAR: u64 = 4;
/// A length, and then aligned bytes. It is read, and never written.
pub(super) const BLOB: u64 = 5;

pub(super) const CHAR6: &[u8; 64] =
    b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// The position of each byte in [`CHAR6`], or `u8::MAX`.
pub(super) const CHAR6_CODES: [u8; 256] = {
    let mut codes = [u8::MAX; 256];
    let mut code = 0;
    while code < CHAR6.len() {
        codes[CHAR6[code] as usize] = code as u8;
        code += 1;
    }
    codes
};

pub(super) fn is_char6(text: &[u8]) -> bool {
    text.iter().all(|&byte| CHAR6_CODES[usize::from(byte)] != u8::MAX)
}

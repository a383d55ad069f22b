//! Checked little-endian reading and writing, at any alignment.

use crate::error::{Error, ErrorKind, Result};

/// A cursor over a named region of the input, whose errors carry their place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reader<'a> {
    rest: &'a [u8],
    offset: usize,
    name: &'static str,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(bytes: &'a [u8], name: &'static str) -> Self {
        Self { rest: bytes, offset: 0, name }
    }

    pub(crate) fn offset(&self) -> usize {
        self.offset
    }

    pub(crate) fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub(crate) fn error(&self, kind: ErrorKind, message: impl Into<String>) -> Error {
        Error::new(kind, message).at(self.offset)
    }

    /// Splits off the next `len` bytes as a region of their own.
    pub(crate) fn take(&mut self, len: usize, name: &'static str) -> Result<Self> {
        let Some((taken, rest)) = self.rest.split_at_checked(len) else {
            let (region, left) = (self.name, self.rest.len());
            let message =
                format!("{region} is cut short: {name} needs {len} bytes, but {left} are left");
            return Err(self.error(ErrorKind::Truncated, message));
        };
        let region = Self { rest: taken, offset: self.offset, name };
        (self.rest, self.offset) = (rest, self.offset + len);
        Ok(region)
    }

    /// A cursor `distance` bytes further on.
    pub(crate) fn ahead(mut self, distance: usize) -> Result<Self> {
        if distance > self.rest.len() {
            let message = format!("the offset {distance} is outside {}", self.name);
            return Err(self.error(ErrorKind::Malformed, message));
        }
        (self.rest, self.offset) = (&self.rest[distance..], self.offset + distance);
        Ok(self)
    }

    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        bytes.copy_from_slice(self.take(N, "a field")?.rest);
        Ok(bytes)
    }

    pub(crate) fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub(crate) fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    /// A 32-bit size, count or offset.
    pub(crate) fn size(&mut self) -> Result<usize> {
        Ok(self.u32()? as usize)
    }
}

/// Appending the format's fields to a buffer.
pub(crate) trait Put {
    fn put_words(&mut self, words: &[u32]);

    /// Pads with zeros to a multiple of four bytes.
    fn align(&mut self);
}

impl Put for Vec<u8> {
    fn put_words(&mut self, words: &[u32]) {
        self.extend(words.iter().flat_map(|word| word.to_le_bytes()));
    }

    fn align(&mut self) {
        self.resize(self.len().next_multiple_of(4), 0);
    }
}

/// Converts `value` to the type of the field that will hold it.
pub(crate) fn fit<T: TryFrom<V>, V: Copy + std::fmt::Display>(value: V, what: &str) -> Result<T> {
    T::try_from(value).map_err(|_| too_large(value, what))
}

/// Checks that `value` fits a field of `width` bits.
pub(crate) fn fit_bits(value: u32, width: u32, what: &str) -> Result<u32> {
    if value >> width == 0 { Ok(value) } else { Err(too_large(value, what)) }
}

fn too_large(value: impl std::fmt::Display, what: &str) -> Error {
    Error::new(
        ErrorKind::Unrepresentable,
        format!("{what} is {value}, which is too large for its field"),
    )
}

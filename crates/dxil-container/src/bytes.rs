//! Checked little-endian reading and writing, at any alignment.

use std::ffi::CStr;

use dxil_core::{Budget, Escaped};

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

    pub(crate) fn malformed(&self, message: impl Into<String>) -> Error {
        self.error(ErrorKind::Malformed, message)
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
            return Err(self.malformed(message));
        }
        (self.rest, self.offset) = (&self.rest[distance..], self.offset + distance);
        Ok(self)
    }

    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        bytes.copy_from_slice(self.take(N, "a field")?.rest);
        Ok(bytes)
    }

    /// Fails if any bytes are left.
    pub(crate) fn expect_end(&self) -> Result<()> {
        if !self.rest.is_empty() {
            let message = format!("{} has {} bytes left over", self.name, self.rest.len());
            return Err(self.malformed(message));
        }
        Ok(())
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

    /// The size of the records that follow, which must have room for `least` bytes.
    pub(crate) fn record_size(&mut self, least: usize) -> Result<usize> {
        let (field, size) = (*self, self.size()?);
        if size < least {
            let message = format!("a record has {size} bytes, but needs {least}");
            return Err(field.malformed(message));
        }
        Ok(size)
    }

    /// A count, and then that many items of `item_size` bytes.
    pub(crate) fn counted(&mut self, item_size: usize, name: &'static str) -> Result<Self> {
        let count = self.size()?;
        self.take(count.saturating_mul(item_size), name)
    }

    pub(crate) fn words(&mut self, count: usize, name: &'static str) -> Result<Vec<u32>> {
        let (words, _) = self.take(count.saturating_mul(4), name)?.rest.as_chunks();
        Ok(words.iter().copied().map(u32::from_le_bytes).collect())
    }

    /// UTF-8 text up to a NUL, which is skipped.
    pub(crate) fn string(&mut self) -> Result<&'a str> {
        let malformed = |fault| self.malformed(format!("a string in {} {fault}", self.name));
        let string = CStr::from_bytes_until_nul(self.rest).map_err(|_| malformed("has no end"))?;
        let string = string.to_str().map_err(|_| malformed("is not UTF-8"))?;
        self.take(string.len() + 1, "a string")?;
        Ok(string)
    }

    /// The string at `offset` in this string table. Many offsets may share one, so it is charged to `budget`.
    pub(crate) fn string_at(self, offset: u32, budget: &mut Budget) -> Result<&'a str> {
        let mut place = self.ahead(offset as usize)?;
        let string = place.string()?;
        place.spend(budget, size_of::<String>() + string.len())?;
        Ok(string)
    }

    /// Charges `bytes` to `budget`, with an error at this cursor if it runs out.
    pub(crate) fn spend(&self, budget: &mut Budget, bytes: usize) -> Result<()> {
        budget.spend(bytes).map_err(|error| self.error(ErrorKind::Limit, error.to_string()))
    }
}

/// Appending the format's fields to a buffer.
pub(crate) trait Put {
    fn put_words(&mut self, words: &[u32]);

    fn put_size(&mut self, size: usize) -> Result<()>;

    /// Appends `string` and a NUL, and returns where it starts.
    fn put_string(&mut self, string: &str) -> Result<u32>;

    /// Pads with zeros to a multiple of four bytes.
    fn align(&mut self);
}

impl Put for Vec<u8> {
    fn put_words(&mut self, words: &[u32]) {
        for word in words {
            self.extend_from_slice(&word.to_le_bytes());
        }
    }

    fn put_size(&mut self, size: usize) -> Result<()> {
        self.put_words(&[fit(size, "a size")?]);
        Ok(())
    }

    fn put_string(&mut self, string: &str) -> Result<u32> {
        if string.contains('\0') {
            let message = format!("the name `{}` holds a NUL", Escaped(string));
            return Err(Error::new(ErrorKind::Unrepresentable, message));
        }
        let offset = fit(self.len(), "the size of a string table")?;
        self.reserve(string.len() + 1);
        self.extend_from_slice(string.as_bytes());
        self.push(0);
        Ok(offset)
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
    if u64::from(value) >> width == 0 { Ok(value) } else { Err(too_large(value, what)) }
}

#[cold]
pub(crate) fn too_large(value: impl std::fmt::Display, what: &str) -> Error {
    let message = format!("{what} is {value}, which is too large for its field");
    Error::new(ErrorKind::Unrepresentable, message)
}

//! The parts that say where a shader came from: `VERS` and `ILDN`.

use crate::bytes::{Put, Reader, fit};
use crate::error::Result;

/// The `VERS` part: the compiler that made a library. DXC writes it from validator version 1.8.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CompilerVersion {
    /// The major version.
    pub major: u16,
    /// The minor version.
    pub minor: u16,
    /// DXC's version flags: 1 for a debug build, 2 for an internal one.
    pub flags: u32,
    /// The number of commits behind the build.
    pub commit_count: u32,
    /// The commit that was built.
    pub commit: String,
    /// Any other text on the version.
    pub custom: String,
}

impl CompilerVersion {
    /// Reads the part.
    ///
    /// # Errors
    ///
    /// If it is cut short, or a string is not UTF-8.
    pub fn parse(data: &[u8]) -> Result<Self> {
        Ok(Self::read(&mut Reader::new(data, "the compiler version"))?.0)
    }

    /// Like [`parse`](Self::parse), as strict as Microsoft's validator.
    ///
    /// # Errors
    ///
    /// As for that, or if the part has more than two strings and the zeros that pad it to four bytes.
    pub fn parse_exact(data: &[u8]) -> Result<Self> {
        let mut part = Reader::new(data, "the compiler version");
        let (version, more_strings) = Self::read(&mut part)?;
        more_strings.expect_end()?;
        let padding = part.offset().next_multiple_of(4) - part.offset();
        let padding = part.take(padding, "the padding")?;
        if padding.rest().iter().any(|&byte| byte != 0) {
            return Err(padding.malformed("the padding is not zeros"));
        }
        part.expect_end().map(|()| version)
    }

    /// Also gives what is left of the list of strings.
    fn read<'a>(part: &mut Reader<'a>) -> Result<(Self, Reader<'a>)> {
        let (major, minor, flags, commit_count) =
            (part.u16()?, part.u16()?, part.u32()?, part.u32()?);
        let mut strings = part.counted(1, "the list of strings")?;
        let mut next = || {
            if strings.rest().is_empty() {
                Ok(String::new())
            } else {
                strings.string().map(str::to_owned)
            }
        };
        Ok((Self { major, minor, flags, commit_count, commit: next()?, custom: next()? }, strings))
    }

    /// Writes the part.
    ///
    /// # Errors
    ///
    /// If a string holds a NUL.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut out = [self.major.to_le_bytes(), self.minor.to_le_bytes()].concat();
        out.put_words(&[self.flags, self.commit_count]);
        out.put_size(self.commit.len() + 1 + self.custom.len() + 1)?;
        out.put_string(&self.commit)?;
        out.put_string(&self.custom)?;
        out.align();
        Ok(out)
    }
}

/// The `ILDN` part: the name of the file that holds a shader's debug info.
///
/// DXC's default is the shader's hash followed by `.pdb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DebugName<'a>(&'a str);

impl<'a> DebugName<'a> {
    /// Wraps a file name.
    pub fn new(name: &'a str) -> Self {
        Self(name)
    }

    /// The file name.
    pub fn as_str(self) -> &'a str {
        self.0
    }

    /// Reads the part.
    ///
    /// # Errors
    ///
    /// If it is cut short, or the name is not UTF-8.
    pub fn parse(data: &'a [u8]) -> Result<Self> {
        let mut part = Reader::new(data, "the part");
        let (_reserved, len) = (part.u16()?, part.u16()?);
        part.take(usize::from(len) + 1, "the debug name")?.string().map(Self)
    }

    /// Writes the part.
    ///
    /// # Errors
    ///
    /// If the name holds a NUL or is longer than 65,535 bytes.
    pub fn to_bytes(self) -> Result<Vec<u8>> {
        let len: u16 = fit(self.0.len(), "the length of the debug name")?;
        let mut out = [[0; 2], len.to_le_bytes()].concat();
        out.put_string(self.0)?;
        out.align();
        Ok(out)
    }
}

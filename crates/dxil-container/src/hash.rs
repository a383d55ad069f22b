//! The `HASH` part, by which debuggers and caches know a shader.

use md5::{Digest as _, Md5};

use crate::Digest;
use crate::bytes::Reader;
use crate::error::Result;

const INCLUDES_SOURCE: u32 = 1;

/// The `HASH` part: a plain MD5 of bitcode. DXC writes it from validator version 1.5.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShaderHash {
    flags: u32,
    digest: Digest,
}

impl ShaderHash {
    /// The usual hash: that of the `DXIL` part's bitcode.
    pub fn of_bitcode(bitcode: &[u8]) -> Self {
        Self { flags: 0, digest: Digest::from_bytes(Md5::digest(bitcode).into()) }
    }

    /// The hash that DXC's `-Zss` asks for: that of the bitcode with its debug info and source.
    pub fn of_debug_bitcode(bitcode: &[u8]) -> Self {
        Self { flags: INCLUDES_SOURCE, ..Self::of_bitcode(bitcode) }
    }

    /// Reads the part.
    ///
    /// # Errors
    ///
    /// If it is cut short.
    pub fn parse(data: &[u8]) -> Result<Self> {
        let mut part = Reader::new(data, "the shader hash");
        Ok(Self { flags: part.u32()?, digest: Digest::from_bytes(part.array()?) })
    }

    /// Writes the part.
    pub fn to_bytes(self) -> Vec<u8> {
        [&self.flags.to_le_bytes()[..], &self.digest.to_bytes()].concat()
    }

    /// The hash itself.
    pub fn digest(self) -> Digest {
        self.digest
    }

    /// Whether the hash is that of the bitcode with debug info, not of the `DXIL` part's.
    pub fn includes_source(self) -> bool {
        self.flags & INCLUDES_SOURCE != 0
    }
}

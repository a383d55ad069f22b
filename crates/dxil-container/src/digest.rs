//! The digest in a container's header, which Direct3D checks before it loads a shader. Writing it is called
//! signing.
//!
//! Follows `ComputeHashRetail` in DXC's `lib/DxilHash/DxilHash.cpp`.

use std::{fmt, ops::Range};

use md5::block_api::compress;

use crate::Container;
use crate::error::Result;

/// Where the digest is in the header. It covers all that follows it.
const FIELD: Range<usize> = 4..20;
const MD5_START: [u32; 4] = [0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476];
const BLOCK_SIZE: usize = 64;

/// A 128-bit checksum. It prints as 32 hexadecimal digits.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Digest([u8; 16]);

/// Whether the digest in a container's header matches the contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DigestStatus {
    /// It matches.
    Valid,
    /// It does not match: the container changed after it was signed.
    Wrong,
    /// It is [`Digest::UNSIGNED`].
    Unsigned,
    /// It is [`Digest::BYPASS`].
    Bypass,
    /// It is [`Digest::PREVIEW_BYPASS`].
    PreviewBypass,
}

impl Digest {
    /// The digest of a container that was never signed.
    pub const UNSIGNED: Self = Self([0; 16]);
    /// Asks a recent Direct3D runtime to load the shader without checking the digest.
    pub const BYPASS: Self = Self([1; 16]);
    /// Like [`BYPASS`](Self::BYPASS), but only where experimental shader models are enabled.
    pub const PREVIEW_BYPASS: Self = Self([2; 16]);

    /// Wraps the bytes as they are stored.
    pub const fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(bytes)
    }

    /// The bytes as they are stored.
    pub const fn to_bytes(self) -> [u8; 16] {
        self.0
    }

    /// Whether it is one of the three constants, which say nothing about the contents.
    pub fn is_placeholder(self) -> bool {
        matches!(self, Self::UNSIGNED | Self::BYPASS | Self::PREVIEW_BYPASS)
    }

    /// MD5 with nonstandard padding: the last block has the length in its first and last words.
    pub(crate) fn of_container(container: &[u8]) -> Self {
        let covered = &container[FIELD.end..];
        let (blocks, tail) = covered.as_chunks::<BLOCK_SIZE>();
        let mut state = MD5_START;
        compress(&mut state, blocks);

        let copy_tail = |to: &mut [u8]| {
            to[..tail.len()].copy_from_slice(tail);
            to[tail.len()] = 0x80;
        };
        let mut last = [0; BLOCK_SIZE];
        if tail.len() < BLOCK_SIZE - 8 {
            copy_tail(&mut last[4..]);
        } else {
            let mut block = [0; BLOCK_SIZE];
            copy_tail(&mut block);
            compress(&mut state, &[block]);
        }
        let len = covered.len() as u32;
        last[..4].copy_from_slice(&(len << 3).to_le_bytes());
        last[BLOCK_SIZE - 4..].copy_from_slice(&(len << 1 | 1).to_le_bytes());
        compress(&mut state, &[last]);
        Self(std::array::from_fn(|i| state[i / 4].to_le_bytes()[i % 4]))
    }

    pub(crate) fn store(self, container: &mut [u8]) {
        container[FIELD].copy_from_slice(&self.0);
    }

    pub(crate) fn status(self, container: &[u8]) -> DigestStatus {
        match self {
            Self::UNSIGNED => DigestStatus::Unsigned,
            Self::BYPASS => DigestStatus::Bypass,
            Self::PREVIEW_BYPASS => DigestStatus::PreviewBypass,
            _ if self == Self::of_container(container) => DigestStatus::Valid,
            _ => DigestStatus::Wrong,
        }
    }
}

/// Signs a container in place, changing nothing but its digest. The shader is not validated:
/// `dxil::sign` does that first.
///
/// # Errors
///
/// As for [`Container::parse`]; the bytes are then left as they were.
pub fn sign(bytes: &mut [u8]) -> Result<Digest> {
    let digest = Digest::of_container(Container::parse(bytes)?.as_bytes());
    digest.store(bytes);
    Ok(digest)
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for DigestStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Valid => "valid",
            Self::Wrong => "wrong",
            Self::Unsigned => "unsigned",
            Self::Bypass => "bypass",
            Self::PreviewBypass => "preview bypass",
        })
    }
}

//! Opcodes, and finding an op's facts from its opcode or its name.

use std::fmt;

use crate::OpInfo;
use crate::generated::facts::OPS;

/// An opcode: the first operand of every `dx.op` call.
///
/// Each stable op has a constant. Experimental ones may still change, so they are reached through
/// [`from_name`](Self::from_name).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Op(u32);

impl Op {
    /// The bit that marks an opcode as experimental.
    const EXPERIMENTAL: u32 = 1 << 31;

    /// Wraps an opcode, known or not.
    pub const fn from_raw(opcode: u32) -> Self {
        Self(opcode)
    }

    /// The opcode.
    pub const fn raw(self) -> u32 {
        self.0
    }

    /// The op that DXC calls `name`, such as `LoadInput`.
    pub fn from_name(name: &str) -> Option<Self> {
        OPS.iter().find(|info| info.name() == name).map(OpInfo::op)
    }

    /// The op's facts, or `None` for an opcode that is reserved or that this release does not know.
    #[inline]
    pub fn info(self) -> Option<&'static OpInfo> {
        // Up to the first reserved opcode, which covers the common ops, an opcode is its own index.
        match OPS.get(self.0 as usize) {
            Some(info) if info.op() == self => Some(info),
            _ => OPS.binary_search_by_key(&self, OpInfo::op).ok().map(|index| &OPS[index]),
        }
    }

    /// DXC's name for the op, or `None` where [`info`](Self::info) is.
    pub fn name(self) -> Option<&'static str> {
        self.info().map(OpInfo::name)
    }

    /// Whether the opcode lies in the range that is kept for ops that are not final.
    pub const fn is_experimental(self) -> bool {
        self.0 & Self::EXPERIMENTAL != 0
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.pad(name),
            None => f.pad(&format!("Op({})", self.0)),
        }
    }
}

impl fmt::Debug for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

//! Sets of shader stages.

use std::{fmt, ops};

use dxil_core::ShaderKind;

/// A set of shader kinds. [`ShaderKind::LIBRARY`] stands for a library function that is no entry point.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stages(u32);

impl Stages {
    /// Every known kind.
    pub const ALL: Self = Self::of(ShaderKind::KNOWN);

    /// The set of `kinds`.
    pub const fn of(mut kinds: &[ShaderKind]) -> Self {
        let mut bits = 0;
        while let [kind, rest @ ..] = kinds {
            bits |= Self::bit(*kind);
            kinds = rest;
        }
        Self(bits)
    }

    const fn bit(kind: ShaderKind) -> u32 {
        1u32.unbounded_shl(kind.raw())
    }

    /// Whether `kind` is in the set.
    pub const fn contains(self, kind: ShaderKind) -> bool {
        self.0 & Self::bit(kind) != 0
    }

    /// The set as a mask in which a kind's number is its bit, as the RDAT part stores it.
    pub const fn bits(self) -> u32 {
        self.0
    }

    /// The known kinds in the set, by rising number.
    pub fn iter(self) -> impl Iterator<Item = ShaderKind> {
        ShaderKind::KNOWN.iter().copied().filter(move |kind| self.contains(*kind))
    }
}

impl ops::BitAnd for Stages {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl ops::Sub for Stages {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl fmt::Debug for Stages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

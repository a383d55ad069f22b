//! The bits behind every handle: an index, and a tag of the context or body that owns it.

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, Ordering};

const INDEX_BITS: u32 = 26;
const OWNER_BITS: u32 = 3;
/// An id takes this many bits, which leaves a [`Value`](crate::Value) room for its tag.
pub(crate) const ID_BITS: u32 = INDEX_BITS + OWNER_BITS;

/// A position in a pool of operands or of names' bytes, which records keep in 32 bits.
#[inline]
pub(crate) fn pool_offset(position: usize) -> u32 {
    u32::try_from(position).expect("a function has run out of room for operands or names")
}

/// Marks the handles of one context or body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Owner(Id);

impl Owner {
    pub(crate) fn fresh() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        let number = NEXT.fetch_add(1, Ordering::Relaxed) % ((1 << OWNER_BITS) - 1) + 1;
        Self(Id::from_bits(number << INDEX_BITS))
    }

    #[inline]
    pub(crate) fn id(self, index: usize) -> Id {
        assert!(index < 1 << INDEX_BITS, "a context or a function has run out of handles");
        self.0.with(index as u32)
    }

    /// The index of one of our ids. Another owner's id gives one that fails any bounds check.
    #[inline]
    pub(crate) fn index(self, id: Id) -> usize {
        (id.bits() ^ self.0.bits()) as usize
    }
}

/// An owner and an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Id(NonZeroU32);

impl Id {
    /// An id that no owner hands out.
    const UNOWNED: Self = Self(NonZeroU32::MIN);
    /// An id with the index 0, for a table that hands out none with that.
    pub(crate) const FIRST: Self = Self(NonZeroU32::new(1 << INDEX_BITS).unwrap());

    #[inline]
    pub(crate) fn from_bits(bits: u32) -> Self {
        NonZeroU32::new(bits).map_or(Self::UNOWNED, Self)
    }

    /// This id with some more bits set.
    #[inline]
    pub(crate) fn with(self, bits: u32) -> Self {
        Self(self.0 | bits)
    }

    #[inline]
    pub(crate) fn bits(self) -> u32 {
        self.0.get()
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        (self.bits() & ((1 << INDEX_BITS) - 1)) as usize
    }
}

pub(crate) mod sealed {
    pub trait Indexed: Copy {
        /// Whether a body hands these out, and not a context.
        const IS_LOCAL: bool;

        fn index(self) -> usize;
    }
}

/// A key of a [`HandleMap`](crate::HandleMap).
pub trait Handle: sealed::Indexed {}

macro_rules! handle {
    ($(#[$meta:meta])* $name:ident) => {
        handle! { $(#[$meta])* $name, is_local: false }
    };
    ($(#[$meta:meta])* $name:ident, is_local: $is_local:literal) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) $crate::handle::Id);

        impl $crate::handle::sealed::Indexed for $name {
            const IS_LOCAL: bool = $is_local;

            #[inline]
            fn index(self) -> usize {
                self.0.index()
            }
        }

        impl $crate::handle::Handle for $name {}

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}({})", stringify!($name), self.0.index())
            }
        }
    };
}
pub(crate) use handle;

//! The enums and flags that operands hold.

use dxil_core::{ResourceClass, wire_enum};

wire_enum! {
    /// How `AtomicBinOp` combines its value with the one in memory.
    pub struct AtomicOpKind(u32) {
        ADD = 0 => "Add",
        AND = 1 => "And",
        OR = 2 => "Or",
        XOR = 3 => "Xor",
        IMIN = 4 => "IMin",
        IMAX = 5 => "IMax",
        UMIN = 6 => "UMin",
        UMAX = 7 => "UMax",
        EXCHANGE = 8 => "Exchange",
    }
}

wire_enum! {
    /// How `WaveActiveOp` and `WavePrefixOp` combine lanes.
    pub struct WaveOpKind(u8) {
        SUM = 0 => "Sum",
        PRODUCT = 1 => "Product",
        MIN = 2 => "Min",
        MAX = 3 => "Max",
    }
}

wire_enum! {
    /// Whether a wave operation takes its integers as signed. Floats use `SIGNED`.
    pub struct SignedOpKind(u8) {
        SIGNED = 0 => "Signed",
        UNSIGNED = 1 => "Unsigned",
    }
}

wire_enum! {
    /// How `WaveActiveBit` combines lanes.
    pub struct WaveBitOpKind(u8) {
        AND = 0 => "And",
        OR = 1 => "Or",
        XOR = 2 => "Xor",
    }
}

wire_enum! {
    /// How `WaveMultiPrefixOp` combines lanes.
    pub struct WaveMultiPrefixOpKind(u8) {
        SUM = 0 => "Sum",
        AND = 1 => "And",
        OR = 2 => "Or",
        XOR = 3 => "Xor",
        PRODUCT = 4 => "Product",
    }
}

wire_enum! {
    /// The neighbour that `QuadOp` reads.
    pub struct QuadOpKind(u8) {
        READ_ACROSS_X = 0 => "ReadAcrossX",
        READ_ACROSS_Y = 1 => "ReadAcrossY",
        READ_ACROSS_DIAGONAL = 2 => "ReadAcrossDiagonal",
    }
}

wire_enum! {
    /// What `QuadVote` asks of the quad.
    pub struct QuadVoteOpKind(u8) {
        ANY = 0 => "Any",
        ALL = 1 => "All",
    }
}

wire_enum! {
    /// How `Pack4x8` narrows each integer to a byte.
    pub struct PackMode(u8) {
        TRUNCATE = 0 => "Trunc",
        UNSIGNED_CLAMP = 1 => "UClamp",
        SIGNED_CLAMP = 2 => "SClamp",
    }
}

wire_enum! {
    /// How `Unpack4x8` widens each byte.
    pub struct UnpackMode(u8) {
        UNSIGNED = 0 => "Unsigned",
        SIGNED = 1 => "Signed",
    }
}

bitflags::bitflags! {
    /// What `Barrier` waits for and orders.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct BarrierMode: u32 {
        /// Waits for every thread of the group.
        const SYNC_THREAD_GROUP = 1;
        /// Orders UAV accesses for the whole device.
        const UAV_FENCE_GLOBAL = 2;
        /// Orders UAV accesses for the group.
        const UAV_FENCE_THREAD_GROUP = 4;
        /// Orders groupshared accesses.
        const GROUP_SHARED_FENCE = 8;
    }

    /// The memory that `BarrierByMemoryType` orders.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct MemoryTypes: u32 {
        /// UAVs.
        const UAV = 1;
        /// Groupshared variables.
        const GROUP_SHARED = 2;
        /// A node's input records.
        const NODE_INPUT = 4;
        /// A node's output records.
        const NODE_OUTPUT = 8;
        /// Whichever of these the stage has.
        const ALL = 15;
    }

    /// The reach of the barriers of shader model 6.8.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct BarrierSemantics: u32 {
        /// Waits for every thread of the group.
        const GROUP_SYNC = 1;
        /// Orders accesses for the group.
        const GROUP_SCOPE = 2;
        /// Orders accesses for the whole device.
        const DEVICE_SCOPE = 4;
        /// Orders accesses across shader execution reordering (shader model 6.9).
        const REORDER_SCOPE = 8;
    }

    /// How a ray is traced. Where an op takes these as a run-time value, pass `bits()`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct RayFlags: u32 {
        /// Treats all geometry as opaque.
        const FORCE_OPAQUE = 0x1;
        /// Treats no geometry as opaque.
        const FORCE_NON_OPAQUE = 0x2;
        /// Stops at the first hit, closest or not.
        const ACCEPT_FIRST_HIT_AND_END_SEARCH = 0x4;
        /// Runs no closest-hit shader.
        const SKIP_CLOSEST_HIT_SHADER = 0x8;
        /// Passes through triangles that face away.
        const CULL_BACK_FACING_TRIANGLES = 0x10;
        /// Passes through triangles that face the ray.
        const CULL_FRONT_FACING_TRIANGLES = 0x20;
        /// Passes through opaque geometry.
        const CULL_OPAQUE = 0x40;
        /// Passes through geometry that is not opaque.
        const CULL_NON_OPAQUE = 0x80;
        /// Passes through all triangles.
        const SKIP_TRIANGLES = 0x100;
        /// Passes through all procedural primitives.
        const SKIP_PROCEDURAL_PRIMITIVES = 0x200;
        /// Reads four-state opacity micromaps as two-state ones.
        const FORCE_OMM_2_STATE = 0x400;
    }

    /// Options of a ray query.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct RayQueryFlags: u32 {
        /// The scene may have opacity micromaps.
        const ALLOW_OPACITY_MICROMAPS = 1;
    }
}

/// A class as the byte that `CreateHandle` takes; one too large for that stays unknown.
pub(crate) fn class_byte(class: ResourceClass) -> u8 {
    u8::try_from(class.raw()).unwrap_or(u8::MAX)
}

macro_rules! enum_kinds {
    (enums: $($enum:ident),*; flags: $($flags:ident),*) => {
        /// Which of this crate's enums or flag sets a parameter holds.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum EnumKind {
            $(#[doc = concat!("A [`", stringify!($enum), "`].")] $enum,)*
            $(#[doc = concat!("A set of [`", stringify!($flags), "`].")] $flags,)*
        }

        impl EnumKind {
            /// Whether `value` is a known member, or holds only known flags.
            pub fn contains(self, value: u64) -> bool {
                match self {
                    $(Self::$enum => $enum::KNOWN.iter().any(|known| u64::from(known.raw()) == value),)*
                    $(Self::$flags => value & !u64::from($flags::all().bits()) == 0,)*
                }
            }

            /// The legal values, for a message.
            pub(crate) fn describe(self) -> String {
                match self {
                    $(Self::$enum => {
                        let known = $enum::KNOWN.iter().map(|known| format!("{known} ({})", known.raw()));
                        format!("one of {}", known.collect::<Vec<_>>().join(", "))
                    })*
                    $(Self::$flags => format!("{self:?} within {:#x}", $flags::all().bits()),)*
                }
            }
        }
    };
}

enum_kinds! {
    enums: ResourceClass, AtomicOpKind, WaveOpKind, SignedOpKind, WaveBitOpKind, WaveMultiPrefixOpKind,
        QuadOpKind, QuadVoteOpKind, PackMode, UnpackMode;
    flags: BarrierMode, MemoryTypes, BarrierSemantics, RayFlags, RayQueryFlags
}

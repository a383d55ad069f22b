//! The operators, predicates and flags of instructions.

/// Declares a closed set of LLVM keywords, each with its number in bitcode.
macro_rules! keywords {
    ($(#[$meta:meta])* $name:ident { $($variants:tt)* }) => {
        keywords! { $(#[$meta])* pub $name { $($variants)* } }
    };
    ($(#[$meta:meta])* $vis:vis $name:ident { $($variant:ident = $code:literal $keyword:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        $vis enum $name {
            $(#[doc = concat!("`", $keyword, "`.")] $variant,)*
        }

        #[allow(dead_code, reason = "not every set is looked up in every way")]
        impl $name {
            pub(crate) const ALL: &'static [Self] = &[$(Self::$variant),*];

            /// The keyword in text.
            $vis const fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => $keyword,)*
                }
            }

            pub(crate) fn from_keyword(keyword: &str) -> Option<Self> {
                match keyword {
                    $($keyword => Some(Self::$variant),)*
                    _ => None,
                }
            }

            #[inline]
            pub(crate) const fn code(self) -> u64 {
                match self {
                    $(Self::$variant => $code,)*
                }
            }

            pub(crate) const fn from_code(code: u64) -> Option<Self> {
                match code {
                    $($code => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.keyword())
            }
        }
    };
}
pub(crate) use keywords;

keywords! {
    /// Arithmetic on two operands of one type.
    BinaryOp {
        Add = 0 "add", Sub = 1 "sub", Mul = 2 "mul", UDiv = 3 "udiv", SDiv = 4 "sdiv", URem = 5 "urem",
        SRem = 6 "srem", Shl = 7 "shl", LShr = 8 "lshr", AShr = 9 "ashr", And = 10 "and", Or = 11 "or",
        Xor = 12 "xor", FAdd = 16 "fadd", FSub = 17 "fsub", FMul = 18 "fmul", FDiv = 20 "fdiv", FRem = 22 "frem",
    }
}

impl BinaryOp {
    /// In bitcode, a float operation has the code of the signed integer one. Our codes add this bit.
    pub(crate) const FLOAT_BIT: u64 = 16;

    /// Whether the operands are floats.
    #[inline]
    pub const fn is_float(self) -> bool {
        self.code() & Self::FLOAT_BIT != 0
    }

    /// The flags that mean something on this operation.
    pub(crate) const fn legal_flags(self) -> MathFlags {
        match self {
            Self::Add | Self::Sub | Self::Mul | Self::Shl => {
                MathFlags::NO_UNSIGNED_WRAP.union(MathFlags::NO_SIGNED_WRAP)
            }
            Self::UDiv | Self::SDiv | Self::LShr | Self::AShr => MathFlags::EXACT,
            _ if self.is_float() => MathFlags::FAST,
            _ => MathFlags::empty(),
        }
    }
}

keywords! {
    /// A conversion.
    CastOp {
        Trunc = 0 "trunc", ZExt = 1 "zext", SExt = 2 "sext", FpToUi = 3 "fptoui", FpToSi = 4 "fptosi",
        UiToFp = 5 "uitofp", SiToFp = 6 "sitofp", FpTrunc = 7 "fptrunc", FpExt = 8 "fpext",
        PtrToInt = 9 "ptrtoint", IntToPtr = 10 "inttoptr", Bitcast = 11 "bitcast",
        AddrSpaceCast = 12 "addrspacecast",
    }
}

keywords! {
    /// A comparison of integers or pointers.
    IntPredicate {
        Eq = 32 "eq", Ne = 33 "ne", Ugt = 34 "ugt", Uge = 35 "uge", Ult = 36 "ult", Ule = 37 "ule",
        Sgt = 38 "sgt", Sge = 39 "sge", Slt = 40 "slt", Sle = 41 "sle",
    }
}

keywords! {
    /// A comparison of floats. With a NaN, an ordered one (`O`) is false and an unordered one (`U`) true.
    FloatPredicate {
        False = 0 "false", Oeq = 1 "oeq", Ogt = 2 "ogt", Oge = 3 "oge", Olt = 4 "olt", Ole = 5 "ole",
        One = 6 "one", Ord = 7 "ord", Uno = 8 "uno", Ueq = 9 "ueq", Ugt = 10 "ugt", Uge = 11 "uge",
        Ult = 12 "ult", Ule = 13 "ule", Une = 14 "une", True = 15 "true",
    }
}

keywords! {
    /// The operation of an `atomicrmw`.
    AtomicOp {
        Xchg = 0 "xchg", Add = 1 "add", Sub = 2 "sub", And = 3 "and", Nand = 4 "nand", Or = 5 "or",
        Xor = 6 "xor", Max = 7 "max", Min = 8 "min", UMax = 9 "umax", UMin = 10 "umin",
    }
}

keywords! {
    /// How an atomic access is ordered with others. DXC uses only `seq_cst`.
    AtomicOrdering {
        Unordered = 1 "unordered", Monotonic = 2 "monotonic", Acquire = 3 "acquire", Release = 4 "release",
        AcqRel = 5 "acq_rel", SeqCst = 6 "seq_cst",
    }
}

keywords! {
    /// The marker of a tail call.
    TailCall { Tail = 1 "tail", MustTail = 2 "musttail", }
}

bitflags::bitflags! {
    /// What an operation may assume. A float operation that is not [fast](Self::is_fast) is HLSL's `precise`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct MathFlags: u8 {
        /// `fast`, which includes the next four.
        const FAST = 0x1f;
        /// `nnan`.
        const NO_NANS = 0x02;
        /// `ninf`.
        const NO_INFS = 0x04;
        /// `nsz`.
        const NO_SIGNED_ZEROS = 0x08;
        /// `arcp`.
        const ALLOW_RECIPROCAL = 0x10;
        /// `nuw`.
        const NO_UNSIGNED_WRAP = 0x20;
        /// `nsw`.
        const NO_SIGNED_WRAP = 0x40;
        /// `exact`.
        const EXACT = 0x80;
    }
}

impl IntPredicate {
    /// The predicate that gives the same result with the operands swapped.
    #[must_use]
    pub const fn swapped(self) -> Self {
        match self {
            Self::Eq | Self::Ne => self,
            Self::Ugt => Self::Ult,
            Self::Uge => Self::Ule,
            Self::Ult => Self::Ugt,
            Self::Ule => Self::Uge,
            Self::Sgt => Self::Slt,
            Self::Sge => Self::Sle,
            Self::Slt => Self::Sgt,
            Self::Sle => Self::Sge,
        }
    }

    /// The predicate that gives the opposite result.
    #[must_use]
    pub const fn inverse(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Ugt => Self::Ule,
            Self::Uge => Self::Ult,
            Self::Ult => Self::Uge,
            Self::Ule => Self::Ugt,
            Self::Sgt => Self::Sle,
            Self::Sge => Self::Slt,
            Self::Slt => Self::Sge,
            Self::Sle => Self::Sgt,
        }
    }
}

impl MathFlags {
    /// Whether LLVM's unsafe-algebra bit is set, which text shows as `fast`. DXC sometimes sets it without
    /// all of the other four, so prefer this to `contains(MathFlags::FAST)`.
    pub const fn is_fast(self) -> bool {
        self.bits() & 1 != 0
    }
}

/// An alignment in bytes, or none stated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(u8);

impl Align {
    /// No alignment stated: that of the data layout applies.
    pub const UNSTATED: Self = Self(0);

    /// An alignment of `bytes`, which must be a power of two up to 2^29.
    pub const fn new(bytes: u64) -> Option<Self> {
        if bytes.is_power_of_two() { Self::from_code(bytes.ilog2() as u64 + 1) } else { None }
    }

    /// The number of bytes, if one is stated.
    pub const fn bytes(self) -> Option<u32> {
        if self.0 == 0 { None } else { Some(1 << (self.0 - 1)) }
    }

    /// Bitcode stores the logarithm plus one.
    pub(crate) const fn code(self) -> u64 {
        self.0 as u64
    }

    pub(crate) const fn from_code(code: u64) -> Option<Self> {
        if code <= 30 { Some(Self(code as u8)) } else { None }
    }
}

/// How a load, a store or an atomic operation touches memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct MemoryAccess {
    /// The alignment of a load or a store.
    pub align: Align,
    /// `volatile`.
    pub volatile: bool,
    /// The ordering, if the access is atomic.
    pub ordering: Option<AtomicOrdering>,
    /// `singlethread`, on an atomic access.
    pub single_thread: bool,
}

dxil_core::wire_enum! {
    /// How a function is called.
    pub struct CallingConvention(u16) {
        C = 0 => "ccc",
        FAST = 8 => "fastcc",
        COLD = 9 => "coldcc",
    }
}

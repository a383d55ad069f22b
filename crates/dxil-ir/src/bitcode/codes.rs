//! The block ids and record codes of DXC's `LLVMBitCodes.h`, shared by the reader and the writer.

use crate::{AttributeTarget, BinaryOp, MathFlags};

pub(super) const MAGIC: [u8; 4] = *b"BC\xC0\xDE";
/// Apple's wrapper around bitcode.
pub(super) const WRAPPER_MAGIC: [u8; 4] = 0x0B17_C0DE_u32.to_le_bytes();

/// The version in which operands are numbered relative to their instruction.
pub(super) const MODULE_VERSION: u64 = 1;

macro_rules! codes {
    ($($(#[$meta:meta])* $group:ident { $($name:ident = $code:literal),* })*) => {$(
        $(#[$meta])*
        pub(super) mod $group {
            $(pub(in crate::bitcode) const $name: u64 = $code;)*
        }
    )*};
}

codes! {
    /// What the next bits of a stream are. Higher numbers are abbreviations.
    entry { END_BLOCK = 0, ENTER_BLOCK = 1, DEFINE_ABBREVIATION = 2, UNABBREVIATED = 3, FIRST_ABBREVIATION = 4 }
    block {
        INFO = 0, MODULE = 8, ATTRIBUTE_LISTS = 9, ATTRIBUTE_GROUPS = 10, CONSTANTS = 11, FUNCTION = 12,
        IDENTIFICATION = 13, SYMBOLS = 14, METADATA = 15, ATTACHMENTS = 16, TYPES = 17, USE_LISTS = 18
    }
    info { SET_BLOCK = 1 }
    module {
        VERSION = 1, TRIPLE = 2, DATA_LAYOUT = 3, ASSEMBLY = 4, SECTION = 5, VARIABLE = 7, FUNCTION = 8,
        ALIAS = 9, GC_NAME = 11, COMDAT = 12
    }
    attribute { LIST = 2, GROUP = 3 }
    /// What an attribute in a group consists of.
    attribute_form { FLAG = 0, NUMBER = 1, KEY = 3, KEY_AND_VALUE = 4 }
    ty {
        COUNT = 1, VOID = 2, FLOAT = 3, DOUBLE = 4, LABEL = 5, OPAQUE = 6, INTEGER = 7, POINTER = 8, HALF = 10,
        ARRAY = 11, VECTOR = 12, METADATA = 16, LITERAL_STRUCT = 18, STRUCT_NAME = 19, NAMED_STRUCT = 20,
        FUNCTION = 21
    }
    symbol { VALUE = 1, BLOCK = 2 }
    /// Debug nodes have the number of their `DebugKind`.
    metadata {
        STRING = 1, VALUE = 2, TUPLE = 3, NAME = 4, DISTINCT_TUPLE = 5, KIND = 6, NAMED = 10, ATTACHMENT = 11
    }
    constant {
        SET_TYPE = 1, NULL = 2, UNDEF = 3, INTEGER = 4, WIDE_INTEGER = 5, FLOAT = 6, AGGREGATE = 7, STRING = 8,
        C_STRING = 9, BINARY = 10, CAST = 11, GEP = 12, SELECT = 13, EXTRACT_ELEMENT = 14, INSERT_ELEMENT = 15,
        SHUFFLE = 16, COMPARE = 17, OLD_ASSEMBLY = 18, RESIZING_SHUFFLE = 19, IN_BOUNDS_GEP = 20,
        BLOCK_ADDRESS = 21, DATA = 22, ASSEMBLY = 23
    }
    inst {
        DECLARE_BLOCKS = 1, BINARY = 2, CAST = 3, EXTRACT_ELEMENT = 6, INSERT_ELEMENT = 7, SHUFFLE = 8,
        RETURN = 10, BRANCH = 11, SWITCH = 12, INVOKE = 13, UNREACHABLE = 15, PHI = 16, ALLOCA = 19, LOAD = 20,
        VA_ARG = 23, EXTRACT_VALUE = 26, INSERT_VALUE = 27, COMPARE = 28, SELECT = 29, INDIRECT_BRANCH = 31,
        SAME_LOCATION = 33, CALL = 34, LOCATION = 35, FENCE = 36, ATOMIC_RMW = 38, RESUME = 39,
        ATOMIC_LOAD = 41, GEP = 43, STORE = 44, ATOMIC_STORE = 45, CMPXCHG = 46, LANDING_PAD = 47
    }
    /// Records that LLVM 3.7 reads and no longer writes. Other producers of DXIL use some.
    old_inst {
        GEP = 4, SELECT = 5, COMPARE = 9, STORE = 24, IN_BOUNDS_GEP = 30, CMPXCHG = 37, LANDING_PAD = 40,
        ATOMIC_STORE = 42
    }
    use_list { VALUE = 1, BLOCK = 2 }
    /// The second field of a global variable, below its address space.
    variable_bits { CONSTANT = 1, STATES_VALUE_TYPE = 2, SPACE_SHIFT = 2 }
    /// The last field of an `alloca`.
    alloca_bits { ALIGN = 0x1f, IN_ALLOCA = 0x20, STATES_VALUE_TYPE = 0x40 }
    /// The second field of a call.
    call_bits { TAIL = 1, CONVENTION = 0x3ffe, MUST_TAIL = 0x4000, STATES_TYPE = 0x8000 }
}

/// A signed number with its sign in the low bit, as constants and the inputs of phis have it.
pub(super) fn encode_signed(value: i64) -> u64 {
    value.unsigned_abs() << 1 | u64::from(value < 0)
}

pub(super) fn decode_signed(code: u64) -> i64 {
    match (code >> 1, code & 1) {
        (magnitude, 0) => magnitude as i64,
        (0, _) => i64::MIN,
        (magnitude, _) => -(magnitude as i64),
    }
}

/// How far an operation's flags are shifted in `MathFlags` from where bitcode has them.
const fn flags_shift(op: BinaryOp) -> u32 {
    op.legal_flags().bits().trailing_zeros() % 8
}

pub(super) fn encode_binary(op: BinaryOp, flags: MathFlags) -> (u64, u64) {
    (op.code() & !BinaryOp::FLOAT_BIT, u64::from(flags.bits() >> flags_shift(op)))
}

#[inline]
pub(super) fn decode_binary(
    code: u64,
    flags: u64,
    is_float: bool,
) -> Option<(BinaryOp, MathFlags)> {
    /// By code, each operation with its flags and their shift.
    static OPS: [Option<(BinaryOp, MathFlags, u8)>; 2 * BinaryOp::FLOAT_BIT as usize] = {
        let (mut ops, mut rest) = ([None; _], BinaryOp::ALL);
        while let &[op, ref others @ ..] = rest {
            ops[op.code() as usize] = Some((op, op.legal_flags(), flags_shift(op) as u8));
            rest = others;
        }
        ops
    };
    let float_bit = if is_float { BinaryOp::FLOAT_BIT } else { 0 };
    let code = (code < BinaryOp::FLOAT_BIT).then_some(code | float_bit)?;
    let (op, legal, shift) = OPS[code as usize]?;
    Some((op, MathFlags::from_bits_retain((flags << shift) as u8) & legal))
}

pub(super) fn encode_target(target: AttributeTarget) -> u64 {
    match target {
        AttributeTarget::Result => 0,
        AttributeTarget::Param(position) => u64::from(position) + 1,
        AttributeTarget::Function => u32::MAX.into(),
    }
}

pub(super) fn decode_target(code: u64) -> AttributeTarget {
    match code as u32 {
        0 => AttributeTarget::Result,
        u32::MAX => AttributeTarget::Function,
        position => AttributeTarget::Param(position - 1),
    }
}

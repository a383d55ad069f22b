//! The numbers of DWARF 4, section 7, that debug info is made of.

pub(crate) const TAG_ARRAY: u64 = 0x01;
pub(crate) const TAG_CLASS: u64 = 0x02;
pub(crate) const TAG_MEMBER: u64 = 0x0d;
pub(crate) const TAG_STRUCTURE: u64 = 0x13;
pub(crate) const TAG_TYPEDEF: u64 = 0x16;
pub(crate) const TAG_INHERITANCE: u64 = 0x1c;
pub(crate) const TAG_BASE_TYPE: u64 = 0x24;
pub(crate) const TAG_CONST: u64 = 0x26;
pub(crate) const TAG_TEMPLATE_VALUE: u64 = 0x30;
pub(crate) const TAG_RESTRICT: u64 = 0x37;
/// LLVM's own tags for a local variable and for a parameter.
pub(crate) const TAG_AUTO_VARIABLE: u64 = 0x100;
pub(crate) const TAG_ARG_VARIABLE: u64 = 0x101;

pub(crate) const ENCODING_BOOLEAN: u64 = 0x02;
pub(crate) const ENCODING_FLOAT: u64 = 0x04;
pub(crate) const ENCODING_SIGNED: u64 = 0x05;
pub(crate) const ENCODING_UNSIGNED: u64 = 0x07;

pub(crate) const OP_BIT_PIECE: u64 = 0x9d;

/// DXC gives this for HLSL, and debuggers expect no other.
pub(crate) const LANGUAGE_C_PLUS_PLUS: u64 = 0x04;

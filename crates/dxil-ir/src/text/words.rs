//! The numbers that text spells as words: DWARF's constants, debug flags, math flags and calling conventions.

use crate::metadata::debug::Form;
use crate::spelling::Text;
use crate::{DebugKind, MathFlags};

/// Numbers and their words, which all start with one prefix.
pub(super) struct Words {
    pub(super) prefix: &'static str,
    pub(super) entries: &'static [(u64, &'static str)],
}

impl Words {
    /// The word for a number, without the prefix.
    pub(super) fn word(&self, number: u64) -> Option<&'static str> {
        self.entries.iter().find(|entry| entry.0 == number).map(|entry| entry.1)
    }

    /// The number for a word, with its prefix.
    #[cfg(feature = "text")]
    pub(super) fn number(&self, word: &str) -> Option<u64> {
        let word = word.strip_prefix(self.prefix)?;
        self.entries.iter().find(|entry| entry.1 == word).map(|entry| entry.0)
    }

    /// Writes the word for a number, or the number if it has none.
    pub(super) fn write(&self, out: &mut Text, number: u64) {
        match self.word(number) {
            Some(word) => out.put(self.prefix).put(word),
            None => out.number(number),
        };
    }

    /// The words of a debug field, if it has any.
    pub(super) fn of(form: Form) -> Option<&'static Self> {
        Some(match form {
            Form::Tag => &TAGS,
            Form::Encoding => &ENCODINGS,
            Form::Language => &LANGUAGES,
            Form::Virtuality => &VIRTUALITIES,
            Form::Flags => &DEBUG_FLAGS,
            _ => return None,
        })
    }
}

macro_rules! words {
    ($name:ident $prefix:literal: $($number:literal $word:literal),* $(,)?) => {
        pub(super) const $name: Words = Words { prefix: $prefix, entries: &[$(($number, $word)),*] };
    };
}

words! { TAGS "DW_TAG_":
    0x1 "array_type", 0x2 "class_type", 0x3 "entry_point", 0x4 "enumeration_type", 0x5 "formal_parameter",
    0x8 "imported_declaration", 0xa "label", 0xb "lexical_block", 0xd "member", 0xf "pointer_type",
    0x10 "reference_type", 0x11 "compile_unit", 0x12 "string_type", 0x13 "structure_type",
    0x15 "subroutine_type", 0x16 "typedef", 0x17 "union_type", 0x18 "unspecified_parameters", 0x19 "variant",
    0x1a "common_block", 0x1b "common_inclusion", 0x1c "inheritance", 0x1d "inlined_subroutine",
    0x1e "module", 0x1f "ptr_to_member_type", 0x20 "set_type", 0x21 "subrange_type", 0x22 "with_stmt",
    0x23 "access_declaration", 0x24 "base_type", 0x25 "catch_block", 0x26 "const_type", 0x27 "constant",
    0x28 "enumerator", 0x29 "file_type", 0x2a "friend", 0x2b "namelist", 0x2c "namelist_item",
    0x2d "packed_type", 0x2e "subprogram", 0x2f "template_type_parameter", 0x30 "template_value_parameter",
    0x31 "thrown_type", 0x32 "try_block", 0x33 "variant_part", 0x34 "variable", 0x35 "volatile_type",
    0x36 "dwarf_procedure", 0x37 "restrict_type", 0x38 "interface_type", 0x39 "namespace",
    0x3a "imported_module", 0x3b "unspecified_type", 0x3c "partial_unit", 0x3d "imported_unit",
    0x3f "condition", 0x40 "shared_type", 0x41 "type_unit", 0x42 "rvalue_reference_type",
    0x43 "template_alias", 0x44 "coarray_type", 0x45 "generic_subrange", 0x46 "dynamic_type",
    0x100 "auto_variable", 0x101 "arg_variable", 0x4081 "MIPS_loop", 0x4101 "format_label",
    0x4102 "function_template", 0x4103 "class_template", 0x4106 "GNU_template_template_param",
    0x4107 "GNU_template_parameter_pack", 0x4108 "GNU_formal_parameter_pack", 0x4200 "APPLE_property",
}

words! { LANGUAGES "DW_LANG_":
    0x1 "C89", 0x2 "C", 0x3 "Ada83", 0x4 "C_plus_plus", 0x5 "Cobol74", 0x6 "Cobol85", 0x7 "Fortran77",
    0x8 "Fortran90", 0x9 "Pascal83", 0xa "Modula2", 0xb "Java", 0xc "C99", 0xd "Ada95", 0xe "Fortran95",
    0xf "PLI", 0x10 "ObjC", 0x11 "ObjC_plus_plus", 0x12 "UPC", 0x13 "D", 0x14 "Python", 0x15 "OpenCL",
    0x16 "Go", 0x17 "Modula3", 0x18 "Haskell", 0x19 "C_plus_plus_03", 0x1a "C_plus_plus_11", 0x1b "OCaml",
    0x1c "Rust", 0x1d "C11", 0x1e "Swift", 0x1f "Julia", 0x20 "Dylan", 0x21 "C_plus_plus_14",
    0x22 "Fortran03", 0x23 "Fortran08", 0x8001 "Mips_Assembler",
}

words! { ENCODINGS "DW_ATE_":
    0x1 "address", 0x2 "boolean", 0x3 "complex_float", 0x4 "float", 0x5 "signed", 0x6 "signed_char",
    0x7 "unsigned", 0x8 "unsigned_char", 0x9 "imaginary_float", 0xa "packed_decimal", 0xb "numeric_string",
    0xc "edited", 0xd "signed_fixed", 0xe "unsigned_fixed", 0xf "decimal_float", 0x10 "UTF",
}

words! { VIRTUALITIES "DW_VIRTUALITY_": 0 "none", 1 "virtual", 2 "pure_virtual" }

// The operations that LLVM 3.7 allows in an expression.
words! { OPERATIONS "DW_OP_": 0x06 "deref", 0x22 "plus", 0x9d "bit_piece" }

// `Public` is the two bits after it, so it goes first.
words! { DEBUG_FLAGS "DIFlag":
    3 "Public", 1 "Private", 2 "Protected", 0x4 "FwdDecl", 0x8 "AppleBlock", 0x10 "BlockByrefStruct",
    0x20 "Virtual", 0x40 "Artificial", 0x80 "Explicit", 0x100 "Prototyped", 0x200 "ObjcClassComplete",
    0x400 "ObjectPointer", 0x800 "Vector", 0x1000 "StaticMember", 0x2000 "LValueReference",
    0x4000 "RValueReference",
}

// Those of other targets than DXIL. `CallingConvention` names the rest.
words! { FOREIGN_CONVENTIONS "":
    10 "ghccc", 12 "webkit_jscc", 13 "anyregcc", 14 "preserve_mostcc", 15 "preserve_allcc", 64 "x86_stdcallcc",
    65 "x86_fastcallcc", 66 "arm_apcscc", 67 "arm_aapcscc", 68 "arm_aapcs_vfpcc", 69 "msp430_intrcc",
    70 "x86_thiscallcc", 71 "ptx_kernel", 72 "ptx_device", 75 "spir_func", 76 "spir_kernel",
    77 "intel_ocl_bicc", 78 "x86_64_sysvcc", 79 "x86_64_win64cc", 80 "x86_vectorcallcc",
}

pub(super) const OP_DEREF: u64 = OPERATIONS.entries[0].0;
pub(super) const OP_PLUS: u64 = OPERATIONS.entries[1].0;
pub(super) const OP_BIT_PIECE: u64 = OPERATIONS.entries[2].0;

const TAG_BASE_TYPE: u64 = 0x24;
const TAG_TEMPLATE_VALUE_PARAMETER: u64 = 0x30;
pub(super) const TAG_AUTO_VARIABLE: u64 = 0x100;

/// The default tag, which text omits, of this kind of node.
pub(super) fn implied_tag(kind: DebugKind) -> Option<u64> {
    match kind {
        DebugKind::BASIC_TYPE => Some(TAG_BASE_TYPE),
        DebugKind::TEMPLATE_VALUE_PARAMETER => Some(TAG_TEMPLATE_VALUE_PARAMETER),
        _ => None,
    }
}

/// In the order of text. `fast` includes the four after it.
pub(super) const MATH_FLAGS: [(MathFlags, &str); 8] = [
    (MathFlags::FAST, "fast"),
    (MathFlags::NO_NANS, "nnan"),
    (MathFlags::NO_INFS, "ninf"),
    (MathFlags::NO_SIGNED_ZEROS, "nsz"),
    (MathFlags::ALLOW_RECIPROCAL, "arcp"),
    (MathFlags::NO_UNSIGNED_WRAP, "nuw"),
    (MathFlags::NO_SIGNED_WRAP, "nsw"),
    (MathFlags::EXACT, "exact"),
];

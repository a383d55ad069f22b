//! The abbreviations of the `BLOCKINFO` block, from `WriteBlockInfo` in DXC's `BitcodeWriter.cpp`.

use super::abbreviation::Encoding::{Array, Char6, Fixed, Literal, Vbr};
use super::codes::{block, constant, entry, info, inst, symbol};
use super::stream_writer::{Abbreviation, StreamWriter};

/// The bits of an entry's id in two kinds of block.
pub(super) const FUNCTION_ID_WIDTH: u32 = 4;
pub(super) const METADATA_ID_WIDTH: u32 = 3;

#[derive(Clone, Copy)]
pub(super) struct SharedAbbreviations {
    pub(super) type_bits: u32,
}

/// Each is a method, so that its encodings are constants where it is used.
macro_rules! shared {
    (|$type_bits:ident| $($block:ident { $($position:literal $name:ident: $len:literal $encodings:expr,)* })*) => {
        impl SharedAbbreviations {
            $(
                /// How many abbreviations such a block starts with.
                pub(super) const $block: u64 = [$($position),*].len() as u64;

                $(
                    #[allow(unused_variables, reason = "not all hold a type")]
                    pub(super) const fn $name(self) -> Abbreviation<$len> {
                        let $type_bits = self.type_bits;
                        Abbreviation { id: entry::FIRST_ABBREVIATION + $position, encodings: $encodings }
                    }
                )*
            )*

            pub(super) fn write_info_block(self, out: &mut StreamWriter) {
                let open = out.enter(block::INFO, 2, 0);
                $(
                    out.record(info::SET_BLOCK, &[block::$block]);
                    $(out.write_definition(&self.$name().encodings);)*
                )*
                out.leave(open);
            }
        }
    };
}

shared! { |type_bits|
    SYMBOLS {
        0 name_8: 4 [Fixed(3), Vbr(8), Array, Fixed(8)],
        1 name_7: 4 [Literal(symbol::VALUE), Vbr(8), Array, Fixed(7)],
        2 name_6: 4 [Literal(symbol::VALUE), Vbr(8), Array, Char6],
        3 block_name_6: 4 [Literal(symbol::BLOCK), Vbr(8), Array, Char6],
    }
    CONSTANTS {
        0 set_type: 2 [Literal(constant::SET_TYPE), Fixed(type_bits)],
        1 integer: 2 [Literal(constant::INTEGER), Vbr(8)],
        2 constant_cast: 4 [Literal(constant::CAST), Fixed(4), Fixed(type_bits), Vbr(8)],
        // Defined, and never used.
        3 null: 1 [Literal(constant::NULL)],
    }
    FUNCTION {
        0 load: 5 [Literal(inst::LOAD), Vbr(6), Fixed(type_bits), Vbr(4), Fixed(1)],
        1 binary: 4 [Literal(inst::BINARY), Vbr(6), Vbr(6), Fixed(4)],
        2 binary_with_flags: 5 [Literal(inst::BINARY), Vbr(6), Vbr(6), Fixed(4), Fixed(7)],
        3 cast: 4 [Literal(inst::CAST), Vbr(6), Fixed(type_bits), Fixed(4)],
        4 return_void: 1 [Literal(inst::RETURN)],
        5 return_value: 2 [Literal(inst::RETURN), Vbr(6)],
        6 unreachable: 1 [Literal(inst::UNREACHABLE)],
        7 gep: 5 [Literal(inst::GEP), Fixed(1), Fixed(type_bits), Array, Vbr(6)],
    }
}

//! Writes the module block, with the order and the abbreviations of DXC's `lib/Bitcode/Writer/BitcodeWriter.cpp`.

mod constants;
mod function;
mod globals;
mod instruction;
mod locals;
mod metadata;
mod numbering;
mod tables;

use super::shared::SharedAbbreviations;
use numbering::Numbering;

use super::abbreviation::is_char6;
use super::check_size;
use super::codes::{self, block, module, symbol, use_list};
use super::stream_writer::StreamWriter;
use crate::error::Result;
use crate::{Context, Function, Module, Type};

pub(super) fn types(cx: &Context, module: &Module) -> Result<Vec<Type>> {
    Ok(Numbering::new(cx, module)?.0.types)
}

/// The new name of a struct, if it has one.
type StructNames<'f, 'n> = &'f dyn Fn(Type) -> Option<&'n [u8]>;

pub(super) fn write(
    cx: &Context,
    module: &Module,
    struct_names: StructNames<'_, '_>,
) -> Result<Vec<u8>> {
    let (numbers, locals) = Numbering::new(cx, module)?;
    let insts: usize = module.bodies().map(|(_, body)| body.inst_bound()).sum();
    let mut out = StreamWriter::new(2048 + insts * 10 + numbers.metadata.len() * 12);
    let open = out.enter(block::MODULE, 3, 0);
    out.record(module::VERSION, &[codes::MODULE_VERSION]);
    let shared = SharedAbbreviations { type_bits: bits_for(numbers.types.len() as u64) };
    shared.write_info_block(&mut out);

    let mut writer = Writer { cx, module, out, numbers, shared, fields: Vec::with_capacity(64) };
    writer.write_attributes();
    writer.write_types(struct_names);
    writer.write_globals();
    writer.write_constants(module.variables().len() + module.functions().len(), true);
    writer.write_metadata();
    writer.write_attachment_kinds();
    writer.write_global_names();
    writer.write_use_lists(None, writer.numbers.value_count(), 0);
    for ((function, body), locals) in module.bodies().zip(locals) {
        writer.write_function(function, body, locals)?;
        // Each function repeats the constants that it uses, which other writers can share.
        check_size(writer.out.len())?;
    }
    writer.out.leave(open);
    check_size(writer.out.len())?;
    Ok(writer.out.finish())
}

struct Writer<'a> {
    cx: &'a Context,
    module: &'a Module,
    out: StreamWriter,
    numbers: Numbering<'a>,
    shared: SharedAbbreviations,
    /// Room for the record that is being made.
    fields: Vec<u64>,
}

/// The bits that it takes to store every number up to `highest`.
fn bits_for(highest: u64) -> u32 {
    u64::BITS - highest.leading_zeros()
}

/// A byte of text where LLVM's `BitcodeWriter.cpp` stores a `char`, which is signed, in a 64-bit field.
fn signed_char(byte: u8) -> u64 {
    byte as i8 as u64
}

/// Writes text with no abbreviation, as LLVM's `WriteStringRecord` does: its fields have 32 bits.
fn write_string_record(out: &mut StreamWriter, code: u64, text: &[u8]) {
    out.text_record(code, &[], text, |byte| signed_char(byte) & u64::from(u32::MAX));
}

/// An entry of a table of names, which is written in their order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct NameEntry<'a> {
    name: &'a [u8],
    code: u8,
    number: u32,
}

impl<'a> NameEntry<'a> {
    /// An empty name has no entry.
    fn new(name: &'a [u8], code: u64, number: u32) -> Option<Self> {
        (!name.is_empty()).then_some(Self { name, code: code as u8, number })
    }
}

impl Writer<'_> {
    #[inline]
    fn ty(&self, ty: Type) -> u64 {
        self.numbers.ty(ty)
    }

    /// Writes `self.fields` as an unabbreviated record, and clears them.
    #[inline]
    fn flush(&mut self, code: u64) {
        self.out.record(code, &self.fields);
        self.fields.clear();
    }

    fn write_symbols<'a>(&mut self, symbols: impl Iterator<Item = Option<NameEntry<'a>>>) {
        let mut symbols = Vec::from_iter(symbols.flatten());
        if symbols.is_empty() {
            return;
        }
        dxil_core::sort_by(&mut symbols, Ord::cmp);
        let open = self.out.enter(block::SYMBOLS, 4, SharedAbbreviations::SYMBOLS);
        for NameEntry { name, code, number } in symbols {
            let head = &[code.into(), number.into()];
            match (code.into(), is_char6(name)) {
                (symbol::BLOCK, true) => {
                    self.out.abbreviated_list(self.shared.block_name_6(), head, name)
                }
                (_, true) => self.out.abbreviated_list(self.shared.name_6(), head, name),
                (symbol::VALUE, _) if name.is_ascii() => {
                    self.out.abbreviated_list(self.shared.name_7(), head, name)
                }
                _ => self.out.abbreviated_list(self.shared.name_8(), head, name),
            }
        }
        self.out.leave(open);
    }

    /// Another writer may have numbered more values than we do, so orders that are out of range are dropped.
    fn write_use_lists(&mut self, function: Option<Function>, values: u64, blocks: u64) {
        let Some(orders) =
            self.module.use_lists.as_ref().and_then(|lists| lists.orders.get(&function))
        else {
            return;
        };
        let open = self.out.enter(block::USE_LISTS, 3, 0);
        for order in orders {
            let (code, count) =
                if order.is_block { (use_list::BLOCK, blocks) } else { (use_list::VALUE, values) };
            if order.id < count {
                self.out.record(code, &[&order.positions[..], &[order.id]].concat());
            }
        }
        self.out.leave(open);
    }
}

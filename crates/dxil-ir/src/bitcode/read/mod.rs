//! Reads the module block, and holds the state that its parts share. What is accepted follows DXC's
//! `lib/Bitcode/Reader/BitcodeReader.cpp`.

mod arithmetic;
mod attributes;
mod constants;
mod function;
mod globals;
mod instruction;
mod metadata;
mod types;

use std::sync::Arc;

use dxil_core::limits;
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::codes::{self, block, module, use_list};
use super::stream_reader::{Entry, Record, StreamReader};
use crate::error::{Result, bail, ensure, error};
use crate::metadata::graph::Graph;
use crate::module::{UseListOrder, UseLists};
use crate::typing::Lists;
use crate::{Align, AttachmentKind, AttributeList, Context, Error, Function, Module, Type, Value};

/// How much of what only a debugger needs is kept. All of it is checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    All,
    /// Drops locations, local names and all metadata strings but `Debug Info Version`, and uniques no node.
    Outline,
}

pub(super) fn read(cx: &Context, bytes: &[u8], detail: Detail) -> Result<Module> {
    Reader::new(cx, bytes, detail).read(bytes)
}

/// Like [`read`], with every record going through the stream reader.
#[cfg(test)]
pub(super) fn read_without_fast_path(cx: &Context, bytes: &[u8]) -> Result<Module> {
    Reader { has_fast_path: false, ..Reader::new(cx, bytes, Detail::All) }.read(bytes)
}

struct Reader<'a> {
    cx: &'a Context,
    detail: Detail,
    /// Whether [`arithmetic`] is used. Only the test that compares it with the general path turns it off.
    has_fast_path: bool,
    stream: StreamReader<'a>,
    module: Module,
    attribute_groups: attributes::Groups<'a>,
    attribute_lists: SmallVec<[AttributeList; 8]>,
    types: Vec<Type>,
    /// Globals and constants by number, and then the values of the current function.
    values: Vec<Typed>,
    globals: globals::Globals,
    metadata: Graph,
    /// Attachment kinds by number, starting with the first whose number is not its position in the module's list.
    out_of_order_kinds: HashMap<u64, AttachmentKind>,
    use_lists: Option<UseLists>,
    /// A buffer for the bytes of a name.
    text: Vec<u8>,
}

#[derive(Clone, Copy)]
struct Typed {
    value: Value,
    ty: Type,
}

/// The fields of a record that have not been used yet.
#[derive(Clone, Copy)]
struct Fields<'a>(&'a [u64]);

impl Fields<'_> {
    #[inline]
    fn next(&mut self) -> Result<u64> {
        self.optional().ok_or_else(too_short)
    }

    #[inline]
    fn optional(&mut self) -> Option<u64> {
        self.0.split_off_first().copied()
    }

    /// A field that older writers leave out.
    #[inline]
    fn or_zero(&mut self) -> u64 {
        self.optional().unwrap_or(0)
    }

    #[inline]
    fn flag(&mut self) -> Result<bool> {
        Ok(self.next()? != 0)
    }

    /// A field that is one of a set of numbers.
    #[inline]
    fn known<T>(&mut self, what: &str, decode: impl FnOnce(u64) -> Option<T>) -> Result<T> {
        let code = self.next()?;
        decode(code).ok_or_else(|| unknown(what, code))
    }

    #[inline]
    fn align(&mut self) -> Result<Align> {
        self.known("alignment", Align::from_code)
    }
}

#[cold]
fn too_short() -> Error {
    error!(Malformed, "a record has too few fields")
}

#[cold]
fn unknown(what: &str, code: u64) -> Error {
    error!(Malformed, "{what} {code} is unknown")
}

#[cold]
fn not_in_llvm_3_7(what: &str, code: u64) -> Error {
    error!(
        Unsupported,
        "{what} {code} is not in LLVM 3.7, on which DXIL is based: is this from a later LLVM?"
    )
}

#[cold]
fn never_in_dxil(what: &str) -> Error {
    error!(Unsupported, "DXIL never holds {what}")
}

/// An item of a table, by a number from the input.
#[inline]
fn look_up<'t, T>(table: &'t [T], what: &str, number: u64) -> Result<&'t T> {
    let item = usize::try_from(number).ok().and_then(|number| table.get(number));
    item.ok_or_else(|| undefined(what, number))
}

#[cold]
fn undefined(what: &str, number: u64) -> Error {
    error!(Malformed, "{what} {number} is not defined")
}

#[inline]
fn check_count(count: usize, what: &str) -> Result<()> {
    if count < limits::MAX_ENTITIES { Ok(()) } else { Err(too_many(what)) }
}

#[cold]
fn too_many(what: &str) -> Error {
    error!(Limit, "there are more than {} {what}", limits::MAX_ENTITIES)
}

/// The bytes that `fields` spell.
fn text_of<'t>(fields: &[u64], text: &'t mut Vec<u8>) -> &'t [u8] {
    text.clear();
    text.extend(fields.iter().map(|&byte| byte as u8));
    text
}

impl<'a> Reader<'a> {
    fn new(cx: &'a Context, bytes: &'a [u8], detail: Detail) -> Self {
        let mut module = Module::new();
        module.set_triple("");
        module.reserve_globals((bytes.len() / 128).min(14), 0);
        module.attachment_kinds.reserve(24);
        cx.reserve_for(bytes.len());
        Self {
            cx,
            detail,
            has_fast_path: true,
            stream: StreamReader::new(bytes),
            module,
            attribute_groups: attributes::Groups::new(),
            attribute_lists: SmallVec::new(),
            types: Vec::new(),
            values: Vec::with_capacity(bytes.len().min(1 << 20) / 8),
            globals: globals::Globals::default(),
            metadata: Graph::with_capacity(128),
            out_of_order_kinds: HashMap::new(),
            use_lists: None,
            text: Vec::with_capacity(256),
        }
    }

    fn read(mut self, bytes: &[u8]) -> Result<Module> {
        self.read_file(bytes).map_err(|error| error.at_bit(self.stream.entry_start()))?;
        self.module.use_lists = self.use_lists.map(Arc::new);
        Ok(self.module)
    }

    fn read_file(&mut self, bytes: &[u8]) -> Result<()> {
        if bytes.starts_with(&codes::WRAPPER_MAGIC) {
            return Err(never_in_dxil("the wrapper that Apple's tools put around bitcode"));
        }
        ensure!(
            bytes.starts_with(&codes::MAGIC),
            Malformed,
            "this is not bitcode: it does not start with `BC C0 DE`"
        );
        super::check_size(bytes.len())?;
        let mut fields = Record::default();
        loop {
            match self.stream.next_entry(&mut fields)? {
                Some(Entry::Block(block::INFO)) => self.stream.read_info_block(&mut fields)?,
                Some(Entry::Block(block::MODULE)) => return self.read_module(fields),
                Some(Entry::Block(block::IDENTIFICATION)) => return Err(self.later_llvm()),
                _ => bail!(Malformed, "the bitcode does not start with a module"),
            }
        }
    }

    /// From 3.8 on, bitcode opens with a block that names its producer.
    fn later_llvm(&mut self) -> Error {
        let mut fields = Record::default();
        let named = matches!(self.stream.next_record(&mut fields), Ok(Some(1)));
        let producer = if named {
            text_of(&fields[..fields.len().min(64)], &mut self.text)
        } else {
            b"unnamed"
        };
        let producer = dxil_core::Escaped(producer);
        error!(
            Unsupported,
            "this is the bitcode of a later LLVM ({producer}), and DXIL is that of LLVM 3.7"
        )
    }

    fn read_module(&mut self, mut fields: Record) -> Result<()> {
        let (values, types) = (Vec::with_capacity(16), Vec::with_capacity(16));
        let mut lists = Lists { values, types, ..Lists::default() };
        while let Some(entry) = self.stream.next_entry(&mut fields)? {
            match entry {
                Entry::Block(block::INFO) => self.stream.read_info_block(&mut fields)?,
                Entry::Block(block::ATTRIBUTE_GROUPS) => self.read_attribute_groups(&mut fields)?,
                Entry::Block(block::ATTRIBUTE_LISTS) => self.read_attribute_lists(&mut fields)?,
                Entry::Block(block::TYPES) => self.read_types(&mut fields)?,
                Entry::Block(block::CONSTANTS) => self.read_constants(&mut fields)?,
                Entry::Block(block::METADATA) => self.read_metadata(&mut fields, None)?,
                Entry::Block(block::SYMBOLS) => self.read_global_names(&mut fields)?,
                Entry::Block(block::USE_LISTS) => self.read_use_lists(&mut fields, None)?,
                Entry::Block(block::FUNCTION) => self.read_function(&mut fields, &mut lists)?,
                Entry::Block(id) => return Err(not_in_llvm_3_7("block", id)),
                Entry::Record(code) => self.read_module_record(code, Fields(&fields))?,
            }
        }
        self.finish_globals()
    }

    fn read_module_record(&mut self, code: u64, mut fields: Fields<'_>) -> Result<()> {
        let mut string = |what: &str| {
            let text = String::from_utf8(text_of(fields.0, &mut self.text).to_vec());
            text.map_err(|_| error!(Malformed, "the {what} is not UTF-8"))
        };
        match code {
            module::TRIPLE => self.module.set_triple(string("target triple")?),
            module::DATA_LAYOUT => self.module.set_data_layout(string("data layout")?),
            module::VERSION => match fields.next()? {
                codes::MODULE_VERSION => {}
                0 => return Err(never_in_dxil("bitcode from before LLVM 3.2")),
                version => return Err(not_in_llvm_3_7("bitcode version", version)),
            },
            module::SECTION => self.read_section(fields),
            module::COMDAT => self.read_comdat(fields)?,
            module::VARIABLE => self.read_variable(fields)?,
            module::FUNCTION => self.read_function_header(fields)?,
            module::ASSEMBLY => return Err(never_in_dxil("inline assembly")),
            module::ALIAS => return Err(never_in_dxil("aliases")),
            module::GC_NAME => return Err(never_in_dxil("a garbage collector")),
            _ => return Err(not_in_llvm_3_7("module record", code)),
        }
        Ok(())
    }

    fn read_use_lists(&mut self, fields: &mut Record, function: Option<Function>) -> Result<()> {
        let orders = self.use_lists.get_or_insert_default().orders.entry(function).or_default();
        while let Some(code) = self.stream.next_record(fields)? {
            let is_block = code == use_list::BLOCK;
            ensure!(
                is_block || code == use_list::VALUE,
                Malformed,
                "use-list record {code} is unknown"
            );
            let (&id, positions) = fields.split_last().ok_or_else(too_short)?;
            orders.push(UseListOrder { is_block, id, positions: positions.into() });
        }
        Ok(())
    }

    #[inline]
    fn ty(&self, fields: &mut Fields<'_>) -> Result<Type> {
        look_up(&self.types, "type", fields.next()?).copied()
    }

    #[inline(always)]
    fn push_value(&mut self, value: impl Into<Value>, ty: Type) -> Result<()> {
        self.values.push(Typed { value: value.into(), ty });
        check_count(self.values.len(), "values")
    }
}

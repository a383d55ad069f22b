//! Builds the value that takes the place of a scalar that is loaded from a buffer.
//!
//! At a constant row that is a constant. At another it is looked up in a table, and loaded only outside that.

use dxil_core::limits::MAX_CODE_GROWTH;
use dxil_interface::{Error, ErrorKind, Result, invalid};
use dxil_ir::{
    AddressSpace, Builder, Constant, Context, GlobalVariable, IntPredicate, Linkage, Module, Type,
    Value,
};
use dxil_ops::{BuilderExt, LowPrecision, Op};

use super::bytes::{Bits, Contents};
use super::loads::Read;

/// What an index picks: a scalar at each multiple of `stride`, plus `offset`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Column {
    ty: Type,
    bytes: u32,
    stride: u32,
    pub(super) offset: u32,
}

impl Column {
    pub(super) fn new(
        cx: &Context,
        precision: LowPrecision,
        ty: Type,
        stride: u32,
        position: u32,
    ) -> Result<Self> {
        let bytes = match cx.number_bits(ty) {
            Some(16) if precision != LowPrecision::Native => 4,
            Some(bits @ (16 | 32 | 64)) => bits / 8,
            _ => return Err(invalid!("a constant buffer is read as `{}`", ty.display(cx))),
        };
        Ok(Self { ty, bytes, stride, offset: position.saturating_mul(bytes) })
    }

    fn read(self, contents: &Contents, index: u64) -> Bits {
        let offset = index.saturating_mul(self.stride.into()).saturating_add(self.offset.into());
        offset.try_into().map_or(Bits::default(), |offset| contents.read(offset, self.bytes))
    }

    fn is_whole(self, bits: Bits) -> bool {
        bits.mask.count_ones() == 8 * self.bytes
    }

    /// A minimum precision is stored as 32 bits, and converted as it is loaded.
    fn constant(self, cx: &Context, bits: u64) -> Constant {
        match (cx.float_bits(self.ty), self.bytes) {
            (None, _) => cx.const_int(self.ty, bits),
            (Some(32), _) => cx.constant(f32::from_bits(bits as u32)),
            (Some(_), bytes) => cx.const_float(self.ty, dxil_ir::eval::to_float(bits, 8 * bytes)),
        }
    }

    /// The integer in which known bits are merged with loaded ones.
    fn word(self, cx: &Context, bits: u64) -> Constant {
        let is_float = cx.float_bits(self.ty).is_some();
        cx.const_int(if is_float { cx.int(8 * self.bytes) } else { self.ty }, bits)
    }
}

/// The known scalars of one column, for the indices from `first` on.
pub(super) struct Table {
    first: u32,
    len: u32,
    entries: Entries,
}

enum Entries {
    /// No scalar is known.
    None,
    /// All are.
    Values(List),
    /// Some are, as a list of flags says.
    Sparse { values: List, is_known: List },
    /// Some are known in part.
    Words { known: List, unknown_mask: List },
}

#[derive(Clone, Copy)]
enum List {
    One(Constant),
    Many(GlobalVariable),
}

impl List {
    /// There is at least one constant.
    fn new(cx: &Context, module: &mut Module, constants: Vec<Constant>) -> Result<Self> {
        if let [only] = constants[..] {
            return Ok(Self::One(only));
        }
        let ty = cx.array(cx.constant_type(constants[0]), constants.len() as u64);
        let variable = module.add_variable(cx, "specialized", ty, AddressSpace::DEFAULT);
        let def = &mut module[variable];
        (def.linkage, def.is_constant, def.unnamed_addr) = (Linkage::Internal, true, true);
        def.initializer = Some(cx.const_aggregate(ty, &constants)?);
        Ok(Self::Many(variable))
    }

    fn at(self, b: &mut Builder<'_>, index: Value) -> Value {
        match self {
            Self::One(constant) => constant.into(),
            Self::Many(variable) => {
                let address = b.member_address(variable, index);
                b.load(address)
            }
        }
    }
}

impl Table {
    pub(super) fn new(b: &mut Builder<'_>, contents: &Contents, column: Column) -> Result<Self> {
        let cx = b.context();
        // An index that counts bytes is a multiple of the scalar's size.
        let step = column.bytes.div_ceil(column.stride);
        let index_of =
            |offset: u32| Some(offset.checked_sub(column.offset)? / column.stride / step * step);
        let has_bits = |index: &u32| column.read(contents, (*index).into()).mask != 0;
        let mut indices = contents.offsets().filter_map(index_of).filter(has_bits);
        let Some(first) = indices.next() else {
            return Ok(Self { first: 0, len: 0, entries: Entries::None });
        };
        let last = indices.last().unwrap_or(first);
        if (last - first) as usize >= MAX_CODE_GROWTH {
            let message = format!("a table of constants would have over {MAX_CODE_GROWTH} entries");
            return Err(Error::new(ErrorKind::Limit, message));
        }

        let known = Vec::from_iter((first..=last).map(|index| column.read(contents, index.into())));
        let mut list = |constant: &dyn Fn(&Bits) -> Constant| {
            List::new(cx, b.module_mut(), known.iter().map(constant).collect())
        };
        let aligned = || known.iter().step_by(step as usize);
        let value = |bits: &Bits| column.constant(cx, bits.value);
        let entries = if aligned().all(|&it| column.is_whole(it)) {
            Entries::Values(list(&value)?)
        } else if aligned().all(|&it| column.is_whole(it) || it.mask == 0) {
            let is_known = list(&|bits| cx.constant(u32::from(bits.mask != 0)))?;
            Entries::Sparse { values: list(&value)?, is_known }
        } else {
            let known = list(&|bits| column.word(cx, bits.value))?;
            Entries::Words { known, unknown_mask: list(&|bits| column.word(cx, !bits.mask))? }
        };
        Ok(Self { first, len: last - first + 1, entries })
    }
}

pub(super) struct Patch<'p, 'a> {
    pub(super) b: &'p mut Builder<'a>,
    read: &'p Read,
    /// `None` as long as it is just what is loaded.
    pub(super) value: Option<Value>,
}

impl<'p, 'a> Patch<'p, 'a> {
    pub(super) fn new(b: &'p mut Builder<'a>, read: &'p Read) -> Self {
        Self { b, read, value: None }
    }

    /// The value so far. The read itself cannot serve, since all its uses are replaced.
    fn current(&mut self) -> Value {
        let Self { b, read, value } = self;
        *value.get_or_insert_with(|| match *b.body().operands(read.inst) {
            [_, handle, offset, alignment, _] => {
                b.dx().call(Op::CBUFFER_LOAD, &[read.column.ty], &[handle, offset, alignment])
            }
            ref operands => {
                let row = operands[0];
                b.extract_value(row, read.column.offset / read.column.bytes)
            }
        })
    }

    /// Uses `value` if the handle is to this buffer of its array.
    fn set(&mut self, element: u32, mut value: Value) {
        if let Some((index, first)) = self.read.load.element {
            let wanted =
                self.b.context().const_int(self.b.type_of(index), first.wrapping_add(element));
            let (is_here, other) = (self.b.icmp(IntPredicate::Eq, index, wanted), self.current());
            value = self.b.select(is_here, value, other);
        }
        self.value = Some(value);
    }

    pub(super) fn constant_row(&mut self, element: u32, contents: &Contents, index: u64) {
        let (cx, column) = (self.b.context(), self.read.column);
        let bits = column.read(contents, index);
        if column.is_whole(bits) {
            self.set(element, column.constant(cx, bits.value).into());
        } else if bits.mask != 0 {
            let [known, unknown_mask] = [bits.value, !bits.mask].map(|it| column.word(cx, it));
            let value = self.merge_bits(known.into(), unknown_mask.into());
            self.set(element, value);
        }
    }

    pub(super) fn dynamic_row(&mut self, element: u32, table: &Table) {
        if table.len == 0 {
            return;
        }
        let loaded = self.current();
        let position = self.b.sub(self.read.load.index, table.first);
        let is_inside = self.b.icmp(IntPredicate::Ult, position, table.len);
        let position = self.b.select(is_inside, position, 0u32);
        let value = match table.entries {
            Entries::None => loaded,
            Entries::Values(values) => values.at(self.b, position),
            Entries::Sparse { values, is_known } => {
                let (value, flag) = (values.at(self.b, position), is_known.at(self.b, position));
                let is_known = self.b.icmp(IntPredicate::Ne, flag, 0u32);
                self.b.select(is_known, value, loaded)
            }
            Entries::Words { known, unknown_mask } => {
                let (known, mask) = (known.at(self.b, position), unknown_mask.at(self.b, position));
                self.merge_bits(known, mask)
            }
        };
        let value = self.b.select(is_inside, value, loaded);
        self.set(element, value);
    }

    fn merge_bits(&mut self, known: Value, unknown_mask: Value) -> Value {
        let (loaded, Column { ty, bytes, .. }) = (self.current(), self.read.column);
        let (cx, b) = (self.b.context(), &mut *self.b);
        let stored = if ty == cx.f16() && bytes == 4 { cx.f32() } else { ty };
        let word_type = b.type_of(known);
        let mut value = if stored == ty { loaded } else { b.fpext(loaded, stored) };
        if stored != word_type {
            value = b.bitcast(value, word_type);
        }
        let rest = b.and(value, unknown_mask);
        value = b.or(rest, known);
        if stored != word_type {
            value = b.bitcast(value, stored);
        }
        if stored == ty { value } else { b.fptrunc(value, ty) }
    }
}

//! Reads and writes the shapes of DXIL's metadata records: tuples of named fields, and lists of tags and values.
//!
//! ```
//! use dxil_ir::Context;
//! use dxil_ir::record::{self, Field};
//!
//! let cx = Context::new();
//! let version = Field::new(&cx, record::numbers(&cx, [1, 8]), "version");
//! let [_, minor] = version.fields(["major version", "minor version"])?;
//! assert_eq!(minor.u32()?, 8);
//! assert_eq!(minor.string().unwrap_err().to_string(), "the minor version is not a string");
//! # Ok::<(), record::RecordError>(())
//! ```

#![allow(clippy::missing_errors_doc, reason = "each reader fails if its field has another shape")]

use smallvec::SmallVec;

use crate::{Constant, ConstantKind, Context, Function, IntoConstant, Metadata, Type, TypeKind};

/// A field has the wrong shape. The message names it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct RecordError(Box<str>);

type Result<T, E = RecordError> = std::result::Result<T, E>;

/// An operand of a record, with the name that an error gives it.
#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    /// The context that holds it.
    pub cx: &'a Context,
    /// The operand, or `None` for `null`.
    pub value: Option<Metadata>,
    name: &'static str,
}

impl<'a> Field<'a> {
    /// Names an operand.
    #[inline]
    pub fn new(cx: &'a Context, value: impl Into<Option<Metadata>>, name: &'static str) -> Self {
        Self { cx, value: value.into(), name }
    }

    /// The same operand under another name.
    #[inline]
    #[must_use]
    pub fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    /// The error that says what the field should have been.
    #[cold]
    pub fn is_not(self, expected: &str) -> RecordError {
        RecordError(format!("the {} is not {expected}", self.name).into())
    }

    /// Reads the field unless it is `null`.
    #[inline]
    pub fn optional<T>(self, read: impl FnOnce(Self) -> Result<T>) -> Result<Option<T>> {
        self.value.map(|_| read(self)).transpose()
    }

    /// An integer of any width.
    #[inline]
    pub fn u64(self) -> Result<u64> {
        self.cx.as_md_uint(self.value).ok_or_else(|| self.is_not("an integer"))
    }

    /// The low bits of an integer of any width, like `ConstMDToUint32` in DXC's `DxilMetadataHelper.cpp`.
    #[inline]
    pub fn u32(self) -> Result<u32> {
        Ok(self.u64()? as u32)
    }

    /// Whether an integer is not zero.
    pub fn bool(self) -> Result<bool> {
        Ok(self.u64()? != 0)
    }

    /// A float of any width.
    pub fn f32(self) -> Result<f32> {
        let value = self.cx.as_float(self.constant()?).ok_or_else(|| self.is_not("a float"))?;
        Ok(value as f32)
    }

    /// A string in any encoding.
    #[inline]
    pub fn bytes(self) -> Result<&'a [u8]> {
        self.cx.as_md_string(self.value).ok_or_else(|| self.is_not("a string"))
    }

    /// A string in UTF-8.
    pub fn string(self) -> Result<&'a str> {
        str::from_utf8(self.bytes()?).map_err(|_| self.is_not("UTF-8"))
    }

    /// Any constant.
    pub fn constant(self) -> Result<Constant> {
        self.cx.as_md_constant(self.value).ok_or_else(|| self.is_not("a constant"))
    }

    /// A function.
    pub fn function(self) -> Result<Function> {
        let constant = self.cx.as_md_constant(self.value);
        constant.and_then(|it| self.cx.as_function(it)).ok_or_else(|| self.is_not("a function"))
    }

    /// A constant array of integers of `bits` bits. A `zeroinitializer` reads as empty, as in DXC.
    pub fn array<T: TryFrom<u64>>(self, bits: u32) -> Result<Vec<T>> {
        let (cx, array) = (self.cx, self.constant()?);
        let wrong = || self.is_not(&format!("an array of `i{bits}`"));
        let is_typed = matches!(
            cx.type_kind(cx.constant_type(array)),
            TypeKind::Array { element, .. } if cx.int_bits(element) == Some(bits)
        );
        let members = match cx.constant_kind(array) {
            ConstantKind::Null if is_typed => &[],
            ConstantKind::Aggregate(members) if is_typed => members,
            _ => return Err(wrong()),
        };
        let mut numbers = Vec::with_capacity(members.len());
        for &member in members {
            numbers.push(cx.as_uint(member).and_then(|it| it.try_into().ok()).ok_or_else(wrong)?);
        }
        Ok(numbers)
    }

    /// The operands of a tuple.
    #[inline]
    pub fn operands(self) -> Result<&'a [Option<Metadata>]> {
        self.cx.as_md_tuple(self.value).ok_or_else(|| self.is_not("a tuple"))
    }

    /// The operands of a tuple of any length, each called `name`.
    pub fn items(self, name: &'static str) -> Result<impl ExactSizeIterator<Item = Self> + Clone> {
        Ok(self.operands()?.iter().map(move |&value| Self::new(self.cx, value, name)))
    }

    /// The operands of a tuple that has exactly `count`.
    pub fn exactly(self, count: usize) -> Result<&'a [Option<Metadata>]> {
        let operands = self.operands()?;
        let (name, found) = (self.name, operands.len());
        if found != count {
            return Err(RecordError(format!("the {name} has {found} fields, not {count}").into()));
        }
        Ok(operands)
    }

    /// The operands of a tuple that has exactly one for each name.
    #[inline]
    pub fn fields<const N: usize>(self, names: [&'static str; N]) -> Result<[Self; N]> {
        let operands = self.exactly(N)?;
        Ok(std::array::from_fn(|index| Self::new(self.cx, operands[index], names[index])))
    }

    /// The first operands of a tuple, where DXC does not count them. One that is missing is `null`.
    #[inline]
    pub fn first_fields<const N: usize>(self, names: [&'static str; N]) -> Result<[Self; N]> {
        let mut operands = self.operands()?.iter();
        Ok(names.map(|name| Self::new(self.cx, operands.next().copied().flatten(), name)))
    }

    /// Three sizes: x, y and z.
    pub fn extent(self) -> Result<[u32; 3]> {
        match self.first_fields([self.name; 3])?.map(Self::u32) {
            [Ok(x), Ok(y), Ok(z)] => Ok([x, y, z]),
            _ => Err(self.is_not("three integers")),
        }
    }

    /// A list of tags, each followed by its value. A `null` list is empty.
    #[inline]
    pub fn pairs(self) -> Result<impl Iterator<Item = Result<(u32, Self)>> + Clone> {
        let (pairs, []) = self.optional(Self::operands)?.unwrap_or_default().as_chunks() else {
            return Err(self.is_not("pairs of a tag and a value"));
        };
        Ok(pairs.iter().map(move |&[tag, value]| {
            let tag = Self::new(self.cx, tag, "tag of a property").u32()?;
            Ok((tag, Self::new(self.cx, value, "value of a property")))
        }))
    }

    /// Like [`pairs`](Self::pairs), where neither the list nor a value may be `null`.
    pub fn tagged(self) -> Result<impl Iterator<Item = Result<(u32, Metadata)>> + Clone> {
        self.operands()?;
        Ok(self.pairs()?.map(move |pair| match pair? {
            (tag, Self { value: Some(value), .. }) => Ok((tag, value)),
            (tag, _) => {
                Err(RecordError(format!("tag {tag} of the {} has no value", self.name).into()))
            }
        }))
    }
}

/// A tuple of `i32`s.
pub fn numbers(cx: &Context, values: impl AsRef<[u32]>) -> Metadata {
    cx.md_tuple(values.as_ref().iter().map(|&value| cx.md_constant(value)))
}

/// A tuple that holds one constant array.
///
/// # Panics
///
/// If `element` is not an integer type.
pub fn array(cx: &Context, element: Type, values: &[impl Into<i128> + Copy]) -> Metadata {
    let members: Vec<_> = values.iter().map(|&value| cx.const_int(element, value)).collect();
    let array = cx.const_aggregate(cx.array(element, values.len() as u64), &members);
    cx.md_tuple([cx.md_constant(array.expect("the members have the array's type"))])
}

/// Builds a list of tags and values.
#[derive(Debug)]
pub struct Tagged<'a> {
    /// The context that will hold it.
    pub cx: &'a Context,
    operands: SmallVec<[Option<Metadata>; 16]>,
}

impl<'a> Tagged<'a> {
    /// An empty list.
    #[inline]
    pub fn new(cx: &'a Context) -> Self {
        Self { cx, operands: SmallVec::new() }
    }

    fn push(&mut self, tag: u32, value: Option<Metadata>) {
        self.operands.extend_from_slice(&[Some(self.cx.md_constant(tag)), value]);
    }

    /// Adds a property, unless it is `None`.
    pub fn node(&mut self, tag: impl Into<u32>, value: impl Into<Option<Metadata>>) {
        if let Some(value) = value.into() {
            self.push(tag.into(), Some(value));
        }
    }

    /// Adds a property whose value is a constant.
    pub fn constant(&mut self, tag: impl Into<u32>, value: impl IntoConstant) {
        self.node(tag, self.cx.md_constant(value));
    }

    /// Adds a property, unless it is zero or false.
    pub fn unless_zero<T: IntoConstant + Default + PartialEq>(
        &mut self,
        tag: impl Into<u32>,
        value: T,
    ) {
        if value != T::default() {
            self.constant(tag, value);
        }
    }

    /// Adds properties as they were read, even those that are `null`.
    pub fn extend(
        &mut self,
        properties: &[(impl Into<u32> + Copy, impl Into<Option<Metadata>> + Copy)],
    ) {
        for &(tag, value) in properties {
            self.push(tag.into(), value.into());
        }
    }

    /// The tuple, or `None` if there are no properties.
    pub fn finish(self) -> Option<Metadata> {
        (!self.operands.is_empty()).then(|| self.cx.md_tuple(self.operands.iter().copied()))
    }
}

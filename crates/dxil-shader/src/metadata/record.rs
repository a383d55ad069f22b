//! The shapes that metadata records are made of: tuples of named fields, and lists of tags and values.

use dxil_ir::{Constant, ConstantKind, Context, Function, IntoConstant, Metadata, Type, TypeKind};

use crate::error::{Error, Result, malformed};

/// An operand, with the name that an error gives it.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    pub(crate) cx: &'a Context,
    pub(crate) value: Option<Metadata>,
    name: &'static str,
}

impl<'a> Field<'a> {
    pub(crate) fn new(
        cx: &'a Context,
        value: impl Into<Option<Metadata>>,
        name: &'static str,
    ) -> Self {
        Self { cx, value: value.into(), name }
    }

    pub(crate) fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    pub(crate) fn is_not(self, expected: &str) -> Error {
        malformed!("the {} is not {expected}", self.name)
    }

    /// Reads the field unless it is `null`.
    pub(crate) fn optional<T>(self, read: impl FnOnce(Self) -> Result<T>) -> Result<Option<T>> {
        self.value.map(|_| read(self)).transpose()
    }

    pub(crate) fn u64(self) -> Result<u64> {
        self.cx.as_md_uint(self.value).ok_or_else(|| self.is_not("an integer"))
    }

    /// Like DXC, this takes the low bits of an integer of any width.
    pub(crate) fn u32(self) -> Result<u32> {
        Ok(self.u64()? as u32)
    }

    pub(crate) fn bool(self) -> Result<bool> {
        Ok(self.u64()? != 0)
    }

    pub(crate) fn f32(self) -> Result<f32> {
        let value = self.cx.as_float(self.constant()?).ok_or_else(|| self.is_not("a float"))?;
        Ok(value as f32)
    }

    pub(crate) fn string(self) -> Result<&'a str> {
        let bytes = self.cx.as_md_string(self.value).ok_or_else(|| self.is_not("a string"))?;
        str::from_utf8(bytes).map_err(|_| self.is_not("UTF-8"))
    }

    pub(crate) fn constant(self) -> Result<Constant> {
        self.cx.as_md_constant(self.value).ok_or_else(|| self.is_not("a constant"))
    }

    pub(crate) fn function(self) -> Result<Function> {
        let function =
            self.cx.as_md_constant(self.value).and_then(|value| self.cx.as_function(value));
        function.ok_or_else(|| self.is_not("a function"))
    }

    /// A constant array of integers of `bits` bits. One that is all zero reads as empty, as in DXC.
    pub(crate) fn array<T: TryFrom<u64>>(self, bits: u32) -> Result<Vec<T>> {
        let (cx, array) = (self.cx, self.constant()?);
        let wrong = || self.is_not(&format!("an array of `i{bits}`"));
        let is_typed = matches!(
            cx.type_kind(cx.constant_type(array)),
            TypeKind::Array { element, .. } if cx.int_bits(element) == Some(bits)
        );
        let member = |&member| T::try_from(cx.as_uint(member)?).ok();
        match cx.constant_kind(array) {
            ConstantKind::Null if is_typed => Ok(Vec::new()),
            ConstantKind::Aggregate(members) if is_typed => {
                let mut numbers = Vec::with_capacity(members.len());
                numbers.extend(members.iter().map_while(member));
                if numbers.len() == members.len() { Ok(numbers) } else { Err(wrong()) }
            }
            _ => Err(wrong()),
        }
    }

    pub(crate) fn operands(self) -> Result<&'a [Option<Metadata>]> {
        self.cx.as_md_tuple(self.value).ok_or_else(|| self.is_not("a tuple"))
    }

    /// The operands of a tuple of any length, each called `name`.
    pub(crate) fn items(
        self,
        name: &'static str,
    ) -> Result<impl ExactSizeIterator<Item = Self> + Clone> {
        Ok(self.operands()?.iter().map(move |&value| Self::new(self.cx, value, name)))
    }

    /// The operands of a tuple that has exactly these.
    pub(crate) fn fields<const N: usize>(self, names: [&'static str; N]) -> Result<[Self; N]> {
        match self.operands()?.len() {
            count if count == N => self.first_fields(names),
            count => Err(malformed!("the {} has {count} fields, not {N}", self.name)),
        }
    }

    /// The first operands of a tuple, where DXC does not count them. One that is missing is `null`.
    pub(crate) fn first_fields<const N: usize>(
        self,
        names: [&'static str; N],
    ) -> Result<[Self; N]> {
        let mut operands = self.operands()?.iter();
        Ok(names.map(|name| Self::new(self.cx, operands.next().copied().flatten(), name)))
    }

    /// Three sizes: x, y and z.
    pub(crate) fn extent(self) -> Result<[u32; 3]> {
        let [x, y, z] = self.first_fields([self.name; 3])?.map(Self::u32);
        let extent = || Some([x.ok()?, y.ok()?, z.ok()?]);
        extent().ok_or_else(|| self.is_not("three integers"))
    }

    /// A list of tags, each followed by its value.
    pub(crate) fn tagged(self) -> Result<impl Iterator<Item = Result<(u32, Metadata)>> + Clone> {
        let (pairs, []) = self.operands()?.as_chunks() else {
            return Err(self.is_not("pairs of a tag and a value"));
        };
        Ok(pairs.iter().map(move |&[tag, value]| {
            let tag = Self::new(self.cx, tag, "tag of a property").u32()?;
            Ok((
                tag,
                value.ok_or_else(|| malformed!("tag {tag} of the {} has no value", self.name))?,
            ))
        }))
    }
}

/// A tuple of `i32`s.
pub(crate) fn numbers(cx: &Context, values: impl IntoIterator<Item = u32>) -> Metadata {
    cx.md_tuple(values.into_iter().map(|value| cx.md_constant(value)))
}

/// A tuple that holds one constant array.
pub(crate) fn array(cx: &Context, element: Type, values: &[impl Into<i128> + Copy]) -> Metadata {
    let members: Vec<_> = values.iter().map(|&value| cx.const_int(element, value)).collect();
    let array = cx.const_aggregate(cx.array(element, values.len() as u64), &members);
    cx.md_tuple([cx.md_constant(array.expect("the members have the array's type"))])
}

/// A list of tags and values on its way to being a tuple.
pub(crate) struct Tagged<'a> {
    pub(crate) cx: &'a Context,
    operands: Vec<Metadata>,
}

impl<'a> Tagged<'a> {
    pub(crate) fn new(cx: &'a Context) -> Self {
        Self { cx, operands: Vec::new() }
    }

    /// Adds a property, unless it is `None`.
    pub(crate) fn node(&mut self, tag: impl Into<u32>, value: impl Into<Option<Metadata>>) {
        if let Some(value) = value.into() {
            self.operands.extend([self.cx.md_constant(tag.into()), value]);
        }
    }

    pub(crate) fn constant(&mut self, tag: impl Into<u32>, value: impl IntoConstant) {
        self.node(tag, self.cx.md_constant(value));
    }

    /// Adds a property, unless it is zero or false.
    pub(crate) fn unless_zero<T: IntoConstant + Default + PartialEq>(
        &mut self,
        tag: impl Into<u32>,
        value: T,
    ) {
        if value != T::default() {
            self.constant(tag, value);
        }
    }

    pub(crate) fn extend(&mut self, properties: &[(impl Into<u32> + Copy, Metadata)]) {
        properties.iter().for_each(|&(tag, value)| self.node(tag, value));
    }

    /// The tuple, or `None` if there are no properties.
    pub(crate) fn finish(self) -> Option<Metadata> {
        (!self.operands.is_empty()).then(|| self.cx.md_tuple(self.operands))
    }
}

//! The short lists of scalars that go into an access and come out of it.

use std::ops::Deref;

use dxil_ir::{Builder, Constant, Context, Inst, IntoValue, Type, Value, f16};
use dxil_ops::BuilderExt;
use smallvec::{SmallVec, smallvec};

pub(crate) type List = SmallVec<[Value; 4]>;

/// The scalars that an access gave. It dereferences to a slice of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Values {
    list: List,
    /// The `ResRet` struct that all of them came from.
    source: Option<Value>,
}

impl Values {
    /// The scalars of `operands`, in order.
    pub fn of(b: &mut Builder<'_>, operands: impl Operands) -> Self {
        Self::new(scalars(b, operands), None)
    }

    pub(crate) fn new(list: List, source: Option<Value>) -> Self {
        Self { list, source }
    }

    /// The placeholder result of an access that failed.
    pub(crate) fn undefined(cx: &Context, ty: Type, count: u32) -> Self {
        Self::new(smallvec![cx.undef(ty).into(); count as usize], None)
    }

    /// Whether every tile that the read touched was resident, as an `i1`.
    ///
    /// The builder fails if the values are not those of a single read of a buffer or a texture.
    #[track_caller]
    pub fn is_mapped(&self, b: &mut Builder<'_>) -> Value {
        let Some(source) = self.source else {
            return b.fail(
                b.context().i1(),
                "only a single read of a buffer or a texture has a status",
            );
        };
        let fields = b.context().member_count(b.type_of(source)).unwrap_or(1);
        let status = b.extract_value(source, fields as u32 - 1);
        b.dx().check_access_fully_mapped(status)
    }
}

impl Deref for Values {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.list
    }
}

impl<'a> IntoIterator for &'a Values {
    type Item = &'a Value;
    type IntoIter = std::slice::Iter<'a, Value>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

mod sealed {
    use super::{Context, List};

    pub trait Sealed {
        fn into_list(self, cx: &Context) -> List;
    }
}
use sealed::Sealed;

/// One or more operands: a value or a literal alone, a tuple of up to four, an array, a slice, or the
/// [`Values`] of another access.
///
/// A vector among them stands for its components.
pub trait Operands: Sealed {}

/// The operands, with each vector scalarized.
pub(crate) fn scalars(b: &mut Builder<'_>, operands: impl Operands) -> List {
    let operands = operands.into_list(b.context());
    split_vectors(b, operands)
}

/// Not generic, so that all callers share one copy.
fn split_vectors(b: &mut Builder<'_>, operands: List) -> List {
    let cx = b.context();
    let mut scalars = List::new();
    for operand in operands {
        match cx.vector_len(b.type_of(operand)) {
            None => scalars.push(operand),
            Some(len) => scalars.extend((0..len).map(|index| {
                let constant = cx.constant_member(operand, index.into());
                constant.map_or_else(|| b.extract_element(operand, index), Value::from)
            })),
        }
    }
    scalars
}

macro_rules! operands {
    (|$operands:ident, $cx:ident| $($([$($generics:tt)*] $ty:ty),* => $list:expr;)*) => {$($(
        impl<$($generics)*> Operands for $ty {}

        impl<$($generics)*> Sealed for $ty {
            #[inline]
            fn into_list(self, $cx: &Context) -> List {
                let $operands = self;
                $list
            }
        }
    )*)*};
}

operands! { |x, cx|
    [] Value, [] Inst, [] Constant, [] bool, [] i16, [] u16, [] i32, [] u32, [] i64, [] u64, [] f16, [] f32, [] f64
        => smallvec![x.into_value(cx)];
    [A: IntoValue, B: IntoValue] (A, B) => smallvec![x.0.into_value(cx), x.1.into_value(cx)];
    [A: IntoValue, B: IntoValue, C: IntoValue] (A, B, C)
        => smallvec![x.0.into_value(cx), x.1.into_value(cx), x.2.into_value(cx)];
    [A: IntoValue, B: IntoValue, C: IntoValue, D: IntoValue] (A, B, C, D)
        => smallvec![x.0.into_value(cx), x.1.into_value(cx), x.2.into_value(cx), x.3.into_value(cx)];
    [T: IntoValue, const N: usize] [T; N], [T: IntoValue, const N: usize] &[T; N], [T: IntoValue] &[T],
    [T: IntoValue] &Vec<T>, [] Values, [] &Values
        => x.iter().map(|operand| operand.into_value(cx)).collect();
}

/// The first `N` of `values`, with `filler` for those that are missing.
pub(crate) fn padded<const N: usize>(values: &[Value], filler: impl Into<Value>) -> [Value; N] {
    let filler = filler.into();
    std::array::from_fn(|index| values.get(index).copied().unwrap_or(filler))
}

/// The first `count` members of a struct.
#[track_caller]
pub(crate) fn members(b: &mut Builder<'_>, aggregate: Value, count: u32) -> List {
    let mut members = List::new();
    for index in 0..count {
        members.push(b.extract_value(aggregate, index));
    }
    members
}

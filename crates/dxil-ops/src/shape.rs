//! The types of results and parameters as the op table has them, before an overload fills them in.

/// A scalar type that ops take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    F16,
    F32,
    F64,
    I1,
    I8,
    I16,
    I32,
    I64,
}

impl Scalar {
    pub(crate) const ALL: [Self; 8] =
        [Self::F16, Self::F32, Self::F64, Self::I1, Self::I8, Self::I16, Self::I32, Self::I64];

    /// Its spelling in the name of a declaration or a struct.
    pub(crate) const fn name(self) -> &'static str {
        ["f16", "f32", "f64", "i1", "i8", "i16", "i32", "i64"][self as usize]
    }
}

/// A `dx.types` struct that is the same for every overload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DxType {
    /// A resource or a sampler.
    Handle,
    /// A ray's hit or miss, before its shader has run.
    HitObject,
    /// A node's output.
    NodeHandle,
    /// A node's input or output records.
    NodeRecordHandle,
    /// The flags and the record size that annotate a [`NodeHandle`](Self::NodeHandle).
    NodeInfo,
    /// The flags and the record size that annotate a [`NodeRecordHandle`](Self::NodeRecordHandle).
    NodeRecordInfo,
    /// A range's first and last register, its space and its class.
    ResBind,
    /// The two words that annotate a [`Handle`](Self::Handle).
    ResourceProperties,
    /// Three sizes, and the number of levels or samples.
    Dimensions,
    /// Where a sample lies: x and y.
    SamplePos,
    /// The low and the high word of a `double`.
    SplitDouble,
    /// An `i32` and its carry or borrow.
    I32Carry,
    /// Two `i32`s.
    TwoI32,
    /// Four `i32`s.
    FourI32,
    /// Four `i16`s.
    FourI16,
}

/// A result's or a parameter's type. docs/op-table.md has the table's spelling of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Void,
    Fixed(Scalar),
    Named(DxType),
    FloatPointer,
    IntPair,
    /// The overload's type at this position.
    Slot(u8),
    /// A groupshared pointer to the overload's type at this position.
    Groupshared(u8),
    /// This scalar, or a vector of it that is as long as the overload.
    Like(Scalar),
    Element,
    Nine,
    Four,
    ResRet,
    CBufRet,
}

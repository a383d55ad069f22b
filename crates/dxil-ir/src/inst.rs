//! Instructions: the small stored form, and the view that users match on.

use crate::{
    Align, AtomicOp, AtomicOrdering, AttributeList, BinaryOp, Block, CallingConvention, CastOp,
    FloatPredicate, IntPredicate, MathFlags, MemoryAccess, TailCall, Type, Value,
};

/// All of an instruction but its type and its lists.
///
/// Operands stand in LLVM's order, which decides the numbering of constants: a store's value before its
/// pointer, a condition first, the callee last. A switch has its value and then its cases as operands,
/// and its default and then its cases' targets as blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    Binary(BinaryOp, MathFlags),
    Cast(CastOp),
    ICmp(IntPredicate),
    FCmp(FloatPredicate, MathFlags),
    Select,
    ExtractElement,
    InsertElement,
    ShuffleVector,
    ExtractValue,
    InsertValue,
    GetElementPtr { in_bounds: bool },
    Alloca { ty: Type, align: Align },
    Load(MemoryAccess),
    Store(MemoryAccess),
    CmpXchg { access: MemoryAccess, failure: AtomicOrdering, weak: bool },
    AtomicRmw(AtomicOp, MemoryAccess),
    Fence(MemoryAccess),
    Call { attributes: AttributeList, convention: CallingConvention, tail: Option<TailCall> },
    Phi,
    Return,
    Jump,
    Branch,
    Switch,
    Unreachable,
}

/// An instruction and its operands, with LLVM 3.7's meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields' names say it")]
pub enum InstKind<'a> {
    /// `add`, `fmul` and the like.
    #[non_exhaustive]
    Binary { op: BinaryOp, lhs: Value, rhs: Value, flags: MathFlags },
    /// A conversion to the instruction's type.
    #[non_exhaustive]
    Cast { op: CastOp, value: Value },
    /// `icmp`.
    #[non_exhaustive]
    ICmp { predicate: IntPredicate, lhs: Value, rhs: Value },
    /// `fcmp`.
    #[non_exhaustive]
    FCmp { predicate: FloatPredicate, lhs: Value, rhs: Value, flags: MathFlags },
    /// `select`.
    #[non_exhaustive]
    Select { condition: Value, if_true: Value, if_false: Value },
    /// `extractelement`.
    #[non_exhaustive]
    ExtractElement { vector: Value, index: Value },
    /// `insertelement`.
    #[non_exhaustive]
    InsertElement { vector: Value, element: Value, index: Value },
    /// `shufflevector`.
    #[non_exhaustive]
    ShuffleVector { first: Value, second: Value, mask: Value },
    /// `extractvalue`.
    #[non_exhaustive]
    ExtractValue { aggregate: Value, indices: &'a [u32] },
    /// `insertvalue`.
    #[non_exhaustive]
    InsertValue { aggregate: Value, member: Value, indices: &'a [u32] },
    /// `getelementptr`.
    #[non_exhaustive]
    GetElementPtr { pointer: Value, indices: &'a [Value], in_bounds: bool },
    /// `alloca` of `count` values of type `ty`.
    #[non_exhaustive]
    Alloca { ty: Type, count: Value, align: Align },
    /// `load`.
    #[non_exhaustive]
    Load { pointer: Value, access: MemoryAccess },
    /// `store`.
    #[non_exhaustive]
    Store { pointer: Value, value: Value, access: MemoryAccess },
    /// `cmpxchg`. The ordering in `access` is that of success.
    #[non_exhaustive]
    CmpXchg {
        pointer: Value,
        expected: Value,
        replacement: Value,
        access: MemoryAccess,
        failure: AtomicOrdering,
        weak: bool,
    },
    /// `atomicrmw`.
    #[non_exhaustive]
    AtomicRmw { op: AtomicOp, pointer: Value, value: Value, access: MemoryAccess },
    /// `fence`.
    #[non_exhaustive]
    Fence { access: MemoryAccess },
    /// `call`.
    #[non_exhaustive]
    Call {
        callee: Value,
        args: &'a [Value],
        attributes: AttributeList,
        convention: CallingConvention,
        tail: Option<TailCall>,
    },
    /// `phi`: `values[i]` when control comes from `blocks[i]`.
    #[non_exhaustive]
    Phi { values: &'a [Value], blocks: &'a [Block] },
    /// `ret`.
    #[non_exhaustive]
    Return { value: Option<Value> },
    /// `br` with one target.
    #[non_exhaustive]
    Jump { target: Block },
    /// `br` with a condition.
    #[non_exhaustive]
    Branch { condition: Value, if_true: Block, if_false: Block },
    /// `switch`: to `targets[i]` when `value` is `cases[i]`.
    #[non_exhaustive]
    Switch { value: Value, default: Block, cases: &'a [Value], targets: &'a [Block] },
    /// `unreachable`.
    Unreachable,
}

impl Operation {
    #[inline]
    pub(crate) fn is_terminator(self) -> bool {
        matches!(self, Self::Return | Self::Jump | Self::Branch | Self::Switch | Self::Unreachable)
    }

    /// The same operation with those of `flags` that apply to it.
    #[inline]
    pub(crate) fn with_flags(self, flags: MathFlags) -> Self {
        match self {
            Self::Binary(op, _) => Self::Binary(op, flags & op.legal_flags()),
            Self::FCmp(predicate, _) => Self::FCmp(predicate, flags & MathFlags::FAST),
            _ => self,
        }
    }

    /// The instruction's first word in text.
    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Self::Binary(op, _) => op.keyword(),
            Self::Cast(op) => op.keyword(),
            Self::ICmp(_) => "icmp",
            Self::FCmp(..) => "fcmp",
            Self::Select => "select",
            Self::ExtractElement => "extractelement",
            Self::InsertElement => "insertelement",
            Self::ShuffleVector => "shufflevector",
            Self::ExtractValue => "extractvalue",
            Self::InsertValue => "insertvalue",
            Self::GetElementPtr { .. } => "getelementptr",
            Self::Alloca { .. } => "alloca",
            Self::Load(_) => "load",
            Self::Store(_) => "store",
            Self::CmpXchg { .. } => "cmpxchg",
            Self::AtomicRmw(..) => "atomicrmw",
            Self::Fence(_) => "fence",
            Self::Call { .. } => "call",
            Self::Phi => "phi",
            Self::Return => "ret",
            Self::Jump | Self::Branch => "br",
            Self::Switch => "switch",
            Self::Unreachable => "unreachable",
        }
    }

    /// Names the parts of an instruction whose lists have the lengths that its operation needs.
    #[inline(always)]
    pub(crate) fn view<'a>(
        self,
        values: &'a [Value],
        blocks: impl Fn() -> &'a [Block],
        indices: impl Fn() -> &'a [u32],
    ) -> InstKind<'a> {
        let v = |position: usize| values[position];
        match self {
            Self::Binary(op, flags) => InstKind::Binary { op, lhs: v(0), rhs: v(1), flags },
            Self::Cast(op) => InstKind::Cast { op, value: v(0) },
            Self::ICmp(predicate) => InstKind::ICmp { predicate, lhs: v(0), rhs: v(1) },
            Self::FCmp(predicate, flags) => {
                InstKind::FCmp { predicate, lhs: v(0), rhs: v(1), flags }
            }
            Self::Select => InstKind::Select { condition: v(0), if_true: v(1), if_false: v(2) },
            Self::ExtractElement => InstKind::ExtractElement { vector: v(0), index: v(1) },
            Self::InsertElement => {
                InstKind::InsertElement { vector: v(0), element: v(1), index: v(2) }
            }
            Self::ShuffleVector => {
                InstKind::ShuffleVector { first: v(0), second: v(1), mask: v(2) }
            }
            Self::ExtractValue => InstKind::ExtractValue { aggregate: v(0), indices: indices() },
            Self::InsertValue => {
                InstKind::InsertValue { aggregate: v(0), member: v(1), indices: indices() }
            }
            Self::GetElementPtr { in_bounds } => {
                InstKind::GetElementPtr { pointer: v(0), indices: &values[1..], in_bounds }
            }
            Self::Alloca { ty, align } => InstKind::Alloca { ty, count: v(0), align },
            Self::Load(access) => InstKind::Load { pointer: v(0), access },
            Self::Store(access) => InstKind::Store { value: v(0), pointer: v(1), access },
            Self::CmpXchg { access, failure, weak } => InstKind::CmpXchg {
                pointer: v(0),
                expected: v(1),
                replacement: v(2),
                access,
                failure,
                weak,
            },
            Self::AtomicRmw(op, access) => {
                InstKind::AtomicRmw { op, pointer: v(0), value: v(1), access }
            }
            Self::Fence(access) => InstKind::Fence { access },
            Self::Call { attributes, convention, tail } => {
                let last = values.len() - 1;
                InstKind::Call {
                    callee: v(last),
                    args: &values[..last],
                    attributes,
                    convention,
                    tail,
                }
            }
            Self::Phi => InstKind::Phi { values, blocks: blocks() },
            Self::Return => InstKind::Return { value: values.first().copied() },
            Self::Jump => InstKind::Jump { target: blocks()[0] },
            Self::Branch => {
                InstKind::Branch { condition: v(0), if_true: blocks()[0], if_false: blocks()[1] }
            }
            Self::Switch => InstKind::Switch {
                value: v(0),
                default: blocks()[0],
                cases: &values[1..],
                targets: &blocks()[1..],
            },
            Self::Unreachable => InstKind::Unreachable,
        }
    }
}

//! The type rules of instructions, shared by the builder, both readers, constant expressions and the verifier.

use dxil_core::limits;

use crate::body::NewInst;
use crate::error::{Result, ensure, error};
use crate::inst::Operation;
use crate::{
    AtomicOrdering, BinaryOp, Block, CastOp, ConstantKind, Context, Error, MemoryAccess, Type,
    TypeKind, Value,
};

/// Checks an operation's operands, whose types are `types`, and returns the type of its result.
///
/// `stated` is the type of a cast or a phi, and for `ret` the type that the function returns. The lists
/// must have the lengths that the operation needs.
pub(crate) fn result_type(
    cx: &Context,
    op: Operation,
    operands: &[Value],
    types: &[Type],
    indices: &[u32],
    stated: Option<Type>,
) -> Result<Type> {
    let rules = Rules::new(cx, op);
    let stated = stated.unwrap_or(cx.void());
    match op {
        Operation::Binary(op, _) => rules.binary(op, types[0], types[1]),
        Operation::Cast(op) => rules.cast(op, types[0], stated),
        Operation::ICmp(_) => {
            if cx.is_primitive(types[0]) || cx.pointee(cx.scalar_type(types[0])).is_none() {
                rules.ints(types[0])?;
            }
            rules.compare(types)
        }
        Operation::FCmp(..) => rules.floats(types[0]).and_then(|()| rules.compare(types)),
        Operation::Select => {
            rules.same(types[1], types[2])?;
            rules.data(types[1])?;
            if types[0] != cx.i1() {
                rules.expect("the condition", rules.bool_type_for(types[1]), types[0])?;
            }
            Ok(types[1])
        }
        Operation::ExtractElement => rules.element(types[0], types[1]),
        Operation::InsertElement => {
            rules.expect("the element", rules.element(types[0], types[2])?, types[1])?;
            Ok(types[0])
        }
        Operation::ShuffleVector => rules.shuffle(operands[2], types),
        Operation::ExtractValue => rules.member(types[0], indices),
        Operation::InsertValue => {
            rules.expect("the member", rules.member(types[0], indices)?, types[1])?;
            Ok(types[0])
        }
        Operation::GetElementPtr { .. } => rules.element_pointer(operands, types),
        Operation::Alloca { ty, .. } => {
            rules.data(ty)?;
            rules.int(types[0])?;
            Ok(cx.pointer(ty))
        }
        Operation::Load(access) => {
            rules.ordering(access, &[AtomicOrdering::Release, AtomicOrdering::AcqRel])?;
            rules.pointee(types[0])
        }
        Operation::Store(access) => {
            rules.ordering(access, &[AtomicOrdering::Acquire, AtomicOrdering::AcqRel])?;
            rules.expect("the value", rules.pointee(types[1])?, types[0])?;
            Ok(cx.void())
        }
        Operation::CmpXchg { access, .. } => {
            rules.same(types[1], types[2])?;
            Ok(cx.literal_struct(&[rules.atomic(access, types)?, cx.i1()]))
        }
        Operation::AtomicRmw(_, access) => rules.atomic(access, types),
        Operation::Fence(access) => {
            rules.ordering(access, &[AtomicOrdering::Unordered, AtomicOrdering::Monotonic])?;
            Ok(cx.void())
        }
        Operation::Call { .. } => rules.call(types),
        Operation::Phi => {
            rules.data(stated)?;
            for &input in types {
                rules.expect("each input", stated, input)?;
            }
            Ok(stated)
        }
        Operation::Return => {
            if let Some(&value) = types.first() {
                rules.data(value)?;
            }
            rules.expect("the value", stated, types.first().copied().unwrap_or(cx.void()))?;
            Ok(cx.void())
        }
        Operation::Branch => rules.expect("the condition", cx.i1(), types[0]).map(|()| cx.void()),
        Operation::Switch => {
            rules.int(types[0])?;
            for (&case, &ty) in operands.iter().zip(types).skip(1) {
                rules.expect("each case", types[0], ty)?;
                let kind = case.as_constant().map(|case| cx.constant_kind(case));
                let is_number =
                    matches!(kind, Some(ConstantKind::Int(_) | ConstantKind::WideInt(_)));
                ensure!(is_number, Type, "each case of `switch` must be an integer constant");
            }
            Ok(cx.void())
        }
        Operation::Jump | Operation::Unreachable => Ok(cx.void()),
    }
}

/// The lists of an instruction that is being read, in the order of [`Operation`].
#[derive(Default)]
pub(crate) struct Lists {
    pub(crate) values: Vec<Value>,
    pub(crate) types: Vec<Type>,
    pub(crate) blocks: Vec<Block>,
    pub(crate) indices: Vec<u32>,
}

impl Lists {
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.values.clear();
        self.types.clear();
        self.blocks.clear();
        self.indices.clear();
    }

    #[inline]
    pub(crate) fn push(&mut self, value: Value, ty: Type) {
        self.values.push(value);
        self.types.push(ty);
    }

    /// The instruction with these lists, if they suit `op`. `stated` is as for [`result_type`].
    #[inline]
    pub(crate) fn inst(
        &self,
        cx: &Context,
        op: Operation,
        stated: Option<Type>,
    ) -> Result<NewInst<'_>> {
        let Self { values, types, blocks, indices } = self;
        let ty = result_type(cx, op, values, types, indices, stated)?;
        Ok(NewInst { op, ty, values, blocks, indices })
    }
}

/// The parts of [`result_type`], for one operation, which errors name.
#[derive(Clone, Copy)]
pub(crate) struct Rules<'a> {
    cx: &'a Context,
    op: Operation,
}

impl<'a> Rules<'a> {
    #[inline]
    pub(crate) fn new(cx: &'a Context, op: Operation) -> Self {
        Self { cx, op }
    }
    #[cold]
    fn needs(self, wanted: &str, found: Type) -> Error {
        error!(Type, "`{}` needs {wanted}, not `{}`", self.op.keyword(), found.display(self.cx))
    }

    #[inline]
    fn require(self, holds: bool, wanted: &str, found: Type) -> Result<()> {
        if holds { Ok(()) } else { Err(self.needs(wanted, found)) }
    }

    #[cold]
    fn mismatch(self, what: impl std::fmt::Display, expected: Type, found: Type) -> Error {
        let (expected, found) = (expected.display(self.cx), found.display(self.cx));
        error!(Type, "{what} of `{}` must be `{expected}`, not `{found}`", self.op.keyword())
    }

    #[inline]
    fn expect(self, what: impl std::fmt::Display, expected: Type, found: Type) -> Result<()> {
        if expected == found { Ok(()) } else { Err(self.mismatch(what, expected, found)) }
    }

    #[inline]
    fn same(self, first: Type, second: Type) -> Result<()> {
        if first == second { Ok(()) } else { Err(self.differ(first, second)) }
    }

    #[cold]
    fn differ(self, first: Type, second: Type) -> Error {
        let (keyword, first, second) =
            (self.op.keyword(), first.display(self.cx), second.display(self.cx));
        error!(Type, "the operands of `{keyword}` must have one type, not `{first}` and `{second}`")
    }

    #[inline]
    fn int(self, ty: Type) -> Result<()> {
        self.require(self.cx.int_bits(ty).is_some(), "an integer", ty)
    }

    #[inline]
    fn ints(self, ty: Type) -> Result<()> {
        self.require(self.cx.is_int_or_vector(ty), "integers", ty)
    }

    #[inline]
    fn floats(self, ty: Type) -> Result<()> {
        self.require(self.cx.is_float_or_vector(ty), "floats", ty)
    }

    #[inline]
    pub(crate) fn data(self, ty: Type) -> Result<()> {
        self.require(self.cx.is_data_type(ty), "a type that has values", ty)
    }

    #[inline(always)]
    pub(crate) fn binary(self, op: BinaryOp, lhs: Type, rhs: Type) -> Result<Type> {
        self.same(lhs, rhs)?;
        if op.is_float() { self.floats(lhs) } else { self.ints(lhs) }?;
        Ok(lhs)
    }

    fn pointee(self, ty: Type) -> Result<Type> {
        let pointee = self.cx.pointee(ty).filter(|&pointee| self.cx.is_data_type(pointee));
        pointee.ok_or_else(|| self.needs("a pointer to data", ty))
    }

    /// `i1`, or a vector of it that is as long as `ty`.
    fn bool_type_for(self, ty: Type) -> Type {
        self.cx.vector_len(ty).map_or(self.cx.i1(), |len| self.cx.vector(self.cx.i1(), len))
    }

    fn compare(self, types: &[Type]) -> Result<Type> {
        self.same(types[0], types[1])?;
        Ok(self.bool_type_for(types[0]))
    }

    #[inline]
    pub(crate) fn cast(self, op: CastOp, from: Type, to: Type) -> Result<Type> {
        use TypeKind::{Float, Int, Pointer};
        let cx = self.cx;
        let (mut from_kind, mut from_len) = (cx.type_kind(from), None);
        if let TypeKind::Vector { element, len } = from_kind {
            (from_kind, from_len) = (cx.type_kind(element), Some(len));
        }
        let (mut to_kind, mut to_len) = (cx.type_kind(to), None);
        if let TypeKind::Vector { element, len } = to_kind {
            (to_kind, to_len) = (cx.type_kind(element), Some(len));
        }
        let legal = match (op, from_kind, to_kind) {
            (CastOp::Bitcast, Int(a) | Float(a), Int(b) | Float(b)) => {
                let size =
                    |bits: u32, len: Option<u32>| u64::from(bits) * u64::from(len.unwrap_or(1));
                size(a, from_len) == size(b, to_len)
            }
            _ if from_len != to_len => false,
            (CastOp::Trunc, Int(a), Int(b)) | (CastOp::FpTrunc, Float(a), Float(b)) => a > b,
            (CastOp::ZExt | CastOp::SExt, Int(a), Int(b)) | (CastOp::FpExt, Float(a), Float(b)) => {
                a < b
            }
            (CastOp::FpToUi | CastOp::FpToSi, Float(_), Int(_))
            | (CastOp::UiToFp | CastOp::SiToFp, Int(_), Float(_))
            | (CastOp::PtrToInt, Pointer { .. }, Int(_))
            | (CastOp::IntToPtr, Int(_), Pointer { .. }) => true,
            (CastOp::Bitcast, Pointer { space: a, .. }, Pointer { space: b, .. }) => a == b,
            (CastOp::AddrSpaceCast, Pointer { space: a, .. }, Pointer { space: b, .. }) => a != b,
            _ => false,
        };
        ensure!(legal, Type, "`{op}` cannot turn `{}` into `{}`", from.display(cx), to.display(cx));
        Ok(to)
    }

    fn element(self, vector: Type, index: Type) -> Result<Type> {
        self.int(index)?;
        self.require(self.cx.vector_len(vector).is_some(), "a vector", vector)?;
        Ok(self.cx.scalar_type(vector))
    }

    fn shuffle(self, mask: Value, types: &[Type]) -> Result<Type> {
        let cx = self.cx;
        self.same(types[0], types[1])?;
        let width = cx.vector_len(types[0]).ok_or_else(|| self.needs("vectors", types[0]))?;
        let len = cx.vector_len(types[2]).filter(|_| cx.scalar_type(types[2]) == cx.i32());
        let len = len.ok_or_else(|| self.needs("a vector of `i32` as its mask", types[2]))?;
        let limit = limits::MAX_SHUFFLE_LANES;
        ensure!(len as usize <= limit, Limit, "`shufflevector` has more than {limit} components");
        let inputs = 2 * u64::from(width);
        let is_in_range = |&it| cx.is_undef(it) || cx.as_uint(it).is_some_and(|n| n < inputs);
        let legal = match mask.as_constant().map(|mask| cx.constant_kind(mask)) {
            Some(ConstantKind::Undef | ConstantKind::Null) => true,
            Some(ConstantKind::Aggregate(indices)) => indices.iter().all(is_in_range),
            _ => false,
        };
        ensure!(legal, Type, "the mask of `shufflevector` must be constants below {inputs}");
        Ok(cx.vector(cx.scalar_type(types[0]), len))
    }

    #[inline]
    pub(crate) fn member(self, aggregate: Type, indices: &[u32]) -> Result<Type> {
        ensure!(!indices.is_empty(), Type, "`{}` needs an index", self.op.keyword());
        indices.iter().try_fold(aggregate, |ty, &index| {
            let member = match self.cx.type_kind(ty) {
                TypeKind::Struct { fields, .. } => fields.get(index as usize).copied(),
                TypeKind::Array { element, len } => (u64::from(index) < len).then_some(element),
                _ => return Err(self.needs("a struct or an array", ty)),
            };
            member.ok_or_else(|| error!(Type, "`{}` has no member {index}", ty.display(self.cx)))
        })
    }

    fn element_pointer(self, operands: &[Value], types: &[Type]) -> Result<Type> {
        let cx = self.cx;
        let TypeKind::Pointer { pointee: mut ty, space } = cx.type_kind(types[0]) else {
            return Err(self.needs("a pointer", types[0]));
        };
        self.data(ty)?;
        for &index in &types[1..] {
            self.int(index)?;
        }
        // The first index steps over whole pointees, and leaves the type as it is.
        for (&index, &index_type) in operands.iter().zip(types).skip(2) {
            ty = match cx.type_kind(ty) {
                TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => element,
                TypeKind::Struct { .. } => {
                    let field = cx.as_uint(index).filter(|_| index_type == cx.i32());
                    field.and_then(|field| cx.member_type(ty, field)).ok_or_else(|| {
                        error!(
                            Type,
                            "an index into `{}` must be an `i32` constant that names a field",
                            ty.display(cx)
                        )
                    })?
                }
                _ => return Err(self.needs("a struct, an array or a vector to index", ty)),
            };
        }
        Ok(cx.pointer_in(ty, space))
    }

    fn ordering(self, access: MemoryAccess, illegal: &[AtomicOrdering]) -> Result<()> {
        match access.ordering.filter(|ordering| illegal.contains(ordering)) {
            Some(ordering) => Err(error!(Type, "`{}` cannot be `{ordering}`", self.op.keyword())),
            None => Ok(()),
        }
    }

    fn atomic(self, access: MemoryAccess, types: &[Type]) -> Result<Type> {
        self.ordering(access, &[AtomicOrdering::Unordered])?;
        self.expect("the value", self.pointee(types[0])?, types[1])?;
        self.int(types[1])?;
        Ok(types[1])
    }

    #[inline]
    fn call(self, types: &[Type]) -> Result<Type> {
        let (args, callee) = (&types[..types.len() - 1], types[types.len() - 1]);
        let Some(TypeKind::Function { result, params, variadic }) =
            self.cx.pointee(callee).map(|ty| self.cx.type_kind(ty))
        else {
            return Err(self.needs("a function", callee));
        };
        let (wanted, given) = (params.len(), args.len());
        let fits = given == wanted || (variadic && given > wanted);
        ensure!(fits, Type, "the function takes {wanted} arguments, and the call has {given}");
        for (position, (&param, &arg)) in params.iter().zip(args).enumerate() {
            self.argument(position, param, arg)?;
        }
        for &extra in &args[wanted..] {
            self.data(extra)?;
        }
        Ok(result)
    }

    #[inline]
    pub(crate) fn argument(self, position: usize, param: Type, arg: Type) -> Result<()> {
        self.expect(std::fmt::from_fn(move |f| write!(f, "argument {position}")), param, arg)
    }
}

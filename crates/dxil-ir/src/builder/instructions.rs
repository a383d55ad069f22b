//! One method for each instruction that does not end a block.

use dxil_core::names;
use smallvec::SmallVec;

use super::Builder;
use crate::body::NewInst;
use crate::error::error;
use crate::inst::Operation;
use crate::{
    Align, AtomicOp, AtomicOrdering, AttributeList, BinaryOp, CastOp, FloatPredicate, Function,
    IntPredicate, IntoValue, MemoryAccess, Type, Value,
};

macro_rules! binary {
    ($($method:ident $op:ident,)*) => {$(
        #[doc = concat!("`", stringify!($method), "`.")]
        #[track_caller]
        #[inline]
        pub fn $method(&mut self, lhs: impl IntoValue, rhs: impl IntoValue) -> Value {
            self.binary(BinaryOp::$op, lhs, rhs)
        }
    )*};
}

macro_rules! casts {
    ($($method:ident $op:ident,)*) => {$(
        #[doc = concat!("`", stringify!($method), "`.")]
        #[track_caller]
        #[inline]
        pub fn $method(&mut self, value: impl IntoValue, to: Type) -> Value {
            self.cast(CastOp::$op, value, to)
        }
    )*};
}

/// Arithmetic, conversions and comparisons.
impl Builder<'_> {
    /// Any arithmetic on two operands.
    #[track_caller]
    #[inline]
    pub fn binary(&mut self, op: BinaryOp, lhs: impl IntoValue, rhs: impl IntoValue) -> Value {
        let op = Operation::Binary(op, self.math_flags() & op.legal_flags());
        self.add_plain(op, &[self.value(lhs), self.value(rhs)])
    }

    binary! {
        add Add, sub Sub, mul Mul, udiv UDiv, sdiv SDiv, urem URem, srem SRem, shl Shl, lshr LShr, ashr AShr,
        and And, or Or, xor Xor, fadd FAdd, fsub FSub, fmul FMul, fdiv FDiv, frem FRem,
    }

    /// A float with its sign flipped. LLVM 3.7 spells that `fsub -0.0, x`.
    #[track_caller]
    pub fn fneg(&mut self, value: impl IntoValue) -> Value {
        let ty = self.type_of(value);
        let scalar = self.cx.scalar_type(ty);
        let zero = self.cx.float_bits(scalar).map(|_| self.cx.const_float(scalar, -0.0));
        self.fsub(self.splat_constant(ty, zero), value)
    }

    /// An integer with every bit flipped. LLVM spells that `xor x, -1`.
    #[track_caller]
    pub fn not(&mut self, value: impl IntoValue) -> Value {
        let ty = self.type_of(value);
        let scalar = self.cx.scalar_type(ty);
        let ones = self
            .cx
            .int_bits(scalar)
            .filter(|&bits| bits <= 128)
            .map(|_| self.cx.const_int(scalar, -1));
        self.xor(value, self.splat_constant(ty, ones))
    }

    /// `scalar` in every component of `ty`. With none it is `undef`, for the instruction to refuse by its type.
    fn splat_constant(&self, ty: Type, scalar: Option<crate::Constant>) -> crate::Constant {
        let splat = scalar.and_then(|scalar| match self.cx.vector_len(ty) {
            Some(len) => self.cx.const_aggregate(ty, &vec![scalar; len as usize]).ok(),
            None => Some(scalar),
        });
        splat.unwrap_or_else(|| self.cx.undef(ty))
    }

    /// Any conversion.
    #[track_caller]
    #[inline]
    pub fn cast(&mut self, op: CastOp, value: impl IntoValue, to: Type) -> Value {
        self.add_inst(NewInst::new(Operation::Cast(op), to, &[self.value(value)]))
    }

    casts! {
        trunc Trunc, zext ZExt, sext SExt, fptoui FpToUi, fptosi FpToSi, uitofp UiToFp, sitofp SiToFp,
        fptrunc FpTrunc, fpext FpExt, bitcast Bitcast,
    }

    /// `icmp`.
    #[track_caller]
    #[inline]
    pub fn icmp(
        &mut self,
        predicate: IntPredicate,
        lhs: impl IntoValue,
        rhs: impl IntoValue,
    ) -> Value {
        self.add_plain(Operation::ICmp(predicate), &[self.value(lhs), self.value(rhs)])
    }

    /// `fcmp`.
    #[track_caller]
    #[inline]
    pub fn fcmp(
        &mut self,
        predicate: FloatPredicate,
        lhs: impl IntoValue,
        rhs: impl IntoValue,
    ) -> Value {
        let flags = self.math_flags();
        let op = Operation::FCmp(predicate, flags).with_flags(flags);
        self.add_plain(op, &[self.value(lhs), self.value(rhs)])
    }

    /// `select`.
    #[track_caller]
    #[inline]
    pub fn select(
        &mut self,
        condition: impl IntoValue,
        if_true: impl IntoValue,
        if_false: impl IntoValue,
    ) -> Value {
        self.add_plain(
            Operation::Select,
            &[self.value(condition), self.value(if_true), self.value(if_false)],
        )
    }

    /// `call`. A function that returns nothing gives a value of type `void`.
    #[track_caller]
    pub fn call(&mut self, function: Function, args: &[Value]) -> Value {
        let Some(convention) = self.module.function(function).map(|def| def.convention) else {
            return self.record(Err(error!(Invalid, "the function to call is not in this module")));
        };
        let mut operands = SmallVec::<[Value; 12]>::from_slice(args);
        operands.push(function.into());
        let op = Operation::Call { attributes: AttributeList::EMPTY, convention, tail: None };
        let result = self.add_plain(op, &operands);
        self.calls.extend(self.last);
        let cx = self.cx;
        if self.is_precise
            && cx.float_bits(cx.scalar_type(self.type_of(result))).is_some()
            && self.module[function].name().starts_with(names::PREFIX.as_bytes())
        {
            self.attach(names::PRECISE, cx.md_tuple([cx.md_constant(1u32)]));
        }
        result
    }
}

/// Vectors and aggregates. Of these, DXIL before shader model 6.9 has only `extractvalue`; the others need
/// legalization.
impl Builder<'_> {
    /// `extractelement`.
    #[track_caller]
    pub fn extract_element(&mut self, vector: impl IntoValue, index: impl IntoValue) -> Value {
        self.add_plain(Operation::ExtractElement, &[self.value(vector), self.value(index)])
    }

    /// `insertelement`.
    #[track_caller]
    pub fn insert_element(
        &mut self,
        vector: impl IntoValue,
        element: impl IntoValue,
        index: impl IntoValue,
    ) -> Value {
        self.add_plain(
            Operation::InsertElement,
            &[self.value(vector), self.value(element), self.value(index)],
        )
    }

    /// `shufflevector`. The components of `second` are numbered after those of `first`.
    #[track_caller]
    pub fn shuffle_vector(
        &mut self,
        first: impl IntoValue,
        second: impl IntoValue,
        components: &[u32],
    ) -> Value {
        let components: SmallVec<[_; 4]> =
            components.iter().map(|&component| self.cx.constant(component)).collect();
        let ty = self.cx.vector(self.cx.i32(), components.len() as u32);
        match self.cx.check_type(ty).and_then(|()| self.cx.const_aggregate(ty, &components)) {
            Ok(mask) => self.add_plain(
                Operation::ShuffleVector,
                &[self.value(first), self.value(second), mask.into()],
            ),
            Err(error) => self.record(Err(error)),
        }
    }

    /// `extractvalue`, of one member.
    #[track_caller]
    #[inline]
    pub fn extract_value(&mut self, aggregate: impl IntoValue, index: u32) -> Value {
        let (values, indices) = (&[self.value(aggregate)], &[index]);
        self.add_inst(NewInst {
            indices,
            ..NewInst::new(Operation::ExtractValue, self.cx.void(), values)
        })
    }

    /// `insertvalue`, of one member.
    #[track_caller]
    pub fn insert_value(
        &mut self,
        aggregate: impl IntoValue,
        member: impl IntoValue,
        index: u32,
    ) -> Value {
        let (values, indices) = (&[self.value(aggregate), self.value(member)], &[index]);
        self.add_inst(NewInst {
            indices,
            ..NewInst::new(Operation::InsertValue, self.cx.void(), values)
        })
    }

    /// A vector, an array or a struct of type `ty` with these members: a constant if all of them are, and
    /// else a chain of inserts.
    #[track_caller]
    pub fn aggregate(&mut self, ty: Type, members: &[Value]) -> Value {
        if self.cx.member_count(ty) != Some(members.len() as u64) {
            return self.fail(
                ty,
                format_args!(
                    "`{}` cannot be made of {} members",
                    ty.display(self.cx),
                    members.len()
                ),
            );
        }
        if let Some(constants) =
            members.iter().map(|member| member.as_constant()).collect::<Option<Vec<_>>>()
        {
            return match self.cx.const_aggregate(ty, &constants) {
                Ok(constant) => constant.into(),
                Err(error) => self.record(Err(error)),
            };
        }
        let mut whole = self.cx.undef(ty).into();
        for (&member, index) in members.iter().zip(0u32..) {
            whole = match self.cx.vector_len(ty) {
                Some(_) => self.insert_element(whole, member, index),
                None => self.insert_value(whole, member, index),
            };
        }
        whole
    }
}

/// Memory. Loads and stores get the alignment that DXC gives them, and atomics its ordering, `seq_cst`.
impl Builder<'_> {
    /// `alloca`. It goes to the start of the entry block, wherever the builder stands.
    #[track_caller]
    pub fn alloca(&mut self, ty: Type) -> Value {
        let op = Operation::Alloca { ty, align: self.cx.natural_align(ty) };
        let inst = self.make(NewInst::new(op, ty, &[self.value(1u32)]));
        if let Ok(inst) = inst {
            let entry = self.body.entry();
            self.body.place(inst, entry, self.body.first_inst(entry));
        }
        self.record(inst)
    }

    /// `getelementptr inbounds`. The first index steps over whole pointees, so it is mostly zero.
    #[track_caller]
    pub fn gep(&mut self, pointer: impl IntoValue, indices: &[Value]) -> Value {
        let mut operands = SmallVec::<[Value; 4]>::from_elem(self.value(pointer), 1);
        operands.extend_from_slice(indices);
        self.add_plain(Operation::GetElementPtr { in_bounds: true }, &operands)
    }

    /// The address of one member of the struct, array or vector that `pointer` points at.
    #[track_caller]
    pub fn member_address(&mut self, pointer: impl IntoValue, index: impl IntoValue) -> Value {
        self.gep(pointer, &[self.value(0u32), self.value(index)])
    }

    fn plain_access(&self, pointer: Value) -> MemoryAccess {
        let align = self.cx.pointee(self.type_of(pointer)).map(|ty| self.cx.natural_align(ty));
        MemoryAccess { align: align.unwrap_or_default(), ..MemoryAccess::default() }
    }

    /// `load`.
    #[track_caller]
    pub fn load(&mut self, pointer: impl IntoValue) -> Value {
        let pointer = self.value(pointer);
        self.add_plain(Operation::Load(self.plain_access(pointer)), &[pointer])
    }

    /// `store`.
    #[track_caller]
    pub fn store(&mut self, pointer: impl IntoValue, value: impl IntoValue) {
        let pointer = self.value(pointer);
        self.add_plain(Operation::Store(self.plain_access(pointer)), &[self.value(value), pointer]);
    }

    /// `atomicrmw`, which gives the value that was there.
    #[track_caller]
    pub fn atomic_rmw(
        &mut self,
        op: AtomicOp,
        pointer: impl IntoValue,
        value: impl IntoValue,
    ) -> Value {
        self.add_plain(
            Operation::AtomicRmw(op, SEQUENTIAL),
            &[self.value(pointer), self.value(value)],
        )
    }

    /// `cmpxchg`, which gives a struct of the value that was there and whether it was replaced.
    #[track_caller]
    pub fn cmpxchg(
        &mut self,
        pointer: impl IntoValue,
        expected: impl IntoValue,
        replacement: impl IntoValue,
    ) -> Value {
        let op =
            Operation::CmpXchg { access: SEQUENTIAL, failure: AtomicOrdering::SeqCst, weak: false };
        self.add_plain(op, &[self.value(pointer), self.value(expected), self.value(replacement)])
    }
}

const SEQUENTIAL: MemoryAccess = MemoryAccess {
    align: Align::UNSTATED,
    volatile: false,
    ordering: Some(AtomicOrdering::SeqCst),
    single_thread: false,
};

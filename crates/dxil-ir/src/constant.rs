//! Constants and constant expressions.

use dxil_core::limits;
use smallvec::SmallVec;

use crate::context::copy;
use crate::error::{Result, bail, ensure};
use crate::eval::{nearest_half, sign_extend, to_float, truncate};
use crate::handle::handle;
use crate::inst::Operation;
use crate::types::Extent;
use crate::{
    CastOp, Context, Function, GlobalVariable, InstKind, IntoConstant, Metadata, Type, TypeKind,
    Value, typing,
};

handle! {
    /// A constant. Two have the same type and value exactly when their handles are equal.
    Constant
}

/// What a [`Constant`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ConstantKind<'a> {
    /// `undef`.
    Undef,
    /// A null pointer, or an aggregate of zeros. A scalar zero is an `Int` or a `Float`.
    Null,
    /// An integer of up to 64 bits, zero-extended.
    Int(u64),
    /// An integer of 65 to 128 bits, zero-extended: its low word, then its high word.
    WideInt([u64; 2]),
    /// The IEEE bits of a `half`, a `float` or a `double`.
    Float(u64),
    /// The members of a struct, an array or a vector that is neither all zero nor all `undef`.
    Aggregate(&'a [Constant]),
    /// The address of a global variable.
    Variable(GlobalVariable),
    /// The address of a function.
    Function(Function),
    /// An operation on other constants.
    Expr(ConstantExpr<'a>),
}

/// An operation on constants, such as the `getelementptr` of a global array's element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ConstantExpr<'a> {
    pub(crate) op: Operation,
    pub(crate) operands: &'a [Value],
}

impl<'a> ConstantExpr<'a> {
    /// The operation, as the instruction that does the same.
    pub fn kind(self) -> InstKind<'a> {
        self.op.view(self.operands, || &[], || &[])
    }
}

impl<'a> ConstantKind<'a> {
    /// The members of an aggregate, or the operands of an expression.
    pub fn parts(self) -> impl DoubleEndedIterator<Item = Constant> + 'a {
        let (members, operands): (&[Constant], &[Value]) = match self {
            Self::Aggregate(members) => (members, &[]),
            Self::Expr(expr) => (&[], expr.operands),
            _ => (&[], &[]),
        };
        members.iter().copied().chain(operands.iter().filter_map(|operand| operand.as_constant()))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct ConstantEntry<'a> {
    ty: Type,
    kind: ConstantKind<'a>,
    extent: Extent,
    /// The constant as metadata, once that has been asked for.
    pub(crate) wrapper: Option<Metadata>,
}

/// Making constants.
impl Context {
    fn intern_constant(&self, ty: Type, kind: ConstantKind<'_>) -> Constant {
        Constant(self.owner.id(self.write(|arenas, tables| {
            let make = |entries: &[ConstantEntry<'_>]| {
                let extent = Extent::around(
                    kind.parts().map(|part| entries[self.owner.index(part.0)].extent),
                );
                let kind = match kind {
                    ConstantKind::Aggregate(members) => {
                        ConstantKind::Aggregate(copy(&arenas.constants, members))
                    }
                    ConstantKind::Expr(ConstantExpr { op, operands }) => {
                        ConstantKind::Expr(ConstantExpr {
                            op,
                            operands: copy(&arenas.values, operands),
                        })
                    }
                    ConstantKind::Undef => ConstantKind::Undef,
                    ConstantKind::Null => ConstantKind::Null,
                    ConstantKind::WideInt(words) => ConstantKind::WideInt(words),
                    _ => unreachable!("scalars and globals have their own paths"),
                };
                ConstantEntry { ty, kind, extent, wrapper: None }
            };
            tables.constants.intern((ty, kind), |entry| entry.ty == ty && entry.kind == kind, make)
        })))
    }

    /// An integer or a float from bits that fit its type.
    pub(crate) fn scalar_constant(&self, ty: Type, is_int: bool, bits: u64) -> Constant {
        let kind = if is_int { ConstantKind::Int(bits) } else { ConstantKind::Float(bits) };
        let matches = |entry: &ConstantEntry<'_>| {
            entry.ty == ty
                && matches!(entry.kind, ConstantKind::Int(b) | ConstantKind::Float(b) if b == bits)
        };
        let entry = ConstantEntry { ty, kind, extent: Extent::LEAF, wrapper: None };
        let position =
            self.write(|_, tables| tables.constants.intern((ty, bits), matches, |_| entry));
        Constant(self.owner.id(position))
    }

    /// The address of a new global, which equals no other constant. `ty` is a pointer type.
    pub(crate) fn new_global(&self, ty: Type, is_function: bool) -> Constant {
        self.write(|_, tables| {
            let id = self.owner.id(tables.constants.entries.len());
            let kind = if is_function {
                ConstantKind::Function(Function(id))
            } else {
                ConstantKind::Variable(GlobalVariable(id))
            };
            tables.constants.push(ConstantEntry { ty, kind, extent: Extent::LEAF, wrapper: None });
            Constant(id)
        })
    }

    /// The constant for a Rust literal: `cx.constant(1u32)`.
    pub fn constant(&self, literal: impl IntoConstant) -> Constant {
        literal.into_constant(self)
    }

    /// The integer of type `ty` with the low bits of `value`.
    ///
    /// # Panics
    ///
    /// If `ty` is not an integer type of at most 128 bits.
    pub fn const_int(&self, ty: Type, value: impl Into<i128>) -> Constant {
        let value = value.into() as u128;
        match self.type_kind(ty) {
            TypeKind::Int(bits @ ..=64) => {
                self.scalar_constant(ty, true, truncate(value as u64, bits))
            }
            TypeKind::Int(bits @ ..=128) => {
                let words = [value as u64, truncate((value >> 64) as u64, bits - 64)];
                self.intern_constant(ty, ConstantKind::WideInt(words))
            }
            _ => panic!(
                "`const_int` needs an integer type of at most 128 bits, not `{}`",
                ty.display(self)
            ),
        }
    }

    /// The `half`, `float` or `double` nearest to `value`.
    ///
    /// # Panics
    ///
    /// If `ty` is none of those.
    pub fn const_float(&self, ty: Type, value: f64) -> Constant {
        match self.type_kind(ty) {
            TypeKind::Float(16) => self.constant(nearest_half(value)),
            TypeKind::Float(32) => self.constant(value as f32),
            TypeKind::Float(_) => self.constant(value),
            _ => panic!("`const_float` needs a floating-point type, not `{}`", ty.display(self)),
        }
    }

    /// `undef` of any type.
    pub fn undef(&self, ty: Type) -> Constant {
        self.intern_constant(ty, ConstantKind::Undef)
    }

    /// Zero of any type: `0`, `0.0`, `null` or `zeroinitializer`.
    pub fn zero(&self, ty: Type) -> Constant {
        match self.type_kind(ty) {
            TypeKind::Int(..=128) => self.const_int(ty, 0),
            TypeKind::Float(_) => self.scalar_constant(ty, false, 0),
            _ => self.intern_constant(ty, ConstantKind::Null),
        }
    }

    /// A struct, an array or a vector of type `ty`.
    ///
    /// # Errors
    ///
    /// If the members do not fit the type, or are nested past the limit.
    pub fn const_aggregate(&self, ty: Type, members: &[Constant]) -> Result<Constant> {
        let Some(count) = self.member_count(ty) else {
            bail!(Type, "`{}` is not a struct, an array or a vector", ty.display(self));
        };
        let found = members.len();
        ensure!(
            count == found as u64,
            Type,
            "`{}` has {count} members, not {found}",
            ty.display(self)
        );
        for (index, &member) in members.iter().enumerate() {
            let found = self.constant_type(member);
            ensure!(
                self.member_type(ty, index as u64) == Some(found),
                Type,
                "member {index} of `{}` cannot be a `{}`",
                ty.display(self),
                found.display(self)
            );
        }
        if members.iter().all(|&member| self.is_zero(member)) {
            Ok(self.zero(ty))
        } else if members.iter().all(|&member| self.is_undef(member)) {
            Ok(self.undef(ty))
        } else {
            self.compound_constant(ty, ConstantKind::Aggregate(members))
        }
    }

    /// A cast, as a constant expression. It is not folded.
    ///
    /// # Errors
    ///
    /// If the cast does not apply to these types.
    pub fn const_cast(&self, op: CastOp, value: impl IntoConstant, to: Type) -> Result<Constant> {
        self.const_expr(Operation::Cast(op), &[self.constant(value)], Some(to))
    }

    /// `getelementptr inbounds`, as a constant expression.
    ///
    /// # Errors
    ///
    /// If the indices do not fit the type that `pointer` points at.
    pub fn const_gep(&self, pointer: impl IntoConstant, indices: &[Constant]) -> Result<Constant> {
        let mut operands = SmallVec::<[Constant; 4]>::from_elem(self.constant(pointer), 1);
        operands.extend_from_slice(indices);
        self.const_expr(Operation::GetElementPtr { in_bounds: true }, &operands, None)
    }

    /// Any expression. `stated` is its type, which only a cast needs.
    pub(crate) fn const_expr(
        &self,
        op: Operation,
        operands: &[Constant],
        stated: Option<Type>,
    ) -> Result<Constant> {
        let types: SmallVec<[Type; 4]> =
            operands.iter().map(|&operand| self.constant_type(operand)).collect();
        let operands: SmallVec<[Value; 4]> =
            operands.iter().map(|&operand| operand.into()).collect();
        let ty = typing::result_type(self, op, &operands, &types, &[], stated)?;
        self.compound_constant(ty, ConstantKind::Expr(ConstantExpr { op, operands: &operands }))
    }

    /// Interns an aggregate or an expression, which must be within the limits.
    fn compound_constant(&self, ty: Type, kind: ConstantKind<'_>) -> Result<Constant> {
        let constant = self.intern_constant(ty, kind);
        self.constant_entry(constant).extent.check("a constant", limits::MAX_CONSTANT_SIZE)?;
        Ok(constant)
    }
}

/// Querying constants. The methods that take any [`Value`] return `None` or `false` for one that is not a
/// constant.
impl Context {
    #[inline]
    fn constant_entry(&self, constant: Constant) -> ConstantEntry<'_> {
        self.entry(|tables| &tables.constants, constant.0)
    }

    /// What `constant` is.
    #[inline]
    pub fn constant_kind(&self, constant: Constant) -> ConstantKind<'_> {
        self.constant_entry(constant).kind
    }

    /// The type of a constant. That of a global is a pointer.
    #[inline]
    pub fn constant_type(&self, constant: impl Into<Constant>) -> Type {
        self.constant_entry(constant.into()).ty
    }

    #[inline]
    fn kind_of_value(&self, value: impl Into<Value>) -> Option<ConstantKind<'_>> {
        Some(self.constant_kind(value.into().as_constant()?))
    }

    /// An integer constant of up to 64 bits, zero-extended.
    #[inline]
    pub fn as_uint(&self, value: impl Into<Value>) -> Option<u64> {
        if let ConstantKind::Int(bits) = self.kind_of_value(value)? { Some(bits) } else { None }
    }

    /// An integer constant of up to 64 bits, sign-extended.
    pub fn as_int(&self, value: impl Into<Value>) -> Option<i64> {
        let constant = value.into().as_constant()?;
        Some(sign_extend(self.as_uint(constant)?, self.int_bits(self.constant_type(constant))?))
    }

    /// A floating-point constant of any width.
    pub fn as_float(&self, value: impl Into<Value>) -> Option<f64> {
        let entry = self.constant_entry(value.into().as_constant()?);
        let ConstantKind::Float(bits) = entry.kind else { return None };
        Some(to_float(bits, self.float_bits(entry.ty)?))
    }

    /// The function that `value` is the address of.
    #[inline]
    pub fn as_function(&self, value: impl Into<Value>) -> Option<Function> {
        if let ConstantKind::Function(function) = self.kind_of_value(value)? {
            Some(function)
        } else {
            None
        }
    }

    /// The global variable that `value` is the address of.
    #[inline]
    pub fn as_variable(&self, value: impl Into<Value>) -> Option<GlobalVariable> {
        if let ConstantKind::Variable(variable) = self.kind_of_value(value)? {
            Some(variable)
        } else {
            None
        }
    }

    /// Whether `constant` is the address of a function or of a global variable.
    pub(crate) fn is_global(&self, constant: Constant) -> bool {
        matches!(
            self.constant_kind(constant),
            ConstantKind::Function(_) | ConstantKind::Variable(_)
        )
    }

    /// Whether `value` is `undef`.
    #[inline]
    pub fn is_undef(&self, value: impl Into<Value>) -> bool {
        matches!(self.kind_of_value(value), Some(ConstantKind::Undef))
    }

    /// Whether `value` is a constant with no bit set. `-0.0` is not one.
    #[inline]
    pub fn is_zero(&self, value: impl Into<Value>) -> bool {
        use ConstantKind::{Float, Int, Null, WideInt};
        matches!(self.kind_of_value(value), Some(Null | Int(0) | Float(0) | WideInt([0, 0])))
    }

    /// A member of a constant struct, array or vector, also of one that is all zero or `undef`.
    pub fn constant_member(&self, value: impl Into<Value>, index: u64) -> Option<Constant> {
        let entry = self.constant_entry(value.into().as_constant()?);
        match entry.kind {
            ConstantKind::Aggregate(members) => members.get(usize::try_from(index).ok()?).copied(),
            ConstantKind::Null => Some(self.zero(self.member_type(entry.ty, index)?)),
            ConstantKind::Undef => Some(self.undef(self.member_type(entry.ty, index)?)),
            _ => None,
        }
    }
}

//! The declarations that ops are called through: making them, and telling what an existing one is for.

use dxil_ir::{AttributeKind, AttributeList, Context, Function, Module, Type, TypeKind};
use smallvec::SmallVec;

use crate::error::{Error, ErrorKind, Result};
use crate::shape::Shape;
use crate::types::{Name, mangle};
use crate::{LowPrecision, Op, OpInfo, OverloadTypes};

pub(crate) const PREFIX: &[u8] = dxil_core::names::OP_PREFIX.as_bytes();

pub(crate) type Overload = SmallVec<[Type; 4]>;

/// Declaring. An overload has a type for each of [`OpInfo::overloads`]: most have one, some none.
impl Op {
    /// The module's declaration for this op and overload. It is added if the module lacks it, and the ops
    /// of a class share it. [`LowPrecision::of`] the module decides the layout of a 16-bit `CBufRet`.
    ///
    /// # Errors
    ///
    /// If the op is unknown, the overload is not legal, or the name belongs to something of another type.
    pub fn declare(self, cx: &Context, module: &mut Module, overload: &[Type]) -> Result<Function> {
        let info = self.checked(cx, overload)?;
        let name = info.name_for(cx, overload);
        let ty = info.type_for(cx, overload, info.precision_in(cx, module, overload));
        match module.function_named(&name) {
            Some(function) if module[function].ty() == ty => Ok(function),
            taken if taken.is_some() || module.variable_named(&name).is_some() => {
                let name = dxil_core::Escaped(&name);
                let message = format!(
                    "needs `{name}` to be a `{}`, but the module declares it with another type",
                    ty.display(cx)
                );
                Err(Error::new(ErrorKind::NameTaken, self, message))
            }
            _ => {
                let function = module.add_function(cx, name, ty);
                module[function].attributes = info.attributes(cx);
                Ok(function)
            }
        }
    }

    /// The name of the declaration, such as `dx.op.unary.f32`.
    ///
    /// # Errors
    ///
    /// If the op is unknown or the overload is not legal.
    pub fn declaration_name(self, cx: &Context, overload: &[Type]) -> Result<Vec<u8>> {
        Ok(self.checked(cx, overload)?.name_for(cx, overload).into_vec())
    }

    /// The type of the declaration, whose first parameter is the opcode.
    ///
    /// # Errors
    ///
    /// If the op is unknown or the overload is not legal.
    pub fn function_type(
        self,
        cx: &Context,
        overload: &[Type],
        precision: LowPrecision,
    ) -> Result<Type> {
        Ok(self.checked(cx, overload)?.type_for(cx, overload, precision))
    }

    /// The return type of the declaration.
    ///
    /// # Errors
    ///
    /// If the op is unknown or the overload is not legal.
    pub fn result_type(
        self,
        cx: &Context,
        overload: &[Type],
        precision: LowPrecision,
    ) -> Result<Type> {
        Ok(self.checked(cx, overload)?.result.ty(cx, overload, precision))
    }

    pub(crate) fn known(self) -> Result<&'static OpInfo> {
        self.info().ok_or_else(|| {
            Error::new(ErrorKind::UnknownOp, self, "is not a known operation".into())
        })
    }

    fn checked(self, cx: &Context, overload: &[Type]) -> Result<&'static OpInfo> {
        let info = self.known()?;
        info.check_overload(cx, overload)?;
        Ok(info)
    }
}

impl OpInfo {
    /// The attributes of the op's declarations.
    pub fn attributes(&self, cx: &Context) -> AttributeList {
        cx.function_attributes(&[
            AttributeKind::NO_UNWIND,
            self.attribute().unwrap_or(AttributeKind::NO_UNWIND),
        ])
    }

    pub(crate) fn check_overload(&self, cx: &Context, overload: &[Type]) -> Result<()> {
        let fail = |message| Err(Error::new(ErrorKind::Overload, self.op(), message));
        let (needed, given) = (self.overloads().len(), overload.len());
        if needed != given {
            let types = if needed == 1 { "type" } else { "types" };
            return fail(format!("has an overload of {needed} {types}, not {given}"));
        }
        for (slot, (legal, &ty)) in self.overloads().iter().zip(overload).enumerate() {
            if !legal.contains(cx, ty) {
                let param = self.params().iter().find(|param| param.shape.determines(slot));
                let role = param.map_or("its result".into(), |param| format!("`{}`", param.name()));
                return fail(format!(
                    "has no `{}` overload for {role}: it takes {legal}",
                    ty.display(cx)
                ));
            }
        }
        Ok(())
    }

    pub(crate) fn name_for(&self, cx: &Context, overload: &[Type]) -> Name {
        let mut name = Name::from_slice(PREFIX);
        name.extend_from_slice(self.class().as_bytes());
        for &ty in overload {
            name.push(b'.');
            mangle(cx, ty, &mut name);
        }
        name
    }

    /// Reads the data layout only for a 16-bit `CBufRet`, the one type that depends on it.
    fn precision_in(&self, cx: &Context, module: &Module, overload: &[Type]) -> LowPrecision {
        let matters = self.result == Shape::CBufRet && [cx.f16(), cx.i16()].contains(&overload[0]);
        if matters { LowPrecision::of(module) } else { LowPrecision::default() }
    }

    fn type_for(&self, cx: &Context, overload: &[Type], precision: LowPrecision) -> Type {
        let ty = |shape: Shape| shape.ty(cx, overload, precision);
        let params: SmallVec<[Type; 24]> = [cx.i32()]
            .into_iter()
            .chain(self.params().iter().map(|param| ty(param.shape)))
            .collect();
        cx.function_type(ty(self.result), &params)
    }

    /// Infers the overload's type at `slot` from the operand types, or else from the result type.
    #[inline]
    pub(crate) fn infer_overload(
        &self,
        cx: &Context,
        slot: usize,
        operands: &[Type],
        result: Option<Type>,
    ) -> Option<Type> {
        let legal = self.overloads().get(slot)?;
        match (self.params().iter().position(|param| param.shape.determines(slot)), result) {
            (Some(position), _) => {
                self.params()[position].shape.overload_from(cx, *operands.get(position)?)
            }
            (None, Some(result)) if self.result.determines(slot) => {
                self.result.overload_from(cx, result)
            }
            _ => legal.only(cx),
        }
    }

    /// Infers the overload's type at `slot` from a declaration's type.
    #[inline]
    pub(crate) fn declared_overload(
        &self,
        cx: &Context,
        slot: usize,
        function_type: Type,
    ) -> Option<Type> {
        let TypeKind::Function { result, params, .. } = cx.type_kind(function_type) else {
            return None;
        };
        self.infer_overload(cx, slot, params.get(1..)?, Some(result))
    }
}

/// The op class and the overload of an existing `dx.op` declaration.
///
/// It is slow to build and fast to query, so to check many calls, cache one for each function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    class: &'static str,
    overload: Overload,
    /// For each type of the overload, its bit in [`OverloadTypes`].
    kinds: SmallVec<[u32; 4]>,
}

impl Declaration {
    /// Recognizes a function whose name and type are those of a class at some overload.
    ///
    /// The overload need not be legal: then the declaration [`serves`](Self::serves) no op. Attributes are
    /// not compared, and as in DXC a `dx.types` struct is known by its name alone.
    pub fn of(cx: &Context, module: &Module, function: Function) -> Option<Self> {
        let name = module.function(function)?.name();
        let class = name.strip_prefix(PREFIX)?.split(|&byte| byte == b'.').next()?;
        let mut of_class = OpInfo::all().iter().filter(|info| info.class().as_bytes() == class);
        of_class.find_map(|info| Self::for_op(cx, module, function, info.op()))
    }

    /// Like [`of`](Self::of) with no search: it recognizes only a declaration of the class of `op`.
    pub fn for_op(cx: &Context, module: &Module, function: Function, op: Op) -> Option<Self> {
        let (def, info) = (module.function(function)?, op.info()?);
        let TypeKind::Function { result, params: [opcode, params @ ..], variadic: false, .. } =
            cx.type_kind(def.ty())
        else {
            return None;
        };
        let (mut overload, mut kinds) = (Overload::new(), SmallVec::new());
        for slot in 0..info.overloads().len() {
            overload.push(info.infer_overload(cx, slot, params, Some(result))?);
            kinds.push(OverloadTypes::bit(cx, overload[slot]));
        }
        let precision = info.precision_in(cx, module, &overload);
        let fits = |shape: Shape, ty| shape.fits(cx, ty, &overload, precision);
        let matches = *opcode == cx.i32()
            && params.len() == info.params().len()
            && info.params().iter().zip(params).all(|(param, &ty)| fits(param.shape, ty))
            && fits(info.result, result)
            && info.name_for(cx, &overload)[..] == *def.name();
        matches.then(|| Self { class: info.class(), overload, kinds })
    }

    /// The class, such as `unary`.
    pub fn class(&self) -> &'static str {
        self.class
    }

    /// The types of the overload.
    pub fn overload(&self) -> &[Type] {
        &self.overload
    }

    /// Whether `op` is of this class and has this overload, and so may be called through the declaration.
    #[inline]
    pub fn serves(&self, op: Op) -> bool {
        op.info().is_some_and(|info| {
            info.class() == self.class
                && info.overloads().len() == self.kinds.len()
                && info.overloads().iter().zip(&self.kinds).all(|(legal, kind)| legal.0 & kind != 0)
        })
    }

    /// Every op that it [`serves`](Self::serves).
    pub fn ops(&self) -> impl Iterator<Item = Op> {
        OpInfo::all().iter().map(OpInfo::op).filter(|&op| self.serves(op))
    }
}

//! Calling ops from a builder: the one checked path behind every emitter.

use dxil_ir::{
    AddressSpace, Builder, Context, Function, IntPredicate, Linkage, Module, Type, TypeKind, Value,
};
use smallvec::SmallVec;

use crate::declaration::Overload;
use crate::error::{Error, ErrorKind, Result};
use crate::shape::Shape;
use crate::{Op, OpInfo, Param};

mod sealed {
    pub trait Sealed {}

    impl Sealed for dxil_ir::Builder<'_> {}
}

/// Gives a [`Builder`] the ops: `b.dx().thread_id(0u32)`.
pub trait BuilderExt<'a>: sealed::Sealed {
    /// The emitters, for one call.
    fn dx(&mut self) -> Dx<'_, 'a>;
}

impl<'a> BuilderExt<'a> for Builder<'a> {
    #[inline]
    fn dx(&mut self) -> Dx<'_, 'a> {
        Dx(self)
    }
}

/// An emitter for each stable op, and [`call`](Self::call) for any.
///
/// An emitter declares the op in the builder's module if need be. It takes an `overload` only where it
/// cannot be inferred. A wrong overload or operand becomes the builder's error, which
/// names the op, the parameter and what is legal, and the result is then `undef`.
#[derive(Debug)]
#[must_use = "this only selects the ops: call one of them"]
pub struct Dx<'b, 'a>(&'b mut Builder<'a>);

impl<'a> Dx<'_, 'a> {
    /// Calls any op, experimental ones included. `operands` leaves out the opcode.
    ///
    /// `overload` may be empty if it can be inferred from the operands, or if the op has only one.
    #[track_caller]
    pub fn call(self, op: Op, overload: &[Type], operands: &[Value]) -> Value {
        let b = self.0;
        let cx = b.context();
        match callee(b, op, overload, operands) {
            Ok(function) => {
                let mut args = SmallVec::<[Value; 24]>::from_elem(cx.constant(op.raw()).into(), 1);
                args.extend_from_slice(operands);
                b.call(function, &args)
            }
            Err(error) => b.fail(cx.i32(), error),
        }
    }

    /// An `i1` that is always true, in the form of DXC's `dx.break.cond`, which optimisers leave alone.
    ///
    /// A block that only leaves a loop lies outside it, so lanes from different iterations may run its wave ops
    /// together. To keep it inside, branch out on this, and else back into the loop.
    #[track_caller]
    pub fn break_condition(self) -> Value {
        const NAME: &str = "dx.break.cond";
        let (cx, module) = (self.context(), self.0.module_mut());
        let variable = module.variable_named(NAME).unwrap_or_else(|| {
            let ty = cx.array(cx.i32(), 1);
            let variable = module.add_variable(cx, NAME, ty, AddressSpace::DEFAULT);
            let def = &mut module[variable];
            (def.linkage, def.is_constant) = (Linkage::Internal, true);
            def.initializer = Some(cx.zero(ty));
            variable
        });
        match cx.const_gep(variable, &[cx.constant(0u32); 2]) {
            Ok(address) => {
                let zero = self.0.load(address);
                self.0.icmp(IntPredicate::Eq, zero, 0u32)
            }
            Err(error) => self.0.fail(cx.i1(), error),
        }
    }

    pub(crate) fn context(&self) -> &'a Context {
        self.0.context()
    }
}

/// The body of a generated emitter.
macro_rules! emit {
    ($dx:ident, $op:ident, [$($overload:expr)?], [$($operand:expr),*]) => {{
        let _cx = $dx.context();
        $dx.call(Op::$op, &[$($overload)?], &[$($operand.into_value(_cx)),*])
    }};
}
pub(crate) use emit;

/// The declaration to call, once the operands have been checked against it.
fn callee(b: &mut Builder<'_>, op: Op, overload: &[Type], operands: &[Value]) -> Result<Function> {
    let cx = b.context();
    let info = op.known()?;
    if operands.len() != info.params().len() {
        let names: Vec<_> = info.params().iter().map(Param::name).collect();
        let message = format!(
            "takes {} operands ({}), not {}",
            names.len(),
            names.join(", "),
            operands.len()
        );
        return Err(Error::new(ErrorKind::Operand, op, message));
    }
    let types: SmallVec<[Type; 24]> = operands.iter().map(|&operand| b.type_of(operand)).collect();
    let overload = if overload.is_empty() { &infer(cx, info, &types)? } else { overload };
    info.check_overload(cx, overload)?;
    for (param, &operand) in info.params().iter().zip(operands) {
        check_constant(cx, op, param, operand)?;
    }

    // Most calls find their declaration in place, and need none of its types rebuilt.
    let params = |module: &Module, function: Function| match cx.type_kind(module[function].ty()) {
        TypeKind::Function { params: [_opcode, params @ ..], .. } => Some(params),
        _ => None,
    };
    let module = b.module_mut();
    let existing = module.function_named(info.name_for(cx, overload));
    if let Some(function) = existing.filter(|&function| params(module, function) == Some(&types)) {
        return Ok(function);
    }
    let function = op.declare(cx, module, overload)?;
    let expected = params(module, function).unwrap_or_default();
    for ((param, expected), found) in info.params().iter().zip(expected).zip(&types) {
        if found != expected {
            let (name, expected, found) = (param.name(), expected.display(cx), found.display(cx));
            let message = format!("takes `{name}` as `{expected}`, not `{found}`");
            return Err(Error::new(ErrorKind::Operand, op, message));
        }
    }
    Ok(function)
}

fn infer(cx: &Context, info: &OpInfo, operands: &[Type]) -> Result<Overload> {
    let infer = |(slot, legal)| {
        info.infer_overload(cx, slot, operands, None).ok_or_else(|| {
            let message =
                format!("needs its overload named, as no operand shows it: it takes {legal}");
            Error::new(ErrorKind::Overload, info.op(), message)
        })
    };
    info.overloads().iter().enumerate().map(infer).collect()
}

#[inline]
fn check_constant(cx: &Context, op: Op, param: &Param, operand: Value) -> Result<()> {
    if !param.is_constant() && param.enum_kind().is_none() && param.max().is_none() {
        return Ok(());
    }
    let fail = |legal: &str| {
        Err(Error::new(ErrorKind::Constant, op, format!("takes `{}` as {legal}", param.name())))
    };
    let Some(value) = cx.as_uint(operand) else {
        let is_struct = matches!(param.shape, Shape::Named(_));
        let is_defined = operand.as_constant().is_some() && !cx.is_undef(operand);
        let fits = !param.is_constant() || (is_struct && is_defined);
        let legal = if is_struct { "a constant" } else { "a constant integer" };
        return if fits { Ok(()) } else { fail(legal) };
    };
    match (param.enum_kind(), param.max()) {
        (Some(kind), _) if !kind.contains(value) => {
            fail(&format!("{}, not {value}", kind.describe()))
        }
        (_, Some(max)) if value > max.into() => fail(&format!("at most {max}, not {value}")),
        _ => Ok(()),
    }
}

//! Reports the code that legalization could not repair, in the front end's terms and before the validator sees it.

use dxil_core::Escaped;
use dxil_ir::text::Printer;
use dxil_ir::{
    AddressSpace, CastOp, Context, Error, ErrorKind, InstKind, InstRef, Module, Type, TypeKind,
    Value,
};
use dxil_ops::{OpCall, is_op_name};

use super::DxIntrinsics;

pub(super) fn check(
    intrinsics: &DxIntrinsics<'_>,
    cx: &Context,
    module: &Module,
) -> Result<(), Error> {
    for (variable, def) in module.variables() {
        let reason = match cx.address_space(cx.constant_type(variable)) {
            Some(AddressSpace::DEFAULT) => continue,
            Some(AddressSpace::GROUP_SHARED) => {
                if def.initializer.is_none_or(|it| cx.is_undef(it) || cx.is_zero(it)) {
                    continue;
                }
                "Direct3D ignores the initializer of groupshared memory: store the values, or make it zero"
            }
            _ if def.initializer.is_none() => continue,
            _ => "a variable must be private or groupshared, in address space 0 or 3",
        };
        return Err(Error::new(
            ErrorKind::Unsupported,
            format!("@{}: {reason}", Escaped(def.name())),
        ));
    }
    for (function, body) in module.bodies() {
        let check = Check { intrinsics, cx, module, body };
        for inst in body.blocks().flat_map(|block| body.walk(block)) {
            let Some(reason) = check.reason(inst) else { continue };
            let (name, text) = (
                Escaped(module[function].name()),
                Printer::new(cx, module).inst(function, inst.inst()),
            );
            let source = inst.location().and_then(|it| cx.source_location(it));
            let source = source.map(|it| format!(" at {it}")).unwrap_or_default();
            let message = format!("@{name}: {reason}, in `{}`{source}", text.trim());
            return Err(Error::new(ErrorKind::Unsupported, message)
                .in_function(function, Some(inst.inst())));
        }
    }
    Ok(())
}

struct Check<'a> {
    intrinsics: &'a DxIntrinsics<'a>,
    cx: &'a Context,
    module: &'a Module,
    body: &'a dxil_ir::Body,
}

impl Check<'_> {
    fn reason(&self, inst: InstRef<'_>) -> Option<String> {
        let (cx, is_library) = (self.cx, self.intrinsics.is_library());
        if cx.int_bits(inst.ty()).is_some_and(|bits| bits > 64) {
            return Some("DXIL has no integers of more than 64 bits".into());
        }
        let reason = match inst.kind() {
            InstKind::Call { callee, .. } => return self.call_reason(inst, callee),
            InstKind::Fence { .. } => "DXIL has no `fence`: call a barrier op",
            InstKind::Cast { op: CastOp::PtrToInt | CastOp::IntToPtr, .. } => {
                "DXIL cannot convert between pointers and integers: use `getelementptr`"
            }
            InstKind::Cast { op: CastOp::Bitcast, value, .. }
                if [self.body.value_type(cx, value), inst.ty()]
                    .into_iter()
                    .any(|ty| self.is_minimum_precision(ty)) =>
            {
                "at minimum precision, a 16-bit value has no bits to cast: turn on native 16-bit types"
            }
            InstKind::Cast { value, .. }
                if !is_library && self.is_reinterpreted(value, inst.ty()) =>
            {
                "this memory is cast to another type, and cannot become words since it holds a pointer, or its address is stored or passed on"
            }
            InstKind::AtomicRmw { pointer, .. } | InstKind::CmpXchg { pointer, .. }
                if cx.address_space(self.body.value_type(cx, pointer))
                    == Some(AddressSpace::DEFAULT) =>
            {
                "atomics need groupshared memory"
            }
            InstKind::Alloca { count, .. } if count.as_constant().is_none() => {
                "the size of an `alloca` must be constant"
            }
            InstKind::Alloca { ty, .. } => self.memory_reason(ty)?,
            InstKind::Load { .. } => self.memory_reason(inst.ty()).filter(|_| !is_library)?,
            InstKind::Store { value, .. } => {
                self.memory_reason(self.body.value_type(cx, value)).filter(|_| !is_library)?
            }
            _ => return None,
        };
        Some(reason.into())
    }

    fn is_minimum_precision(&self, ty: Type) -> bool {
        let ty = self.cx.scalar_type(ty);
        (ty == self.cx.f16() || ty == self.cx.i16())
            && !self.intrinsics.has_native_16_bits(self.module)
    }

    fn is_reinterpreted(&self, value: Value, to: Type) -> bool {
        let bits = |ty| self.cx.number_bits(ty);
        let pointees =
            self.cx.pointee(self.body.value_type(self.cx, value)).zip(self.cx.pointee(to));
        pointees.is_some_and(|(from, to)| {
            from != to && (bits(from).is_none() || bits(from) != bits(to))
        })
    }

    /// Why a type may not be in memory. A struct that is left is a payload, whose fields are checked as they are used.
    fn memory_reason(&self, ty: Type) -> Option<&'static str> {
        let cx = self.cx;
        let element =
            if let TypeKind::Array { element, .. } = cx.type_kind(ty) { element } else { ty };
        match cx.type_kind(element) {
            TypeKind::Pointer { .. } => Some(
                "a pointer cannot be kept in memory that is dynamically indexed: keep an index",
            ),
            _ if element == self.intrinsics.handle => Some(
                "a handle cannot be kept in memory that is dynamically indexed: keep its index",
            ),
            TypeKind::Vector { .. }
                if self.intrinsics.is_library() || self.intrinsics.has_vectors() =>
            {
                None
            }
            TypeKind::Array { .. } | TypeKind::Vector { .. } | TypeKind::Int(2..16) => Some(
                "this memory has a type that DXIL lacks, and cannot be split since its address is stored or passed on",
            ),
            _ => None,
        }
    }

    fn call_reason(&self, inst: InstRef<'_>, callee: Value) -> Option<String> {
        if let Some(call) = OpCall::at(self.cx, self.module, inst) {
            let position = self.intrinsics.first_missing_constant(call)?;
            let name = call.info()?.params()[position].name();
            return Some(format!(
                "`{name}` must be a constant, and is not one after the passes (only `optimize` folds and unrolls)"
            ));
        }
        let Some(def) = self.cx.as_function(callee).and_then(|it| self.module.function(it)) else {
            return Some("DXIL has no indirect calls".into());
        };
        let is_intrinsic = def.name().starts_with(b"llvm.");
        let is_known =
            def.body.is_some() || is_op_name(def.name()) || def.name().starts_with(b"llvm.dbg.");
        if is_known || (self.intrinsics.is_library() && !is_intrinsic) {
            return None;
        }
        Some(
            if is_intrinsic {
                "DXIL lacks this intrinsic: call an op"
            } else {
                "the function has no body, and only a library may import one"
            }
            .into(),
        )
    }
}

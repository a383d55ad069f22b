//! Runs naga's validator.
//!
//! That of naga 31.0 panics on a dynamic index into an array of acceleration structures. So it is shown element 0
//! in each such place, which has the same type and uses the same global.

use naga::valid::{Capabilities, ModuleInfo, ValidationError, ValidationFlags, Validator};
use naga::{Expression, Function, GlobalVariable, Handle, Module, Scalar, TypeInner, WithSpan};

use super::walk;
use super::wgsl::with_causes;
use crate::error::{Error, ErrorKind, Result};

/// `Validator::validate`, or `validate_resolved_overrides`.
type Check = fn(&mut Validator, &Module) -> Result<ModuleInfo, Box<WithSpan<ValidationError>>>;

/// An access, by the position of its function among [`walk::functions`], and its index.
struct Access {
    function: usize,
    expr: Handle<Expression>,
    base: Handle<Expression>,
    index: Handle<Expression>,
}

/// Runs naga's validator on a module from another front end, which is left as it was.
///
/// # Errors
///
/// If the module is not valid, or needs a capability that is not allowed.
pub fn validate(module: &mut Module, allowed: Capabilities) -> Result<ModuleInfo> {
    run(module, Validator::validate, allowed, ErrorKind::Invalid)
}

pub(super) fn validate_resolved_overrides(module: &mut Module) -> Result<ModuleInfo> {
    run(module, Validator::validate_resolved_overrides, Capabilities::all(), ErrorKind::Override)
}

/// A refusal is an error of this `kind`.
fn run(
    module: &mut Module,
    check: Check,
    allowed: Capabilities,
    kind: ErrorKind,
) -> Result<ModuleInfo> {
    let accesses = scene_accesses(module);
    replace(module, &accesses, |it| Expression::AccessIndex { base: it.base, index: 0 });
    let info = check(&mut Validator::new(ValidationFlags::all(), allowed), module);
    replace(module, &accesses, |it| Expression::Access { base: it.base, index: it.index });
    let info = info.map_err(|error| {
        // naga lists the widest place first.
        let mut labels =
            Vec::from_iter(error.spans().map(|(span, text)| (span.to_range(), text.as_str())));
        labels.reverse();
        Error::new(kind, with_causes(error.as_inner())).with_labels(labels)
    })?;
    let infos = module.functions.iter().map(|(handle, _)| &info[handle]);
    let infos = infos.chain((0..module.entry_points.len()).map(|it| info.get_entry_point(it)));
    let functions = Vec::from_iter(walk::functions(module).zip(infos));
    for access in accesses {
        let (function, info) = functions[access.function];
        let ty = info[access.index].ty.inner_with(&module.types);
        if !matches!(*ty, TypeInner::Scalar(Scalar::I32 | Scalar::U32)) {
            let span = function.expressions.get_span(access.index).to_range();
            return Err(Error::invalid("an index is not an `i32` or a `u32`").or_at(span));
        }
    }
    Ok(info)
}

fn scene_accesses(module: &Module) -> Vec<Access> {
    let is_scenes = |global: Handle<GlobalVariable>| match module.types
        [module.global_variables[global].ty]
        .inner
    {
        TypeInner::BindingArray { base, .. } => {
            matches!(module.types[base].inner, TypeInner::AccelerationStructure { .. })
        }
        _ => false,
    };
    let mut accesses = Vec::new();
    if !module.global_variables.iter().any(|(global, _)| is_scenes(global)) {
        return accesses;
    }
    for (function, Function { expressions, .. }) in walk::functions(module).enumerate() {
        for (expr, expression) in expressions.iter() {
            if let Expression::Access { base, index } = *expression
                && let Expression::GlobalVariable(global) = expressions[base]
                && is_scenes(global)
            {
                accesses.push(Access { function, expr, base, index });
            }
        }
    }
    accesses
}

fn replace(module: &mut Module, accesses: &[Access], with: impl Fn(&Access) -> Expression) {
    let mut functions =
        Vec::from_iter(walk::functions_mut(&mut module.functions, &mut module.entry_points));
    for access in accesses {
        functions[access.function].expressions[access.expr] = with(access);
    }
}

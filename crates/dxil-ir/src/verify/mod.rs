//! The verifier: LLVM's own rules for a well-formed module, as in DXC's `lib/IR/Verifier.cpp`.
//!
//! DXIL's rules are `dxil-validate`'s.

mod attributes;
mod function;
mod globals;
mod named;
mod operands;
mod range;

use self::function::Phis;
use crate::error::{Result, bail, ensure};
use crate::metadata::debug::check_location;
use crate::reach::Worklist;
use crate::spelling::Name;
use crate::{
    Constant, Context, DebugKind, Error, Function, HandleMap, Metadata, MetadataKind, Module, Type,
};

/// Checks that a module is well formed: types fit, every block ends in a terminator, definitions dominate
/// their uses, phis match their block's predecessors, attributes and linkages apply where they are, and all
/// that is referred to is there.
///
/// # Errors
///
/// The first error, with its [function](crate::Error::function) and [instruction](crate::Error::inst).
pub fn verify(cx: &Context, module: &Module) -> Result<()> {
    check_references(cx, module)?;
    check_structure(cx, module, Phis::Strict)
}

/// A faster [`verify`] for a module that comes straight from [`bitcode::read`](crate::bitcode::read). It skips
/// the checks of types and references that the reader has made.
///
/// It gives the verdict of DXC's validator, which lets a phi take an earlier phi of its block on any edge.
///
/// # Errors
///
/// As for [`verify`].
///
/// # Panics
///
/// It may, for a module that was built or edited.
pub fn verify_as_read(cx: &Context, module: &Module) -> Result<()> {
    check_structure(cx, module, Phis::AsInLlvm)
}

fn check_structure(cx: &Context, module: &Module, phis: Phis) -> Result<()> {
    for (_, def) in module.variables() {
        globals::check_variable(cx, def).map_err(|error| error.within(Name("@", def.name())))?;
    }
    for (function, def) in module.functions() {
        let place = |error| in_function(error, module, function);
        globals::check_function(cx, def).map_err(place)?;
        if let Some(body) = &def.body {
            function::check(cx, module, function, body, phis).map_err(place)?;
        }
    }
    named::check(cx, module)
}

fn in_function(error: Error, module: &Module, function: Function) -> Error {
    error.within(Name("@", module[function].name())).in_function(function, None)
}

/// Checks that all that the module refers to is there, and has a legal type that fits its use.
fn check_references(cx: &Context, module: &Module) -> Result<()> {
    let mut used = Used::default();
    let mut is_defined = HandleMap::<Constant, bool>::new();
    for (variable, def) in module.variables() {
        is_defined[variable.into()] = true;
        used.constants.add(variable.into());
        if let Some(initializer) = def.initializer {
            used.constants.add(initializer);
        }
    }
    for (function, def) in module.functions() {
        is_defined[function.into()] = true;
        used.constants.add(function.into());
        if let Some(body) = &def.body {
            operands::check(cx, module, function, body, &mut used)
                .map_err(|error| in_function(error, module, function))?;
            used.metadata.add_code(body);
            check_metadata(cx, &mut used)?;
        }
    }
    for (name, nodes) in module.all_named_metadata() {
        for &node in nodes {
            let (is_node, name) = (cx.metadata_kind(node).is_node(), Name("!", name));
            ensure!(is_node, Invalid, "{name} may hold only nodes, not strings or constants");
            used.metadata.add(node);
            check_metadata(cx, &mut used)?;
        }
    }
    while let Some(constant) = used.constants.next(cx) {
        let ty = cx.constant_type(constant);
        used.types.add(ty);
        ensure!(
            !cx.is_global(constant) || is_defined[constant],
            Invalid,
            "a global of type `{}` is used and is not in the module",
            ty.display(cx)
        );
    }
    let mut next = 0;
    while let Some(&ty) = used.types.waiting.get(next) {
        next += 1;
        cx.check_type(ty)?;
        for part in cx.type_kind(ty).parts() {
            used.types.add(part);
        }
    }
    cx.check_containment(used.types.waiting)
}

/// What the module refers to, to be checked once each.
#[derive(Default)]
struct Used {
    types: Worklist<Type>,
    constants: Worklist<Constant>,
    metadata: Worklist<Metadata>,
}

fn check_metadata(cx: &Context, used: &mut Used) -> Result<()> {
    while let Some((_, kind)) = used.metadata.next(cx) {
        match kind {
            MetadataKind::Constant(constant) => used.constants.add(constant),
            MetadataKind::Debug(node) if node.kind == DebugKind::LOCATION => {
                check_location(cx, node.operands)?;
            }
            MetadataKind::Reserved => {
                bail!(Invalid, "a metadata node is reserved and never defined")
            }
            _ => {}
        }
    }
    Ok(())
}

//! The rules on global variables, and on functions apart from their bodies.

use super::attributes;
use crate::error::{Result, ensure};
use crate::{
    Attribute, AttributeKind, ConstantKind, Context, FunctionDef, Linkage, Type, TypeKind,
    VariableDef,
};

const INTRINSIC_PREFIX: &[u8] = b"llvm.";
const LIFETIME_MARKERS: [&[u8]; 2] = [b"llvm.lifetime.start", b"llvm.lifetime.end"];

pub(super) fn is_lifetime_marker(def: &FunctionDef) -> bool {
    LIFETIME_MARKERS.contains(&def.name())
}

pub(super) fn check_variable(cx: &Context, def: &VariableDef) -> Result<()> {
    ensure!(cx.is_data_type(def.ty()), Type, "a variable cannot hold a `{}`", def.ty().display(cx));
    let Some(initializer) = def.initializer else { return check_declaration(def.linkage) };
    let (wanted, found) = (def.ty(), cx.constant_type(initializer));
    ensure!(
        wanted == found,
        Type,
        "the initializer must be `{}`, not `{}`",
        wanted.display(cx),
        found.display(cx)
    );

    // Text has no syntax for such a variable.
    let is_weak = def.linkage == Linkage::ExternalWeak;
    ensure!(!is_weak, Invalid, "an `extern_weak` variable cannot have an initializer");

    let element = match cx.type_kind(def.ty()) {
        TypeKind::Array { element, .. } => Some(element),
        _ => None,
    };
    let is_appending = def.linkage == Linkage::Appending;
    ensure!(!is_appending || element.is_some(), Invalid, "only an array can be `appending`");
    if def.linkage == Linkage::Common {
        let is_zero = cx.is_zero(initializer) && !def.is_constant;
        ensure!(is_zero, Invalid, "a `common` variable must start as zero, and cannot be constant");
    }
    let fits = match def.name() {
        b"llvm.global_ctors" | b"llvm.global_dtors" => {
            element.is_none_or(|it| is_constructor(cx, it))
        }
        b"llvm.used" | b"llvm.compiler.used" => {
            element.is_some_and(|it| cx.pointee(it).is_some())
                && matches!(cx.constant_kind(initializer), ConstantKind::Aggregate(_))
        }
        _ => return Ok(()),
    };
    ensure!(
        is_appending && fits,
        Invalid,
        "this name is reserved by LLVM for an `appending` array of another type"
    );
    Ok(())
}

/// A priority, a function and perhaps its data.
fn is_constructor(cx: &Context, ty: Type) -> bool {
    let TypeKind::Struct { fields: [priority, function, data @ ..], .. } = cx.type_kind(ty) else {
        return false;
    };
    *priority == cx.i32()
        && cx.pointee(*function) == Some(cx.function_type(cx.void(), &[]))
        && data.len() <= 1
        && data.iter().all(|&data| cx.pointee(data) == Some(cx.i8()))
}

pub(super) fn check_function(cx: &Context, def: &FunctionDef) -> Result<()> {
    let is_intrinsic = def.name().starts_with(INTRINSIC_PREFIX);
    if def.body.is_none() {
        check_declaration(def.linkage)?;
    }
    ensure!(!is_intrinsic || def.body.is_none(), Invalid, "an intrinsic cannot have a body");
    let linkage = def.linkage;
    ensure!(
        !matches!(linkage, Linkage::Common | Linkage::Appending),
        Invalid,
        "a function cannot be `{linkage}`"
    );

    let TypeKind::Function { result, params, variadic } = cx.type_kind(def.ty()) else {
        return Ok(());
    };
    let takes_data = !params.contains(&cx.metadata_type());
    ensure!(is_intrinsic || takes_data, Type, "only an intrinsic can take metadata");
    if is_lifetime_marker(def) {
        let fits = result == cx.void() && !variadic && params == [cx.i64(), cx.pointer(cx.i8())];
        ensure!(fits, Type, "a lifetime marker's type is `void (i64, i8*)`");
        // LLVM replaces its attributes on reading.
        return Ok(());
    }

    if attributes::suit_any_function(cx, def.attributes) {
        return Ok(());
    }
    attributes::check(cx, def.attributes, result, params)?;
    for (_, attribute) in cx.attributes(def.attributes) {
        let Attribute::Flag(kind) = attribute else { continue };
        let applies = match kind {
            AttributeKind::BUILTIN => false,
            AttributeKind::JUMP_TABLE => def.unnamed_addr,
            AttributeKind::STRUCT_RET => result == cx.void(),
            _ => true,
        };
        ensure!(applies, Invalid, "the attribute `{kind}` does not apply to this function");
    }
    Ok(())
}

fn check_declaration(linkage: Linkage) -> Result<()> {
    let is_external = matches!(linkage, Linkage::External | Linkage::ExternalWeak);
    ensure!(is_external, Invalid, "a global of `{linkage}` linkage needs a definition");
    Ok(())
}

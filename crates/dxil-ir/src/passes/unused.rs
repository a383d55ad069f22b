//! Drops the functions and variables that nothing leads to.

use crate::{
    Constant, ConstantKind, Context, Function, HandleMap, Linkage, MetadataKind, Module, Remap,
    reach,
};

/// Removes each function and global variable that cannot be reached from the roots.
///
/// The roots are the functions with a body that other modules can see, variables of `appending` linkage,
/// and `keep`. Metadata keeps nothing alive: where it names what is removed, it becomes `null`.
#[expect(clippy::missing_panics_doc, reason = "only metadata is replaced, which cannot fail")]
pub fn remove_unused_globals(
    cx: &Context,
    module: &mut Module,
    keep: impl IntoIterator<Item = Constant>,
) {
    let mut used = reach::Constants::default();
    keep.into_iter().for_each(|root| used.add(root));
    // Exported code is read here, in the order of memory. A local function is read once something names it.
    let mut globals = Vec::with_capacity(module.functions().len() + module.variables().len());
    let mut is_local_code = HandleMap::<Function, bool>::new();
    for (function, def) in module.functions() {
        globals.push(function.into());
        match &def.body {
            Some(_) if def.linkage.is_local() => is_local_code[function] = true,
            Some(body) => {
                used.add(function.into());
                used.add_operands(body);
            }
            None => {}
        }
    }
    for (variable, def) in module.variables() {
        globals.push(variable.into());
        if def.linkage == Linkage::Appending {
            used.add(variable.into());
        }
    }
    while let Some(constant) = used.next(cx) {
        match cx.constant_kind(constant) {
            ConstantKind::Function(function) if is_local_code[function] => {
                module.body(function).into_iter().for_each(|body| used.add_operands(body))
            }
            ConstantKind::Variable(variable) => {
                module
                    .variable(variable)
                    .and_then(|def| def.initializer)
                    .into_iter()
                    .for_each(|first| used.add(first));
            }
            _ => {}
        }
    }
    if globals.into_iter().all(|global| used.contains(global)) {
        return;
    }
    module.retain_globals(|global| used.contains(global));

    let mut remap = None;
    for (metadata, kind) in reach::all_metadata(cx, module) {
        if let MetadataKind::Constant(constant) = kind
            && names_a_removed_global(cx, constant, &used)
        {
            remap.get_or_insert_with(Remap::new).metadata(metadata, None);
        }
    }
    if let Some(remap) = remap {
        remap.apply(cx, module).expect("only the replacement of a constant can fail");
    }
}

fn names_a_removed_global(cx: &Context, constant: Constant, used: &reach::Constants) -> bool {
    !used.contains(constant)
        && match cx.constant_kind(constant) {
            ConstantKind::Function(_) | ConstantKind::Variable(_) => true,
            kind => kind.parts().any(|part| names_a_removed_global(cx, part, used)),
        }
}

//! Removes unused functions and variables, as LLVM's GlobalDCE does.

use crate::{Constant, ConstantKind, Context, Linkage, MetadataKind, Module, Remap, reach};

/// Removes each function and global variable that cannot be reached from the roots.
///
/// The roots are the functions with a body that other modules can see, variables of `appending` linkage,
/// and `keep`. Metadata keeps nothing alive: where it names what is removed, it becomes `null`.
#[expect(clippy::missing_panics_doc, reason = "no constant is replaced")]
pub fn remove_unused_globals(
    cx: &Context,
    module: &mut Module,
    keep: impl IntoIterator<Item = Constant>,
) {
    let mut used = reach::Constants::default();
    for (function, _) in module.bodies() {
        if !module[function].linkage.is_local() {
            used.add(function.into());
        }
    }
    for root in keep {
        used.add(root);
    }
    for (variable, def) in module.variables() {
        if def.linkage == Linkage::Appending {
            used.add(variable.into());
        }
    }
    while let Some(constant) = used.next(cx) {
        match cx.constant_kind(constant) {
            ConstantKind::Function(function) if let Some(body) = module.body(function) => {
                used.add_operands(body);
            }
            ConstantKind::Variable(variable)
                if let Some(initializer) =
                    module.variable(variable).and_then(|it| it.initializer) =>
            {
                used.add(initializer);
            }
            _ => {}
        }
    }
    let functions = module.functions().map(|entry| entry.0.into());
    if functions.chain(module.variables().map(|entry| entry.0.into())).all(|it| used.contains(it)) {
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

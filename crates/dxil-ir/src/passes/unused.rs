//! Drops the functions and variables that nothing leads to.

use crate::{
    Body, Constant, ConstantKind, Context, Function, HandleMap, Linkage, MetadataKind, Module,
    Remap, reach,
};

/// Removes each function and global variable that cannot be reached from the roots.
///
/// The roots are the functions with a body that other modules can see, variables of `appending` linkage,
/// and `keep`. Metadata keeps nothing alive: where it names what is removed, it becomes `null`.
pub fn remove_unused_globals(
    cx: &Context,
    module: &mut Module,
    keep: impl IntoIterator<Item = Constant>,
) {
    let mut sweep = Sweep::default();
    module.bodies().for_each(|(function, body)| sweep.add_function(module, function, body));
    sweep.run(cx, module, keep);
}

/// [`remove_unused_globals`] in two steps, so that a pass can add each function while it is in the cache.
#[derive(Default)]
pub(super) struct Sweep {
    used: reach::Constants,
    is_local_code: HandleMap<Function, bool>,
}

impl Sweep {
    /// Exported code is read here, in the order of memory. A local function is read once something names it.
    pub(super) fn add_function(&mut self, module: &Module, function: Function, body: &Body) {
        if module[function].linkage.is_local() {
            self.is_local_code[function] = true;
        } else {
            self.used.add(function.into());
            self.used.add_operands(body);
        }
    }

    /// Every function with a body must have been added, and not changed since.
    pub(super) fn run(
        self,
        cx: &Context,
        module: &mut Module,
        keep: impl IntoIterator<Item = Constant>,
    ) {
        let Self { mut used, is_local_code } = self;
        keep.into_iter().for_each(|root| used.add(root));
        for (variable, def) in module.variables() {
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
        let functions = module.functions().map(|entry| entry.0.into());
        if functions
            .chain(module.variables().map(|entry| entry.0.into()))
            .all(|it| used.contains(it))
        {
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
}

fn names_a_removed_global(cx: &Context, constant: Constant, used: &reach::Constants) -> bool {
    !used.contains(constant)
        && match cx.constant_kind(constant) {
            ConstantKind::Function(_) | ConstantKind::Variable(_) => true,
            kind => kind.parts().any(|part| names_a_removed_global(cx, part, used)),
        }
}

//! The `STAT` part: a second module with the names and annotations that the program does without.

mod counters;

use dxil_core::ValidatorVersion;
use dxil_ir::{Context, Function, Linkage, Module};
use dxil_ops::LowPrecision;

use crate::Shader;
use crate::annotations::FunctionAnnotation;
use crate::error::Result;
use crate::layout::mark_used;
use crate::metadata::replace_resources;

#[expect(dead_code, reason = "containers are not written yet")]
impl Shader {
    /// The module of the `STAT` part: the globals without their code, the metadata in its latest form
    /// whatever the validator, and the counts of the code. The shader is complete, and has no debug info.
    pub(crate) fn reflection_module(&mut self, cx: &Context) -> Result<Module> {
        mark_used(cx, &self.module, &self.resources, &mut self.annotations);
        let counters = counters::of(cx, &self.module);
        // The code is set aside, so that it is not copied.
        let bodies = Vec::from_iter(self.module.functions_mut().map(|(_, def)| def.body.take()));
        let mut reflection = self.clone();
        for ((function, def), body) in self.module.functions_mut().zip(bodies) {
            if body.is_some() {
                reflection.module[function].linkage = Linkage::External;
            }
            def.body = body;
        }
        reflection.validator = ValidatorVersion::UNBOUND;
        let mut module = reflection.into_module(cx)?;
        module.remove_named_metadata(counters::NAME);
        counters.into_iter().for_each(|node| module.set_named_metadata(counters::NAME, [node]));
        Ok(module)
    }

    /// Takes out what only reflection needs, as DXC does for the program, and tells whether there was any.
    /// The module's metadata follows, with no other change.
    pub(crate) fn strip_reflection(&mut self, cx: &Context) -> bool {
        let mut changed = self.module.remove_named_metadata(counters::NAME).is_some();
        for (_, body) in self.module.bodies_mut() {
            // Parameters keep their names.
            let params =
                Vec::from_iter(body.params().map(|param| (param, body.name(param).to_vec())));
            changed |= body.all_insts().any(|inst| !body.name(inst).is_empty())
                || body.blocks().any(|block| !body.block_name(block).is_empty());
            body.clear_names();
            params.into_iter().for_each(|(param, name)| body.set_name(param, name));
        }

        // Older validators demand the annotations of functions, as does a linker that must widen types.
        let is_widened = self.is_library() && self.precision != LowPrecision::Native;
        let keeps_functions = is_widened || !self.validator.at_least(ValidatorVersion::V1_5);
        if self.annotations.structs().len() != 0
            || !(keeps_functions || self.annotations.is_empty())
        {
            self.annotations.retain_structs(|_, _| false);
            self.annotations.retain_functions(|_, _| keeps_functions);
            let mut written = self.annotations.clone();
            written.restrict_to(self.validator);
            written.write(cx, &mut self.module);
            changed = true;
        }

        // A linker matches a library's resources by name.
        if !self.is_library() && self.resources.iter().any(|resource| !resource.name().is_empty()) {
            self.resources.strip_names(cx);
            replace_resources(cx, &mut self.module, &self.resources);
            changed = true;
        }
        changed
    }

    /// Takes names and annotations from the module of the `STAT` part, which is in the same context.
    pub(crate) fn restore_reflection(&mut self, cx: &Context, reflection: Module) -> Result<()> {
        let Self { module, resources, mut annotations, .. } = Self::from_module(cx, reflection)?;
        self.resources.restore_names(cx, &resources);
        // The other module has functions of its own, under the same names.
        let own = |(function, annotation): (Function, &FunctionAnnotation)| {
            let own = self.module.function_named(module[function].name())?;
            let count = cx.type_kind(self.module[own].ty()).parts().count();
            (count == annotation.parameters.len() + 1).then(|| (own, annotation.clone()))
        };
        let functions = Vec::from_iter(annotations.functions().filter_map(own));
        annotations.retain_functions(|_, _| false);
        for (function, annotation) in functions {
            annotations.set_function(function, annotation);
        }
        for (function, annotation) in self.annotations.functions() {
            if annotations.of_function(function).is_none() {
                annotations.set_function(function, annotation.clone());
            }
        }
        for (ty, annotation) in self.annotations.structs() {
            if annotations.of_struct(ty).is_none() {
                annotations.set_struct(ty, annotation.clone());
            }
        }
        self.annotations = annotations;
        Ok(())
    }
}

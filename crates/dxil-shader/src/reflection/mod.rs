//! The `STAT` part: a second module with the names and annotations that are stripped from the program.

mod counters;

use dxil_core::{ValidatorVersion, names};
use dxil_interface::Result;
use dxil_ir::{Body, Context, Function, Linkage, Module, Type};
use dxil_ops::LowPrecision;
use hashbrown::{HashMap, HashSet};

pub use self::counters::Statistics;
use crate::annotations::FunctionAnnotation;
use crate::metadata::replace_resources;
use crate::{Shader, view_id};

/// Where a container has the names of resources and values, and the layouts of buffers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reflection {
    /// In the program, as far as the module has them. Nothing is moved, and there is no `STAT` part.
    #[default]
    InProgram,
    /// In a `STAT` part with statistics of the code, and not in the program. This is DXC's default.
    Separate,
    /// Nowhere but in debug info, as with DXC's `-Qstrip_reflect`.
    Stripped,
}

/// The reflection that a program held beside that of its other parts. DXC leaves the annotations of some
/// structs in a library, and everything with `-Qkeep_reflect_in_dxil`. It is kept, so that a rebuild has the same hash.
#[derive(Clone, Debug)]
pub(crate) struct KeptReflection {
    /// The shader's `Options::reflection` when it was read. If that changes, nothing is kept.
    pub(crate) choice: Reflection,
    pub(crate) has_names: bool,
    structs: HashSet<Type>,
}

impl Shader {
    /// Chooses where reflection goes. What the program held when it was read no longer stays there.
    pub fn set_reflection(&mut self, reflection: Reflection) {
        (self.options.reflection, self.kept_reflection) = (reflection, None);
    }

    /// Whether the program has all the reflection that the shader has.
    pub(crate) fn ships_reflection(&self) -> bool {
        self.options.reflection == Reflection::InProgram
            || self.kept().is_some_and(|it| it.has_names)
    }

    fn kept(&self) -> Option<&KeptReflection> {
        self.kept_reflection.as_ref().filter(|kept| kept.choice == self.options.reflection)
    }

    /// What this shader, a container's program, holds of reflection.
    pub(crate) fn reflection_held(&self) -> KeptReflection {
        let has_names = |body: &Body| body.all_insts().any(|inst| !body.name(inst).is_empty());
        let names_resources = self.resources.iter().any(|resource| !resource.name().is_empty());
        KeptReflection {
            choice: self.options.reflection,
            has_names: (names_resources && !self.is_library())
                || self.module.bodies().any(|(_, body)| has_names(body)),
            structs: self.annotations.structs().map(|(ty, _)| ty).collect(),
        }
    }

    /// The module of the `STAT` part: the globals without their code, the metadata in its latest form
    /// whatever the validator, and the counts of the code. The shader is complete, and has no debug info.
    pub(crate) fn reflection_module(&mut self, cx: &Context) -> Result<Module> {
        self.mark_used_members(cx);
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
        if let Some(entry) =
            self.sole_entry().filter(|_| !self.validator_version.at_least(ValidatorVersion::V1_1))
        {
            reflection.view_id_state =
                view_id::derive(cx, &self.module, entry, false, view_id::Precision::Full);
        }
        reflection.validator_version = ValidatorVersion::UNBOUND;
        let mut module = reflection.into_module(cx)?;
        module.remove_named_metadata(names::COUNTERS);
        if let Some(node) = counters {
            module.set_named_metadata(names::COUNTERS, [node]);
        }
        Ok(module)
    }

    /// Takes out what only reflection needs, like `StripReflection` in DXC's `DxilModule.cpp`, and returns whether
    /// there was any. The module's metadata follows, with no other change.
    pub(crate) fn strip_reflection(&mut self, cx: &Context) -> bool {
        let mut changed = self.module.remove_named_metadata(names::COUNTERS).is_some();
        changed |= self.strip_value_names();
        changed |= self.strip_annotations(cx);

        // A linker matches a library's resources by name.
        if !self.is_library() && self.resources.iter().any(|resource| !resource.name().is_empty()) {
            self.resources.strip_names(cx);
            replace_resources(cx, &mut self.module, &self.resources);
            changed = true;
        }
        changed
    }

    /// Older validators demand the annotations of functions, as does a linker that must widen types.
    fn needs_function_annotations(&self) -> bool {
        let is_widened = self.is_library() && self.precision != LowPrecision::Native;
        is_widened || !self.validator_version.at_least(ValidatorVersion::V1_5)
    }

    pub(crate) fn has_strippable_annotations(&self) -> bool {
        let is_kept = |ty| self.kept().is_some_and(|kept| kept.structs.contains(&ty));
        self.annotations.structs().any(|(ty, _)| !is_kept(ty))
            || !(self.needs_function_annotations() || self.annotations.functions().len() == 0)
    }

    /// Drops the annotations that only reflection needs, and returns whether there were any.
    pub(crate) fn strip_annotations(&mut self, cx: &Context) -> bool {
        if !self.has_strippable_annotations() {
            return false;
        }
        let keeps_functions = self.needs_function_annotations();
        let kept = self.kept().map(|kept| kept.structs.clone()).unwrap_or_default();
        self.annotations.retain_structs(|ty, _| kept.contains(&ty));
        self.annotations.retain_functions(|_, _| keeps_functions);
        self.annotations_to_write().into_owned().write(cx, &mut self.module);
        true
    }

    /// Drops the names of instructions and blocks, and returns whether there were any. Parameters keep theirs.
    pub(crate) fn strip_value_names(&mut self) -> bool {
        let mut any = false;
        for (_, body) in self.module.bodies_mut() {
            any |= body.all_insts().any(|inst| !body.name(inst).is_empty())
                || body.blocks().any(|block| !body.block_name(block).is_empty());
            let params =
                Vec::from_iter(body.params().map(|param| (param, body.name(param).to_vec())));
            body.clear_names();
            for (param, name) in params {
                body.set_name(param, name);
            }
        }
        any
    }

    /// Takes names and annotations from the shader of the `STAT` part. Its own stay where that has none.
    pub(crate) fn restore_reflection(&mut self, cx: &Context, reflection: Self) {
        let Self { module, resources, mut annotations, entries, .. } = reflection;
        self.resources.restore_names(cx, &resources);
        let mut root_signatures: HashMap<_, _> = entries
            .into_iter()
            .filter_map(|entry| Some((entry.name, entry.root_signature?)))
            .collect();
        for entry in self.entries.iter_mut().filter(|entry| entry.root_signature.is_none()) {
            entry.root_signature = root_signatures.remove(&entry.name);
        }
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
    }
}

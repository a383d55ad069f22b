//! Completing a shader: deriving everything that its interface and its code determine.

use dxil_core::{Escaped, ValidatorVersion};
use dxil_interface::{Result, invalid};
use dxil_ir::{Constant, Context, DataLayout, Function, Module, Type};
use dxil_ops::{Op, OpCall};
use hashbrown::HashSet;

use crate::{Amplification, Entry, Mesh, Shader, Stage};

impl Shader {
    /// Derives what the author does not state.
    ///
    /// It drops unused declarations and globals, and sets the triple, data layout, registers, payload sizes,
    /// signature packing, usage masks, flags and view-ID state. It may be called again after an edit.
    ///
    /// # Errors
    ///
    /// If the entry points are not valid for this kind of shader or lack code, resources overlap, a handle disagrees with its
    /// resource's record, or a signature has no room for an element.
    pub fn complete(&mut self, cx: &Context) -> Result<()> {
        self.check_interface()?;
        self.name_exports()?;
        self.module.set_triple(Module::new().triple());
        self.set_low_precision(self.precision);
        self.remove_unused(cx);
        if let Some(space) = self.options.auto_binding_space {
            self.resources.assign_registers(space)?;
        }
        self.resources.finish(cx, &mut self.module)?;
        self.measure_payloads(cx)?;
        crate::derive::update(cx, self)?;
        // A `STAT` part gets its marks when it is made.
        if self.ships_reflection()
            && self.dialect().oldest_validator().at_least(ValidatorVersion::V1_5)
        {
            self.mark_used_members(cx);
        }
        self.original_metadata = None;
        Ok(())
    }

    fn check_interface(&self) -> Result<()> {
        self.profile_prefix()?;
        if self.is_library() && self.root_signature.is_some() {
            return Err(invalid!(
                "a library has no root signature of its own: add a subobject that holds it"
            ));
        }
        if !(self.is_library() || self.subobjects.is_empty() && self.payload_qualifiers.is_empty())
        {
            return Err(invalid!("only a library has subobjects and payload qualifiers"));
        }
        if !self.subobjects.is_empty() && !self.validator_version.at_least(ValidatorVersion::V1_4) {
            let names = self.subobjects.iter().map(|it| format!("`{}`", Escaped(&it.name)));
            return Err(invalid!(
                "subobjects need validator 1.4, and {} would lose these: {}",
                self.validator_version,
                Vec::from_iter(names).join(", ")
            ));
        }
        let mut names = HashSet::with_capacity(self.entries.len());
        for entry in &self.entries {
            if !names.insert(&entry.name) {
                return Err(invalid!("there is more than one {entry}"));
            }
            if entry.function.is_some_and(|function| self.module.body(function).is_none()) {
                return Err(invalid!("{entry} has no code"));
            }
            if entry.functions().any(|function| self.module.body(function).is_none()) {
                return Err(invalid!("the patch constant function of {entry} has no code"));
            }
        }
        Ok(())
    }

    /// A library exports an entry point, like any function, under its function's name.
    pub(crate) fn name_exports(&mut self) -> Result<()> {
        if !self.is_library() {
            return Ok(());
        }
        for entry in &self.entries {
            let own = entry.function.filter(|&function| self.module.function(function).is_some());
            let Some(function) = own else { continue };
            let is_named = |module: &Module| module[function].name() == entry.name.as_bytes();
            if !is_named(&self.module) {
                self.module.rename(function, &entry.name);
            }
            if !is_named(&self.module) {
                return Err(invalid!("{entry} shares its name with another global of the library"));
            }
        }
        for (function, name) in &self.name_clashes {
            if self.module.function(*function).is_some_and(|def| !def.linkage.is_local()) {
                let name = Escaped(name);
                return Err(invalid!(
                    "function `{name}` shares its name with another global of the library"
                ));
            }
        }
        Ok(())
    }

    pub(crate) fn remove_unused(&mut self, cx: &Context) {
        let entries = self.entries.iter().flat_map(Entry::functions).map(Constant::from);
        self.resources.remove_unused_globals(cx, &mut self.module, entries);
    }

    /// Raises each stated payload size to that of the type that the code uses.
    fn measure_payloads(&mut self, cx: &Context) -> Result<()> {
        let has_payload = |entry: &Entry| {
            matches!(entry.stage, Stage::RayTracing(_) | Stage::Mesh(_) | Stage::Amplification(_))
        };
        if !self.entries.iter().any(has_payload) {
            return Ok(());
        }
        let module = &self.module;
        let layout = DataLayout::new(cx, module.data_layout())?;
        let raise = |bytes: &mut u32, pointer: Type| {
            let size = cx.pointee(pointer).and_then(|ty| layout.size_of(ty)).unwrap_or(0);
            *bytes = u32::try_from(size).unwrap_or(u32::MAX).max(*bytes);
        };
        for entry in &mut self.entries {
            let Some(function) = entry.function else { continue };
            match &mut entry.stage {
                Stage::RayTracing(ray) => {
                    // The parts of a function type are its result and then its parameters.
                    let params = cx.type_kind(module[function].ty()).parts().skip(1);
                    let sizes = [&mut ray.payload_bytes, &mut ray.attribute_bytes];
                    for (bytes, param) in sizes.into_iter().zip(params) {
                        raise(bytes, param);
                    }
                }
                Stage::Mesh(Mesh { payload_bytes, .. })
                | Stage::Amplification(Amplification { payload_bytes, .. }) => {
                    for pointer in mesh_payloads(cx, module, function) {
                        raise(payload_bytes, pointer);
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// The type of each pointer to a payload that a function gets or sends.
fn mesh_payloads(cx: &Context, module: &Module, function: Function) -> impl Iterator<Item = Type> {
    module.body(function).into_iter().flat_map(move |body| {
        body.all_insts().filter_map(move |inst| {
            let call = OpCall::of(cx, module, body.kind(inst))?;
            matches!(call.op(), Op::GET_MESH_PAYLOAD | Op::DISPATCH_MESH)
                .then(|| call.overload(cx))?
        })
    })
}

//! Moving bindings, in the code and in every part that states them.

use dxil_container::rdat::SubobjectData;
use dxil_container::{Container, PartKind};
use dxil_core::{Escaped, ResourceClass};
use dxil_interface::{Error, Result, malformed};
use dxil_ir::{Context, Module};
use dxil_resources::{Binding, Resource};
use dxil_rootsig::ShaderBindings;
use dxil_shader::EncodedShader;
use dxil_shader::programs::{read_program, read_shader};
use hashbrown::HashMap;

use super::rules::{Moves, Register};
use super::{Patch, Remapping, root_signature};

/// The old and the new binding of each resource that moves, by class and id.
type Plan = HashMap<(ResourceClass, u32), (Binding, Binding)>;

/// A copy of a container with its resources moved to other registers.
///
/// They move in the handles of the code, in the metadata, in `PSV0` or `RDAT`, in the reflection and the debug
/// module, and in the root signature or those of a library's subobjects and entry points.
///
/// # Errors
///
/// If the container is not [intact](Container::check_intact) or a part is malformed; if a move picks a resource
/// that the shader lacks, contradicts another, leaves the range of registers or makes two resources overlap; or
/// if the root signature breaks a rule or no longer matches the shader.
pub fn remap(container: &Container<'_>, remapping: &Remapping) -> Result<Vec<u8>> {
    let mut patch = Patch::new(container)?;
    let cx = Context::new();
    // Read each module. Only those of `ILDB` and `STAT` may have the names.
    let mut shaders =
        vec![(PartKind::DXIL, EncodedShader::read(&cx, read_program(&cx, container)?)?)];
    let mut named = shaders[0].1.resources.clone();
    for kind in [PartKind::ILDB, PartKind::STAT] {
        let Some(shader) = read_shader(&cx, container, kind)? else { continue };
        named.restore_names(&cx, &shader.resources);
        shaders.push((kind, shader));
    }

    // Decide where each resource goes.
    let moves = remapping.resolve(&named)?;
    let mut plan = Plan::with_capacity(named.iter().count());
    for resource in named.iter() {
        let old = resource.binding();
        let new = moves.of_resource(resource)?.array(old.to_raw()[2]);
        plan.extend((old != new).then_some(((resource.class(), resource.id()), (old, new))));
    }
    let place =
        |it: &Resource| plan.get(&(it.class(), it.id())).map_or(it.binding(), |&(_, new)| new);

    // Rewrite the parts and the modules.
    let root_moves = (!remapping.keeps_root_signature).then_some(&moves);
    if !plan.is_empty() {
        // With no code to rewrite, this only checks, and its errors have the names.
        named.rebind(&cx, &mut Module::new(), place)?;
        patch.move_pipeline_state(&plan)?;
    }
    for (kind, mut shader) in shaders {
        let mut changed = !plan.is_empty();
        if changed {
            shader.rebind(&cx, place)?;
        }
        let mut shader = shader.into_inner();
        if let Some(moves) = root_moves {
            changed |= root_signature::move_in_module(&cx, &mut shader, moves)?;
        }
        if changed {
            patch.set_module(&cx, kind, &shader.module)?;
        }
    }
    patch.move_runtime_data(&plan, root_moves)?;
    let Some(part) = container.part(PartKind::RTS0) else { return patch.finish() };

    // Move the root signature, and check that it still covers the bindings.
    let within = |error: Error| error.within("the root signature");
    let part = match root_moves {
        Some(moves) => root_signature::moved(part.data(), moves).map_err(within)?,
        None => part.data().to_vec(),
    };
    patch.parts.set(PartKind::RTS0, part.clone());
    let bytes = patch.finish()?;
    let bindings = ShaderBindings::from_container(&Container::parse(&bytes)?)?;
    dxil_rootsig::verify_part(&part, Some(&bindings)).map_err(|error| within(error.into()))?;
    Ok(bytes)
}

/// The space, the first register and the last, as parts state them.
fn bounds(binding: Binding) -> (u32, u32, u32) {
    let [space, first, _] = binding.to_raw();
    (space, first, binding.last_register().unwrap_or(u32::MAX))
}

impl Patch<'_> {
    fn part(&self, kind: PartKind) -> &[u8] {
        self.parts.get(kind).unwrap_or_default()
    }

    /// This part has no ids, so a resource is known by its first register.
    fn move_pipeline_state(&mut self, plan: &Plan) -> Result<()> {
        let Some(mut state) = self.original.pipeline_state()? else { return Ok(()) };
        let mut by_register: HashMap<_, _> = plan
            .iter()
            .map(|(&(class, _), &(old, new))| (Register::first_of(class, old), new))
            .collect();
        for it in &mut state.resources {
            let register = it.resource_type.class().map(|class| Register {
                class,
                space: it.space,
                number: it.lower_bound,
            });
            if let Some(new) = register.and_then(|register| by_register.remove(&register)) {
                (it.space, it.lower_bound, it.upper_bound) = bounds(new);
            }
        }
        if let Some(register) = by_register.into_keys().min() {
            return Err(malformed!(
                "part PSV0 lacks the resource at {register}: rebuild the shader first"
            ));
        }
        self.parts.set(PartKind::PSV0, state.store_bindings(self.part(PartKind::PSV0))?);
        Ok(())
    }

    fn move_runtime_data(&mut self, plan: &Plan, root_moves: Option<&Moves>) -> Result<()> {
        let Some(old) = self.original.runtime_data()? else { return Ok(()) };
        let mut data = old.clone();
        for it in &mut data.resources {
            if let Some(&(_, new)) = plan.get(&(it.class, it.id)) {
                // One that has no register yet only changes its space.
                it.space = new.to_raw()[0];
                if new.register().is_some() {
                    (_, it.lower_bound, it.upper_bound) = bounds(new);
                }
            }
        }
        for subobject in &mut data.subobjects {
            if let SubobjectData::GlobalRootSignature(part)
            | SubobjectData::LocalRootSignature(part) = &mut subobject.data
                && let Some(moves) = root_moves
            {
                let within = |error: Error| {
                    error.within(format_args!("root signature `{}`", Escaped(&subobject.name)))
                };
                *part = root_signature::moved(part, moves).map_err(within)?;
            }
        }
        // A root signature may change its size, which moves all that follows it.
        if data.subobjects != old.subobjects {
            self.parts.set(PartKind::RDAT, data.to_bytes()?);
        } else {
            self.parts.set(PartKind::RDAT, data.store_bindings(self.part(PartKind::RDAT))?);
        }
        Ok(())
    }
}

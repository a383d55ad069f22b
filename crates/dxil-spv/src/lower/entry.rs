//! Sets up the shader, and what goes around the entry point's code.

use dxil::ir::{Attribute, AttributeTarget};
use dxil::lower::LowerExt;
use dxil::ops::{BuilderExt, LowPrecision};
use dxil::shader::signature::Signatures;
use dxil::shader::{Shader, Stage};
use dxil::{ShaderKind, ShaderModel, TessellatorDomain};

use super::lines::Lines;
use super::{Input, Lowering, Shared, hull, rays};
use crate::Bound;
use crate::error::Result;
use crate::interface::Interface;
use crate::resources::Resources;
use crate::stage::MAX_CONTROL_POINTS;

/// What one invocation of a geometry shader may emit in all.
const MAX_GEOMETRY_SCALARS: u32 = 1024;

/// Builds the shader, with no pass run on it. `next` has the inputs of the stage that follows.
pub(crate) fn lower_entry<'a>(
    input: Input<'a>,
    next: Option<&'a Signatures>,
) -> Result<(Shader, Vec<Bound>)> {
    let (cx, kind) = (input.globals.cx, input.stage());
    let mut shader = empty_shader(input)?;
    let (interface, resources) = (Interface::new(input, next)?, Resources::new(input)?);
    let control_points = control_points(input, &interface);
    let stage = if kind.is_ray_tracing() {
        rays::stage(input)?
    } else {
        input.properties.stage(input.entry, control_points)?
    };
    let id = shader.add_entry(cx, input.entry.name(), stage);
    let functions: Vec<_> = shader[id].functions().collect();
    if input.properties.preserves_denormals {
        input.require(ShaderModel::V6_2, "`DenormPreserve`")?;
        for &function in &functions {
            let attribute = Attribute::Text(b"fp32-denorm-mode", b"preserve");
            shader.module[function].attributes =
                cx.attribute_list(&[(AttributeTarget::Function, attribute)]);
        }
    }

    let lines = input.options.has_debug_info.then(|| Lines::new(input)).transpose()?;
    let mut shared = Shared { interface, resources, lines, control_points, streams: 1, steps: 0 };
    if let [main, patch_constants] = functions[..] {
        hull::lower_phases(input, &mut shader, [main, patch_constants], &mut shared)?;
    } else {
        let mut lowering = Lowering::new(input, &mut shader, functions[0], &mut shared)?;
        let outcome = lowering.lower_main();
        lowering.finish(outcome)?;
    }

    if let Some(lines) = shared.lines {
        lines.finish(&mut shader.module);
    }
    if input.options.keeps_unused_bindings {
        shared.resources.declare_rest(&mut shader.resources, &mut shader.module)?;
    }
    let entry = &mut shader[id];
    entry.signatures = shared.interface.signatures;
    match &mut entry.stage {
        Stage::Hull(hull) => hull.input_control_points = shared.control_points,
        Stage::Domain(domain) => domain.input_control_points = shared.control_points,
        Stage::Geometry(geometry) => {
            let declared =
                entry.signatures.output().elements().iter().map(|element| 1 << element.stream);
            geometry.stream_mask = declared.fold(shared.streams, |mask, bit| mask | bit);
            // rust-gpu cannot always state the count. The most that fits never cuts a strip short.
            if input.properties.output_vertices.is_none() {
                let scalars: u32 = entry
                    .signatures
                    .output()
                    .elements()
                    .iter()
                    .map(|it| u32::from(it.columns))
                    .sum();
                geometry.max_vertices = MAX_GEOMETRY_SCALARS / scalars.max(1);
            }
        }
        _ => {}
    }
    Ok((shader, shared.resources.bound))
}

fn empty_shader(input: Input<'_>) -> Result<Shader> {
    let kind = input.stage();
    if matches!(kind, ShaderKind::MESH | ShaderKind::AMPLIFICATION) {
        input.require(ShaderModel::V6_5, "a task or a mesh shader")?;
    }
    let mut shader = if kind.is_ray_tracing() {
        input.require(ShaderModel::V6_3, "a ray tracing stage")?;
        Shader::library(input.model)
    } else {
        Shader::new(input.model)
    };
    if input.globals.has_16_bit_types {
        input.require(ShaderModel::V6_2, "a 16-bit type")?;
        shader.set_low_precision(LowPrecision::Native);
    }
    shader.options.scalarize_vectors = true;
    Ok(shader)
}

/// The size of a tessellation stage's input patch. Vulkan's pipeline states it, so it may have to be guessed.
fn control_points(input: Input<'_>, interface: &Interface<'_>) -> u32 {
    let inputs = interface.varyings.iter().filter(|varying| !varying.is_output);
    let declared = inputs
        .filter_map(|varying| varying.items)
        .find(|items| (1..MAX_CONTROL_POINTS).contains(items));
    let corners = match input.properties.domain {
        Some(TessellatorDomain::QUAD) => 4,
        Some(TessellatorDomain::ISOLINE) => 2,
        _ => 3,
    };
    input
        .properties
        .control_points
        .or(declared)
        .or(input.properties.output_vertices)
        .unwrap_or(corners)
}

impl Lowering<'_, '_> {
    fn lower_main(&mut self) -> Result<()> {
        self.open_incoming_payload()?;
        self.start_entry()?;
        self.resume()?;
        self.close_incoming_payload()?;
        if self.input.stage() == ShaderKind::AMPLIFICATION {
            self.dispatch_mesh()?;
        }
        self.flush_outputs()
    }

    /// Direct3D wants exactly one `DispatchMesh`, which every path reaches.
    fn dispatch_mesh(&mut self) -> Result<()> {
        let counts = self.mesh_group_counts();
        let counts = self.b.get(counts);
        let [x, y, z] = [0, 1, 2].map(|axis| self.b.math().member(counts, axis));
        let payload = match self.task_payload {
            Some(payload) => payload,
            None => self.b.alloca(self.cx.named_struct("struct.Payload", &[self.cx.i32()])),
        };
        self.b.dx().dispatch_mesh(x, y, z, payload);
        Ok(())
    }

    pub(super) fn mesh_group_counts(&mut self) -> dxil::ir::Variable {
        *self.mesh_groups.get_or_insert_with(|| self.b.declare(self.cx.vector(self.cx.i32(), 3)))
    }
}

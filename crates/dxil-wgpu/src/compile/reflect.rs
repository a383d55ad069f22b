//! Reads a stage's interface from its naga module.

use dxil_naga::v31::naga::common::wgsl::{ToWgsl, TypeContext};
use dxil_naga::v31::naga::{
    Binding, BuiltIn, Handle, Interpolation, MeshOutputTopology, Module, ScalarKind, Type,
    TypeInner,
};
use wgpu_naga_bridge::map_naga_stage;
use wgpu_types::PrimitiveTopology;

use super::Stage;
use crate::interface::{Interface, NumberKind, Varying};

/// The inputs or the outputs of a stage.
#[derive(Default)]
struct Side {
    varyings: Vec<Varying>,
    built_ins: Vec<BuiltIn>,
}

pub(super) fn interface(stage: &Stage<'_>) -> Interface {
    let (module, entry) = (stage.module, stage.entry_point());
    let (mut inputs, mut outputs) = (Side::default(), Side::default());
    for argument in &entry.function.arguments {
        inputs.add(module, argument.ty, argument.binding.as_ref());
    }
    if let Some(result) = &entry.function.result {
        outputs.add(module, result.ty, result.binding.as_ref());
    }
    if let Some(mesh) = &entry.mesh_info {
        outputs.add(module, mesh.vertex_output_type, None);
        outputs.add(module, mesh.primitive_output_type, None);
    }
    for side in [&mut inputs, &mut outputs] {
        side.varyings.sort_by_key(|it| (it.location, it.is_second_blend_source));
    }
    let payload = entry.task_payload.map(|global| module.global_variables[global].ty);
    Interface {
        stage: map_naga_stage(entry.stage),
        entry_point: entry.name.clone(),
        writes_depth: outputs.built_ins.contains(&BuiltIn::FragDepth),
        has_primitive_index: [&inputs, &outputs]
            .iter()
            .any(|side| side.built_ins.contains(&BuiltIn::PrimitiveIndex)),
        inputs: inputs.varyings,
        outputs: outputs.varyings,
        task_payload_size: payload.map(|ty| module.types[ty].inner.size(module.to_ctx())),
        mesh_topology: entry.mesh_info.as_ref().map(|mesh| match mesh.topology {
            MeshOutputTopology::Points => PrimitiveTopology::PointList,
            MeshOutputTopology::Lines => PrimitiveTopology::LineList,
            MeshOutputTopology::Triangles => PrimitiveTopology::TriangleList,
        }),
    }
}

impl Side {
    fn add(&mut self, module: &Module, ty: Handle<Type>, binding: Option<&Binding>) {
        match (binding, &module.types[ty].inner) {
            (Some(&Binding::BuiltIn(built_in)), _) => self.built_ins.push(built_in),
            (Some(binding), _) => self.varyings.extend(varying(module, ty, binding)),
            (None, TypeInner::Struct { members, .. }) => {
                for member in members {
                    self.add(module, member.ty, member.binding.as_ref());
                }
            }
            (None, _) => {}
        }
    }
}

fn varying(module: &Module, ty: Handle<Type>, binding: &Binding) -> Option<Varying> {
    let &Binding::Location { location, interpolation, sampling, blend_src, per_primitive } =
        binding
    else {
        return None;
    };
    // A `per_vertex` input is an array of what the stage before it writes.
    let ty = match module.types[ty].inner {
        TypeInner::Array { base, .. } => base,
        _ => ty,
    };
    let (size, scalar) = module.types[ty].inner.vector_size_and_scalar()?;
    let words = interpolation.map(ToWgsl::to_wgsl).into_iter().chain(sampling.map(ToWgsl::to_wgsl));
    let rate = if per_primitive { " @per_primitive" } else { "" };
    Some(Varying {
        location,
        kind: match scalar.kind {
            ScalarKind::Sint => NumberKind::Sint,
            ScalarKind::Uint => NumberKind::Uint,
            _ => NumberKind::Float,
        },
        components: size.map_or(1, |size| size as u8),
        ty: module.to_ctx().type_to_string(ty),
        attributes: format!("@interpolate({}){rate}", Vec::from_iter(words).join(", ")),
        is_per_vertex: interpolation == Some(Interpolation::PerVertex),
        is_second_blend_source: blend_src == Some(1),
    })
}

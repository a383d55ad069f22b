//! What a mesh or task shader declares: its output variable, its payload and its stage's properties.

use dxil::MeshOutputTopology;
use dxil::ir::{Context, Type};
use dxil::lower::{Layout, Packing};
use dxil::shader::{Amplification, Mesh, Stage};
use naga::{BuiltIn, EntryPoint, GlobalVariable, Handle, MeshStageInfo, Module, TypeInner};

use super::types::Types;
use crate::error::{Error, ErrorKind, Result};

/// The validator's least size for a payload.
const LEAST_PAYLOAD_BYTES: u32 = 4;

/// The workgroup variable that a mesh shader fills in.
#[derive(Clone, Copy)]
pub(super) struct Outputs {
    pub(super) variable: Handle<GlobalVariable>,
    pub(super) vertices: OutputArray,
    pub(super) primitives: OutputArray,
}

/// Its vertices or its primitives.
#[derive(Clone, Copy)]
pub(super) struct OutputArray {
    /// The members that hold the array, and how much of it is in use.
    pub(super) items: u32,
    pub(super) count: u32,
    pub(super) capacity: u32,
}

impl Outputs {
    pub(super) fn find(module: &Module, info: &MeshStageInfo) -> Result<Self> {
        let variable = info.output_variable;
        let array = |items, count, capacity| {
            let TypeInner::Struct { members, .. } =
                &module.types[module.global_variables[variable].ty].inner
            else {
                return None;
            };
            let position = |it| {
                members.iter().position(|member| member.binding == Some(naga::Binding::BuiltIn(it)))
            };
            let (items, count) = (position(items)?, position(count)?);
            Some(OutputArray { items: items as u32, count: count as u32, capacity })
        };
        let vertices = array(BuiltIn::Vertices, BuiltIn::VertexCount, info.max_vertices);
        let primitives = array(BuiltIn::Primitives, BuiltIn::PrimitiveCount, info.max_primitives);
        let (vertices, primitives) = vertices
            .zip(primitives)
            .ok_or_else(|| Error::invalid("a mesh shader's output variable lacks a member"))?;
        Ok(Self { variable, vertices, primitives })
    }
}

/// The type that Direct3D passes between the stages, which must be a struct. Its first member is the variable,
/// unless that is a struct itself.
pub(super) fn payload_type(
    cx: &Context,
    module: &Module,
    types: &Types<'_>,
    global: Handle<GlobalVariable>,
) -> Result<Type> {
    let ty = module.global_variables[global].ty;
    Ok(match module.types[ty].inner {
        TypeInner::Struct { .. } => types.get(ty)?,
        _ => cx.named_struct("struct.task.payload", &[types.get(ty)?]),
    })
}

/// The stage of a task or mesh shader.
pub(super) fn stage(
    cx: &Context,
    module: &Module,
    types: &Types<'_>,
    entry: &EntryPoint,
) -> Result<Stage> {
    // Both stages must state one size, even if the mesh shader reads nothing.
    let mut payload_bytes = 0;
    if let Some(global) = entry.task_payload {
        let padded = cx.array(payload_type(cx, module, types, global)?, 1);
        let layout = Layout::new(cx, padded, Packing::Scalar).map_err(Error::emit)?;
        payload_bytes = layout.stride().unwrap_or(0).max(LEAST_PAYLOAD_BYTES);
    }
    let Some(info) = &entry.mesh_info else {
        let mut stage = Amplification::new(entry.workgroup_size);
        stage.payload_bytes = payload_bytes;
        return Ok(stage.into());
    };
    let topology = match info.topology {
        naga::MeshOutputTopology::Lines => MeshOutputTopology::LINE,
        naga::MeshOutputTopology::Triangles => MeshOutputTopology::TRIANGLE,
        naga::MeshOutputTopology::Points => {
            let error =
                Error::new(ErrorKind::Unsupported, "Direct3D has no mesh shaders that emit points");
            return Err(error.or_at(module.types.get_span(info.primitive_output_type).to_range()));
        }
    };
    let mut stage =
        Mesh::new(entry.workgroup_size, topology, info.max_vertices, info.max_primitives);
    stage.payload_bytes = payload_bytes;
    Ok(stage.into())
}

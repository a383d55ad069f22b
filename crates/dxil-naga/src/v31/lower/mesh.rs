//! The payload of task and mesh shaders, and what they do once the body has returned.
//!
//! WGSL's mesh shader fills in a workgroup variable. The threads then wait for each other, and copy a share each
//! to Direct3D's outputs.

use dxil::ir::{Builder, IntPredicate, Value};
use dxil::lower::{LowerExt, Sign};
use dxil::ops::BuilderExt;
use naga::back::TaskDispatchLimits;
use naga::{AddressSpace, Barrier, Function, Handle, MeshStageInfo, ShaderStage, TypeInner};

use super::{Expr, Global, Input, Lowering};
use crate::error::{Error, Result};
use crate::v31::interface::{Interface, store_outputs};
use crate::v31::mesh::{OutputArray, Outputs, payload_type};
use crate::v31::options::DIRECT3D_DISPATCH_LIMITS;

impl Lowering<'_, '_> {
    /// The address of the WGSL variable within the payload.
    pub(super) fn payload(&mut self, global: Global) -> Result<Value> {
        let Input { module, types, .. } = self.input;
        let ty = module.global_variables[global].ty;
        self.value_type(ty)?;
        let whole = match self.stage() {
            ShaderStage::Mesh => {
                let cx = self.b.context();
                let pointer = cx.pointer(payload_type(cx, module, types, global)?);
                self.b.dx().get_mesh_payload(pointer)
            }
            _ => self.variable(global)?,
        };
        Ok(match module.types[ty].inner {
            TypeInner::Struct { .. } => whole,
            _ => self.b.member_address(whole, 0u32),
        })
    }

    /// A mesh shader may ask for its payload only once, so a function that reads it gets it as one more argument.
    pub(super) fn passed_payload(&self, callee: Handle<Function>) -> Option<Global> {
        let entry = &self.input.module.entry_points[self.input.entry];
        let is_read = |&global: &Global| !self.input.info[callee][global].is_empty();
        entry.task_payload.filter(is_read).filter(|_| entry.stage == ShaderStage::Mesh)
    }

    /// Whether a pointer is into the payload that a mesh shader gets, which nothing changes.
    pub(super) fn is_received(&self, pointer: Expr) -> bool {
        self.stage() == ShaderStage::Mesh
            && self.inner(pointer).pointer_space() == Some(AddressSpace::TaskPayload)
    }

    /// Ends a task shader. Direct3D takes the counts of its first thread, as WGSL does.
    pub(super) fn dispatch_meshes(&mut self, payload: Global, counts: &[Value]) -> Result<()> {
        let mut counts: [Value; 3] =
            counts.try_into().map_err(|_| Error::invalid("a task shader returns no `vec3u`"))?;
        let payload = self.variable(payload)?;
        self.barrier(Barrier::WORK_GROUP, true);
        if let Some(limits) = self.input.safety.task_dispatch_limits {
            let is_allowed = is_within(&mut self.b, counts, limits);
            counts = counts.map(|count| self.b.select(is_allowed, count, 0u32));
        }
        let [x, y, z] = counts;
        self.b.dx().dispatch_mesh(x, y, z, payload);
        Ok(())
    }

    /// Ends a mesh shader.
    pub(super) fn emit_mesh(
        &mut self,
        info: &MeshStageInfo,
        interface: &Interface,
        threads: u32,
    ) -> Result<()> {
        let Outputs { variable, vertices, primitives } = Outputs::find(self.input.module, info)?;
        let (variable, clamps) =
            (self.variable(variable)?, self.input.safety.clamp_primitive_indices);
        self.barrier(Barrier::WORK_GROUP, true);
        let b = &mut self.b;
        let [vertex_count, mut primitive_count] = [vertices, primitives].map(|array| {
            let address = b.member_address(variable, array.count);
            let count = b.load(address);
            b.dx().umin(count, array.capacity)
        });
        let last_vertex = b.sub(vertex_count, 1u32);
        if clamps {
            let has_vertices = b.icmp(IntPredicate::Ne, vertex_count, 0u32);
            primitive_count = b.select(has_vertices, primitive_count, 0u32);
        }
        b.dx().set_mesh_output_counts(vertex_count, primitive_count);

        let share = Share { variable, threads };
        share.each(b, vertices, vertex_count, |b, index, scalars| {
            store_outputs(b, &interface.outputs, Some(index), scalars);
        });
        share.each(b, primitives, primitive_count, |b, index, scalars| {
            store_outputs(b, &interface.primitive_outputs, Some(index), scalars);
            let mut corners = [b.value(0u32); 3];
            for (corner, &given) in corners.iter_mut().zip(&scalars[interface.indices.clone()]) {
                *corner = if clamps { b.dx().umin(given, last_vertex) } else { given };
            }
            b.dx().emit_indices(index, corners[0], corners[1], corners[2]);
        });
        Ok(())
    }
}

/// Whether a grid is within the limits. Direct3D's own limit on a side keeps the products within 32 bits.
fn is_within(b: &mut Builder<'_>, [x, y, z]: [Value; 3], limits: TaskDispatchLimits) -> Value {
    let side = limits
        .max_mesh_workgroups_per_dim
        .min(DIRECT3D_DISPATCH_LIMITS.max_mesh_workgroups_per_dim);
    let longest = b.dx().umax(x, y);
    let longest = b.dx().umax(longest, z);
    let are_short = b.icmp(IntPredicate::Ule, longest, side);
    let (layer, layers) = (b.mul(x, y), b.dx().umax(z, 1u32));
    let largest_layer = b.udiv(limits.max_mesh_workgroups_total, layers);
    let is_small = b.icmp(IntPredicate::Ule, layer, largest_layer);
    b.and(are_short, is_small)
}

/// One thread's share of the output variable.
struct Share {
    variable: Value,
    threads: u32,
}

impl Share {
    /// Calls `copy` with the index and the scalars of each of its items below `count`.
    fn each(
        &self,
        b: &mut Builder<'_>,
        array: OutputArray,
        count: Value,
        copy: impl FnOnce(&mut Builder<'_>, Value, &[Value]),
    ) {
        let thread = b.dx().flattened_thread_id_in_group();
        let round =
            b.flow().begin_for(Sign::Unsigned, 0u32, array.capacity.div_ceil(self.threads.max(1)));
        let first = b.mul(round, self.threads);
        let index = b.add(first, thread);
        let is_used = b.icmp(IntPredicate::Ult, index, count);
        b.flow().begin_if(is_used);
        let items = b.member_address(self.variable, array.items);
        let address = b.member_address(items, index);
        let item = b.load(address);
        let scalars = b.math().scalars(item);
        copy(b, index, &scalars);
        b.flow().end_if();
        b.flow().end_loop();
    }
}

//! Binds a case's inputs as wgpu would, and runs it.

use anyhow::{Context, Result, bail, ensure};
use dxil_naga::v31::naga::back::hlsl::{self, BindTarget};
use dxil_naga::v31::naga::{AddressSpace, GlobalVariable, ImageClass, StorageAccess, TypeInner};

use protocol::job::{Buffer, Draw, Job, Output, Register, b, s, t, u};

use crate::case::{Case, Results};
use crate::layout::wgpu_layout;
use crate::scene::scene;
use crate::settings::{SLOTS, configure, sampler, texture};
use crate::values::FILLER;

/// The filler before the contents of each buffer that has a dynamic offset, per position among them.
const DYNAMIC_OFFSET: u32 = 256;
/// A sampler's heap index minus its position in the index buffer.
const HEAP_START: u32 = 100;

/// A `u` register with the case's name for it.
struct Written {
    name: String,
    register: Register,
    offset: usize,
}

/// Runs the case through `execute`, given a container for each of its entry points.
pub fn run(
    case: &Case<'_>,
    shaders: &[Vec<u8>],
    execute: impl FnOnce(&Job) -> Result<Output>,
) -> Result<Results> {
    let layout = wgpu_layout(case.module());
    let (job, special_constants) = match shaders {
        [compute] => {
            let groups = case.numbers("groups", [1; 3]);
            (Job::dispatch(compute, groups), groups)
        }
        [task @ .., mesh, fragment] if case.module().uses_mesh_shaders() => {
            let (draw, groups) = (
                Draw::new(mesh, fragment, case.numbers("size", [1; 2])),
                case.numbers("groups", [1; 3]),
            );
            let draw = Draw { other_shaders: task.to_vec(), groups: Some(groups), ..draw };
            (Job::draw(configure(case, draw)?), groups)
        }
        [vertex, fragment] => {
            let draw = Draw::new(vertex, fragment, case.numbers("size", [1; 2]));
            (Job::draw(configure(case, draw)?), case.numbers("first", [0; 3]))
        }
        _ => bail!("a case has a compute shader, or the shaders of one draw"),
    };
    let mut job = bind_conventions(job, &layout, special_constants);
    let mut written = Vec::new();
    for (_, global) in case.module().global_variables.iter() {
        job = bind_global(job, case, &layout, global, &mut written)?;
    }

    let output = execute(&job)?;
    let mut results = Results::from([("depth".to_owned(), output.depth.clone())]);
    for Written { name, register, offset } in written {
        let mut before = output.values::<u8>(register);
        let contents = before.split_off(offset);
        ensure!(before.iter().all(|&byte| byte == FILLER), "`{name}` is written before its offset");
        results.insert(name, contents);
    }
    results.extend((0..).map(|slot| format!("target{slot}")).zip(output.targets));
    Ok(results)
}

/// Binds the buffers and root constants that correspond to no WGSL variable.
fn bind_conventions(mut job: Job, layout: &hlsl::Options, [x, y, z]: [u32; 3]) -> Job {
    if let Some(target) = layout.special_constants_binding {
        job = job.set_root_constants(b(target.register), &[x, y, z]);
    }
    for target in layout.dynamic_storage_buffer_offsets_targets.values() {
        let offsets = Vec::from_iter((0..target.size).map(dynamic_offset));
        job = job.set_root_constants(b(target.register), &offsets);
    }
    for target in layout.sampler_buffer_binding_map.values() {
        let indices = Vec::from_iter(HEAP_START..HEAP_START + SLOTS);
        job = job.bind(t(target.register), Buffer::of(&indices));
    }
    job
}

fn dynamic_offset(position: u32) -> u32 {
    (position + 1) * DYNAMIC_OFFSET
}

/// As in wgpu, a plane that the frame lacks is the first one again.
fn bind_external_texture(
    mut job: Job,
    case: &Case<'_>,
    variable: &str,
    target: &hlsl::ExternalTextureBindTarget,
) -> Result<Job> {
    for (index, plane) in target.planes.iter().enumerate() {
        let own = format!("{variable}[{index}]");
        let name = if case.has(&own) { own } else { format!("{variable}[0]") };
        let bytes = case.input(&name)?.context("a plane needs texels")?;
        job = job.bind(t(plane.register), texture(case, &name, bytes)?);
    }
    let params = case.input(variable)?.context("an external texture needs parameters")?;
    Ok(job.bind(b(target.params.register), Buffer::of(&params)))
}

fn bind_global(
    mut job: Job,
    case: &Case<'_>,
    layout: &hlsl::Options,
    global: &GlobalVariable,
    written: &mut Vec<Written>,
) -> Result<Job> {
    let (types, variable) = (&case.module().types, global.name.as_deref().unwrap_or_default());
    if let Some(target) = global.binding.and_then(|at| layout.external_texture_binding_map.get(&at))
    {
        return bind_external_texture(job, case, variable, target);
    }
    let target: BindTarget = match (global.binding, layout.immediates_target) {
        (Some(at), _) => layout.binding_map[&at],
        (None, Some(target)) if global.space == AddressSpace::Immediate => target,
        (None, _) => return Ok(job),
    };
    let (inner, names) = match (&types[global.ty].inner, target.binding_array_size) {
        (&TypeInner::BindingArray { base, .. }, Some(size)) => {
            (&types[base].inner, (0..size).map(|index| format!("{variable}[{index}]")).collect())
        }
        (inner, _) => (inner, vec![variable.to_owned()]),
    };
    for (index, name) in (target.register..).zip(names) {
        let words = case.words(&name);
        if let TypeInner::Sampler { comparison: compares } = *inner {
            let heaps = &layout.sampler_heap_target;
            let heap = if compares { heaps.comparison_samplers } else { heaps.standard_samplers };
            job = job.bind(s(heap.register + HEAP_START + index), sampler(words));
            continue;
        }
        if let TypeInner::AccelerationStructure { .. } = inner {
            if case.has(&name) {
                job = job.bind(t(index), scene(words).context(name)?);
            }
            continue;
        }
        let Some(mut bytes) = case.input(&name)? else { continue };
        let offset = target.dynamic_storage_buffer_offsets_index.map_or(0, dynamic_offset) as usize;
        bytes.splice(..0, vec![FILLER; offset]);
        let register = match (global.space, inner) {
            (AddressSpace::Immediate, _) => {
                bytes.resize(bytes.len().next_multiple_of(4), FILLER);
                return Ok(job.set_root_constants(b(index), &protocol::job::values(&bytes)));
            }
            (AddressSpace::Uniform, _) => {
                bytes.resize(bytes.len().next_multiple_of(16), FILLER);
                b(index)
            }
            (AddressSpace::Storage { access }, _) if access.contains(StorageAccess::STORE) => {
                u(index)
            }
            (_, TypeInner::Image { class: ImageClass::Storage { .. }, .. }) => u(index),
            _ => t(index),
        };
        job = if let TypeInner::Image { .. } = inner {
            job.bind(register, texture(case, &name, bytes)?)
        } else {
            job.bind(register, Buffer::of(&bytes))
        };
        if register == u(index) {
            written.push(Written { name, register, offset });
        }
    }
    Ok(job)
}

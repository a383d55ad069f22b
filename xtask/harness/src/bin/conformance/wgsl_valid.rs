//! DXC's validator accepts our build of every WGSL entry point: at the lowest shader model that it allows
//! with the default bindings, at 6.6 and 6.8 with wgpu's, and without the safety rules.

use anyhow::Result;
use cases::wgpu_layout;
use dxil::ShaderModel;
use dxil_naga::v31::naga::back::hlsl;

use harness::suite::Suite;
use harness::wgsl::entries;

pub(super) fn run(suite: &Suite) -> Result<()> {
    for entry in entries(&suite.inputs)? {
        let checked = wgpu_layout(&entry.source.module);
        let unchecked = hlsl::Options {
            restrict_indexing: false,
            force_loop_bounding: false,
            zero_initialize_workgroup_memory: false,
            ray_query_initialization_tracking: false,
            mesh_shader_primitive_indices_clamp: false,
            task_dispatch_limits: None,
            ..checked.clone()
        };
        for (variant, layout, model) in [
            ("lowest", None, None),
            ("6.6", Some(&checked), Some(ShaderModel::V6_6)),
            ("6.8", Some(&checked), Some(ShaderModel::V6_8)),
            ("unchecked", Some(&unchecked), None),
        ] {
            suite.case(format_args!("{}:{variant}", entry.name), || {
                Ok(suite.dxc.validate(&entry.compile(layout, model)?)?)
            });
        }
    }
    Ok(())
}

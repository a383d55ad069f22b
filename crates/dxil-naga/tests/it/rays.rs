//! What the cases on lavapipe do not show of ray queries: the options, and arrays of acceleration structures.

use dxil::ir::{Context, text};
use dxil_naga::ErrorKind;
use dxil_naga::v31::Options;
use dxil_naga::v31::naga::back::hlsl;

use crate::errors::refuses;
use crate::{build, compute};

fn trace(index: &str) -> String {
    let scenes = "enable wgpu_ray_query; enable wgpu_binding_array; override unused = 1;
        @group(1) @binding(0) var scenes: binding_array<acceleration_structure, 4>;";
    let body = format!(
        "var query: ray_query;
         rayQueryInitialize(&query, scenes[{index}], RayDesc(n, 1, 0, 1, vec3f(), vec3f(1)));
         out[0] = u32(rayQueryProceed(&query));"
    );
    compute(scenes, &body)
}

fn listing(source: &str, options: &Options<'_>) -> String {
    let cx = Context::new();
    text::print(&cx, &build(&cx, source, options).module).unwrap()
}

#[test]
fn a_query_that_is_not_tracked_needs_no_branch() {
    let untracked =
        hlsl::Options { ray_query_initialization_tracking: false, ..Default::default() };
    let has_branch = |options: Options<'_>| listing(&trace("1"), &options).contains(" br ");
    assert!(has_branch(Options::new()));
    assert!(!has_branch(Options::new().with_tracked_ray_queries(false)));
    assert!(!has_branch(Options::from_hlsl(&untracked, &Default::default())));
}

/// naga's validator alone panics on these.
#[test]
fn an_index_into_acceleration_structures_may_vary() {
    let code = listing(&trace("out[n]"), &Options::new());
    let handle = code.lines().find(|line| line.contains("createHandle(i32 57, i8 0")).unwrap();
    assert!(handle.contains("i1 true"), "{handle}");
    refuses(&trace("f32(n)"), &Options::new(), ErrorKind::Invalid, "an index", "f32");
}

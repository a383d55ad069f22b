//! The stages that the executor does not run.

use dxil::shader::Stage;
use dxil::{ShaderModel, TessellatorDomain, TessellatorOutputPrimitive, TessellatorPartitioning};
use dxil_spv::{ErrorKind, Options, compile};

use crate::{check_link, listing, module, shader};

/// The last operand of each call of an op.
fn stored(listing: &str, op: &str) -> Vec<String> {
    let calls = listing.lines().filter(|line| line.contains("call") && line.contains(op));
    calls
        .map(|line| line.split(')').next().unwrap().rsplit(' ').next().unwrap().to_owned())
        .collect()
}

#[test]
fn a_control_shader_takes_its_modes_from_the_next_stage() {
    let (control, evaluation) = (module("patch.tesc"), module("patch.tese"));
    assert_eq!(compile(&control, &Options::new()).unwrap_err().kind(), ErrorKind::Linkage);
    let hull = shader(
        "patch.tesc",
        &Options::new().with_next_stage(&evaluation, None).with_control_points(5),
    );
    let Stage::Hull(stage) = &hull.entries()[0].stage else { panic!("it is no hull shader") };
    assert_eq!((stage.input_control_points, stage.output_control_points), (5, 3));
    assert_eq!(
        (stage.domain, stage.partitioning),
        (TessellatorDomain::TRI, TessellatorPartitioning::FRACTIONAL_ODD)
    );
    assert_eq!(stage.output_primitive, TessellatorOutputPrimitive::TRIANGLE_CW);
    check_link(&shader("scene.vert", &Options::new()), &hull).unwrap();
    check_link(&hull, &shader("patch.tese", &Options::new().with_previous_stage(&control, None)))
        .unwrap();
}

#[test]
fn the_patch_gets_what_every_invocation_writes() {
    let evaluation = module("patch.tese");
    for name in ["patch.tesc", "patch.tesc.optimized"] {
        let listing = listing(name, &Options::new().with_next_stage(&evaluation, None));
        let mut constants = Vec::from_iter(
            stored(&listing, "storePatchConstant").iter().map(|it| it.parse::<f32>().unwrap()),
        );
        constants.sort_by(f32::total_cmp);
        // Three outer factors, 4 + 9 + 16, and the inner factor.
        assert_eq!(constants, [2.0, 3.0, 4.0, 29.0, 30.0], "{name}");
    }
}

#[test]
fn a_geometry_shader_stores_before_each_vertex() {
    let geometry = shader("streams.geom", &Options::new());
    let Stage::Geometry(stage) = &geometry.entries()[0].stage else {
        panic!("it is no geometry shader")
    };
    assert_eq!((stage.stream_mask, stage.instances, stage.max_vertices), (0b11, 2, 6));
    check_link(&shader("scene.vert", &Options::new()), &geometry).unwrap();
    let listing = listing("streams.geom", &Options::new());
    let calls = listing.lines().filter(|line| line.contains("call void"));
    let order: String =
        calls.map(|line| if line.contains("emitStream") { '|' } else { 's' }).collect();
    // The position and two floats, and then three doubles.
    assert_eq!(order, "ssssss|ssssss|");
}

#[test]
fn task_and_mesh_shaders_agree_on_their_payload() {
    let next = module("layered.frag");
    let (task, mesh) = (
        shader("cull.task", &Options::new()),
        shader("cull.mesh", &Options::new().with_next_stage(&next, None)),
    );
    let (Stage::Amplification(first), Stage::Mesh(second)) =
        (&task.entries()[0].stage, &mesh.entries()[0].stage)
    else {
        panic!("the stages are others")
    };
    assert_eq!([first.payload_bytes, second.payload_bytes], [4 * 12 + 4; 2]);
    check_link(&mesh, &shader("layered.frag", &Options::new())).unwrap();
}

#[test]
fn ray_tracing_stages_are_libraries() {
    let (generation, any_hit) =
        (shader("trace.rgen", &Options::new()), shader("trace.rahit", &Options::new()));
    assert!(generation.is_library() && any_hit.is_library());
    assert_eq!(
        [generation.shader_model(), any_hit.shader_model()],
        [ShaderModel::V6_5, ShaderModel::V6_3]
    );
    let Stage::RayTracing(stage) = &any_hit.entries()[0].stage else {
        panic!("it is no ray tracing stage")
    };
    assert_eq!((stage.payload_bytes, stage.attribute_bytes), (24, 8));
    let payload = "%struct.Payload = type { float, float, float, i32, float, float }";
    assert!(
        ["trace.rgen", "trace.rahit"]
            .iter()
            .all(|name| listing(name, &Options::new()).contains(payload))
    );
    // The translation of each object is the last column of its three rows.
    assert!(
        listing("trace.rahit", &Options::new()).contains("objectToWorld.f32(i32 151, i32 1, i8 3)")
    );
}

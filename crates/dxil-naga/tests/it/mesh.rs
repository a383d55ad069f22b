//! What the cases on lavapipe do not show of task and mesh shaders: linking, payload sizes, options and refusals.

use dxil::ir::{Context, text};
use dxil::shader::{Shader, Stage};
use dxil::{SemanticKind, ShaderModel};
use dxil_naga::ErrorKind;
use dxil_naga::v31::naga::ShaderStage;
use dxil_naga::v31::naga::back::hlsl;
use dxil_naga::v31::{Options, parse_wgsl};

use crate::build;
use crate::errors::refuses;

const TRIANGLE: &str = "@builtin(triangle_indices) indices: vec3u,";

/// A mesh shader `main` with these attributes, members of its vertices and of its primitives, and other items.
pub(crate) fn source(attributes: &str, vertex: &str, primitive: &str, items: &str) -> String {
    format!(
        "enable wgpu_mesh_shader; enable primitive_index; enable f16; enable clip_distances;
         struct Vertex {{ @builtin(position) position: vec4f, {vertex} }}
         struct Primitive {{ {primitive} }}
         struct Mesh {{
             @builtin(vertices) vertices: array<Vertex, 3>,
             @builtin(primitives) primitives: array<Primitive, 1>,
             @builtin(vertex_count) vertex_count: u32,
             @builtin(primitive_count) primitive_count: u32,
         }}
         var<workgroup> mesh: Mesh;
         {items}
         @mesh(mesh) {attributes} @workgroup_size(1) fn main() {{ mesh.vertex_count = 3; }}"
    )
}

fn entry(cx: &Context, source: &str, name: &str) -> Shader {
    build(cx, source, &Options::new().with_entry_point(name))
}

fn with_payload(ty: &str) -> String {
    let task = format!(
        "struct Wide {{ a: u32, b: u64, c: bool }}
         var<task_payload> payload: {ty};
         @task @payload(payload) @workgroup_size(1)
         fn task(@builtin(workgroup_id) id: vec3u) -> @builtin(mesh_task_size) vec3u {{ return id; }}"
    );
    source("@payload(payload)", "", TRIANGLE, &task)
}

#[test]
fn the_stages_of_each_case_link() {
    let (cx, mut pairs) = (Context::new(), 0);
    for path in fixtures::files("wgsl/mesh", "wgsl") {
        let text = std::fs::read_to_string(&path).unwrap();
        let stages = cases::Case::parse(&text).unwrap().entries.into_iter().map(|entry| {
            let bytes = entry.compile(None, None).unwrap();
            Shader::from_container(&cx, &dxil::container::Container::parse(&bytes).unwrap())
                .unwrap()
        });
        for pair in Vec::from_iter(stages).windows(2) {
            let verdict =
                pair[0].entries()[0].signatures.check_link(&pair[1].entries()[0].signatures);
            verdict.unwrap_or_else(|error| panic!("{}: {error}", path.display()));
            pairs += 1;
        }
    }
    assert!(pairs >= 9, "{pairs}");
}

/// The sizes are those of the same structs in C. Neither shader touches the payload.
#[test]
fn both_stages_state_the_size_of_the_payload() {
    let cx = Context::new();
    for (ty, bytes) in
        [("u32", 4), ("array<vec3f, 2>", 24), ("mat2x3h", 12), ("array<Wide, 2>", 48)]
    {
        let source = with_payload(ty);
        let sizes =
            ["task", "main"].map(|name| match &entry(&cx, &source, name).entries()[0].stage {
                Stage::Amplification(stage) => stage.payload_bytes,
                Stage::Mesh(stage) => stage.payload_bytes,
                other => panic!("{other:?}"),
            });
        assert_eq!(sizes, [bytes; 2], "{ty}");
    }
}

#[test]
fn a_fragment_shader_that_does_not_fit_is_refused() {
    let primitive = format!("{TRIANGLE} @location(1) @per_primitive shade: f32");
    for (input, words) in [
        ("@location(1) x: f32", "the mesh shader writes it as `@per_primitive`"),
        ("@location(0) @per_primitive x: f32", "reads `@location(0)` as `@per_primitive`"),
        (
            "@location(1) @per_primitive x: vec2f",
            "as `vec2<f32>`, and the mesh shader writes it as `f32`",
        ),
        ("@location(2) x: f32", "`@location(2)`, which the mesh shader does not write"),
        (
            "@builtin(primitive_index) x: u32",
            "`@builtin(primitive_index)`, which the mesh shader does not",
        ),
    ] {
        let fragment = format!("@fragment fn fragment({input}) {{}}");
        let source = source("", "@location(0) u: f32", &primitive, &fragment);
        let (module, _) = parse_wgsl(&source).unwrap();
        let options =
            Options::new().with_entry_point("main").with_fragment_entry_point(&module, "fragment");
        refuses(&source, &options, ErrorKind::Linkage, words, "Mesh");
    }
}

#[test]
fn clip_distances_and_culling_have_their_semantics() {
    let primitive = format!("@builtin(cull_primitive) is_culled: bool, {TRIANGLE}");
    let source = source("", "@builtin(clip_distances) clip: array<f32, 2>", &primitive, "");
    let shader = entry(&Context::new(), &source, "main");
    let signatures = &shader.entries()[0].signatures;
    assert_eq!(signatures.output().elements()[1].kind, SemanticKind::CLIP_DISTANCE);
    assert_eq!(signatures.patch_or_primitive().elements()[0].kind, SemanticKind::CULL_PRIMITIVE);
}

#[test]
fn the_checks_follow_the_options() {
    let (cx, source) = (Context::new(), with_payload("u32"));
    let count = |options: Options<'_>, stage, word| {
        let shader = build(&cx, &source, &options.with_stage(stage));
        text::print(&cx, &shader.module).unwrap().matches(word).count()
    };
    let unchecked =
        hlsl::Options { mesh_shader_primitive_indices_clamp: false, ..Default::default() };
    let pipeline = Default::default();
    for (options, limits, clamps) in [
        (Options::new(), 1, 5),
        (
            Options::new().with_task_dispatch_limits(None).with_clamped_primitive_indices(false),
            0,
            2,
        ),
        (Options::from_hlsl(&unchecked, &pipeline), 0, 2),
    ] {
        assert_eq!(count(options.clone(), ShaderStage::Task, "udiv i32 4194304"), limits);
        // The two counts, and the three indices.
        assert_eq!(count(options, ShaderStage::Mesh, "dx.op.binary.i32(i32 40"), clamps);
    }
}

#[test]
fn what_direct3d_lacks_is_refused_in_its_place() {
    let task = Options::new().with_entry_point("task");
    let large = with_payload("array<u32, 4097>");
    refuses(&large, &task, ErrorKind::Emit, "16384", "");
    let old = task.with_shader_model(ShaderModel::V6_4);
    refuses(&large, &old, ErrorKind::ShaderModel, "needs shader model 6.5", "id");
}

/// naga's parser alone panics on the first.
#[test]
fn an_override_cannot_size_the_outputs() {
    let valid = source("", "", TRIANGLE, "override count = 3u;")
        + "@fragment fn f() -> @location(0) f32 { return 1; }";
    let options = Options::new().with_entry_point("main");
    refuses(
        &valid.replace("Vertex, 3", "Vertex, count"),
        &options,
        ErrorKind::Invalid,
        "'Mesh'",
        "Mesh",
    );
    refuses(
        &valid.replace("@mesh(mesh)", "@mesh(mash)"),
        &options,
        ErrorKind::Invalid,
        "mesh shader attributes",
        "",
    );
    assert!(matches!(build(&Context::new(), &valid, &options).entries()[0].stage, Stage::Mesh(_)));
}

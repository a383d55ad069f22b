//! The examples make what they say. The conformance harness also validates and runs them.

use dxil::container::{Container, DigestStatus};
use dxil::rootsig::RootSignature;
use dxil::{FeatureFlags, ShaderKind};
use fixtures::{containers, example, read};

/// The register space of the buffer that `patch` adds.
const COUNTER_SPACE: u32 = 1000;

fn container(bytes: &[u8]) -> Container<'_> {
    Container::parse(bytes).unwrap()
}

fn patch(original: &[u8]) -> Result<Vec<u8>, String> {
    example::run(env!("CARGO_BIN_EXE_patch"), &[original], &[]).map(|[patched]| patched)
}

#[test]
fn each_shader_is_signed_and_has_a_root_signature() {
    let [compute] = example::run(env!("CARGO_BIN_EXE_compute"), &[], &[]).unwrap();
    let [vertex, pixel] = example::run(env!("CARGO_BIN_EXE_triangle"), &[], &[]).unwrap();
    let [mesh] = example::run(env!("CARGO_BIN_EXE_mesh"), &[], &[]).unwrap();
    for (bytes, kind) in [
        (compute, ShaderKind::COMPUTE),
        (vertex, ShaderKind::VERTEX),
        (pixel, ShaderKind::PIXEL),
        (mesh, ShaderKind::MESH),
    ] {
        assert_eq!(container(&bytes).digest_status(), DigestStatus::Valid);
        assert_eq!(container(&bytes).program().unwrap().kind(), kind);
        assert!(RootSignature::from_container(&container(&bytes)).unwrap().is_some());
    }
}

#[test]
fn the_library_lists_its_shaders_and_subobjects() {
    let [library] = example::run(env!("CARGO_BIN_EXE_raytracing"), &[], &[]).unwrap();
    let data = container(&library).runtime_data().unwrap().unwrap();
    let functions = data
        .functions
        .iter()
        .map(|it| (&it.unmangled_name[..], it.payload_bytes, it.attribute_bytes));
    assert_eq!(Vec::from_iter(functions), [("generate", 0, 0), ("hit", 4, 8), ("miss", 4, 0)]);
    assert_eq!(data.subobjects.len(), 4);
}

#[test]
fn a_patch_reaches_the_parts() {
    let vertex_shaders =
        containers("corpus").into_iter().filter(|(name, _)| name.starts_with("vs-"));
    for (name, original) in vertex_shaders {
        let bytes = patch(&original).unwrap_or_else(|error| panic!("{name}: {error}"));
        let state = container(&bytes).pipeline_state().unwrap().unwrap();
        assert_eq!(state.resources.last().unwrap().space, COUNTER_SPACE, "{name}");
        let features = container(&bytes).features().unwrap().unwrap();
        assert!(features.contains(FeatureFlags::UAVS_AT_EVERY_STAGE), "{name}");
    }
}

#[test]
fn the_small_compiler_gives_a_pixel_shader_or_names_the_fault() {
    let paint = |args| example::run(env!("CARGO_BIN_EXE_paint"), &[], args);
    let [bytes] = paint(&[]).unwrap();
    assert_eq!(container(&bytes).program().unwrap().kind(), ShaderKind::PIXEL);
    assert_eq!(paint(&["(sqrt 1 2)"]).unwrap_err(), "Error: \"no `sqrt` takes 2 values\"\n");
}

#[test]
fn a_patch_goes_before_an_op_that_ends_the_shader() {
    for (file, count) in [("editing/ends-shader.dxil", 2), ("corpus/as-local-payload.dxil", 1)] {
        let text = dxil::disassemble(&patch(&read(file)).unwrap()).unwrap();
        let lines = Vec::from_iter(text.lines());
        let ends = ["ignoreHit", "acceptHitAndEndSearch", "dispatchMesh"];
        let is_end =
            |line: &str| ends.iter().any(|op| line.contains(&format!("call void @dx.op.{op}")));
        let patched = lines.windows(2).filter(|it| it[0].contains("atomicBinOp") && is_end(it[1]));
        assert_eq!(patched.count(), count, "{text}");
    }
}

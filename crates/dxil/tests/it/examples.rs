//! The examples make what they say. The conformance harness also validates and runs them.

#![allow(dead_code, reason = "each example has a `main`")]

#[path = "../../examples/compute.rs"]
mod compute;
#[path = "../../examples/mesh.rs"]
mod mesh;
#[path = "../../examples/paint/main.rs"]
mod paint;
#[path = "../../examples/patch.rs"]
mod patch;
#[path = "../../examples/raytracing.rs"]
mod raytracing;
#[path = "../../examples/triangle.rs"]
mod triangle;

use dxil::container::DigestStatus;
use dxil::rootsig::RootSignature;
use dxil::{FeatureFlags, ShaderKind};

use crate::{container, containers, listing, read};

#[test]
fn each_shader_is_signed_and_has_a_root_signature() {
    for (bytes, kind) in [
        (compute::build(), ShaderKind::COMPUTE),
        (triangle::vertex(), ShaderKind::VERTEX),
        (triangle::pixel(), ShaderKind::PIXEL),
        (mesh::build(), ShaderKind::MESH),
    ] {
        let bytes = bytes.unwrap();
        assert_eq!(container(&bytes).digest_status(), DigestStatus::Valid);
        assert_eq!(container(&bytes).program().unwrap().kind(), kind);
        assert!(RootSignature::from_container(&container(&bytes)).unwrap().is_some());
    }
}

#[test]
fn the_library_lists_its_shaders_and_subobjects() {
    let data = container(&raytracing::build().unwrap()).runtime_data().unwrap().unwrap();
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
        let bytes = patch::patch(&original).unwrap_or_else(|error| panic!("{name}: {error}"));
        let state = container(&bytes).pipeline_state().unwrap().unwrap();
        assert_eq!(state.resources.last().unwrap().space, patch::SPACE, "{name}");
        let features = container(&bytes).features().unwrap().unwrap();
        assert!(features.contains(FeatureFlags::UAVS_AT_EVERY_STAGE), "{name}");
    }
}

#[test]
fn the_small_compiler_gives_a_pixel_shader_or_names_the_fault() {
    let bytes = paint::compile(paint::PROGRAM).unwrap();
    assert_eq!(container(&bytes).program().unwrap().kind(), ShaderKind::PIXEL);
    assert_eq!(paint::compile("(sqrt 1 2)").unwrap_err().to_string(), "no `sqrt` takes 2 values");
}

#[test]
fn a_patch_goes_before_an_op_that_ends_the_shader() {
    for (file, count) in [("editing/ends-shader.dxil", 2), ("corpus/as-local-payload.dxil", 1)] {
        let text = listing(&patch::patch(&read(file)).unwrap());
        let lines = Vec::from_iter(text.lines());
        let ends = ["ignoreHit", "acceptHitAndEndSearch", "dispatchMesh"];
        let is_end =
            |line: &str| ends.iter().any(|op| line.contains(&format!("call void @dx.op.{op}")));
        let patched = lines.windows(2).filter(|it| it[0].contains("atomicBinOp") && is_end(it[1]));
        assert_eq!(patched.count(), count, "{text}");
    }
}

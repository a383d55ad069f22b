//! What is refused, in which words and at which place.

use dxil::ShaderModel;
use dxil::ir::Context;
use dxil_naga::ErrorKind;
use dxil_naga::v31::naga::back::hlsl;
use dxil_naga::v31::naga::valid::{ValidationFlags, Validator};
use dxil_naga::v31::{Options, capabilities, parse_wgsl};

use crate::{build, compute, try_compile};

#[track_caller]
pub(crate) fn refuses(
    source: &str,
    options: &Options<'_>,
    kind: ErrorKind,
    words: &str,
    place: &str,
) {
    let error = try_compile(source, options).unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(words), "{error}");
    let shown = error.span().map_or("", |span| &source[span]);
    assert!(shown.contains(place), "`{error}` is at `{shown}`");
}

#[test]
fn the_errors_of_naga_keep_their_places() {
    let options = Options::new();
    refuses(&compute("", "out[0] = missing;"), &options, ErrorKind::Parse, "`missing`", "missing");
    let source = compute("@group(0) @binding(1) var<uniform> flags: bool;", "");
    refuses(&source, &options, ErrorKind::Invalid, "HOST_SHAREABLE", "flags");
}

#[test]
fn a_byte_order_mark_changes_neither_the_result_nor_a_place() {
    let (options, marked) = (Options::new(), |body| compute("\u{feff}", body));
    let plain = try_compile(&compute("", "out[0] = n;"), &options).unwrap();
    assert_eq!(try_compile(&marked("out[0] = n;"), &options), Ok(plain));
    refuses(&marked("out[0] = missing;"), &options, ErrorKind::Parse, "`missing`", "missing");
}

#[test]
fn features_that_we_lack_are_named_and_placed() {
    let points = crate::mesh::source("", "", "@builtin(point_index) point: u32", "");
    let scene = "enable wgpu_ray_query; enable wgpu_ray_query_vertex_return;";
    let corners =
        "var q: ray_query<vertex_return>; out[0] = u32(getCommittedHitVertexPositions(&q)[0].x);";
    let shaky = "@group(0) @binding(1) @volatile var<storage, read_write> shaky: u32;";
    let draw = "enable draw_index;
        @vertex fn main(@builtin(draw_index) draw: u32) -> @builtin(position) vec4f { return vec4f(); }";
    for (source, feature, place) in [
        (compute(scene, corners), "vertex positions", "getCommittedHitVertexPositions"),
        (compute(shaky, "out[0] = shaky;"), "`@volatile`", "shaky"),
        (points, "emit points", "Primitive"),
        (draw.to_owned(), "`draw_index`", "draw"),
    ] {
        refuses(&source, &Options::new(), ErrorKind::Unsupported, feature, place);
        let (module, _) = parse_wgsl(&source).unwrap();
        assert!(Validator::new(ValidationFlags::all(), capabilities()).validate(&module).is_err());
    }
    try_compile(&compute(shaky, "out[0] = 1;"), &Options::new()).expect("it is not used");
}

#[test]
fn each_feature_gets_its_lowest_shader_model() {
    let view =
        "@fragment fn main(@builtin(view_index) view: u32) -> @location(0) u32 { return view; }";
    let counter = "@group(0) @binding(1) var<storage, read_write> total: atomic<u64>;";
    for (source, model, place) in [
        (view.to_owned(), ShaderModel::V6_1, "view"),
        (compute("enable f16;", "out[0] = u32(f16(n));"), ShaderModel::V6_2, "f16"),
        (compute("enable wgpu_ray_query;", "var query: ray_query;"), ShaderModel::V6_5, "query"),
        (compute(counter, "atomicMax(&total, u64(n));"), ShaderModel::V6_6, "atomicMax"),
    ] {
        assert_eq!(build(&Context::new(), &source, &Options::new()).shader_model(), model);
        let older = Options::new().with_shader_model(ShaderModel::new(6, model.minor() - 1));
        refuses(
            &source,
            &older,
            ErrorKind::ShaderModel,
            &format!("needs shader model {model}"),
            place,
        );
        assert_eq!(try_compile(&source, &older).unwrap_err().needed_shader_model(), Some(model));
    }
    let unknown = Options::new().with_shader_model(ShaderModel::new(7, 0));
    refuses(&compute("", ""), &unknown, ErrorKind::ShaderModel, "not 7.0", "");
}

#[test]
fn a_wrong_entry_point_lists_the_right_ones() {
    let source = compute("@compute @workgroup_size(1) fn other() {}", "");
    let kind = ErrorKind::EntryPoint;
    refuses(&source, &Options::new(), kind, "must be chosen: the module has `other`, `main`", "");
    refuses(&source, &Options::new().with_entry_point("mian"), kind, "no entry point `mian`", "");
    let options = Options::new().with_stage(dxil_naga::v31::naga::ShaderStage::Vertex);
    refuses(&source, &options.with_entry_point("main"), kind, "no vertex entry point `main`", "");
    refuses("", &Options::new(), kind, "there is no entry point", "");
}

#[test]
fn overrides_need_values_and_values_need_overrides() {
    let source = compute("@id(7) override gain: u32;", "out[0] = gain;");
    refuses(&source, &Options::new(), ErrorKind::Override, "'7'", "gain");
    let spare = Options::new().with_overrides([("7", 1.0), ("loss", 1.0)]);
    refuses(&source, &spare, ErrorKind::Override, "loss", "");
    let negative = Options::new().with_overrides([("7", -1.0)]);
    refuses(&source, &negative, ErrorKind::Override, "overrides cannot be applied", "gain");
}

#[test]
fn an_override_expression_with_no_value_is_refused_at_its_place() {
    let items = "override k = 4u; var<workgroup> cells: array<u32, 4>;";
    for (body, words, place) in [
        ("out[0] = 8 / (k - 4);", "Division by zero", "8 / (k - 4"),
        ("out[0] = n / (k - 4);", "by zero", "k - 4"),
        ("out[0] = cells[k];", "index 4 is out of", "cells[k]"),
    ] {
        refuses(&compute(items, body), &Options::new(), ErrorKind::Override, words, place);
    }
    let source = "override size = 1; @compute @workgroup_size(size - 1) fn main() {}";
    refuses(source, &Options::new(), ErrorKind::Override, "workgroup_size", "size - 1");
}

#[test]
fn a_layout_must_bind_all_that_is_used() {
    let (layout, pipeline) =
        (hlsl::Options { fake_missing_bindings: false, ..Default::default() }, Default::default());
    let options = Options::from_hlsl(&layout, &pipeline);
    refuses(
        &compute("", "out[0] = 1;"),
        &options,
        ErrorKind::Binding,
        "`@group(0) @binding(0)`",
        "out",
    );
    let source = compute("var<immediate> skip: u32;", "if skip == 0 { workgroupBarrier(); }");
    refuses(&source, &options, ErrorKind::Binding, "immediates", "skip");
    let source = "@compute @workgroup_size(1) fn main(@builtin(num_workgroups) count: vec3u) {}";
    refuses(source, &options, ErrorKind::Binding, "num_workgroups", "");
}

#[test]
fn a_value_that_continue_skips_is_refused() {
    let body =
        "loop { if out[0] == 1 { continue; } let x = n * 3; continuing { break if x == 2; } }";
    refuses(&compute("", body), &Options::new(), ErrorKind::Invalid, "`continue`", "n * 3");
}

#[test]
fn the_limits_of_direct3d_are_named() {
    let source = "@compute @workgroup_size(2000) fn main() {}";
    refuses(source, &Options::new(), ErrorKind::Emit, "1024", "");
    for (item, words) in [
        ("var<workgroup> large: array<vec4u, 3000>;", "32768"),
        ("@group(0) @binding(1) var<uniform> large: array<vec4u, 5000>;", "`large`"),
    ] {
        let source = compute(item, "out[0] = large[n][n];");
        refuses(&source, &Options::new(), ErrorKind::Emit, words, "large");
    }
    let source = "@vertex fn main() -> @builtin(position) vec4f { return quadSwapX(vec4f()); }";
    refuses(source, &Options::new(), ErrorKind::Unsupported, "quad operations", "quadSwapX");
}

#[test]
fn a_texel_offset_must_be_in_range() {
    let source = compute(
        "@group(0) @binding(1) var t: texture_2d<u32>; @group(0) @binding(2) var s: sampler;",
        "out[0] = textureGather(0, t, s, vec2f(), vec2(-8, 8)).x;",
    );
    refuses(&source, &Options::new(), ErrorKind::Invalid, "-8 to 7, not 8", "textureGather");
}

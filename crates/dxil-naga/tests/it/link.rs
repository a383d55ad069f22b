//! A vertex shader and its fragment shader link, or the pair is refused.

use dxil::ir::Context;
use dxil_naga::ErrorKind;
use dxil_naga::v31::naga::ShaderStage;
use dxil_naga::v31::naga::back::hlsl;
use dxil_naga::v31::{Options, parse_wgsl};

use crate::{build, try_compile};

/// Checks the pair with the default bindings and with wgpu's, which has special constants.
#[track_caller]
fn links(source: &str, [vertex, fragment]: [&str; 2], names_fragment: bool) {
    let (cx, module) = (Context::new(), parse_wgsl(source).unwrap().0);
    let special_constants_binding = Some(hlsl::BindTarget { space: 200, ..Default::default() });
    let layout = hlsl::Options { special_constants_binding, ..Default::default() };
    for options in [Options::new(), Options::from_hlsl(&layout, &Default::default())] {
        let unset = module.overrides.iter().filter(|(_, it)| it.init.is_none());
        let keys = unset.filter_map(|(_, it)| it.id.map(|id| id.to_string()).or(it.name.clone()));
        let options = options.with_overrides(keys.map(|key| (key, 1.0)));
        let mut first = options.clone().with_entry_point(vertex);
        if names_fragment {
            first = first.with_fragment_entry_point(&module, fragment);
        }
        let [from, to] =
            [first, options.with_entry_point(fragment)].map(|it| build(&cx, source, &it));
        let verdict = from.entries()[0].signatures.check_link(&to.entries()[0].signatures);
        verdict.unwrap_or_else(|error| panic!("{error}\n{source}"));
    }
}

fn pair(outputs: &str, inputs: &str) -> String {
    format!(
        "enable f16; enable clip_distances; enable primitive_index; enable wgpu_per_vertex;
         struct Outputs {{ {outputs} @builtin(position) position: vec4f }}
         @vertex fn vertex() -> Outputs {{ return Outputs(); }}
         @fragment fn fragment({inputs}) {{}}"
    )
}

#[test]
fn every_pair_of_testdata_links() {
    let mut pairs = 0;
    for folder in ["wgsl/compile", "wgsl/compute", "wgsl/draw"] {
        for path in fixtures::files(folder, "wgsl") {
            let source = std::fs::read_to_string(path).unwrap();
            let entries = parse_wgsl(&source).unwrap().0.entry_points;
            let of = |stage| entries.iter().filter(move |entry| entry.stage == stage);
            for vertex in of(ShaderStage::Vertex) {
                for fragment in of(ShaderStage::Fragment) {
                    links(&source, [&vertex.name, &fragment.name], true);
                    pairs += 1;
                }
            }
        }
    }
    assert!(pairs >= 19, "{pairs}");
}

#[test]
fn no_built_in_moves_a_row() {
    let locations =
        "@location(5) @interpolate(flat) id: u32, @location(1) uv: vec2f, @location(3) h: f16,";
    let built_ins = [
        "@builtin(primitive_index) a: u32,",
        "@builtin(front_facing) b: bool,",
        "@builtin(sample_index) c: u32,",
        "@builtin(sample_mask) d: u32,",
        "@builtin(view_index) e: u32,",
        "@builtin(barycentric) f: vec3f,",
        "@builtin(subgroup_size) g: u32,",
    ];
    let all = built_ins.concat();
    for clip in [0, 1, 2, 5] {
        let clip =
            (clip > 0).then(|| format!("@builtin(clip_distances) clip: array<f32, {clip}>,"));
        for locations in ["", locations] {
            let outputs = format!("{}{locations}", clip.as_deref().unwrap_or(""));
            for built_in in built_ins.iter().chain([&all.as_str()]) {
                let inputs = format!("{built_in} @builtin(position) at: vec4f, {locations}");
                for names_fragment in [false, true] {
                    links(&pair(&outputs, &inputs), ["vertex", "fragment"], names_fragment);
                }
            }
        }
    }
}

#[test]
fn outputs_are_packed_as_the_fragment_shader_packs_them() {
    let outputs = "@location(0) a: vec2f, @location(1) b: vec2f, @location(2) c: f32,";
    for first in
        ["", "@location(0) a: f32,", "@location(0) @interpolate(per_vertex) a: array<vec2f, 3>,"]
    {
        let inputs = format!(
            "{first} @location(1) b: vec2f, @location(2) c: f32, @builtin(position) at: vec4f"
        );
        links(&pair(outputs, &inputs), ["vertex", "fragment"], true);
    }
}

#[test]
fn an_input_that_no_output_fits_is_refused_by_its_location() {
    let outputs = "@location(0) a: f32, @location(3) b: vec2f,";
    for (input, words) in [
        ("@location(2) x: f32", "`@location(2)`, which the vertex shader does not write"),
        (
            "@location(3) x: vec3f",
            "`@location(3)` as `vec3<f32>`, and the vertex shader writes it as `vec2<f32>`",
        ),
        ("@location(0) @interpolate(flat) x: u32", "`@location(0)` as `u32`"),
        ("@location(0) x: f16", "`@location(0)` as `f16`"),
        ("@location(3) @interpolate(linear) x: vec2f", "`@location(3)` as `@interpolate(linear"),
        ("@location(0) @interpolate(perspective, centroid) x: f32", "centroid)`, and"),
    ] {
        let source = pair(outputs, input);
        let (module, _) = parse_wgsl(&source).unwrap();
        let options = Options::new().with_entry_point("vertex");
        let error = try_compile(&source, &options.with_fragment_entry_point(&module, "fragment"));
        let error = error.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Linkage);
        assert!(error.to_string().contains(words), "{error}");
        assert!(source[error.span().unwrap()].starts_with("struct Outputs"));
    }
}

//! The registers that resources get, by default and from wgpu's maps.

use dxil::ir::Context;
use dxil_naga::v31::Options;
use dxil_naga::v31::naga::ResourceBinding;
use dxil_naga::v31::naga::back::hlsl::{self, BindTarget};

use crate::build;

const SOURCE: &str = "enable wgpu_binding_array;
    var<immediate> layer: u32;
    @group(0) @binding(0) var<uniform> uv: vec2f;
    @group(0) @binding(1) var<storage, read_write> out: vec4f;
    @group(0) @binding(2) var<storage> unread: u32;
    @group(1) @binding(3) var images: binding_array<texture_2d<f32>, 4>;
    @group(1) @binding(4) var linear: sampler;
    @group(1) @binding(5) var last: binding_array<texture_2d<f32>>;

    @compute @workgroup_size(1) fn main(@builtin(num_workgroups) count: vec3u) {
        let dead = unread;
        out = textureSampleLevel(images[layer], linear, uv, 0) + textureLoad(last[count.x], vec2(0), 0);
    }";

fn registers(options: &Options<'_>) -> Vec<String> {
    let shader = build(&Context::new(), SOURCE, options);
    let place =
        |resource: String| resource.split_once('(').unwrap().1.trim_end_matches(')').to_owned();
    let mut registers = Vec::from_iter(shader.resources.iter().map(ToString::to_string).map(place));
    registers.sort();
    registers
}

#[test]
fn by_default_a_binding_is_a_register_and_a_group_is_a_space() {
    let expected = [
        "b0, space0",
        "b0, space255",
        "b1, space255",
        "s4, space1",
        "t0 to t3, space2003",
        "t5 and up, space1",
        "u1, space0",
    ];
    assert_eq!(registers(&Options::new()), expected);
}

#[test]
fn a_layout_adds_the_sampler_heap_and_the_dynamic_offsets() {
    let at = |register| BindTarget { register, ..Default::default() };
    let map = [
        (0, 0, at(2)),
        (0, 1, BindTarget { dynamic_storage_buffer_offsets_index: Some(1), ..at(0) }),
        (0, 2, at(0)),
        (1, 3, at(1)),
        (1, 4, at(0)),
        (1, 5, BindTarget { binding_array_size: Some(2), ..at(5) }),
    ];
    let offsets = hlsl::OffsetsBindTarget { space: 0, register: 3, size: 2 };
    let layout = hlsl::Options {
        binding_map: map
            .map(|(group, binding, target)| (ResourceBinding { group, binding }, target))
            .into(),
        fake_missing_bindings: false,
        immediates_target: Some(at(0)),
        special_constants_binding: Some(at(1)),
        sampler_buffer_binding_map: [(hlsl::SamplerIndexBufferKey { group: 1 }, at(7))].into(),
        dynamic_storage_buffer_offsets_targets: [(0, offsets)].into(),
        ..Default::default()
    };
    let expected = ["b0", "b1", "b2", "b3", "s0 to s2047", "t1 to t4", "t5 to t6", "t7", "u0"];
    let expected = expected.map(|registers| format!("{registers}, space0"));
    assert_eq!(registers(&Options::from_hlsl(&layout, &Default::default())), expected);
}

#[test]
fn a_storage_buffer_needs_bounds_checks_if_an_index_may_leave_it() {
    let items = "struct Fixed { count: atomic<u32>, words: array<u32, 4>, lanes: vec4u }
                 @group(0) @binding(1) var<storage, read_write> fixed: Fixed;
                 @group(0) @binding(2) var<storage> source: array<u32>;
                 @group(0) @binding(3) var<uniform> rows: array<vec4u, 4>;
                 fn read(index: u32) -> u32 { return source[index]; }";
    let cases: [(_, &[u32]); 7] = [
        ("out[0] = fixed.words[3] + source[0] + atomicAdd(&fixed.count, n) + rows[n].x;", &[]),
        ("out[n] = fixed.lanes.w;", &[0]),
        ("out[1] = 1;", &[0]),
        ("out[0] = fixed.words[n];", &[1]),
        ("fixed.lanes[n] = 1;", &[1]),
        ("out[0] = read(n);", &[2]),
        ("let pointer = &out[n]; *pointer = source[n];", &[2, 0]),
    ];
    for (body, expected) in cases {
        for (clamps, expected) in [(true, expected), (false, &[])] {
            let options = Options::new().with_clamped_indices(clamps);
            let shader = build(&Context::new(), &crate::compute(items, body), &options);
            let marked = shader.resources.iter().filter(|it| it.needs_bounds_checks());
            let registers = Vec::from_iter(marked.filter_map(|it| it.binding().register()));
            assert_eq!(registers, expected, "{body}");
        }
    }
}

#[test]
fn unused_bindings_can_be_kept_whether_or_not_the_module_has_overrides() {
    let items = "enable wgpu_binding_array;
                 @group(0) @binding(0) var<uniform> same_binding: u32;
                 @group(0) @binding(1) var<storage> folded: u32;
                 @group(1) @binding(0) var images: binding_array<texture_2d<f32>, 2>;
                 @group(1) @binding(1) var unused: sampler;";
    for more in ["const scale = 1u;", "override scale = 1u;"] {
        let body = "let dead = folded; out[n] = scale * textureDimensions(images[0]).x;";
        let source = crate::compute(&format!("{items} {more}"), body);
        let resources = |keep| {
            let options = Options::new().with_unused_bindings_kept(keep);
            let shader = build(&Context::new(), &source, &options);
            let describe = |it: &dxil::resources::Resource| {
                (String::from_utf8_lossy(it.name()).into_owned(), it.binding().space().unwrap())
            };
            Vec::from_iter(shader.resources.iter().map(describe))
        };
        let at = |name: &str, space| (name.to_owned(), space);
        assert_eq!(resources(false), [at("images", 2000), at("out", 0)], "{more}");
        let all = [at("images", 2000), at("folded", 0), at("out", 0), at("unused", 1)];
        assert_eq!(resources(true), all, "{more}");
    }
}

// The two outputs that a blend multiplies.
// set dual-source:

enable dual_source_blending;
struct Sources { @location(0) @blend_src(0) color: vec4f, @location(0) @blend_src(1) factor: vec4f }
// in color: 1 2 3 4
@group(0) @binding(0) var<uniform> color: vec4f;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, 1.0 - f32(index >> 1u) * 4.0, 0.5, 1.0);
}

@fragment
fn fragment() -> Sources {
    return Sources(color, vec4(0.5, 0.25, 1.0, 0.5)); // out target0: 0.5 0.5 3 2
}

// Halves to and from the other types.

enable f16;
// in x: -2.5 65504 0.5 2048
@group(0) @binding(0) var<storage> x: vec4h;
// in n: -7 1000
@group(0) @binding(1) var<storage> n: vec2i;
@group(0) @binding(2) var<storage, read_write> out: array<vec4f>;

@compute @workgroup_size(1)
fn main() {
    out[0] = vec4f(x); // out out: -2.5 65504 0.5 2048
    out[1] = vec4f(vec4i(x)); // out out: -2 65504 0 2048
    out[2] = vec4f(vec4u(x)); // out out: 0 65504 0 2048
    out[3] = vec4f(vec4h(vec2h(n), f16(f32(n.y) + 0.125), f16(n.x < 0))); // out out: -7 1000 1000 1
}

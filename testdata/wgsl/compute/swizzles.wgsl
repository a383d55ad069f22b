// Vectors built from parts, and taken apart.

// in x: 1 2 3 4
@group(0) @binding(0) var<storage> x: vec4u;
@group(0) @binding(1) var<storage, read_write> out: array<vec4u>;

@compute @workgroup_size(1)
fn main() {
    out[0] = x.wzyx; // out out: 4 3 2 1
    out[1] = x.bgra.xxzw; // out out: 3 3 1 4
    out[2] = vec4(x.z, x.xy, 9u); // out out: 3 1 2 9
    out[3] = vec4(vec2(x.w), x.yz); // out out: 4 4 2 3
    var lanes = x;
    lanes.y = 7u;
    lanes[x.z] *= 2u;
    out[4] = lanes; // out out: 1 7 3 8
}

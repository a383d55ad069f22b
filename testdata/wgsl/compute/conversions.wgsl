// Conversions and bit casts between the 32-bit types.

// in x: 1.75 -1.75 0 3e9
@group(0) @binding(0) var<storage> x: array<vec4f>;
// in n: -1 16777216 0 0x3f800000
@group(0) @binding(1) var<storage> n: vec4i;
@group(0) @binding(2) var<storage, read_write> out: array<vec4u>;

@compute @workgroup_size(1)
fn main() {
    out[0] = vec4u(vec4i(x[0].xyzz)); // out out: 1 -1 0 0
    out[1] = vec4u(x[0].xzww); // out out: 1 0 3000000000 3000000000
    out[2] = vec4u(vec4<bool>(x[0])); // out out: 1 1 0 1
    out[3] = bitcast<vec4u>(vec4f(n)); // out out: f32 -1 16777216 0 1065353216
    out[4] = bitcast<vec4u>(vec4f(vec4u(n))); // out out: 4294967296 16777216 0 1065353216
    out[5] = bitcast<vec4u>(vec4f(vec4<bool>(n))); // out out: 1 1 0 1
    out[6] = bitcast<vec4u>(bitcast<vec4f>(n.wwww) + x[0].xyzz); // out out: 2.75 -0.75 1 1
}

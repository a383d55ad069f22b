// Lengths and products of vectors.
// set tolerance: 1e-5

// in x: 2 3 6 24 -1 7 -6 24
@group(0) @binding(0) var<storage> x: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4f>;

@compute @workgroup_size(1)
fn main() {
    let a = x[0];
    let b = x[1];
    out[0] = vec4f(length(b.x), length(a.xy), length(a.xyz), length(a)); // out out: 1 3.6055513 7 25
    out[1] = vec4f(distance(a.x, b.x), distance(a.xy, b.xy), distance(a.xyz, b.xyz), distance(a, b));
    // out out: 3 5 13 13
    out[2] = vec4f(dot(a.xy, b.xy), dot(a.xyz, b.xyz), dot(a, b), 0.0); // out out: 19 -17 559 0
    out[3] = normalize(a); // out out: 0.08 0.12 0.24 0.96
    out[4] = vec4f(cross(a.xyz, b.xyz), 0.0); // out out: -60 6 17 0
}

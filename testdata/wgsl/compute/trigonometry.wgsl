// The circular functions, and conversions of angles.
// set tolerance: 1e-4

// in x: 0 0.5 -1.25 3
@group(0) @binding(0) var<storage> x: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4f>;

@compute @workgroup_size(1)
fn main() {
    out[0] = sin(x[0]); // out out: 0 0.47942554 -0.94898462 0.14112001
    out[1] = cos(x[0]); // out out: 1 0.87758256 0.31532236 -0.9899925
    out[2] = tan(x[0]); // out out: 0 0.54630249 -3.0095697 -0.14254654
    out[3] = degrees(x[0]); // out out: 0 28.64789 -71.619724 171.88734
    out[4] = radians(x[0]); // out out: 0 0.0087266463 -0.021816616 0.052359878
}

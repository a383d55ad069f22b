// Each comparison, of signed, unsigned and float lanes.

// in x: -1 2 3 4 1 2 -3 5
@group(0) @binding(0) var<storage> x: array<vec4i>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4u>;

@compute @workgroup_size(1)
fn main() {
    out[0] = vec4u(x[0] < x[1]); // out out: 1 0 0 1
    out[1] = vec4u(x[0] <= x[1]); // out out: 1 1 0 1
    out[2] = vec4u(x[0] == x[1]); // out out: 0 1 0 0
    out[3] = vec4u(vec4u(x[0]) > vec4u(x[1])); // out out: 1 0 0 0
    out[4] = vec4u(vec4u(x[0]) >= vec4u(x[1])); // out out: 1 1 0 0
    out[5] = vec4u(vec4f(x[0]) > vec4f(x[1])); // out out: 0 0 1 0
    out[6] = vec4u(vec4f(x[0]) != vec4f(x[1])); // out out: 1 0 1 1
}

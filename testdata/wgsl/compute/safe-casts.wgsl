// A float that no integer can hold becomes the nearest integer that the float type has too.

// in x: 1e20 -1e20 -1.5 2147483648
@group(0) @binding(0) var<storage> x: vec4f;
@group(0) @binding(1) var<storage, read_write> out: array<vec4u>;

@compute @workgroup_size(1)
fn main() {
    out[0] = vec4u(vec4i(x)); // out out: 2147483520 -2147483648 -1 2147483520
    out[1] = vec4u(x); // out out: 4294967040 0 0 2147483648
    var known = vec4f(1e20, -1e20, -1.5, 2147483648.0);
    out[2] = vec4u(vec4i(known)); // out out: 2147483520 -2147483648 -1 2147483520
    out[3] = vec4u(known); // out out: 4294967040 0 0 2147483648
}

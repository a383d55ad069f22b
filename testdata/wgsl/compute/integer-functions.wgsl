// Signs, bounds and dot products of integers.

// in x: -5 0 7 -2147483648 3 -1 7 1
@group(0) @binding(0) var<storage> x: array<vec4i>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4i>;

@compute @workgroup_size(1)
fn main() {
    let a = vec4u(x[0]);
    let b = vec4u(x[1]);
    out[0] = abs(x[0]); // out out: 5 0 7 -2147483648
    out[1] = sign(x[0]); // out out: -1 0 1 -1
    out[2] = min(x[0], x[1]); // out out: -5 -1 7 -2147483648
    out[3] = max(x[0], x[1]); // out out: 3 0 7 1
    out[4] = clamp(x[0], x[1].yyyy, x[1].xxxx); // out out: -1 0 3 -1
    out[5] = vec4i(min(a, b)); // out out: 3 0 7 1
    out[6] = vec4i(max(a, b)); // out out: -5 -1 7 -2147483648
    out[7] = vec4i(clamp(a, b.xxxx, b.zzzz)); // out out: 7 3 7 7
    out[8] = vec4i(dot(x[0].xyz, x[1].xyz), i32(dot(a.zz, b.xz)), i32(abs(a.x)), 0); // out out: 34 70 -5 0
}

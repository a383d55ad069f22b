// Vectors of booleans, and select.

// in x: 0 0 5 1 0 9 0 1
@group(0) @binding(0) var<storage> x: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4u>;

@compute @workgroup_size(1)
fn main() {
    let a = vec4<bool>(x[0]);
    let b = vec4<bool>(x[1]);
    out[0] = vec4u(a & b); // out out: 0 0 0 1
    out[1] = vec4u(a | b); // out out: 0 1 1 1
    out[2] = vec4u(!a); // out out: 1 1 0 0
    out[3] = vec4u(a == b); // out out: 1 0 0 1
    out[4] = vec4u(vec4(any(a), any(a.xy), all(a), all(a.zw))); // out out: 1 0 0 1
    out[5] = select(x[1], x[0], a); // out out: 0 9 5 1
    out[6] = select(x[0], x[1], a.z); // out out: 0 9 0 1
    var flags = array(a.x, a.z, b.y);
    flags[x[0].w] = b.x;
    out[7] = vec4u(vec4(flags[0], flags[1], flags[2], flags[x[0].x])); // out out: 0 0 1 0
}

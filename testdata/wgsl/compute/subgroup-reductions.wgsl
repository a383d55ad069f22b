// Reductions over four threads, which fit any subgroup.

// in x: 3 -2 7 6
@group(0) @binding(0) var<storage> x: array<i32>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4i>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) id: u32) {
    let own = x[id];
    let arithmetic = vec4(subgroupAdd(own), subgroupMul(own), subgroupMin(own), subgroupMax(own));
    let bits = vec4u(subgroupAnd(u32(own)), subgroupOr(u32(own)), subgroupXor(u32(own)), subgroupMax(u32(own)));
    let votes = vec4(subgroupAll(own > 0), subgroupAll(own != 0), subgroupAny(own < 0), subgroupAny(own > 7));
    let floats = subgroupAdd(vec4f(f32(own), 0.5, 1.0, f32(id)));
    let ballot = subgroupBallot(own > 0);
    if id != 0u { return; }
    out[0] = arithmetic; // out out: 14 -252 -2 7
    out[1] = vec4i(bits); // out out: 2 -1 -4 -2
    out[2] = vec4i(votes); // out out: 0 1 1 0
    out[3] = vec4i(floats); // out out: 14 2 4 6
    out[4] = vec4i(ballot); // out out: 13 0 0 0
}

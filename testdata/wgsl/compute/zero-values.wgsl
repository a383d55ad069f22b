// A variable with no initial value is zero, anew in each turn of a loop.

// in x: 3
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
struct Pair { a: vec2u, list: array<u32, 20> }
var<private> global: Pair;

@compute @workgroup_size(1)
fn main() {
    var sum = 0u;
    for (var i = 0u; i < x[0]; i++) {
        var single: u32;
        var pair: Pair;
        single += 1u;
        pair.list[i] += 10u;
        pair.a.y += 100u;
        sum += single + pair.list[0] + pair.a.y;
    }
    out[0] = sum; // out out: 313
    out[1] = global.list[x[0]] + Pair().list[x[0]] + u32(mat4x4f()[x[0]].x); // out out: 0
}

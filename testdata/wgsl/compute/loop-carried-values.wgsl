// Variables that trade values in each turn, and are read after the loop.

// in x: 10
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(1)
fn main() {
    var a = 0u;
    var b = 1u;
    var p = 1u;
    var q = 2u;
    var last = 0u;
    for (var i = 0u; i <= x[0]; i++) {
        last = a;
        let sum = a + b;
        a = b;
        b = sum;
        let held = p;
        p = q;
        q = held;
    }
    out[0] = last; // out out: 55
    out[1] = a; // out out: 89
    out[2] = p * 10u + q; // out out: 21
}

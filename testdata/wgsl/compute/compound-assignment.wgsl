// Each compound assignment, whose target is worked out once.

// in x: 100 7
@group(0) @binding(0) var<storage> x: array<i32>;
@group(0) @binding(1) var<storage, read_write> out: array<i32>;
var<private> calls: i32;

fn next() -> i32 {
    calls++;
    return calls;
}

@compute @workgroup_size(1)
fn main() {
    var a = x[0];
    a += x[1];
    a *= 3;
    a -= 1;
    a /= x[1];
    a %= 16;
    out[0] = a; // out out: 13
    a <<= 4u;
    a |= x[1];
    a ^= 0xff;
    a &= 0x3c;
    a >>= 2u;
    a--;
    out[1] = a; // out out: 9
    var list = array(1, 2, 3);
    list[next()] += 10;
    out[2] = list[1] * 10 + calls; // out out: 121
}

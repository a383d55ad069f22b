// Nested loops, with `break` and `continue` at each level.

// in x: 5 27
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(1)
fn main() {
    var sum = 0u;
    for (var i = 0u; i < x[0]; i++) {
        if i == 1u { continue; }
        for (var j = 0u; ; j++) {
            if j > i { break; }
            if j == 2u { continue; }
            sum += i * 10u + j;
        }
    }
    out[0] = sum; // out out: 303
    var n = x[1];
    var steps = 0u;
    while n != 1u {
        n = select(3u * n + 1u, n / 2u, n % 2u == 0u);
        steps++;
    }
    out[1] = steps; // out out: 111
}

// A uniform array is clamped, and a storage buffer is left as it is.

// in out: 1 2 3
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
// in table: 10 11 12 13 20 21 22 23 _*8
@group(0) @binding(1) var<uniform> table: array<vec4u, 2>;
// in x: 3 1000
@group(0) @binding(2) var<storage> x: array<u32>;

@compute @workgroup_size(1)
fn main() {
    out[0] = table[x[0]].y; // out out: 21
    out[1] = table[0][x[1]]; // out out: 13
    out[x[1]] = 7u; // out out: 3
}

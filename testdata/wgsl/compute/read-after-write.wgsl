// A load from a buffer sees the stores before it, and none after it.

// in x: 0 0 1
@group(0) @binding(0) var<storage> x: array<u32>;
// in out: 1 2 3 4
@group(0) @binding(1) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(1)
fn main() {
    let before = out[x[0]];
    out[x[1]] = 10u;
    let after = out[x[0]];
    for (var i = 0u; i < 3u; i++) { out[x[2]] += out[1]; }
    out[2] = before;
    out[3] = after; // out out: 10 16 1 10
}

// Threads share workgroup memory across barriers.

// in x: 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
var<workgroup> sums: array<u32, 16>;

@compute @workgroup_size(16)
fn main(@builtin(local_invocation_index) id: u32) {
    sums[id] = x[id];
    for (var step = 1u; step < 16u; step *= 2u) {
        workgroupBarrier();
        var sum = sums[id];
        if id >= step { sum += sums[id - step]; }
        workgroupBarrier();
        sums[id] = sum;
    }
    out[id] = sums[id]; // out out: 1 3 6 10 15 21 28 36 45 55 66 78 91 105 120 136
}

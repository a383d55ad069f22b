// Atomics on 64-bit integers.

// in x: 0x100000001 0xffffffff00000000
@group(0) @binding(0) var<storage> x: array<u64>;
// in cells: 0xffffffff 5
@group(0) @binding(1) var<storage, read_write> cells: array<atomic<u64>, 2>;
// in signed: 1
@group(0) @binding(2) var<storage, read_write> signed: atomic<i64>;
@group(0) @binding(3) var<storage, read_write> out: array<u64>;
var<workgroup> local: atomic<u64>;

@compute @workgroup_size(1)
fn main() {
    atomicMax(&cells[1], x[1]);
    atomicMin(&signed, i64(x[1])); // out signed: -4294967296
    atomicAdd(&cells[0], x[0]); // out cells: 0x200000000 0xffffffff00000000
    atomicOr(&local, x[0]);
    out[0] = atomicAdd(&local, x[0]); // out out: 0x100000001
    out[1] = atomicLoad(&local); // out out: 0x200000002
}

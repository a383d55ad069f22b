// Each atomic on a buffer gives the value before it.

// in x: 5 -3
@group(0) @binding(0) var<storage> x: array<i32>;
// in cells: 10 0
@group(0) @binding(1) var<storage, read_write> cells: array<atomic<i32>, 2>;
@group(0) @binding(2) var<storage, read_write> out: array<i32>;
// in unsigned: 7
@group(0) @binding(3) var<storage, read_write> unsigned: atomic<u32>;

@compute @workgroup_size(1)
fn main() {
    out[0] = atomicAdd(&cells[0], x[0]); // out out: 10
    out[1] = atomicSub(&cells[0], x[1]); // out out: 15
    out[2] = atomicMin(&cells[0], x[1]); // out out: 18
    out[3] = atomicMax(&cells[0], x[0]); // out out: -3
    out[4] = atomicOr(&cells[0], 10); // out out: 5
    out[5] = atomicAnd(&cells[0], x[1]); // out out: 15
    out[6] = atomicXor(&cells[0], x[0]); // out out: 13
    out[7] = atomicExchange(&cells[0], x[1]); // out out: 8
    atomicStore(&cells[1], atomicLoad(&cells[0]) * 2); // out cells: -3 -6
    out[8] = i32(atomicMin(&unsigned, u32(x[1]))); // out out: 7
    atomicMax(&unsigned, u32(x[1])); // out unsigned: 0xfffffffd
}

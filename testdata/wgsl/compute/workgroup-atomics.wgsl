// Atomics on workgroup memory, from many threads.

@group(0) @binding(0) var<storage, read_write> out: array<i32>;
struct Totals { least: atomic<i32>, greatest: atomic<u32>, bits: array<atomic<i32>, 4> }
var<workgroup> totals: Totals;

@compute @workgroup_size(16)
fn main(@builtin(local_invocation_index) id: u32) {
    atomicMin(&totals.least, 5 - i32(id));
    atomicMax(&totals.greatest, 5u - id);
    atomicOr(&totals.bits[0], 1 << id);
    atomicXor(&totals.bits[1], i32(id * id));
    atomicSub(&totals.bits[2u + id % 2u], i32(id));
    workgroupBarrier();
    if id != 0u { return; }
    out[0] = atomicLoad(&totals.least); // out out: -10
    out[1] = i32(atomicLoad(&totals.greatest)); // out out: -1
    out[2] = atomicAnd(&totals.bits[0], 0xf0); // out out: 0xffff
    out[3] = atomicExchange(&totals.bits[0], 1); // out out: 0xf0
    out[4] = atomicLoad(&totals.bits[1]); // out out: 0
    out[5] = atomicLoad(&totals.bits[2]); // out out: -56
    out[6] = atomicLoad(&totals.bits[3]); // out out: -64
}

// Atomics on floats, from many threads.
// set unlike-hlsl: it has none

// in cells: 1 100 7
@group(0) @binding(0) var<storage, read_write> cells: array<atomic<f32>, 3>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) id: u32) {
    atomicAdd(&cells[0], f32(id) * 0.5);
    atomicSub(&cells[1], 2.0);
    if id == 0u { atomicStore(&cells[2], atomicExchange(&cells[2], 1.0) * 2.0); }
    // out cells: 15 84 14
}

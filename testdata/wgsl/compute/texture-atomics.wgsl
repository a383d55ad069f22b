// Atomics on texels, from many threads.

// set counts: R32Uint 4 1
// in counts: 0 0 0xff 0
@group(0) @binding(0) var counts: texture_storage_2d<r32uint, atomic>;
// set bounds: R32Sint 1 1 2
// in bounds: 0 0
@group(0) @binding(1) var bounds: texture_storage_2d_array<r32sint, atomic>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) id: u32) {
    textureAtomicAdd(counts, vec2(0, 0), id);
    textureAtomicOr(counts, vec2(1, 0), 1u << id);
    textureAtomicAnd(counts, vec2(2, 0), ~(1u << id));
    textureAtomicXor(counts, vec2(3, 0), id + 1u); // out counts: 6 15 0xf0 4
    textureAtomicMin(bounds, vec2(0), 0, i32(id) - 2);
    textureAtomicMax(bounds, vec2(0), 1, i32(id) - 2); // out bounds: -2 1
}

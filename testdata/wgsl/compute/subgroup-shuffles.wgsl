// Values from other threads of the subgroup.

// in x: 10 11 12 13
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<array<u32, 6>>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) id: u32) {
    let own = x[id];
    let up = subgroupShuffleUp(own, 1u);
    let down = subgroupShuffleDown(own, 2u);
    out[id][0] = subgroupBroadcastFirst(own);
    out[id][1] = subgroupBroadcast(own, 2u);
    out[id][2] = subgroupShuffle(own, 3u - id);
    out[id][3] = subgroupShuffleXor(own, 1u);
    out[id][4] = select(0u, up, id >= 1u);
    out[id][5] = select(0u, down, id < 2u);
    // out out: 10 12 13 11 0 12 10 12 12 10 10 13 10 12 11 13 11 0 10 12 10 12 12 0
}

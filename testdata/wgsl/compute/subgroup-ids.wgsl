// The built-in inputs of subgroups agree with each other, whatever their size.

// in out: 0 0 0
@group(0) @binding(0) var<storage, read_write> out: array<atomic<u32>>;

@compute @workgroup_size(64)
fn main(
@builtin(subgroup_size) size: u32, @builtin(subgroup_invocation_id) lane: u32,
@builtin(subgroup_id) group: u32, @builtin(num_subgroups) groups: u32,
) {
    atomicAdd(&out[0], group * size + lane); // out out: 2016
    atomicMax(&out[1], groups * size); // out out: 64
    atomicAdd(&out[2], u32(subgroupAdd(1u) == size)); // out out: 64
}

// The built-in inputs of a compute shader.
// set groups: 2 1 3

@group(0) @binding(0) var<storage, read_write> out: array<vec4u>;

@compute @workgroup_size(2, 3, 2)
fn main(
@builtin(global_invocation_id) global: vec3u, @builtin(local_invocation_id) local: vec3u,
@builtin(local_invocation_index) index: u32, @builtin(workgroup_id) group: vec3u,
@builtin(num_workgroups) groups: vec3u,
) {
    if any(global != vec3(3u, 2u, 4u)) { return; }
    out[0] = vec4(local, index); // out out: 1 2 0 5
    out[1] = vec4(group, 0u); // out out: 1 0 2 0
    out[2] = vec4(groups, 0u); // out out: 2 1 3 0
}

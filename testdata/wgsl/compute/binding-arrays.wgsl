// Arrays of textures and samplers, with a different index in each thread.

enable wgpu_binding_array;
// set pictures[0]: R32Float 2
// in pictures[0]: 1 2
// set pictures[1]: R32Float 2
// in pictures[1]: 3 4
@group(0) @binding(0) var pictures: binding_array<texture_2d<f32>, 2>;
// set samplers[1]: wrap
@group(0) @binding(1) var samplers: binding_array<sampler, 2>;
@group(0) @binding(2) var<storage, read_write> out: array<f32>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) id: u32) {
    out[id] = textureSampleLevel(pictures[id / 2u], samplers[id % 2u], vec2(1.25), 0.0).x; // out out: 2 1 4 3
}

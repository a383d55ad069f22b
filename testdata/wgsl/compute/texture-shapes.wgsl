// Samples of arrays, volumes and cubes, which are passed to functions.

// set layers: R32Float 1 1 3
// in layers: 1 2 3
@group(0) @binding(0) var layers: texture_2d_array<f32>;
// set volume: R32Float 1 1 2
// in volume: 4 5
@group(0) @binding(1) var volume: texture_3d<f32>;
// set cube: R32Float 1 1 6
// in cube: 10 11 12 13 14 15
@group(0) @binding(2) var cube: texture_cube<f32>;
// set cubes: R32Float 1 1 12
// in cubes: 20 21 22 23 24 25 26 27 28 29 30 31
@group(0) @binding(3) var cubes: texture_cube_array<f32>;
@group(0) @binding(4) var nearest: sampler;
// in x: 0 -1 0.75
@group(0) @binding(5) var<storage> x: vec3f;
@group(0) @binding(6) var<storage, read_write> out: array<f32>;

fn face(texture: texture_cube<f32>, with_sampler: sampler, direction: vec3f) -> f32 {
    return textureSampleLevel(texture, with_sampler, direction, 0.0).x;
}

@compute @workgroup_size(1)
fn main() {
    out[0] = textureSampleLevel(layers, nearest, x.xx, i32(x.y) + 3, 0.0).x; // out out: 3
    out[1] = textureSampleLevel(volume, nearest, x.xxz, 0.0).x; // out out: 5
    out[2] = face(cube, nearest, x); // out out: 13
    out[3] = face(cube, nearest, x.xxz); // out out: 14
    out[4] = textureSampleLevel(cubes, nearest, x.yxx, u32(-x.y), 0.0).x; // out out: 27
}

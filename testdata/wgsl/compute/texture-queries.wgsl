// The sizes of each shape of texture.

// set row: R32Float 5
// in row: 0*5
@group(0) @binding(0) var row: texture_1d<f32>;
// set plane: R32Float 4 2 1 3
// in plane: 0*11
@group(0) @binding(1) var plane: texture_2d<f32>;
// set layers: R32Float 2 1 3
// in layers: 0*6
@group(0) @binding(2) var layers: texture_2d_array<f32>;
// set volume: R32Float 2 3 4
// in volume: 0*24
@group(0) @binding(3) var volume: texture_3d<f32>;
// set cubes: R32Float 1 1 12
// in cubes: 0*12
@group(0) @binding(4) var cubes: texture_cube_array<f32>;
// set written: R32Float 3 2 2
// in written: 0*12
@group(0) @binding(5) var written: texture_storage_2d_array<r32float, write>;
// in level: 1
@group(0) @binding(6) var<storage> level: u32;
@group(0) @binding(7) var<storage, read_write> out: array<vec4u>;

@compute @workgroup_size(1)
fn main() {
    out[0] = vec4(textureDimensions(row), textureDimensions(plane), textureNumLevels(plane));
    // out out: 5 4 2 3
    out[1] = vec4(textureDimensions(plane, level), textureDimensions(cubes)); // out out: 2 1 1 1
    out[2] = vec4(textureDimensions(layers), textureNumLayers(layers), textureNumLayers(cubes));
    // out out: 2 1 3 2
    out[3] = vec4(textureDimensions(volume), textureNumLevels(volume)); // out out: 2 3 4 1
    out[4] = vec4(textureDimensions(written), textureNumLayers(written), 0u); // out out: 3 2 2 0
}

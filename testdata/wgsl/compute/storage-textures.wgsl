// Stores to each shape of texture, and loads from one that is written too.

// set row: R32Sint 2
@group(0) @binding(0) var row: texture_storage_1d<r32sint, write>;
// set plane: Rgba8Unorm 1 2
@group(0) @binding(1) var plane: texture_storage_2d<rgba8unorm, write>;
// set layers: Rgba32Uint 1 1 2
@group(0) @binding(2) var layers: texture_storage_2d_array<rgba32uint, write>;
// set volume: R32Float 1 1 2
// in volume: 1.5 0
@group(0) @binding(3) var volume: texture_storage_3d<r32float, read_write>;
// in x: 0 1
@group(0) @binding(4) var<storage> x: vec2i;

@compute @workgroup_size(1)
fn main() {
    textureStore(row, x.y, vec4(-5)); // out row: _ -5
    textureStore(plane, x, vec4(0.0, 0.2, 1.0, 2.0)); // out plane: u8 _*4 0 51 255 255
    textureStore(layers, x.xx, x.y, vec4(1u, 2u, 3u, 4u)); // out layers: _*4 1 2 3 4
    textureStore(volume, x.xxy, textureLoad(volume, x.xxx) * 2.0);
    textureBarrier();
    textureStore(volume, x.xxx, textureLoad(volume, x.xxy) + 1.0); // out volume: 4 3
}

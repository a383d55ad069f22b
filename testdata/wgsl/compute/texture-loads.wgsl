// Loads from each shape of texture, by level and by layer.

// set row: R32Float 2
// in row: 1 2
@group(0) @binding(0) var row: texture_1d<f32>;
// set plane: Rg32Uint 2 2 1 2
// in plane: 1 2 3 4 5 6 7 8 9 10
@group(0) @binding(1) var plane: texture_2d<u32>;
// set layers: R32Sint 1 2 2
// in layers: -1 -2 -3 -4
@group(0) @binding(2) var layers: texture_2d_array<i32>;
// set volume: Rgba8Unorm 1 1 2
// in volume: u8 0*4 255 0 255 0
@group(0) @binding(3) var volume: texture_3d<f32>;
// set depth: D32Float 2 1
// in depth: 0.25 0.75
@group(0) @binding(4) var depth: texture_depth_2d;
// in x: 0 1
@group(0) @binding(5) var<storage> x: vec2i;
@group(0) @binding(6) var<storage, read_write> out: array<vec4f>;

@compute @workgroup_size(1)
fn main() {
    out[0] = textureLoad(row, x.y, x.x); // out out: 2 0 0 1
    out[1] = vec4f(textureLoad(plane, x, x.x)); // out out: 5 6 0 1
    out[2] = vec4f(textureLoad(plane, vec2u(x.xx), u32(x.y))); // out out: 9 10 0 1
    out[3] = vec4f(textureLoad(layers, x.xx, x.y, 0)); // out out: -3 0 0 1
    out[4] = textureLoad(volume, x.xxy, 0); // out out: 1 0 1 0
    out[5] = vec4f(textureLoad(depth, x.yx, 0)); // out out: 0.75*4
}

// Four texels at once, and comparisons with depths.

// set picture: Rg32Uint 2 2
// in picture: 1 2 3 4 5 6 7 8
@group(0) @binding(0) var picture: texture_2d<u32>;
// set depth: D32Float 2 2
// in depth: 0.125 0.375 0.625 0.875
@group(0) @binding(1) var depth: texture_depth_2d;
@group(0) @binding(2) var nearest: sampler;
// set less: Less
@group(0) @binding(3) var less: sampler_comparison;
// in x: 0.5 0.25
@group(0) @binding(4) var<storage> x: vec2f;
@group(0) @binding(5) var<storage, read_write> out: array<vec4f>;

@compute @workgroup_size(1)
fn main() {
    out[0] = vec4f(textureGather(1, picture, nearest, x.xx)); // out out: 6 8 4 2
    out[1] = vec4f(textureGather(0, picture, nearest, x.xx, vec2(1, 0))); // out out: 7 7 3 3
    out[2] = textureGather(depth, nearest, x.xx); // out out: 0.625 0.875 0.375 0.125
    out[3] = textureGatherCompare(depth, less, x.xx, x.y); // out out: 1 1 1 0
    out[4] = vec4(textureSampleCompareLevel(depth, less, x.yy, x.y)); // out out: 0*4
    out[5] = vec4(textureSampleCompareLevel(depth, less, x.yy, x.y, vec2(1, 0))); // out out: 1*4
    out[6] = vec4(textureSampleLevel(depth, nearest, x.yy, 0)); // out out: 0.125*4
}

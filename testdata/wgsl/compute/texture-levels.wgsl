// Samples at a level or with gradients, through two samplers.

// set picture: R32Float 2 2 1 2
// in picture: 1 2 3 4 9
@group(0) @binding(0) var picture: texture_2d<f32>;
// set nearest: wrap
@group(0) @binding(1) var nearest: sampler;
// set blended: linear
@group(0) @binding(2) var blended: sampler;
// in x: 0.25 0.25 0.5 0.5 1 0
@group(0) @binding(3) var<storage> x: array<vec2f>;
@group(0) @binding(4) var<storage, read_write> out: array<f32>;

@compute @workgroup_size(1)
fn main() {
    out[0] = textureSampleLevel(picture, blended, x[1], x[2].y).x; // out out: 2.5
    out[1] = textureSampleLevel(picture, blended, x[0], x[1].x).x; // out out: 5
    out[2] = textureSampleLevel(picture, nearest, x[0] - x[1], 0.0).x; // out out: 4
    out[3] = textureSampleLevel(picture, nearest, x[0], 0.0, vec2(0, -1)).x; // out out: 3
    out[4] = textureSampleGrad(picture, nearest, x[0], x[2], x[2].yx).x; // out out: 9
    out[5] = textureSampleGrad(picture, nearest, x[0], x[2] * 0.1, x[2].yx * 0.1, vec2(1, 0)).x; // out out: 2
    out[6] = textureSampleBaseClampToEdge(picture, nearest, x[0] - x[1]).x; // out out: 1
}

// The frame is the last three columns of its plane, turned by a quarter: its (x, y) is the plane's (3 - y, x).
// A second texture, and a function that takes either, show that each has its own planes and parameters.
// set video[0]: R32Float 4 2
// set still[0]: R32Float 1 1
// set blend: linear
// set tolerance: 1e-6

// in video[0]: 1 2 3 4  5 6 7 8
// in video: 1 0 0 0  0 1 0 0  0 0 1 0  0 0 0 1
// in video: 1 0 0 _  0 1 0 _  0 0 1 _
// in video: 1 1 1 1  1 1 1 1
// in video: 0 1 -0.75 0 1 0  0 1 -1 0 3 0  u32 2 3 1 _
@group(0) @binding(0) var video: texture_external;
// in still[0]: 50
// in still: 1 0 0 0  0 1 0 0  0 0 1 0  0 0 0 1
// in still: 1 0 0 _  0 1 0 _  0 0 1 _
// in still: 1 1 1 1  1 1 1 1
// in still: 1 0 0 1 0 0  1 0 0 1 0 0  u32 0 0 1 _
@group(0) @binding(1) var still: texture_external;
@group(1) @binding(0) var blend: sampler;
@group(1) @binding(2) var<storage, read_write> out: array<f32>;

fn red(frame: texture_external, at: vec2u) -> f32 {
    return textureLoad(frame, at).r;
}

@compute @workgroup_size(1)
fn main() {
    let size = textureDimensions(video);
    out[0] = f32(10 * size.x + size.y); // out out: 23
    for (var i = 0u; i < 6; i++) {
        out[1 + i] = red(video, vec2(i % 2, i / 2)); // out out: 4 8  3 7  2 6
    }
    out[7] = red(video, vec2(7u, 7u)); // out out: 6
    out[8] = red(still, vec2(1u, 1u)); // out out: 50
    out[9] = textureSampleBaseClampToEdge(video, blend, vec2(0.5, 0.5)).r; // out out: 5
    out[10] = textureSampleBaseClampToEdge(video, blend, vec2(0.0, 1.0)).r; // out out: 2
    out[11] = textureSampleBaseClampToEdge(video, blend, vec2(1.0, 0.0)).r; // out out: 8
}

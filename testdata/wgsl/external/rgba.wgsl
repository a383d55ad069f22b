// One plane is read as it is. With no size given, loads and samples stay within the whole plane.
// set video[0]: Rgba32Float 2 2
// set blend: linear wrap
// set tolerance: 1e-6

// in video[0]: 1 2 3 4  5 6 7 8  9 10 11 12  13 14 15 16
// in video: 1 0 0 0  0 1 0 0  0 0 1 0  0 0 0 1
// in video: 1 0 0 _  0 1 0 _  0 0 1 _
// in video: 1 1 1 1  1 1 1 1
// in video: 1 0 0 1 0 0  1 0 0 1 0 0  u32 0 0 1 _
@group(0) @binding(0) var video: texture_external;
@group(0) @binding(1) var blend: sampler;
@group(0) @binding(2) var<storage, read_write> out: array<vec4f>;

@compute @workgroup_size(1)
fn main() {
    out[0] = vec4f(textureDimensions(video).xyxy); // out out: 2 2 2 2
    out[1] = textureLoad(video, vec2(1, 0)); // out out: 5 6 7 8
    out[2] = textureLoad(video, vec2(0u, 9u)); // out out: 9 10 11 12
    out[3] = textureSampleBaseClampToEdge(video, blend, vec2(0.5, 0.5)); // out out: 7 8 9 10
    out[4] = textureSampleBaseClampToEdge(video, blend, vec2(-3.0, 0.5)); // out out: 5 6 7 8
    out[5] = textureSampleBaseClampToEdge(video, blend, vec2(1.0, 1.0)); // out out: 13 14 15 16
}

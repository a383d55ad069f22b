// NV12: luma, and interleaved chroma at half the size. From BT.601 and BT.709's curve to Display P3.
// set video[0]: R32Float 4 2
// set video[1]: Rg32Float 2 1
// set blend: linear wrap
// set tolerance: 1e-4

// in video[0]: 0.01 0.25 0.5 0.75 0.03 0.3 0.6 0.9
// in video[1]: 0.5 0.5  0.4 0.6
// in video: 1 1 1 0  0 -0.344136 1.772 0  1.402 -0.714136 0 0  -0.701 0.529136 -0.886 1
// in video: 0.8225 0.0332 0.0171 _  0.1775 0.9668 0.0724 _  0 0 0.9105 _
// in video: 1.099 0.018 2.22222 4.5  1.055 0.0031308 2.4 12.92
// in video: 1 0 0 1 0 0  1 0 0 1 0 0  u32 0 0 2 _
@group(0) @binding(0) var video: texture_external;
@group(0) @binding(1) var blend: sampler;
@group(0) @binding(2) var<storage, read_write> out: array<vec4f>;

@compute @workgroup_size(1)
fn main() {
    out[0] = textureLoad(video, vec2(0, 0)); // out out: 0.0287111 0.0287111 0.0287111 1
    out[1] = textureLoad(video, vec2(1, 1)); // out out: 0.357879 0.357879 0.357879 1
    out[2] = textureLoad(video, vec2(2, 0)); // out out: 0.6505 0.518503 0.398482 1
    out[3] = textureLoad(video, vec2(3, 1)); // out out: 1.01 0.883495 0.767158 1
    out[4] = textureSampleBaseClampToEdge(video, blend, vec2(0.5, 0.5)); // out out: 0.516741 0.450287 0.38915 1
    out[5] = textureSampleBaseClampToEdge(video, blend, vec2(1.0, 0.0)); // out out: 0.876417 0.748203 0.630618 1
}

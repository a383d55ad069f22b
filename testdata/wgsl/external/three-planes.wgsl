// Y, U and V apart, and only U at half the size. From BT.601 and BT.709's curve to Display P3.
// set video[0]: R32Float 4 2
// set video[1]: R32Float 2 1
// set video[2]: R32Float 4 2
// set blend: linear wrap
// set tolerance: 1e-4

// in video[0]: 0.01 0.25 0.5 0.75 0.03 0.3 0.6 0.9
// in video[1]: 0.5 0.4
// in video[2]: 0.5 0.52 0.54 0.56 0.58 0.6 0.62 0.64
// in video: 1 1 1 0  0 -0.344136 1.772 0  1.402 -0.714136 0 0  -0.701 0.529136 -0.886 1
// in video: 0.8225 0.0332 0.0171 _  0.1775 0.9668 0.0724 _  0 0 0.9105 _
// in video: 1.099 0.018 2.22222 4.5  1.055 0.0031308 2.4 12.92
// in video: 1 0 0 1 0 0  1 0 0 1 0 0  u32 0 0 3 _
@group(0) @binding(0) var video: texture_external;
@group(0) @binding(1) var blend: sampler;
@group(0) @binding(2) var<storage, read_write> out: array<vec4f>;

@compute @workgroup_size(1)
fn main() {
    out[0] = textureLoad(video, vec2(0, 0)); // out out: 0.0287111 0.0287111 0.0287111 1
    out[1] = textureLoad(video, vec2(1, 1)); // out out: 0.462626 0.298429 0.356257 1
    out[2] = textureLoad(video, vec2(2, 0)); // out out: 0.590504 0.553519 0.400234 1
    out[3] = textureLoad(video, vec2(3, 1)); // out out: 1.04884 0.861091 0.766283 1
    out[4] = textureSampleBaseClampToEdge(video, blend, vec2(0.5, 0.5)); // out out: 0.53713 0.438506 0.388689 1
    out[5] = textureSampleBaseClampToEdge(video, blend, vec2(1.0, 0.0)); // out out: 0.837641 0.771064 0.631666 1
}

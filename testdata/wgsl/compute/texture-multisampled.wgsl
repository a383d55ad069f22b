// The samples of a texture, which start as zeros.

// set color: R32Float 2 3 1 1 4
// in color: 0
@group(0) @binding(0) var color: texture_multisampled_2d<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4u>;

@compute @workgroup_size(1)
fn main() {
    out[0] = vec4(textureDimensions(color), textureNumSamples(color), 0u); // out out: 2 3 4 0
    out[1] = vec4u(textureLoad(color, vec2(1, 2), 3)); // out out: 0 0 0 1
}

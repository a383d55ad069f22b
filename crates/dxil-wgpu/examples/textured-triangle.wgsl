@group(0) @binding(0) var checkers: texture_storage_2d<rgba8unorm, write>;

// Red to the right, green at the bottom, and blue on every other texel.
@compute @workgroup_size(4, 4)
fn paint(@builtin(global_invocation_id) id: vec3u) {
    textureStore(checkers, id.xy, vec4f(vec2f(id.xy) / 3, f32((id.x + id.y) % 2), 1));
}

@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var nearest: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn corner(@builtin(vertex_index) index: u32) -> Corner {
    let uv = array(vec2f(0.5, 0), vec2f(0, 1), vec2f(1, 1))[index];
    return Corner(vec4f(uv.x * 2 - 1, 1 - uv.y * 2, 0, 1), uv);
}

@fragment
fn shade(@location(0) uv: vec2f) -> @location(0) vec4f {
    return textureSample(image, nearest, uv);
}

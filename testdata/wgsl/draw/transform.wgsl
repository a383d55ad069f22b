// Both stages read a uniform buffer, immediates and an override.
// set size: 2 1
// set overrides: gain=3

override gain: f32;
struct Camera { view: mat4x4f, tint: vec3f }
// in camera: 1 0 0 0 0 1 0 0 0 0 1 0 1 0 0 1 1 2 3 _
@group(0) @binding(0) var<uniform> camera: Camera;
// in alpha: 0.5
var<immediate> alpha: f32;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let corner = vec2f(vec2(index & 1u, index >> 1u)) * (gain + 1.0) - 1.0;
    return camera.view * vec4(corner, alpha, 1.0);
}

@fragment
fn fragment() -> @location(0) vec4f {
    return vec4(camera.tint * gain, alpha); // out target0: 0*4  3 6 9 0.5
}

// Scalars and vectors that share the rows of a uniform buffer.

struct Light { direction: vec3f, kind: u32, range: vec2f, bias: i32 }
struct Scene { time: f32, size: vec2f, lights: array<Light, 2>, last: f32 }
// in scene: 1 _ 2 3 4 5 6 u32 7 f32 8 9 i32 -10 _ f32 11 12 13 u32 14 f32 15 16 i32 -17 _ f32 18
@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var<storage, read_write> out: array<vec4f>;

@compute @workgroup_size(1)
fn main() {
    let light = scene.lights[u32(scene.time)];
    out[0] = vec4f(scene.time, scene.size, scene.last); // out out: 1 2 3 18
    out[1] = vec4f(light.direction, f32(light.kind)); // out out: 11 12 13 14
    out[2] = vec4f(light.range, f32(light.bias), scene.lights[0].direction[u32(scene.size.x)]);
    // out out: 15 16 -17 6
}

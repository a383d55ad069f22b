// Constants built around zero values, which naga's own parser folds wrongly.

alias Direction = vec3f;
alias Point = vec4f;
struct Ray { origin: vec3f, ends: array<vec2f, 2> }
const ORIGIN = vec4f(vec3f(), 1.0);
const NONE = Direction();
@group(0) @binding(1) var<storage, read_write> out: array<vec4f>;

@compute @workgroup_size(1)
fn main() {
    out[0] = vec4f(ORIGIN.y, ORIGIN[2], ORIGIN.zw); // out out: 0 0 0 1
    out[1] = Point(NONE, 2).wzyx; // out out: 2 0 0 0
    out[2] = vec4(mat3x3f()[0], 3).ywyw; // out out: 0 3 0 3
    out[3] = vec4(Ray().ends[1], 4, 5).wzyx; // out out: 5 4 0 0
    out[4] = vec4f(vec4(vec2<bool>(), true, false).yzzw); // out out: 0 1 1 0
    out[5] = select(vec4f(vec3f(vec2f(), 6), 7), ORIGIN, vec4(vec3(false), true)); // out out: 0 0 6 1
}

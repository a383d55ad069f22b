// A function with override expressions among its `let`s and loads, which naga's own way to apply them folds.
// set overrides: gain=3 lane=3
// set unlike-hlsl: naga folds the function wrongly

override gain = 1.0;
override lane = 0;
const ORIGIN = vec4f(vec3f(), 1.0);
var<private> start = vec4f(vec2f(), gain, 2).zyxw;
// in out: 9 _*7
@group(0) @binding(1) var<storage, read_write> out: array<f32>;

@compute @workgroup_size(1)
fn main() {
    let corner = vec4f(vec3f(), 4);
    let old = out[0];
    out[0] = corner.y * gain; // out out: 0
    out[1] = corner.w + old; // out out: 13
    out[2] = ORIGIN[lane]; // out out: 1
    out[3] = vec4(array<vec3f, 4>()[lane], gain).w; // out out: 3
    out[4] = select(vec3(vec2(gain), 5), vec3f(), lane == 0).z; // out out: 5
    out[5] = start.x + start.y; // out out: 3
    var pair = vec2(gain, f32(bitcast<u32>(gain) >> 30));
    pair.x += old;
    out[6] = pair.x + pair.y; // out out: 13
    let zero = 0;
    out[7] = f32(lane / (zero * lane)); // out out: 3
}

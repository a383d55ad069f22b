// Halves in uniform and storage buffers. A store leaves the other half of its word alone.
// set unlike-hlsl: it misplaces a uniform member that follows two bytes of padding

enable f16;
struct Narrow { a: f16, b: vec2h, c: vec3h, d: f16, e: mat2x2h, f: f32 }
// in x: 1 _ 2 3 4 5 6 7 8 9 10 11 f32 12 _
@group(0) @binding(0) var<uniform> x: Narrow;
@group(0) @binding(1) var<storage, read_write> out: Narrow;

@compute @workgroup_size(1)
fn main() {
    let one = u32(x.a);
    out = Narrow(x.d, x.e[one], x.c.zyx, x.c[one], transpose(x.e), x.f);
    out.c[one] = x.b[one]; // out out: 7 _ 10 11 6 3 4 5 8 10 9 11 f32 12 _
}

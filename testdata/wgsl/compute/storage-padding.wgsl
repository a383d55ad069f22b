// Members go at their offsets, and a store leaves padding as it is.

struct Inner { a: u32, b: vec2u }
struct Outer { a: vec3u, b: u32, c: u32, d: vec3u, inner: Inner, list: array<vec3u, 2> }
// in x: 1 2 3 4 5 _ _ _ 6 7 8 _ 9 _ 10 11 12 13 14 _ 15 16 17 _
@group(0) @binding(0) var<storage> x: Outer;
@group(0) @binding(1) var<storage, read_write> out: array<Outer, 2>;

@compute @workgroup_size(1)
fn main() {
    out[0] = x; // out out: 1 2 3 4 5 _ _ _ 6 7 8 _ 9 _ 10 11 12 13 14 _ 15 16 17 _
    out[x.a.x].d.y = x.list[x.a.x].z;
    out[x.a.x].inner = Inner(x.b, x.d.zx); // out out: _*9 17 _ _ 4 _ 8 6 _*8
}

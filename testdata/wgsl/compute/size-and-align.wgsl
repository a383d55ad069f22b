// The attributes that move members, in uniform and storage buffers.

struct Spaced { @size(12) a: u32, b: u32, @align(32) c: vec2u, @size(8) d: u32, e: u32 }
// in x: 1 _ _ 2 _*4 3 4 5 _ 6 _*3
@group(0) @binding(0) var<uniform> x: Spaced;
@group(0) @binding(1) var<storage, read_write> out: Spaced;

@compute @workgroup_size(1)
fn main() {
    out = Spaced(x.e, x.d, vec2(x.b, x.a), x.c.y, x.c.x); // out out: 6 _ _ 5 _*4 2 1 4 _ 3 _*3
}

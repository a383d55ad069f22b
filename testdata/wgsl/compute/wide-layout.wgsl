// 64-bit members in uniform and storage buffers.

enable wgpu_f64;
struct Wide { a: u32, b: u64, c: vec3<i64>, d: vec2<f64> }
// in x: 1 _ u64 0x200000003 _ _ i64 -4 5 -6 _ f64 0.1 0.2 _ _
@group(0) @binding(0) var<uniform> x: Wide;
@group(0) @binding(1) var<storage, read_write> out: Wide;

@compute @workgroup_size(1)
fn main() {
    out = Wide(x.a, x.b + u64(x.c[x.a]), x.c.zyx, x.d.yx);
    // out out: 1 _ u64 0x200000008 _ _ i64 -6 5 -4 _ f64 0.2 0.1 _ _
}

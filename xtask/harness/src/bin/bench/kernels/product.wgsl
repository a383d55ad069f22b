// A matrix product by tiles: groupshared memory and barriers.
@group(0) @binding(0) var<storage, read_write> out: array<f32>;
var<workgroup> left: array<f32, 64>;
var<workgroup> right: array<f32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) own: u32) {
    var sum = 0.0;
    for (var tile = 0u; tile < 128; tile++) {
        left[own] = f32((id.x + tile) % 7);
        right[own] = f32((id.x ^ tile) % 5);
        workgroupBarrier();
        for (var k = 0u; k < 8; k++) {
            sum += left[own / 8 * 8 + k] * right[k * 8 + own % 8];
        }
        workgroupBarrier();
    }
    out[id.x] = sum;
}

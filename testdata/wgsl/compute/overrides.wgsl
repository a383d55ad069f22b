// Overrides by name, by id, by default, and from other overrides.
// set overrides: scale=2.5 7=-3 is_on=1 width=4

override scale: f32;
@id(7) override bias: i32 = 1;
override is_on = false;
override width = 1u;
override kept = 6u;
override doubled = kept * width;
var<private> start = scale * 2.0;
var<workgroup> cells: array<f32, width>;
@group(0) @binding(0) var<storage, read_write> out: array<f32>;

@compute @workgroup_size(width)
fn main(@builtin(local_invocation_index) id: u32) {
    cells[id] = array(start, f32(bias), f32(is_on), f32(doubled))[id];
    workgroupBarrier();
    out[id] = cells[3u - id]; // out out: 24 1 -3 5
}

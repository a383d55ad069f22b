// An array of buffers, whose index is clamped.
// set unlike-hlsl: it has no arrays of buffers

enable wgpu_binding_array;
struct Cell { a: u32, b: u32 }
// in cells[0]: 1 2
// in cells[1]: 3 4
@group(0) @binding(0) var<storage, read_write> cells: binding_array<Cell, 2>;

@compute @workgroup_size(2)
fn main(@builtin(local_invocation_index) id: u32) {
    cells[id * 9u].b += cells[id].a * 10u;
    // out cells[0]: 1 12
    // out cells[1]: 3 34
}

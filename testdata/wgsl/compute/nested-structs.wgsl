// Arrays of structs of arrays, in each address space, indexed at every level.

struct Leaf { flag: u32, matrix: mat2x3f, lanes: vec3i }
struct Branch { leaves: array<Leaf, 2>, weight: f32 }
// in x: 0 1 2
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
// in stored: 0*72
@group(0) @binding(2) var<storage, read_write> stored: array<Branch, 2>;
var<workgroup> group: array<Branch, 2>;
var<private> global: array<Branch, 3>;

fn touch(leaf: Leaf, at: u32) -> Leaf {
    var changed = leaf;
    changed.matrix[at][1u - at] += 1.5;
    changed.lanes[at + 1u] -= 2;
    return changed;
}

@compute @workgroup_size(1)
fn main() {
    let one = x[1];
    var local: Branch;
    local.leaves[one] = touch(local.leaves[x[0]], one);
    local.weight = 9.0;
    global[x[2]] = local;
    global[x[2]].leaves[x[0]] = touch(global[2].leaves[one], x[0]);
    group[one] = global[x[2]];
    stored[one] = group[1];
    let leaf = stored[one].leaves[x[0]];
    out[0] = leaf.matrix[0].y + leaf.matrix[one].x * 10.0; // out out: 16.5
    out[1] = f32(leaf.lanes.y * 10 + leaf.lanes[x[2]]); // out out: -22
    out[2] = stored[1].leaves[one].matrix[0][one] + stored[one].weight + group[x[0]].weight; // out out: 9
}

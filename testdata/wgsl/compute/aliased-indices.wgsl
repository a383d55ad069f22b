// Indices that turn out equal, in local, private and workgroup arrays.

// in x: 1 1 2
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
var<private> global: array<vec2u, 3>;
var<workgroup> group: array<u32, 3>;

@compute @workgroup_size(1)
fn main() {
    var local = array(1u, 2u, 3u);
    local[x[0]] = 10u;
    let between = local[1];
    local[x[1]] += 20u;
    local[2] = 7u;
    out[0] = between * 1000u + local[x[0]] * 10u + local[x[2]]; // out out: 10307
    global[1].y = 4u;
    global[x[0]][x[1]] *= 2u;
    out[1] = global[1].y; // out out: 8
    group[x[0]] = 5u;
    if x[2] == 2u { group[x[1]] = 6u; }
    out[2] = group[x[0]]; // out out: 6
    for (var i = 0u; i < x[2]; i++) { group[i + 1u] += group[1]; }
    out[3] = group[1] * 100u + group[2]; // out out: 1212
}

// An index that is out of bounds reads and writes the last element, and nothing beside it.

// in x: 1 100 -1
@group(0) @binding(0) var<storage> x: array<i32>;
@group(0) @binding(1) var<storage, read_write> out: array<i32>;
struct Fenced { before: i32, list: array<i32, 3>, after: i32 }
var<private> fenced = Fenced(1, array(2, 3, 4), 5);
var<workgroup> grid: array<array<i32, 2>, 2>;

@compute @workgroup_size(1)
fn main() {
    out[0] = fenced.list[x[1]]; // out out: 4
    fenced.list[x[2]] = 9;
    out[1] = fenced.before * 100 + fenced.list[2] * 10 + fenced.after; // out out: 195
    grid[0][x[1]] = 6;
    out[2] = grid[0][1] * 10 + grid[1][1]; // out out: 60
    var lanes = vec3(7, 8, 9);
    lanes[x[1]] += x[0];
    out[3] = lanes[x[2]]; // out out: 10
    let matrix = mat2x2f(1.0, 2.0, 3.0, f32(x[1]));
    out[4] = i32(matrix[x[1]][x[2]]); // out out: 100
    let values = array(x[0], x[1], x[2]);
    out[5] = values[x[1]]; // out out: -1
}

// Variables whose members are of every width, and matrices of f16, indexed by values.
// set unlike-hlsl: DXC's build reads the matrix back as zeros

enable f16;
enable wgpu_f64;
enable wgpu_int16;
struct Mixed { small: vec3<i16>, matrix: mat3x2h, flag: vec2<bool>, wide: f64, long: i64 }
// in x: 0 1 2
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<i32>;
var<workgroup> group: array<Mixed, 2>;
var<private> global: Mixed;

fn twist(matrix: ptr<function, mat3x2h>, column: u32) {
    (*matrix)[column] = (*matrix)[column].yx * 2.0h;
}

@compute @workgroup_size(1)
fn main() {
    var matrix = mat3x2h(1, 2, 3, 4, 5, 6);
    twist(&matrix, x[2]);
    global.matrix = matrix;
    global.small[x[1]] = i16(-3);
    global.flag[x[1]] = true;
    global.wide = f64(x[2]) / 8.0lf;
    global.long = i64(x[1]) << 40u;
    group[x[1]] = global;
    workgroupBarrier();
    let copy = group[1];
    out[0] = i32(dot(copy.matrix * vec3h(1, 0, 1), vec2h(10, 1))); // out out: 142
    out[1] = i32(group[x[1]].small[x[1]] + group[x[0]].small[x[1]]); // out out: -3
    out[2] = i32(copy.flag[x[1]]) + 2 * i32(copy.flag[x[0]]); // out out: 1
    out[3] = i32(copy.wide * 100.0lf) + i32(copy.long >> 32u); // out out: 281
    out[4] = i32(transpose(group[x[1]].matrix)[x[1]][x[2]]); // out out: 10
}

// The inverse circular functions, with atan2 in each quadrant and on the axes.
// set tolerance: 1e-3

// in x: 0 0.5 -0.75 1 1 2 -3 -4 2 -1 -2 3 1 -1 0 0 0 0 2 -2
@group(0) @binding(0) var<storage> x: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4f>;

@compute @workgroup_size(1)
fn main() {
    out[0] = asin(x[0]); // out out: 0 0.52359878 -0.84806208 1.5707963
    out[1] = acos(x[0]); // out out: 1.5707963 1.0471976 2.4188584 0
    out[2] = atan(x[1]); // out out: 0.78539816 1.1071487 -1.2490458 -1.3258177
    out[3] = atan2(x[1], x[2]); // out out: 0.46364761 2.0344439 -2.1587989 -0.92729522
    out[4] = atan2(x[3], x[4]); // out out: 1.5707963 -1.5707963 0 3.1415927
}

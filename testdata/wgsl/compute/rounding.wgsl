// Each way to round. Halves go to the even neighbour.

// in x: 0.5 1.5 -2.5 -3.75
@group(0) @binding(0) var<storage> x: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4f>;

@compute @workgroup_size(1)
fn main() {
    out[0] = ceil(x[0]); // out out: 1 2 -2 -3
    out[1] = floor(x[0]); // out out: 0 1 -3 -4
    out[2] = round(x[0]); // out out: 0 2 -2 -4
    out[3] = trunc(x[0]); // out out: 0 1 -2 -3
    out[4] = fract(x[0]); // out out: 0.5 0.5 0.5 0.25
}

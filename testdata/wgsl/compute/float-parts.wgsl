// Floats taken apart and put together.

// in x: 1.5 8 0.375 0 -1.25 2.75 -8 0.5
@group(0) @binding(0) var<storage> x: array<vec4f>;
// in powers: 3 -2 0 10
@group(0) @binding(1) var<storage> powers: vec4i;
@group(0) @binding(2) var<storage, read_write> out: array<vec4f>;

@compute @workgroup_size(1)
fn main() {
    out[0] = frexp(x[0]).fract; // out out: 0.75 0.5 0.75 0
    out[1] = vec4f(frexp(x[0]).exp); // out out: 1 4 -1 0
    out[2] = modf(x[1]).fract; // out out: -0.25 0.75 0 0.5
    out[3] = modf(x[1]).whole; // out out: -1 2 -8 0
    out[4] = ldexp(x[1], powers); // out out: -10 0.6875 -8 512
    let parts = frexp(x[1].x);
    out[5] = vec4f(parts.fract, f32(parts.exp), modf(x[1].y).whole, 0.0); // out out: -0.625 1 2 0
}

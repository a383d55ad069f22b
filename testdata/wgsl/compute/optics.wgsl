// Rays at a surface. Total reflection refracts to zero.
// set tolerance: 1e-5

// in x: 0.6 -0.8 0 0 0 1 0 0 0.5 2 0 0
@group(0) @binding(0) var<storage> x: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4f>;

@compute @workgroup_size(1)
fn main() {
    out[0] = reflect(x[0], x[1]); // out out: 0.6 0.8 0 0
    out[1] = refract(x[0], x[1], x[2].x); // out out: 0.3 -0.9539392 0 0
    out[2] = refract(x[0], x[1], x[2].y); // out out: 0 0 0 0
    out[3] = faceForward(x[2], x[0], x[1]); // out out: 0.5 2 0 0
    out[4] = faceForward(x[2], x[1], x[1]); // out out: -0.5 -2 0 0
}

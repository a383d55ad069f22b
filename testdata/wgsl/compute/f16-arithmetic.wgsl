// Arithmetic and functions on halves.
// set tolerance: 4e-3

enable f16;
// in x: 1.5 -2.25 0.25 4 2 0.5 9 3
@group(0) @binding(0) var<storage> x: array<vec4h>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4h>;

@compute @workgroup_size(1)
fn main() {
    out[0] = x[0] * x[1] + x[0]; // out out: 4.5 -3.375 2.5 16
    out[1] = x[0] / x[1]; // out out: 0.75 -4.5 0.027777778 1.3333333
    out[2] = floor(x[0]) + abs(x[0]); // out out: 2.5 -0.75 0.25 8
    out[3] = sqrt(x[1]); // out out: 1.4142136 0.70710678 3 1.7320508
    out[4] = sin(x[0]); // out out: 0.99749499 -0.7780732 0.24740396 -0.7568025
    out[5] = exp(x[0]); // out out: 4.4816891 0.10539922 1.2840254 54.59815
    out[6] = clamp(x[0], vec4(0.5h), x[1]); // out out: 1.5 0.5 0.5 3
    out[7] = vec4(dot(x[0], x[1]), length(x[1].xy), sign(x[0].y), mix(x[1].x, x[1].w, x[0].z));
    // out out: 16.125 2.0615528 -1 2.25
}

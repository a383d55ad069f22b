// Blends of floats.
// set tolerance: 1e-6

// in x: 0 1 -2 4 8 3 2 5 0.25 2 0.5 7
@group(0) @binding(0) var<storage> x: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4f>;

@compute @workgroup_size(1)
fn main() {
    out[0] = mix(x[0], x[1], x[2]); // out out: 2 5 0 11
    out[1] = mix(x[0], x[1], x[2].x); // out out: 2 1.5 -1 4.25
    out[2] = fma(x[0], x[1], x[2]); // out out: 0.25 5 -3.5 27
    out[3] = smoothstep(x[0], x[1], x[2]); // out out: 0.0028686523 0.5 0.68359375 1
}

// Signs, bounds and steps of floats.

// in x: -2 0 0.25 3 1 -1 0.25 2
@group(0) @binding(0) var<storage> x: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4f>;

@compute @workgroup_size(1)
fn main() {
    out[0] = abs(x[0]); // out out: 2 0 0.25 3
    out[1] = sign(x[0]); // out out: -1 0 1 1
    out[2] = min(x[0], x[1]); // out out: -2 -1 0.25 2
    out[3] = max(x[0], x[1]); // out out: 1 0 0.25 3
    out[4] = clamp(x[0], x[1].yyyy, x[1].wwww); // out out: -1 0 0.25 2
    out[5] = saturate(x[0]); // out out: 0 0 0.25 1
    out[6] = step(x[1], x[0]); // out out: 0 1 1 1
}

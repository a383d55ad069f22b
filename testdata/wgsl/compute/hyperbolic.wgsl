// The hyperbolic functions and their inverses.
// set tolerance: 1e-4

// in x: 0 0.5 -0.75 0.9 1 1.5 4 100
@group(0) @binding(0) var<storage> x: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4f>;

@compute @workgroup_size(1)
fn main() {
    out[0] = sinh(x[0]); // out out: 0 0.52109531 -0.82231673 1.0265167
    out[1] = cosh(x[0]); // out out: 1 1.127626 1.2946833 1.4330864
    out[2] = tanh(x[0]); // out out: 0 0.46211716 -0.63514895 0.71629787
    out[3] = asinh(x[0]); // out out: 0 0.48121183 -0.69314718 0.80886694
    out[4] = acosh(x[1]); // out out: 0 0.96242365 2.0634371 5.2982924
    out[5] = atanh(x[0]); // out out: 0 0.54930614 -0.97295507 1.4722195
}

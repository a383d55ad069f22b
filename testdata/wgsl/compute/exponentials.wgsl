// Powers, logarithms and roots.
// set tolerance: 1e-5

// in x: 0 0.5 -2 3 1 0.25 9 1000
@group(0) @binding(0) var<storage> x: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4f>;

@compute @workgroup_size(1)
fn main() {
    out[0] = exp(x[0]); // out out: 1 1.6487213 0.13533528 20.085537
    out[1] = exp2(x[0]); // out out: 1 1.4142136 0.25 8
    out[2] = log(x[1]); // out out: 0 -1.3862944 2.1972246 6.9077553
    out[3] = log2(x[1]); // out out: 0 -2 3.169925 9.9657843
    out[4] = pow(x[1], x[0]); // out out: 1 0.5 0.012345679 1e+09
    out[5] = pow(x[1], vec4f(2.0, 0.5, 1.0, 0.0)); // out out: 1 0.5 9 1
    out[6] = sqrt(x[1]); // out out: 1 0.5 3 31.622777
    out[7] = inverseSqrt(x[1]); // out out: 1 2 0.33333333 0.031622777
}

// Each way to round an f64, with the fraction's bits in either word.
// set unlike-hlsl: DXC goes through float
// set groups: 18

enable wgpu_f64;
@group(0) @binding(0) var<storage> x: array<f64>;
@group(0) @binding(2) var<storage, read_write> out: array<array<f64, 5>>;

@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) id: vec3u) {
    let v = x[id.x];
    out[id.x] = array(floor(v), ceil(v), trunc(v), round(v), fract(v));
}

// in x: 2.5
// out out: 2.0 3.0 2.0 2.0 0.5
// in x: -2.5
// out out: -3.0 -2.0 -2.0 -2.0 0.5
// in x: 3.5
// out out: 3.0 4.0 3.0 4.0 0.5
// in x: -0.25
// out out: -1.0 -0.0 -0.0 -0.0 0.75
// in x: 0.5
// out out: 0.0 1.0 0.0 0.0 0.5
// in x: 0.49999999999999994
// out out: 0.0 1.0 0.0 0.0 0.49999999999999994
// in x: 1.0
// out out: 1.0 1.0 1.0 1.0 0.0
// in x: -1.5
// out out: -2.0 -1.0 -1.0 -2.0 0.5
// in x: 1048576.5
// out out: 1048576.0 1048577.0 1048576.0 1048576.0 0.5
// in x: 2097153.5
// out out: 2097153.0 2097154.0 2097153.0 2097154.0 0.5
// in x: -4194304.75
// out out: -4194305.0 -4194304.0 -4194304.0 -4194305.0 0.25
// in x: 4000000000.25
// out out: 4000000000.0 4000000001.0 4000000000.0 4000000000.0 0.25
// in x: 2251799813685248.5
// out out: 2251799813685248.0 2251799813685249.0 2251799813685248.0 2251799813685248.0 0.5
// in x: 4503599627370495.5
// out out: 4503599627370495.0 4503599627370496.0 4503599627370495.0 4503599627370496.0 0.5
// in x: 4503599627370497.0
// out out: 4503599627370497.0 4503599627370497.0 4503599627370497.0 4503599627370497.0 0.0
// in x: -1e+300
// out out: -1e+300 -1e+300 -1e+300 -1e+300 0.0
// in x: 1e-300
// out out: 0.0 1.0 0.0 0.0 1e-300
// in x: -7.0
// out out: -7.0 -7.0 -7.0 -7.0 0.0

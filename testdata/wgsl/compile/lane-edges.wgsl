// What naga allows across lanes, and DXIL has no op for as it stands.

enable wgpu_f64;

@fragment
fn main(@location(0) x: vec2f) -> @location(0) vec2f {
    let wide = vec2<f64>(x) * vec2<f64>(x);
    return vec2f(dpdx(wide) + fwidthFine(wide)) + quadBroadcast(x, 4u);
}

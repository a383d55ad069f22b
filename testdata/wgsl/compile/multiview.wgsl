// The view's index, in both stages.

@group(0) @binding(0) var<uniform> views: array<mat4x4f, 2>;

@vertex
fn vertex(@location(0) position: vec4f, @builtin(view_index) view: u32) -> @builtin(position) vec4f {
    return views[view] * position;
}

@fragment
fn fragment(@builtin(view_index) view: u32) -> @location(0) vec4f {
    return vec4(f32(view));
}

// One thread's value reaches all, through workgroup memory and through a buffer.

// in x: 3 40
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
struct Job { count: u32, step: vec2u }
var<workgroup> job: Job;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) id: u32) {
    if id == 2u { job = Job(x[0], vec2(0u, x[1])); }
    let own = workgroupUniformLoad(&job);
    out[id] = own.count + own.step.y * id;
    storageBarrier();
    let other = out[3u - id];
    storageBarrier();
    out[id] = other; // out out: 123 83 43 3
}

// Each entry point needs one optional feature of Direct3D 12, and a buffer at u0. None is ever run.
enable f16, wgpu_f64;

@group(0) @binding(0) var<storage, read_write> word: u32;
@group(0) @binding(0) var<storage, read_write> half: f16;
@group(0) @binding(0) var<storage, read_write> double: f64;
@group(0) @binding(0) var<storage, read_write> long: u64;
@group(0) @binding(0) var<storage, read_write> counter: atomic<u64>;
var<workgroup> shared_counter: atomic<u64>;

@compute @workgroup_size(1) fn base() { word += 1; }
@compute @workgroup_size(1) fn native16() { half *= half; }
@compute @workgroup_size(1) fn float64() { double = 3 / double; }
@compute @workgroup_size(1) fn int64() { long *= long; }
@compute @workgroup_size(2) fn atomic64() { atomicAdd(&counter, atomicAdd(&shared_counter, 1)); }
@compute @workgroup_size(2) fn waves() { word = subgroupAdd(word); }

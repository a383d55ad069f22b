// Scopes, semantics and atomic loads and stores under Vulkan's memory model.

#version 460
#extension GL_KHR_memory_scope_semantics : require

#pragma use_vulkan_memory_model
// in A: u32 0..99*16
layout(binding = 0) readonly buffer A { uint a[]; };
// in s: u32 0*33
layout(binding = 2) workgroupcoherent buffer S { uint count; uint flags[16]; uint data[16]; } s;
layout(binding = 1) buffer R { uvec2 r[]; };
shared uint group[16];

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    s.data[i] = a[i];
    atomicStore(s.flags[i], i + 1, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
    atomicStore(group[i], a[i], gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsRelease);
    atomicAdd(s.count, 2u, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer | gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
    uint other = atomicLoad(s.flags[15 - i], gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsAcquire) - 1;
    r[i] = uvec2(s.data[other], atomicLoad(group[other], gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsAcquire));
}

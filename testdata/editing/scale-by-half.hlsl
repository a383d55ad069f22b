// args: -T cs_6_6
// args[source-hash]: -T cs_6_0 -DRS -Zi -Zss -Qembed_debug
// args[slim]: -T cs_6_0 -Zs -Zss
Buffer<float> source : register(t1);
RWBuffer<float> target : register(u0);
#ifdef RS
[RootSignature("DescriptorTable(SRV(t1), UAV(u0))")]
#endif
[numthreads(1, 1, 1)] void main() { target[0] = source[0] * 0.5; }

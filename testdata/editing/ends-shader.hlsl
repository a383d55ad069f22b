// args: -T lib_6_3
// args[source-hash]: -T lib_6_6 -Zi -Zss -Qembed_debug
struct P { float x; };
[shader("anyhit")] void ignore(inout P p, BuiltInTriangleIntersectionAttributes a) { p.x = 1; IgnoreHit(); }
[shader("anyhit")] void accept(inout P p, BuiltInTriangleIntersectionAttributes a) { AcceptHitAndEndSearch(); }
RaytracingPipelineConfig config = { 1 };

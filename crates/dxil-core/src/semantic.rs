//! What a signature element means, and how it is interpolated.

crate::wire_enum! {
    /// The system value that a signature element carries, or `ARBITRARY` for the author's own.
    pub struct SemanticKind(u32) {
        ARBITRARY = 0 => "Arbitrary",
        VERTEX_ID = 1 => "VertexID",
        INSTANCE_ID = 2 => "InstanceID",
        POSITION = 3 => "Position",
        RENDER_TARGET_ARRAY_INDEX = 4 => "RenderTargetArrayIndex",
        VIEWPORT_ARRAY_INDEX = 5 => "ViewPortArrayIndex",
        CLIP_DISTANCE = 6 => "ClipDistance",
        CULL_DISTANCE = 7 => "CullDistance",
        OUTPUT_CONTROL_POINT_ID = 8 => "OutputControlPointID",
        DOMAIN_LOCATION = 9 => "DomainLocation",
        PRIMITIVE_ID = 10 => "PrimitiveID",
        GS_INSTANCE_ID = 11 => "GSInstanceID",
        SAMPLE_INDEX = 12 => "SampleIndex",
        IS_FRONT_FACE = 13 => "IsFrontFace",
        COVERAGE = 14 => "Coverage",
        INNER_COVERAGE = 15 => "InnerCoverage",
        TARGET = 16 => "Target",
        DEPTH = 17 => "Depth",
        DEPTH_LESS_EQUAL = 18 => "DepthLessEqual",
        DEPTH_GREATER_EQUAL = 19 => "DepthGreaterEqual",
        STENCIL_REF = 20 => "StencilRef",
        DISPATCH_THREAD_ID = 21 => "DispatchThreadID",
        GROUP_ID = 22 => "GroupID",
        GROUP_INDEX = 23 => "GroupIndex",
        GROUP_THREAD_ID = 24 => "GroupThreadID",
        TESS_FACTOR = 25 => "TessFactor",
        INSIDE_TESS_FACTOR = 26 => "InsideTessFactor",
        VIEW_ID = 27 => "ViewID",
        BARYCENTRICS = 28 => "Barycentrics",
        SHADING_RATE = 29 => "ShadingRate",
        CULL_PRIMITIVE = 30 => "CullPrimitive",
        START_VERTEX_LOCATION = 31 => "StartVertexLocation",
        START_INSTANCE_LOCATION = 32 => "StartInstanceLocation",
        INVALID = 33 => "Invalid",
    }
}

crate::wire_enum! {
    /// How the rasterizer fills in a value between vertices.
    pub struct InterpolationMode(u32) {
        UNDEFINED = 0 => "Undefined",
        CONSTANT = 1 => "Constant",
        LINEAR = 2 => "Linear",
        LINEAR_CENTROID = 3 => "LinearCentroid",
        LINEAR_NOPERSPECTIVE = 4 => "LinearNoperspective",
        LINEAR_NOPERSPECTIVE_CENTROID = 5 => "LinearNoperspectiveCentroid",
        LINEAR_SAMPLE = 6 => "LinearSample",
        LINEAR_NOPERSPECTIVE_SAMPLE = 7 => "LinearNoperspectiveSample",
        INVALID = 8 => "Invalid",
    }
}

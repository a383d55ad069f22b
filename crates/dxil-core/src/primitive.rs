//! The primitives that tessellation, geometry and mesh shaders take and make.

crate::wire_enum! {
    /// The shape of the patch that is tessellated.
    pub struct TessellatorDomain(u32) {
        UNDEFINED = 0 => "Undefined",
        ISOLINE = 1 => "IsoLine",
        TRI = 2 => "Tri",
        QUAD = 3 => "Quad",
    }
}

crate::wire_enum! {
    /// How the tessellator divides an edge.
    pub struct TessellatorPartitioning(u32) {
        UNDEFINED = 0 => "Undefined",
        INTEGER = 1 => "Integer",
        POW2 = 2 => "Pow2",
        FRACTIONAL_ODD = 3 => "FractionalOdd",
        FRACTIONAL_EVEN = 4 => "FractionalEven",
    }
}

crate::wire_enum! {
    /// What the tessellator emits.
    pub struct TessellatorOutputPrimitive(u32) {
        UNDEFINED = 0 => "Undefined",
        POINT = 1 => "Point",
        LINE = 2 => "Line",
        TRIANGLE_CW = 3 => "TriangleCW",
        TRIANGLE_CCW = 4 => "TriangleCCW",
    }
}

crate::wire_enum! {
    /// What a geometry shader reads. Patches have no constants: see [`patch`](Self::patch).
    pub struct InputPrimitive(u32) {
        UNDEFINED = 0 => "Undefined",
        POINT = 1 => "Point",
        LINE = 2 => "Line",
        TRIANGLE = 3 => "Triangle",
        LINE_WITH_ADJACENCY = 6 => "LineWithAdjacency",
        TRIANGLE_WITH_ADJACENCY = 7 => "TriangleWithAdjacency",
    }
}

impl InputPrimitive {
    /// The number of a patch is this plus its count of control points.
    const PATCH_BASE: u32 = 7;

    /// A patch of 1 to 32 control points, or `None` for another count.
    pub const fn patch(control_points: u32) -> Option<Self> {
        match control_points {
            1..=32 => Some(Self(Self::PATCH_BASE + control_points)),
            _ => None,
        }
    }

    /// The inverse of [`patch`](Self::patch).
    pub const fn control_points(self) -> Option<u32> {
        match self.0.saturating_sub(Self::PATCH_BASE) {
            count @ 1..=32 => Some(count),
            _ => None,
        }
    }
}

crate::wire_enum! {
    /// What a geometry shader emits.
    pub struct PrimitiveTopology(u32) {
        UNDEFINED = 0 => "Undefined",
        POINT_LIST = 1 => "PointList",
        LINE_LIST = 2 => "LineList",
        LINE_STRIP = 3 => "LineStrip",
        TRIANGLE_LIST = 4 => "TriangleList",
        TRIANGLE_STRIP = 5 => "TriangleStrip",
    }
}

crate::wire_enum! {
    /// What a mesh shader emits.
    pub struct MeshOutputTopology(u32) {
        UNDEFINED = 0 => "Undefined",
        LINE = 1 => "Line",
        TRIANGLE = 2 => "Triangle",
    }
}

//! How each system value is interpreted at each signature point, as in the table of DXC's `DxilSigPoint.inl`.

use dxil_core::{SemanticKind, ShaderKind};

/// One of the three signatures of an entry point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(clippy::exhaustive_enums, reason = "an entry point's record has room for no more")]
pub enum SignatureKind {
    /// What the stage reads for each vertex, control point or pixel.
    Input,
    /// What it writes for each.
    Output,
    /// The patch constants of a hull or domain shader, or what a mesh shader writes for each primitive.
    PatchOrPrimitive,
}

impl SignatureKind {
    /// The three, in the order of the metadata.
    pub const ALL: [Self; 3] = [Self::Input, Self::Output, Self::PatchOrPrimitive];
}

dxil_core::wire_enum! {
    /// A signature point: a place where values enter or leave a stage.
    pub(crate) struct SignaturePoint(u32) {
        VERTEX_IN = 0 => "VSIn",
        VERTEX_OUT = 1 => "VSOut",
        PATCH_FUNCTION_IN = 2 => "PCIn",
        HULL_IN = 3 => "HSIn",
        HULL_POINT_IN = 4 => "HSCPIn",
        HULL_POINT_OUT = 5 => "HSCPOut",
        PATCH_OUT = 6 => "PCOut",
        PATCH_IN = 7 => "DSIn",
        DOMAIN_POINT_IN = 8 => "DSCPIn",
        DOMAIN_OUT = 9 => "DSOut",
        GEOMETRY_VERTEX_IN = 10 => "GSVIn",
        GEOMETRY_IN = 11 => "GSIn",
        GEOMETRY_OUT = 12 => "GSOut",
        PIXEL_IN = 13 => "PSIn",
        PIXEL_OUT = 14 => "PSOut",
        COMPUTE_IN = 15 => "CSIn",
        MESH_IN = 16 => "MSIn",
        MESH_VERTEX_OUT = 17 => "MSOut",
        MESH_PRIMITIVE_OUT = 18 => "MSPOut",
        AMPLIFICATION_IN = 19 => "ASIn",
    }
}

/// How a semantic is treated at a point of the pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Interpretation {
    /// It is not allowed there.
    Unavailable,
    /// As an arbitrary semantic, whatever its name.
    Arbitrary,
    /// A system value that is packed after the arbitrary semantics of its row.
    SystemValue,
    /// A value that the system generates, packed last in its row.
    SystemGenerated,
    /// A clip or cull distance: all of them share two rows.
    ClipCull,
    /// A tessellation factor.
    TessFactor,
    /// A render target, whose row is its index.
    Target,
    /// An element with no row.
    NotPacked,
    /// An element with no row, which is read through an op of its own.
    Shadow,
    /// No element: it is read through an op of its own.
    NotInSignature,
}

impl Interpretation {
    /// Whether such an element has a row and a column.
    pub fn is_packed(self) -> bool {
        !matches!(self, Self::Unavailable | Self::NotPacked | Self::Shadow | Self::NotInSignature)
    }
}

const POINTS: usize = SignaturePoint::KNOWN.len();

/// Each semantic in the order of [`SemanticKind`]: its name, and a letter for each point in the order of
/// [`SignaturePoint`]. The letters are those of [`from_letter`].
#[rustfmt::skip]
const SEMANTICS: [(&str, &[u8; POINTS]); 33] = [
    //                              vvhhhhhdddgggppcmmma
    ("",                          b"aa..aaaaaaa.aa...aa."),
    ("SV_VertexID",               b"s..................."),
    ("SV_InstanceID",             b"sa..aa..aaa.aa......"),
    ("SV_Position",               b"as..ssaasss.ss...s.."),
    ("SV_RenderTargetArrayIndex", b"as..ssaasss.ss....s."),
    ("SV_ViewportArrayIndex",     b"as..ssaasss.ss....s."),
    ("SV_ClipDistance",           b"ac..ccaaccc.cc...c.."),
    ("SV_CullDistance",           b"ac..ccaaccc.cc...c.."),
    ("SV_OutputControlPointID",   b"...o................"),
    ("SV_DomainLocation",         b".......o............"),
    ("SV_PrimitiveID",            b"..oo...o...hgg....s."),
    ("SV_GSInstanceID",           b"...........o........"),
    ("SV_SampleIndex",            b".............h......"),
    ("SV_IsFrontFace",            b"............gg......"),
    ("SV_Coverage",               b".............on....."),
    ("SV_InnerCoverage",          b".............o......"),
    ("SV_Target",                 b"..............r....."),
    ("SV_Depth",                  b"..............n....."),
    ("SV_DepthLessEqual",         b"..............n....."),
    ("SV_DepthGreaterEqual",      b"..............n....."),
    ("SV_StencilRef",             b"..............n....."),
    ("SV_DispatchThreadID",       b"...............oo..o"),
    ("SV_GroupID",                b"...............oo..o"),
    ("SV_GroupIndex",             b"...............oo..o"),
    ("SV_GroupThreadID",          b"...............oo..o"),
    ("SV_TessFactor",             b"......tt............"),
    ("SV_InsideTessFactor",       b"......tt............"),
    ("SV_ViewID",                 b"o.oo...o...o.o..o..."),
    ("SV_Barycentrics",           b".............n......"),
    ("SV_ShadingRate",            b".s..ss..sss.ss....s."),
    ("SV_CullPrimitive",          b".............o....n."),
    ("SV_StartVertexLocation",    b"o..................."),
    ("SV_StartInstanceLocation",  b"o..................."),
];

fn from_letter(letter: u8) -> Interpretation {
    match letter {
        b'a' => Interpretation::Arbitrary,
        b's' => Interpretation::SystemValue,
        b'g' => Interpretation::SystemGenerated,
        b'c' => Interpretation::ClipCull,
        b't' => Interpretation::TessFactor,
        b'r' => Interpretation::Target,
        b'n' => Interpretation::NotPacked,
        b'h' => Interpretation::Shadow,
        b'o' => Interpretation::NotInSignature,
        _ => Interpretation::Unavailable,
    }
}

/// The point of each of a stage's signatures, in the order of [`SignatureKind`].
const STAGES: [(ShaderKind, &[SignaturePoint]); 8] = {
    use SignaturePoint as P;
    [
        (ShaderKind::VERTEX, &[P::VERTEX_IN, P::VERTEX_OUT]),
        (ShaderKind::HULL, &[P::HULL_POINT_IN, P::HULL_POINT_OUT, P::PATCH_OUT]),
        (ShaderKind::DOMAIN, &[P::DOMAIN_POINT_IN, P::DOMAIN_OUT, P::PATCH_IN]),
        (ShaderKind::GEOMETRY, &[P::GEOMETRY_VERTEX_IN, P::GEOMETRY_OUT]),
        (ShaderKind::PIXEL, &[P::PIXEL_IN, P::PIXEL_OUT]),
        (ShaderKind::COMPUTE, &[P::COMPUTE_IN]),
        (ShaderKind::MESH, &[P::MESH_IN, P::MESH_VERTEX_OUT, P::MESH_PRIMITIVE_OUT]),
        (ShaderKind::AMPLIFICATION, &[P::AMPLIFICATION_IN]),
    ]
};

impl SignaturePoint {
    /// The point of one of a stage's signatures, or `None` if the stage has no such signature.
    pub(crate) fn of(stage: ShaderKind, kind: SignatureKind) -> Option<Self> {
        let (_, points) = STAGES.iter().find(|(known, _)| *known == stage)?;
        points.get(kind as usize).copied()
    }

    /// How `kind` is treated here, in a shader model that has it.
    pub(crate) fn interpretation(self, kind: SemanticKind) -> Interpretation {
        let row = SEMANTICS.get(kind.raw() as usize);
        let letter = row.and_then(|(_, letters)| letters.get(self.raw() as usize));
        letter.map_or(Interpretation::Unavailable, |&letter| from_letter(letter))
    }

    /// The point whose rules apply to `kind` in this point's signature. The input signature of a hull or
    /// geometry shader also stands for its per-patch or per-primitive inputs.
    pub(crate) fn resolved_for(self, kind: SemanticKind) -> Self {
        let uniform = match self {
            Self::HULL_POINT_IN => Self::HULL_IN,
            Self::GEOMETRY_VERTEX_IN => Self::GEOMETRY_IN,
            _ => return self,
        };
        if uniform.interpretation(kind) == Interpretation::Unavailable { self } else { uniform }
    }

    /// Whether values at this point flow into the stage.
    pub(crate) fn is_input(self) -> bool {
        !matches!(
            self,
            Self::VERTEX_OUT
                | Self::HULL_POINT_OUT
                | Self::PATCH_OUT
                | Self::DOMAIN_OUT
                | Self::GEOMETRY_OUT
                | Self::PIXEL_OUT
                | Self::MESH_VERTEX_OUT
                | Self::MESH_PRIMITIVE_OUT
        )
    }

    /// Whether elements at this point have an interpolation mode.
    pub(crate) fn is_interpolated(self) -> bool {
        self.interpretation(SemanticKind::ARBITRARY) == Interpretation::Arbitrary
            && !matches!(self, Self::VERTEX_IN | Self::PATCH_OUT | Self::PATCH_IN)
    }
}

/// The system value that a name without its index stands for, in any case. It is `ARBITRARY` if the name does
/// not start with `SV_`, and `INVALID` if it does and is unknown.
pub(crate) fn semantic_kind(name: &str) -> SemanticKind {
    if !name.get(..3).is_some_and(|prefix| prefix.eq_ignore_ascii_case("SV_")) {
        return SemanticKind::ARBITRARY;
    }
    let position = SEMANTICS.iter().position(|(known, _)| known.eq_ignore_ascii_case(name));
    position.map_or(SemanticKind::INVALID, |position| SemanticKind::from_raw(position as u32))
}

/// The name of a system value in HLSL, such as `SV_Position`.
pub fn semantic_name(kind: SemanticKind) -> Option<&'static str> {
    SEMANTICS.get(kind.raw() as usize).map(|(name, _)| *name).filter(|name| !name.is_empty())
}

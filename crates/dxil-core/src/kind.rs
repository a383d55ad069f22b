//! Shader stages.

crate::wire_enum! {
    /// A pipeline stage, or a library of them.
    pub struct ShaderKind(u32) {
        PIXEL = 0 => "pixel",
        VERTEX = 1 => "vertex",
        GEOMETRY = 2 => "geometry",
        HULL = 3 => "hull",
        DOMAIN = 4 => "domain",
        COMPUTE = 5 => "compute",
        LIBRARY = 6 => "library",
        RAY_GENERATION = 7 => "raygeneration",
        INTERSECTION = 8 => "intersection",
        ANY_HIT = 9 => "anyhit",
        CLOSEST_HIT = 10 => "closesthit",
        MISS = 11 => "miss",
        CALLABLE = 12 => "callable",
        MESH = 13 => "mesh",
        AMPLIFICATION = 14 => "amplification",
        NODE = 15 => "node",
    }
}

const PROFILES: [(ShaderKind, &str); 9] = [
    (ShaderKind::PIXEL, "ps"),
    (ShaderKind::VERTEX, "vs"),
    (ShaderKind::GEOMETRY, "gs"),
    (ShaderKind::HULL, "hs"),
    (ShaderKind::DOMAIN, "ds"),
    (ShaderKind::COMPUTE, "cs"),
    (ShaderKind::LIBRARY, "lib"),
    (ShaderKind::MESH, "ms"),
    (ShaderKind::AMPLIFICATION, "as"),
];

impl ShaderKind {
    /// The start of the target profile (`cs` in `cs_6_0`), or `None` for a stage that only a library can hold.
    pub fn profile_prefix(self) -> Option<&'static str> {
        PROFILES.iter().find(|(kind, _)| *kind == self).map(|(_, prefix)| *prefix)
    }

    /// The target profile, as DXC spells it: `cs_6_0`, `lib_6_x`.
    pub fn profile(self, model: crate::ShaderModel) -> Option<String> {
        Some(format!("{}_{}", self.profile_prefix()?, model.to_string().replace('.', "_")))
    }

    /// The inverse of [`profile_prefix`](Self::profile_prefix).
    pub fn from_profile_prefix(prefix: &str) -> Option<Self> {
        PROFILES.iter().find(|(_, known)| *known == prefix).map(|(kind, _)| *kind)
    }

    /// Whether this is one of the six ray tracing stages.
    pub const fn is_ray_tracing(self) -> bool {
        Self::RAY_GENERATION.0 <= self.0 && self.0 <= Self::CALLABLE.0
    }
}

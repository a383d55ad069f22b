//! The tables that a listing draws from a container's parts: features, signatures and names.

use dxil_container::signature::{Row, Signature, SystemValue};
use dxil_container::{Container, Error};
use dxil_core::{Escaped, FeatureFlags};

use super::header::HASH_LABEL;
use super::out::{Columns, Out, Padded, components, named};

/// By bit.
const REQUIRED_FEATURES: [&str; 33] = [
    "Double-precision floating point",
    "Raw and Structured buffers",
    "UAVs at every shader stage",
    "64 UAV slots",
    "Minimum-precision data types",
    "Double-precision extensions for 11.1",
    "Shader extensions for 11.1",
    "Comparison filtering for feature level 9",
    "Tiled resources",
    "PS Output Stencil Ref",
    "PS Inner Coverage",
    "Typed UAV Load Additional Formats",
    "Raster Ordered UAVs",
    "SV_RenderTargetArrayIndex or SV_ViewportArrayIndex from any shader feeding rasterizer",
    "Wave level operations",
    "64-Bit integer",
    "View Instancing",
    "Barycentrics",
    "Use native low precision",
    "Shading Rate",
    "Raytracing tier 1.1 features",
    "Sampler feedback",
    "64-bit Atomics on Typed Resources",
    "64-bit Atomics on Group Shared",
    "Derivatives in mesh and amplification shaders",
    "Resource descriptor heap indexing",
    "Sampler descriptor heap indexing",
    "Wave Matrix",
    "64-bit Atomics on Heap Resources",
    "Advanced Texture Ops",
    "Writeable MSAA Textures",
    "SampleCmp with gradient or bias",
    "Extended command info",
];

/// By bit, from that of [`FeatureFlags::USES_DERIVATIVES`].
const OPTIONAL_FEATURES: [&str; 2] =
    ["Function uses derivatives", "Function requires visible group"];

const SYSTEM_VALUES: &[(SystemValue, &str)] = &[
    (SystemValue::POSITION, "POS"),
    (SystemValue::CLIP_DISTANCE, "CLIPDST"),
    (SystemValue::CULL_DISTANCE, "CULLDST"),
    (SystemValue::RENDER_TARGET_ARRAY_INDEX, "RTINDEX"),
    (SystemValue::VIEWPORT_ARRAY_INDEX, "VPINDEX"),
    (SystemValue::VERTEX_ID, "VERTID"),
    (SystemValue::PRIMITIVE_ID, "PRIMID"),
    (SystemValue::INSTANCE_ID, "INSTID"),
    (SystemValue::IS_FRONT_FACE, "FFACE"),
    (SystemValue::SAMPLE_INDEX, "SAMPLE"),
    (SystemValue::QUAD_EDGE_TESS_FACTOR, "QUADEDGE"),
    (SystemValue::QUAD_INSIDE_TESS_FACTOR, "QUADINT"),
    (SystemValue::TRI_EDGE_TESS_FACTOR, "TRIEDGE"),
    (SystemValue::TRI_INSIDE_TESS_FACTOR, "TRIINT"),
    (SystemValue::LINE_DETAIL_TESS_FACTOR, "LINEDET"),
    (SystemValue::LINE_DENSITY_TESS_FACTOR, "LINEDEN"),
    (SystemValue::BARYCENTRICS, "BARYCEN"),
    (SystemValue::SHADING_RATE, "SHDINGRATE"),
    (SystemValue::CULL_PRIMITIVE, "CULLPRIM"),
    (SystemValue::TARGET, "TARGET"),
    (SystemValue::DEPTH, "DEPTH"),
    (SystemValue::COVERAGE, "COVERAGE"),
    (SystemValue::DEPTH_GREATER_EQUAL, "DEPTHGE"),
    (SystemValue::DEPTH_LESS_EQUAL, "DEPTHLE"),
    (SystemValue::STENCIL_REF, "STENCILREF"),
    (SystemValue::INNER_COVERAGE, "INNERCOV"),
];

/// By register type.
const FORMATS: [&str; 10] =
    ["unknown", "uint", "int", "float", "uint16", "int16", "fp16", "uint64", "int64", "double"];

/// What stands for the register of a semantic that has none.
const SPECIAL_REGISTERS: [(&str, &str); 5] = [
    ("SV_Depth", "oDepth"),
    ("SV_DepthGreaterEqual", "oDepthGE"),
    ("SV_DepthLessEqual", "oDepthLE"),
    ("SV_Coverage", "oMask"),
    ("SV_StencilRef", "    oStencilRef"),
];

pub(super) fn write(out: &mut Out, container: &Container<'_>) {
    if let Some(flags) = out.or_note(container.features()).flatten() {
        features(out, flags);
    }
    signature(out, "Input", container.input_signature(), true);
    signature(out, "Output", container.output_signature(), false);
    signature(out, "Patch Constant", container.patch_or_primitive_signature(), false);
    if let Some(name) =
        out.or_note(container.debug_name()).flatten().filter(|name| !name.as_str().is_empty())
    {
        comment!(out, " shader debug name: {}", Escaped(name.as_str()));
    }
    if let Some(hash) = out.or_note(container.shader_hash()).flatten() {
        let source = if hash.includes_source() { " (includes source)" } else { "" };
        comment!(out, " {HASH_LABEL} {}{source}", hash.digest());
    }
}

fn features(out: &mut Out, flags: FeatureFlags) {
    if flags.is_empty() {
        return;
    }
    out.blank();
    let optional = flags.bits() >> FeatureFlags::USES_DERIVATIVES.bits().trailing_zeros();
    for (title, names, bits) in [
        ("requires additional functionality", &REQUIRED_FEATURES[..], flags.bits()),
        ("has optional feature flags set", &OPTIONAL_FEATURES, optional),
    ] {
        if bits != 0 {
            comment!(out, " Note: shader {title}:");
            for (bit, name) in names.iter().enumerate() {
                if bits >> bit & 1 != 0 {
                    comment!(out, "       {name}");
                }
            }
            out.blank();
        }
    }
}

fn signature(out: &mut Out, title: &str, part: Result<Option<Signature>, Error>, is_input: bool) {
    let Some(signature) = out.or_note(part).flatten() else { return };
    out.title(format_args!("{title} signature:"));
    comment!(out, " Name                 Index   Mask Register SysValue  Format   Used");
    comment!(out, " -------------------- ----- ------ -------- -------- ------- ------");
    if signature.rows().next().is_none() {
        return comment!(out, " no parameters");
    }
    let has_streams = signature.rows().any(|(_, row)| row.stream != 0);
    for (name, row) in signature.rows() {
        let Row { stream, index, register, register_type, .. } = row;
        let accessed = if is_input { row.access_mask } else { !row.access_mask };
        let is_used = if accessed == 0 { "NO" } else { "YES" };
        let (mask, register, used) = match register {
            u32::MAX => ("N/A", special_register(name, row).to_owned(), is_used),
            _ => (components(row.mask), register.to_string(), components(accessed)),
        };
        let (stream, width) =
            if has_streams { (format!("m{stream}:"), 17) } else { (String::new(), 20) };
        let name = Padded(name, width);
        let value = named(SYSTEM_VALUES, row.system_value).unwrap_or("NONE");
        let format = FORMATS.get(register_type.raw() as usize).unwrap_or(&FORMATS[0]);
        let cells = [(mask, 7), (&register, 9), (value, 9), (format, 8), (used, 7)];
        comment!(out, " {stream}{name} {index:5}{}", Columns(&cells));
    }
    out.blank();
}

fn special_register(name: &str, row: Row) -> &'static str {
    match SPECIAL_REGISTERS.iter().find(|(semantic, _)| semantic.eq_ignore_ascii_case(name)) {
        Some((_, register)) => register,
        None if row.system_value == SystemValue::PRIMITIVE_ID => "primID",
        None => "special",
    }
}

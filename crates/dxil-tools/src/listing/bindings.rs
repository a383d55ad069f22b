//! The listing's table of resources.

use dxil_core::{ResourceClass, ResourceKind};
use dxil_resources::{ResourceInfo, ResourceTable};

use super::out::{Columns, Out, Padded, spelling};

/// In the order of the table: each class, its name, and what comes before its ids and its registers.
const CLASSES: [(ResourceClass, &str, &str, &str); 4] = [
    (ResourceClass::CBUFFER, "cbuffer", "CB", "cb"),
    (ResourceClass::SAMPLER, "sampler", "S", "s"),
    (ResourceClass::SRV, "texture", "T", "t"),
    (ResourceClass::UAV, "UAV", "U", "u"),
];

/// By component type.
#[rustfmt::skip]
const FORMATS: [&str; 19] = [
    "invalid", "i1", "i16", "u16", "i32", "u32", "i64", "u64", "f16", "f32", "f64",
    "snorm_f16", "unorm_f16", "snorm_f32", "unorm_f32", "snorm_f64", "unorm_f64", "p32i8", "p32u8",
];

/// By resource kind.
#[rustfmt::skip]
const DIMENSIONS: [&str; 19] = [
    "invalid", "1d", "2d", "2dMS", "3d", "cube", "1darray", "2darray", "2darrayMS", "cubearray",
    "buf", "rawbuf", "structbuf", "cbuffer", "sampler", "tbuffer", "ras", "fbtex2d", "fbtex2darray",
];

pub(super) fn write(out: &mut Out, resources: &ResourceTable) {
    out.title("Resource Bindings:");
    comment!(
        out,
        " Name                                 Type  Format         Dim      ID      HLSL Bind  Count"
    );
    comment!(
        out,
        " ------------------------------ ---------- ------- ----------- ------- -------------- ------"
    );
    for (class, class_name, id_prefix, register_prefix) in CLASSES {
        for resource in resources.of_class(class) {
            let name = Padded(resource.name(), 31);
            let (format, dimension) = shape(resource.info());
            let id = format!("{id_prefix}{}", resource.id());
            let place = match resource.binding().to_raw() {
                [0, register, _] => format!("{register_prefix}{register}"),
                [space, register, _] => format!("{register_prefix}{register},space{space}"),
            };
            let count =
                resource.binding().count().map_or("unbounded".into(), |count| count.to_string());
            let cells = [
                (class_name, 10),
                (format, 8),
                (&dimension, 12),
                (&id, 8),
                (&place, 15),
                (&count, 6),
            ];
            comment!(out, " {name}{}", Columns(&cells));
        }
    }
    out.blank();
}

fn shape(info: &ResourceInfo) -> (&'static str, String) {
    let access = match (info.is_uav(), info.has_counter()) {
        (false, _) => "r/o",
        (true, false) => "r/w",
        (true, true) => "r/w+cnt",
    };
    match info.kind() {
        _ if info.is_cbuffer() || info.is_sampler() => ("NA", "NA".into()),
        ResourceKind::RAW_BUFFER => ("byte", access.into()),
        ResourceKind::STRUCTURED_BUFFER => ("struct", access.into()),
        kind => {
            let mut dimension = spelling(&DIMENSIONS, kind.raw()).to_owned();
            if kind.is_multisample() && info.sample_count() != 0 {
                dimension += &info.sample_count().to_string();
            }
            (spelling(&FORMATS, info.stored_component().unwrap_or_default().raw()), dimension)
        }
    }
}

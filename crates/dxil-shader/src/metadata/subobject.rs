//! `!dx.subobjects`, which a library has until it goes into a container and they move to `RDAT`.

use dxil_core::{HitGroupType, RaytracingPipelineFlags, StateObjectFlags, SubobjectKind};
use dxil_interface::{Result, malformed};
use dxil_ir::record::Field;

use crate::{Subobject, SubobjectData};

pub(super) fn read(node: Field<'_>) -> Result<Subobject> {
    let [name, kind, first, second, third, fourth] =
        node.first_fields(["name", "kind", "", "", "", ""])?;
    let text = |field: Field<'_>, name| field.named(name).string().map(str::to_owned);
    let root_signature =
        || first.named("root signature").fields(["root signature"])?[0].array(u8::BITS);
    let depth = || first.named("recursion depth").u32();
    let data = match SubobjectKind::from_raw(kind.u32()?) {
        SubobjectKind::STATE_OBJECT_CONFIG => SubobjectData::StateObjectConfig(
            StateObjectFlags::from_bits_retain(first.named("flag word").u32()?),
        ),
        SubobjectKind::GLOBAL_ROOT_SIGNATURE => {
            SubobjectData::GlobalRootSignature(root_signature()?)
        }
        SubobjectKind::LOCAL_ROOT_SIGNATURE => SubobjectData::LocalRootSignature(root_signature()?),
        SubobjectKind::SUBOBJECT_TO_EXPORTS_ASSOCIATION => {
            let exports = second.named("list of exports").items("export")?;
            SubobjectData::Association {
                subobject: text(first, "associated subobject")?,
                exports: exports.map(|export| text(export, "export")).collect::<Result<_, _>>()?,
            }
        }
        SubobjectKind::RAYTRACING_SHADER_CONFIG => SubobjectData::ShaderConfig {
            max_payload_bytes: first.named("payload size").u32()?,
            max_attribute_bytes: second.named("attribute size").u32()?,
        },
        SubobjectKind::RAYTRACING_PIPELINE_CONFIG => {
            SubobjectData::PipelineConfig { max_recursion_depth: depth()? }
        }
        SubobjectKind::RAYTRACING_PIPELINE_CONFIG1 => SubobjectData::PipelineConfig1 {
            max_recursion_depth: depth()?,
            flags: RaytracingPipelineFlags::from_bits_retain(second.named("flag word").u32()?),
        },
        SubobjectKind::HIT_GROUP => SubobjectData::HitGroup {
            geometry: HitGroupType::from_raw(first.named("hit group type").u32()?),
            intersection: text(second, "intersection shader")?,
            any_hit: text(third, "any-hit shader")?,
            closest_hit: text(fourth, "closest-hit shader")?,
        },
        kind => return Err(malformed!("no subobject is of kind {}", kind.raw())),
    };
    Ok(Subobject::new(name.string()?, data))
}

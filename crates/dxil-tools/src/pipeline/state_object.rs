//! The rules on a ray tracing state object, but for those on its root signatures.

use dxil_core::{HitGroupType, ShaderKind};
use dxil_shader::{Stage, SubobjectData};
use hashbrown::HashMap;

use super::associations::{Associations, Kind, Value};
use super::exports::Exports;
use super::file::File;
use super::report::{Report, Rule, quoted};

/// `D3D12_RAYTRACING_MAX_ATTRIBUTE_SIZE_IN_BYTES` and `D3D12_RAYTRACING_MAX_DECLARABLE_TRACE_RECURSION_DEPTH`.
const MAX_ATTRIBUTE_BYTES: u32 = 32;
const MAX_RECURSION_DEPTH: u32 = 31;

pub(super) fn check(
    files: &[File],
    exports: &Exports<'_>,
    associations: &Associations,
    report: &mut Report,
) {
    check_names(files, exports, report);
    for file in files {
        check_hit_groups(file, exports, report);
    }
    check_configs(associations, report);
    check_sizes(exports, associations, report);
}

/// Subobjects and functions share one namespace.
fn check_names(files: &[File], exports: &Exports<'_>, report: &mut Report) {
    let mut owners = HashMap::new();
    for file in files {
        for subobject in &file.subobjects {
            let name = quoted(&subobject.name);
            if let Some(other) = owners.insert(&subobject.name, &file.name) {
                report.error(
                    Rule::DuplicateExport,
                    format!("{other} and {} both define {name}", file.name),
                );
            } else if exports.has_function(&subobject.name) {
                let message =
                    format!("the subobject {name} of {} has the name of a function", file.name);
                report.error(Rule::DuplicateExport, message);
            }
        }
    }
}

fn check_hit_groups(file: &File, exports: &Exports<'_>, report: &mut Report) {
    for subobject in &file.subobjects {
        let SubobjectData::HitGroup { geometry, any_hit, closest_hit, intersection } =
            &subobject.data
        else {
            continue;
        };
        let group = format!("the hit group {} of {}", quoted(&subobject.name), file.name);
        if (*geometry == HitGroupType::TRIANGLE) != intersection.is_empty() {
            let message = format!(
                "{group} must have an intersection shader if, and only if, it is procedural"
            );
            report.error(Rule::HitGroup, message);
        }
        let members = [
            (any_hit, ShaderKind::ANY_HIT),
            (closest_hit, ShaderKind::CLOSEST_HIT),
            (intersection, ShaderKind::INTERSECTION),
        ];
        for (name, wanted) in members.into_iter().filter(|(name, _)| !name.is_empty()) {
            let found = exports.named(name).first().map(|&it| exports.shaders[it].function.stage());
            let name = quoted(name);
            match found {
                None => report.error(
                    Rule::Unresolved,
                    format!("{group} names {name}, which is no library's shader"),
                ),
                Some(stage) if stage != wanted => {
                    let message = format!(
                        "{group} has {name} for its {wanted} shader, but its stage is {stage}"
                    );
                    report.error(Rule::HitGroup, message);
                }
                Some(_) => {}
            }
        }
    }
}

fn check_configs(associations: &Associations, report: &mut Report) {
    for kind in [Kind::ShaderConfig, Kind::PipelineConfig] {
        let configs = associations.in_use(kind);
        if let [first, second, ..] = configs[..] {
            let (first, second) = (&first.description, &second.description);
            report.error(
                Rule::Config,
                format!("{first} and {second} differ, and all shaders must have the same"),
            );
        }
        for config in configs {
            let fault = match config.value {
                Value::Sizes { attributes, .. } if attributes > MAX_ATTRIBUTE_BYTES => {
                    format!("{attributes} bytes of attributes, and Direct3D {MAX_ATTRIBUTE_BYTES}")
                }
                Value::Recursion { depth } if depth > MAX_RECURSION_DEPTH => {
                    format!("a recursion depth of {depth}, and Direct3D {MAX_RECURSION_DEPTH}")
                }
                _ => continue,
            };
            report.error(Rule::Config, format!("{} allows {fault}", config.description));
        }
    }
}

fn check_sizes(exports: &Exports<'_>, associations: &Associations, report: &mut Report) {
    for (position, shader) in exports.shaders.iter().enumerate() {
        let Some(Stage::RayTracing(stage)) = shader.function.entry.as_ref().map(|it| &it.stage)
        else {
            continue;
        };
        let Some(config) = associations.get(position, Kind::ShaderConfig) else { continue };
        let Value::Sizes { payload, attributes } = config.value else { continue };
        // The limit is not for a callable shader's parameter, or for a payload that has access qualifiers.
        let is_limited =
            stage.kind() != ShaderKind::CALLABLE && !shader.file.has_payload_qualifiers;
        let payload_bytes = if is_limited { stage.payload_bytes } else { 0 };
        for (what, bytes, limit) in [
            ("a payload", payload_bytes, payload),
            ("attributes", stage.attribute_bytes, attributes),
        ] {
            if bytes > limit {
                let (shader, config) = (shader.describe(), &config.description);
                report.error(
                    Rule::Config,
                    format!("{shader} has {what} of {bytes} bytes, and {config} allows {limit}"),
                );
            }
        }
    }
}

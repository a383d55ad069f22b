//! The rules on which stages make a pipeline, and on each stage and the next.

use dxil_core::{InputPrimitive, SemanticKind, ShaderKind as K, TessellatorOutputPrimitive};
use dxil_shader::{Entry, Stage};

use super::file::File;
use super::report::{Report, Rule};

/// The kinds of pipeline, each with its stages in order.
const PIPELINES: [&[K]; 3] = [
    &[K::VERTEX, K::HULL, K::DOMAIN, K::GEOMETRY, K::PIXEL],
    &[K::AMPLIFICATION, K::MESH, K::PIXEL],
    &[K::COMPUTE],
];

#[derive(Clone, Copy)]
struct Shader<'a> {
    name: &'a str,
    entry: &'a Entry,
}

pub(super) fn check(files: &[File], report: &mut Report) {
    let shader = |file| Some(Shader { entry: File::sole_entry(file)?, name: &file.name });
    let mut shaders = Vec::from_iter(files.iter().filter_map(shader));
    if let (Some(library), Some(shader)) = (files.iter().find(|it| it.is_library), shaders.first())
    {
        let (library, name, kind) = (&library.name, shader.name, shader.entry.kind());
        let message = format!(
            "{library} is a library and {name} a {kind} shader, which are never in one pipeline"
        );
        return report.error(Rule::Stages, message);
    }
    if let Err(message) = sort(&mut shaders) {
        return report.error(Rule::Stages, message);
    }
    for pair in shaders.windows(2) {
        check_pair(pair[0], pair[1], report);
    }
    check_primitive(&shaders, report);
    check_complete(&shaders, report);
}

/// Puts the shaders in the order in which they run, if one pipeline can have them all.
fn sort(shaders: &mut [Shader<'_>]) -> Result<(), String> {
    // This ends within six shaders, as no pipeline has more stages.
    for (position, second) in shaders.iter().enumerate() {
        for first in &shaders[..position] {
            let (kinds, names) =
                ([first, second].map(|it| it.entry.kind()), [first.name, second.name]);
            if kinds[0] == kinds[1] {
                return Err(format!("{} and {} are both {} shaders", names[0], names[1], kinds[0]));
            }
            if !PIPELINES.iter().any(|stages| kinds.iter().all(|kind| stages.contains(kind))) {
                return Err(format!(
                    "no pipeline has both the {} stage of {} and the {} stage of {}",
                    kinds[0], names[0], kinds[1], names[1]
                ));
            }
        }
    }
    let has_all = |stages: &&[K]| shaders.iter().all(|it| stages.contains(&it.entry.kind()));
    let order = PIPELINES.into_iter().find(has_all).unwrap_or_default();
    dxil_core::sort_by_key(shaders, |it| order.iter().position(|&kind| kind == it.entry.kind()));
    Ok(())
}

fn check_pair(from: Shader<'_>, to: Shader<'_>, report: &mut Report) {
    let between = |fault: &dyn std::fmt::Display| format!("{} to {}: {fault}", from.name, to.name);
    let kinds = (from.entry.kind(), to.entry.kind());
    let missing = match kinds {
        (K::HULL, K::GEOMETRY | K::PIXEL) => Some(K::DOMAIN),
        (K::VERTEX, K::DOMAIN) => Some(K::HULL),
        (K::AMPLIFICATION, K::PIXEL) => Some(K::MESH),
        _ => None,
    };
    if let Some(missing) = missing {
        let fault = format!(
            "the {} and the {} stage need a {missing} shader between them",
            kinds.0, kinds.1
        );
        return report.error(Rule::Stages, between(&fault));
    }

    let (outputs, inputs) = (&from.entry.signatures, &to.entry.signatures);
    if let Err(fault) = outputs.check_link(inputs) {
        report.error(Rule::Linkage, between(&fault));
    } else if let Err(fault) = outputs.check_written(inputs)
        // A hull shader with no function passes its control points through.
        && from.entry.function.is_some()
    {
        report.warn(Rule::NeverWritten, between(&fault));
    }
    if kinds.1 == K::PIXEL
        && !outputs.output().elements().iter().any(|it| it.kind == SemanticKind::POSITION)
    {
        let fault = format!(
            "the rasterizer needs `SV_Position`, which the {} stage does not write",
            kinds.0
        );
        report.error(Rule::Position, between(&fault));
    }
    match (&from.entry.stage, &to.entry.stage) {
        (Stage::Hull(hull), Stage::Domain(domain)) => {
            let (written, read) = (hull.output_control_points, domain.input_control_points);
            if written != read {
                let fault = format!(
                    "the hull stage writes {written} control points, and the domain stage reads {read}"
                );
                report.error(Rule::Tessellation, between(&fault));
            }
            if hull.domain != domain.domain {
                let fault = format!(
                    "the hull stage has the domain {}, and the domain stage {}",
                    hull.domain, domain.domain
                );
                report.error(Rule::Tessellation, between(&fault));
            }
        }
        (Stage::Amplification(task), Stage::Mesh(mesh))
            if task.payload_bytes != mesh.payload_bytes =>
        {
            let (sent, taken) = (task.payload_bytes, mesh.payload_bytes);
            let fault = format!(
                "the amplification stage sends a payload of {sent} bytes, and the mesh stage takes {taken}"
            );
            report.error(Rule::MeshPayload, between(&fault));
        }
        _ => {}
    }
}

/// A geometry shader after the tessellator takes what that makes, which is never a patch and has no adjacency.
fn check_primitive(shaders: &[Shader<'_>], report: &mut Report) {
    let mut hull = None;
    for shader in shaders {
        match (&shader.entry.stage, hull) {
            (Stage::Hull(stage), _) => hull = Some((shader.name, stage.output_primitive)),
            (Stage::Geometry(geometry), Some((name, output))) => {
                let made = match output {
                    TessellatorOutputPrimitive::POINT => InputPrimitive::POINT,
                    TessellatorOutputPrimitive::LINE => InputPrimitive::LINE,
                    _ => InputPrimitive::TRIANGLE,
                };
                if geometry.input != made {
                    let taken = geometry
                        .input
                        .control_points()
                        .map_or(geometry.input.to_string(), |_| "Patch".into());
                    let message = format!(
                        "{name} to {}: the tessellator makes the primitive {made}, and the geometry stage takes {taken}",
                        shader.name
                    );
                    report.error(Rule::Tessellation, message);
                }
            }
            _ => {}
        }
    }
}

/// Stages before the first or after the last may have been left out on purpose.
fn check_complete(shaders: &[Shader<'_>], report: &mut Report) {
    let (Some(first), Some(last)) = (shaders.first(), shaders.last()) else { return };
    let before = match &first.entry.stage {
        Stage::Hull(_) | Stage::Geometry(_) => Some("a vertex shader before it"),
        Stage::Domain(_) => Some("a vertex and a hull shader before it"),
        Stage::Pixel(_) => Some("a vertex or a mesh shader before it"),
        Stage::Mesh(mesh) if mesh.payload_bytes > 0 => {
            Some("an amplification shader for its payload")
        }
        _ => None,
    };
    let after = match last.entry.kind() {
        K::HULL => Some("a domain shader after it"),
        K::AMPLIFICATION => Some("a mesh shader after it"),
        _ => None,
    };
    for (shader, needed) in [(first, before), (last, after)] {
        if let Some(needed) = needed {
            report.warn(Rule::Incomplete, format!("{} also needs {needed}", shader.name));
        }
    }
}

//! Checks each shader against its global and its local root signature.

use dxil_core::{SemanticKind, ShaderKind};
use dxil_interface::Result;
use dxil_rootsig::{self as rootsig, RootFlags, RootSignature, ShaderBindings, Visibility};
use hashbrown::{HashMap, HashSet};

use super::associations::{Associations, Definition, Kind};
use super::exports::{Export, Exports, Steps};
use super::report::{BoundResource, CheckedShader, Report, Rule, quoted};

pub(super) fn check(
    exports: &Exports<'_>,
    associations: &Associations,
    steps: &mut Steps,
    report: &mut Report,
) -> Result<()> {
    let (globals, locals) = (associations.in_use(Kind::Global), associations.in_use(Kind::Local));
    for definition in globals.iter().chain(&locals) {
        for finding in definition.root_signature().map(RootSignature::validate).unwrap_or_default()
        {
            add(report, &definition.description, &finding);
        }
    }
    check_static_samplers(&locals, report);

    // With none at all, the application has still to give them.
    let is_checked = associations.definitions.iter().any(|it| it.root_signature().is_some());
    let mut pairs = HashSet::new();
    for (position, shader) in exports.shaders.iter().enumerate() {
        let [global, local] =
            [Kind::Global, Kind::Local].map(|kind| associations.get(position, kind));
        if let (Some(global), Some(local)) = (global, local)
            && pairs.insert((global.identity, local.identity))
        {
            check_overlaps(global, local, report);
        }
        for name in &shader.without_register {
            let message = format!(
                "{} uses {}, which has no register; give it one, or compile with `-auto-binding-space`",
                shader.describe(),
                quoted(name)
            );
            report.error(Rule::NoRegister, message);
        }
        if let Some(global) = global.filter(|_| shader.file.is_library)
            && global
                .root_signature()
                .is_some_and(|it| it.flags().contains(RootFlags::LOCAL_ROOT_SIGNATURE))
        {
            let message = format!(
                "{} has {} for its global one, but that is local",
                shader.describe(),
                global.description
            );
            report.error(Rule::RootSignature(rootsig::Rule::LocalSignature), message);
        }

        let mut resources = resources_of(shader, local, steps)?;
        if is_checked {
            check_part(shader, &mut resources, global, Kind::Global, steps, report)?;
            check_part(shader, &mut resources, local, Kind::Local, steps, report)?;
        }
        report.shaders.push(CheckedShader {
            file: shader.position_of_file,
            name: shader.function.name.clone(),
            stage: shader.bindings.stage,
            root_signature: global.map(|it| it.description.clone()),
            local_root_signature: local.map(|it| it.description.clone()),
            resources,
        });
    }
    Ok(())
}

pub(super) fn derive(
    exports: &Exports<'_>,
    associations: &Associations,
    steps: &mut Steps,
) -> Result<RootSignature> {
    let mut shaders = Vec::new();
    for (position, shader) in exports.shaders.iter().enumerate() {
        let resources = resources_of(shader, associations.get(position, Kind::Local), steps)?;
        let mut bindings = shader.bindings.clone();
        bindings.bindings =
            resources.iter().filter(|it| !it.is_local).map(|it| it.binding).collect();
        shaders.push(bindings);
    }
    Ok(RootSignature::derive(&shaders)?)
}

/// A vertex shader's inputs come from an input layout, but for the two that the input assembler counts.
pub(super) fn check_input_layout(
    exports: &Exports<'_>,
    associations: &Associations,
    report: &mut Report,
) {
    for (position, shader) in exports.shaders.iter().enumerate() {
        let Some(entry) = shader.file.sole_entry().filter(|it| it.kind() == ShaderKind::VERTEX)
        else {
            continue;
        };
        let Some(global) = associations.get(position, Kind::Global) else { continue };
        let flags = global.root_signature().map(RootSignature::flags).unwrap_or_default();
        let mut inputs = entry.signatures.input().elements().iter();
        if let Some(input) = inputs
            .find(|it| !matches!(it.kind, SemanticKind::VERTEX_ID | SemanticKind::INSTANCE_ID))
            && !flags.contains(RootFlags::ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT)
        {
            let message = format!(
                "{} reads {} from an input layout, so {} needs ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT",
                shader.describe(),
                quoted(&format!("{}{}", input.name, input.first_index())),
                global.description
            );
            report.error(Rule::InputLayout, message);
        }
    }
}

fn add(report: &mut Report, subject: &str, finding: &rootsig::Finding) {
    report.add(
        Rule::RootSignature(finding.rule()),
        finding.severity(),
        format!("{subject}: {finding}"),
    );
}

fn cover(
    signature: &RootSignature,
    bindings: &ShaderBindings,
    steps: &mut Steps,
) -> Result<rootsig::Coverage> {
    steps.take(signature.elements().iter().map(|it| 1 + it.ranges().len()).sum())?;
    Ok(signature.check(bindings))
}

/// A shader's resources, with those marked that its local root signature binds.
fn resources_of(
    shader: &Export<'_>,
    local: Option<&Definition>,
    steps: &mut Steps,
) -> Result<Vec<BoundResource>> {
    let resource = |(&name, &binding): (&&str, _)| BoundResource {
        name: name.into(),
        binding,
        location: None,
        is_local: false,
    };
    let mut resources =
        Vec::from_iter(shader.names.iter().zip(&shader.bindings.bindings).map(resource));
    if let Some(signature) = local.and_then(Definition::root_signature) {
        let coverage = cover(signature, &shader.bindings, steps)?;
        for (resource, location) in resources.iter_mut().zip(coverage.locations()) {
            resource.is_local = location.is_some();
        }
    }
    Ok(resources)
}

/// Checks and locates the resources that are left to the shader's root signature of one kind.
fn check_part(
    shader: &Export<'_>,
    resources: &mut [BoundResource],
    definition: Option<&Definition>,
    kind: Kind,
    steps: &mut Steps,
    report: &mut Report,
) -> Result<()> {
    let is_local = kind == Kind::Local;
    let mut resources = Vec::from_iter(resources.iter_mut().filter(|it| it.is_local == is_local));
    // Only the global one allows heaps to be indexed.
    let mut bindings = if is_local {
        ShaderBindings::new(shader.bindings.stage, [])
    } else {
        shader.bindings.clone()
    };
    bindings.bindings = resources.iter().map(|it| it.binding).collect();
    let empty = RootSignature::default();
    let coverage =
        cover(definition.and_then(Definition::root_signature).unwrap_or(&empty), &bindings, steps)?;
    for (resource, &location) in resources.iter_mut().zip(coverage.locations()) {
        resource.location = location;
    }
    let subject = match definition {
        Some(definition) => format!("{}, against {}", shader.describe(), definition.description),
        None => format!("{}, which has no global root signature", shader.describe()),
    };
    for finding in coverage.findings() {
        match finding
            .binding()
            .map(|position| &resources[position].name)
            .filter(|name| !name.is_empty())
        {
            Some(name) => add(report, &format!("{subject}: {}", quoted(name)), finding),
            None => add(report, &subject, finding),
        }
    }
    Ok(())
}

/// No register that a shader sees may be in both of its root signatures.
fn check_overlaps(global: &Definition, local: &Definition, report: &mut Report) {
    let (Some(first), Some(second)) = (global.root_signature(), local.root_signature()) else {
        return;
    };
    let mut both = RootSignature::new(first.version());
    let seen = first.elements().iter().filter(|it| it.visibility() == Some(Visibility::ALL));
    both.elements_mut().extend(seen.cloned());
    let start_of_local = both.elements().len();
    both.elements_mut().extend_from_slice(second.elements());
    for finding in both.validate().iter().filter(|it| it.rule() == rootsig::Rule::Overlap) {
        let is_local =
            |place: Option<rootsig::Place>| place.is_some_and(|it| it.element >= start_of_local);
        if is_local(finding.place()) != is_local(finding.other_place()) {
            let message =
                format!("{}: {} of {}", local.description, finding.message(), global.description);
            report.error(Rule::RootSignature(finding.rule()), message);
        }
    }
}

fn check_static_samplers(locals: &[&Definition], report: &mut Report) {
    let mut defined = HashMap::new();
    for local in locals {
        for sampler in local.root_signature().into_iter().flat_map(RootSignature::static_samplers) {
            let (space, register) = (sampler.space, sampler.register);
            let (first, owner) =
                *defined.entry((space, register)).or_insert((sampler, &local.description));
            if first != sampler {
                let message = format!(
                    "{owner} and {} define the static sampler s{register} in space {space} differently",
                    local.description
                );
                report.error(Rule::StaticSampler, message);
            }
        }
    }
}

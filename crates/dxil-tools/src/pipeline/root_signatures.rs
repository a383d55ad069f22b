//! Checks each shader against its global and its local root signature.

use dxil_core::{SemanticKind, ShaderKind};
use dxil_interface::Result;
use dxil_rootsig::{
    self as rootsig, Checker, Coverage, RootFlags, RootSignature, ShaderBindings, Visibility,
};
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
    check_alone(exports, associations, report);
    // With none at all, the application has still to give them.
    let is_checked = associations.definitions.iter().any(|it| it.root_signature().is_some());
    let (mut binder, mut pairs) = (Binder::default(), HashSet::new());
    for (position, shader) in exports.shaders.iter().enumerate() {
        let [global, local] =
            [Kind::Global, Kind::Local].map(|kind| associations.get(position, kind));
        if let (Some(global), Some(local)) = (global, local)
            && pairs.insert((global.identity, local.identity))
        {
            check_overlaps(global, local, steps, report)?;
        }
        for name in &shader.without_register {
            let (shader, name) = (shader.describe(), quoted(name));
            let advice = "give it one, or compile with `-auto-binding-space`";
            report.error(
                Rule::NoRegister,
                format!("{shader} uses {name}, which has no register; {advice}"),
            );
        }
        let mut resources = binder.resources_of(shader, local);
        if is_checked {
            binder.check_part(shader, &mut resources, global, Kind::Global, report);
            binder.check_part(shader, &mut resources, local, Kind::Local, report);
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

/// The rules on the root signatures that are in use, whatever their shaders.
fn check_alone(exports: &Exports<'_>, associations: &Associations, report: &mut Report) {
    let (globals, locals) = (associations.in_use(Kind::Global), associations.in_use(Kind::Local));
    let has_library = exports.shaders.iter().any(|shader| shader.file.is_library);
    for definition in globals.iter().chain(&locals) {
        let Some(signature) = definition.root_signature() else { continue };
        for finding in signature.validate() {
            add(report, &definition.description, &finding);
        }
        let is_local = signature.flags().contains(RootFlags::LOCAL_ROOT_SIGNATURE);
        if has_library && is_local != (definition.kind == Kind::Local) {
            let fault = if is_local { "is global, but has" } else { "is local, but lacks" };
            let message = format!("{} {fault} LOCAL_ROOT_SIGNATURE", definition.description);
            report.error(Rule::RootSignature(rootsig::Rule::LocalSignature), message);
        }
    }
    check_static_samplers(&locals, report);
}

pub(super) fn derive(exports: &Exports<'_>, associations: &Associations) -> Result<RootSignature> {
    let (mut binder, mut shaders) = (Binder::default(), Vec::new());
    for (position, shader) in exports.shaders.iter().enumerate() {
        let resources = binder.resources_of(shader, associations.get(position, Kind::Local));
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

/// Looks resources up in root signatures, each of which it prepares once for a stage.
#[derive(Default)]
struct Binder<'a> {
    checkers: HashMap<(usize, ShaderKind), Checker<'a>>,
}

impl<'a> Binder<'a> {
    fn cover(&mut self, definition: Option<&'a Definition>, bindings: &ShaderBindings) -> Coverage {
        let Some((definition, signature)) =
            definition.and_then(|it| Some((it, it.root_signature()?)))
        else {
            return RootSignature::default().check(bindings);
        };
        let checker = self.checkers.entry((definition.identity, bindings.stage));
        checker.or_insert_with(|| signature.checker(bindings.stage)).check(bindings)
    }

    /// A shader's resources, with those marked that its local root signature binds.
    fn resources_of(
        &mut self,
        shader: &Export<'_>,
        local: Option<&'a Definition>,
    ) -> Vec<BoundResource> {
        let mut resources = Vec::new();
        for (&name, &binding) in shader.names.iter().zip(&shader.bindings.bindings) {
            resources.push(BoundResource {
                name: name.into(),
                binding,
                location: None,
                is_local: false,
            });
        }
        if local.is_some() {
            let coverage = self.cover(local, &shader.bindings);
            for (resource, location) in resources.iter_mut().zip(coverage.locations()) {
                resource.is_local = location.is_some();
            }
        }
        resources
    }

    /// Checks and locates the resources that are left to the shader's root signature of one kind.
    fn check_part(
        &mut self,
        shader: &Export<'_>,
        resources: &mut [BoundResource],
        definition: Option<&'a Definition>,
        kind: Kind,
        report: &mut Report,
    ) {
        let is_local = kind == Kind::Local;
        let mut resources =
            Vec::from_iter(resources.iter_mut().filter(|it| it.is_local == is_local));
        // Only the global one allows heaps to be indexed.
        let mut bindings = if is_local {
            ShaderBindings::new(shader.bindings.stage, [])
        } else {
            shader.bindings.clone()
        };
        bindings.bindings = resources.iter().map(|it| it.binding).collect();
        let coverage = self.cover(definition, &bindings);
        for (resource, &location) in resources.iter_mut().zip(coverage.locations()) {
            resource.location = location;
        }
        for finding in coverage.findings() {
            let mut subject = match definition {
                Some(definition) => {
                    format!("{}, against {}", shader.describe(), definition.description)
                }
                None => format!("{}, which has no global root signature", shader.describe()),
            };
            let name = finding.binding().map_or("", |position| &resources[position].name);
            if !name.is_empty() {
                subject += &format!(": {}", quoted(name));
            }
            add(report, &subject, finding);
        }
    }
}

/// No register that a shader sees may be in both of its root signatures.
fn check_overlaps(
    global: &Definition,
    local: &Definition,
    steps: &mut Steps,
    report: &mut Report,
) -> Result<()> {
    let (Some(first), Some(second)) = (global.root_signature(), local.root_signature()) else {
        return Ok(());
    };
    steps.take(
        first.elements().iter().chain(second.elements()).map(|it| 1 + it.ranges().len()).sum(),
    )?;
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
    Ok(())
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

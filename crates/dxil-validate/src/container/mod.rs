//! Rules on a container: its layout, which parts it has, and whether they match the module.
//!
//! Follows `ValidateDxilContainerParts` in DXC's `lib/DxilValidation/DxilContainerValidation.cpp`.

mod pipeline_state;
pub(crate) mod root_signature;

use std::fmt;

use dxil_container::{CompilerVersion, Container, Part, PartKind, Program, ShaderHash};
use dxil_core::ShaderKind;
use dxil_ir::{Context, Module, bitcode, passes};
use dxil_rootsig::RootSignature;
use dxil_shader::signature::SignatureKind;
use dxil_shader::{EncodedShader, Shader, derive, programs};

use crate::checker::Checker;
use crate::place::Place;
use crate::{Finding, Report, Rule, read_shader, warnings};

/// The kinds of container that a part may be in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum AllowedIn {
    Shader,
    Library,
    Both,
}

/// Each part that is allowed, where, and whether it must be there.
const PARTS: [(PartKind, AllowedIn, bool); 15] = [
    (PartKind::SFI0, AllowedIn::Both, true),
    (PartKind::ISG1, AllowedIn::Shader, true),
    (PartKind::OSG1, AllowedIn::Shader, true),
    (PartKind::PSG1, AllowedIn::Shader, true),
    (PartKind::PSV0, AllowedIn::Shader, true),
    (PartKind::RTS0, AllowedIn::Shader, false),
    (PartKind::VERS, AllowedIn::Library, false),
    (PartKind::RDAT, AllowedIn::Library, true),
    (PartKind::RDEF, AllowedIn::Both, false),
    (PartKind::ILDB, AllowedIn::Both, false),
    (PartKind::STAT, AllowedIn::Both, false),
    (PartKind::ILDN, AllowedIn::Both, false),
    (PartKind::HASH, AllowedIn::Both, false),
    (PartKind::DXIL, AllowedIn::Both, true),
    (PartKind::PRIV, AllowedIn::Both, false),
];

/// A part, as a finding names it.
struct PartName(PartKind);

impl fmt::Display for PartName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "part {}", self.0)
    }
}

/// Returns `Err` for a fatal finding, after which nothing more can be checked.
pub(crate) fn validate(bytes: &[u8]) -> Result<Report, Finding> {
    let container = Container::parse(bytes).map_err(unreadable)?;
    let mut report = match (container.part(PartKind::DXIL), container.part(PartKind::RTS0)) {
        (None, Some(part))
            if container.part(PartKind::PSV0).is_none() && !container.is_shader_model_5() =>
        {
            Report::of(root_signature::check_alone(part.data()))
        }
        _ => check_shader(&container)?,
    };
    if !container.is_contiguous() {
        let message =
            "the parts are not contiguous, or end before the container does; build it again";
        report.push(Finding::new(Rule::ContainerContentInvalid, message));
    }
    if let Err(error) = container.check_no_trailing_bytes() {
        report.push(unreadable(error));
    }
    report.extend(warnings::digest(&container, report.is_valid()));
    Ok(report)
}

fn unreadable(error: dxil_container::Error) -> Finding {
    match error.kind() {
        dxil_container::ErrorKind::NoDxil => Finding::new(Rule::ContainerPartMissing, error),
        _ => Finding::new(Rule::ContainerContentInvalid, error),
    }
}

fn check_shader(container: &Container<'_>) -> Result<Report, Finding> {
    // Check the debug module first and drop it, so that only one module is in memory at a time.
    let debug_fault = with_debug_bitcode(container, bitcode::check_debug_module).err();
    let program = container.program().map_err(unreadable)?;
    let cx = Context::new();
    let module = bitcode::read(&cx, program.bitcode()).map_err(malformed(PartKind::DXIL))?;
    passes::check_debug_info_version(&cx, &module).map_err(malformed(PartKind::DXIL))?;
    if let Some(finding) = debug_fault {
        return Err(finding);
    }

    // Read the metadata, and add what only the container holds.
    let mut shader = read_shader(&cx, module)?.into_inner();
    // A part that cannot be read is reported when it is compared.
    if container.part(PartKind::RDAT).is_some()
        && let Ok(subobjects) = container.subobjects()
    {
        shader.subobjects = subobjects;
    }
    shader.root_signature = RootSignature::from_container(container).ok().flatten();
    let check = |shader: &Shader, debug_module: Option<&Module>| {
        let debug_module = debug_module.unwrap_or(&shader.module);
        crate::check(&cx, shader, debug_module, dxil_ir::verify_as_read, |checker| {
            check_parts(checker, container);
            warnings::check(checker);
        })
    };
    let report = check(&shader, None);
    if report.is_valid() {
        return Ok(report);
    }

    // The shader is invalid, so validate it again with resource names and source lines, which are slow to read.
    let lacks_names =
        !shader.is_library() && shader.resources.iter().any(|it| it.name().is_empty());
    let named = lacks_names.then(|| shader_with_names(&cx, container)).flatten();
    if let Some(named) = &named {
        shader.resources.restore_names(&cx, &named.resources);
    }
    Ok(match with_debug_bitcode(container, |it| bitcode::read(&cx, it))? {
        None if named.is_none() => report,
        debug_module => check(&shader, debug_module.as_ref()),
    })
}

fn with_debug_bitcode<T>(
    container: &Container<'_>,
    read: impl FnOnce(&[u8]) -> Result<T, dxil_ir::Error>,
) -> Result<Option<T>, Finding> {
    let program = container.debug_program().map_err(unreadable)?;
    program.map(|it| read(it.bitcode()).map_err(malformed(PartKind::ILDB))).transpose()
}

/// The shader of a part that keeps the names which DXC strips from the `DXIL` part.
fn shader_with_names(cx: &Context, container: &Container<'_>) -> Option<EncodedShader> {
    let part = container.part(PartKind::STAT).or(container.part(PartKind::ILDB))?;
    programs::read_shader(cx, container, part.kind()).ok()?
}

fn malformed(part: PartKind) -> impl Fn(dxil_ir::Error) -> Finding {
    move |error| Finding::new(Rule::BitcodeValid, error).about(PartName(part))
}

fn check_parts(checker: &Checker<'_>, container: &Container<'_>) {
    let shader = checker.shader;
    let allowed_in = if shader.is_library() { AllowedIn::Library } else { AllowedIn::Shader };
    let is_allowed = |of_part| of_part == allowed_in || of_part == AllowedIn::Both;
    let mut seen = [false; PARTS.len()];
    for part in container.parts() {
        let place = Place::Subject(&PartName(part.kind()));
        match PARTS.iter().position(|&(kind, of, _)| kind == part.kind() && is_allowed(of)) {
            Some(row) if std::mem::replace(&mut seen[row], true) => {
                checker.report(Rule::ContainerPartRepeated, place, "it is repeated; keep one");
            }
            Some(_) => check_part(checker, part),
            None => {
                let owner = if shader.is_library() { "library" } else { "shader" };
                let message = format_args!("a {owner} has no such part; remove it");
                checker.report(Rule::ContainerPartInvalid, place, message);
            }
        }
    }
    for ((kind, allowed_in, is_needed), is_seen) in PARTS.into_iter().zip(seen) {
        if is_needed && !is_seen && is_allowed(allowed_in) && !may_omit(shader, kind) {
            let place = Place::Subject(&PartName(kind));
            checker.report(Rule::ContainerPartMissing, place, "it is missing; rebuild the shader");
        }
    }
}

/// Whether this shader may do without a part that others need.
fn may_omit(shader: &Shader, part: PartKind) -> bool {
    match (part, shader.sole_entry()) {
        (PartKind::SFI0, entry) => entry.is_none(),
        (PartKind::PSG1, Some(entry)) => {
            entry.signatures.patch_or_primitive().elements().is_empty()
        }
        _ => false,
    }
}

fn check_part(checker: &Checker<'_>, part: Part<'_>) {
    let (cx, shader, data) = (checker.cx, checker.shader, part.data());
    let place = Place::Subject(&PartName(part.kind()));
    let signature = |kind| {
        compare(checker, part, || {
            Ok(derive::signature_part(shader, kind)?.with_order_of(data).to_bytes())
        })
    };
    match part.kind() {
        PartKind::SFI0 => {
            compare(checker, part, || Ok(shader.flags.features().bits().to_le_bytes()))
        }
        PartKind::ISG1 => signature(SignatureKind::Input),
        PartKind::OSG1 => signature(SignatureKind::Output),
        PartKind::PSG1 => match shader.kind() {
            ShaderKind::HULL | ShaderKind::DOMAIN | ShaderKind::MESH => {
                signature(SignatureKind::PatchOrPrimitive);
            }
            stage => {
                let message = format_args!("the {stage} stage has no such signature; remove it");
                checker.report(Rule::ContainerPartMatches, place, message);
            }
        },
        PartKind::PSV0 => pipeline_state::check(checker, data),
        PartKind::RDAT => compare(checker, part, || {
            Ok(derive::runtime_data(cx, shader, &checker.analysis)?.to_bytes()?)
        }),
        PartKind::RTS0 => root_signature::check(checker, data),
        PartKind::VERS => {
            if let Err(error) = CompilerVersion::parse_exact(data) {
                checker.report(Rule::ContainerPartInvalid, place, error);
            }
        }
        PartKind::HASH
            if !ShaderHash::parse(data).is_ok_and(|hash| hash.to_bytes().len() == data.len()) =>
        {
            let message =
                format_args!("{} bytes are not the size of a hash; remove it", data.len());
            checker.report(Rule::ContainerPartInvalid, place, message);
        }
        PartKind::DXIL | PartKind::ILDB => {
            let wanted = checker.model;
            if let Some(stated) =
                Program::parse(data).ok().map(|it| it.shader_model()).filter(|&it| it != wanted)
            {
                let message = format_args!(
                    "its header says shader model {stated}; make it the module's {wanted}"
                );
                checker.report(Rule::SmProgramVersion, place, message);
            }
        }
        _ => {}
    }
}

fn compare<B: AsRef<[u8]>>(
    checker: &Checker<'_>,
    part: Part<'_>,
    derive: impl FnOnce() -> Result<B, dxil_shader::Error>,
) {
    let place = Place::Subject(&PartName(part.kind()));
    match derive() {
        Ok(derived) if derived.as_ref() == part.data() => {}
        Ok(derived) => {
            let same = derived.as_ref().iter().zip(part.data()).take_while(|(a, b)| a == b).count();
            let message =
                format_args!("from byte {same} it does not match the module; rebuild the shader");
            checker.report(Rule::ContainerPartMatches, place, message);
        }
        Err(error) => report_underivable(checker, place, &error),
    }
}

fn report_underivable(checker: &Checker<'_>, place: Place<'_>, error: &dxil_shader::Error) {
    let message = format_args!("it cannot be derived from the module: {error}");
    checker.report(Rule::ContainerPartMatches, place, message);
}

//! Rules on a module's metadata: its target and versions, its entry points, their signatures, and its resources.
//!
//! Follows `ValidateMetadata`, `ValidateValidatorVersion` and `ValidateDxilVersion` in DXC's
//! `lib/DxilValidation/DxilValidation.cpp`.

mod cbuffer;
mod element;
mod entry;
mod flags;
mod resource;
pub(crate) mod signature;
mod spans;
mod tags;
mod wave_size;

use dxil_core::{DxilVersion, Escaped, ShaderKind, ShaderModel, ValidatorVersion, names};

use crate::Rule;
use crate::checker::Checker;
use crate::place::Place;

const TRIPLE: &str = "dxil-ms-dx";

/// The latest versions that the rules are written for.
const LATEST_MODEL: ShaderModel = ShaderModel::V6_9;
const LATEST_DXIL: DxilVersion = LATEST_MODEL.dxil_version();
/// For these shader models, 1.10 differs from 1.9 only in the layout of `PSV0`.
pub(crate) const LATEST_VALIDATOR: ValidatorVersion = ValidatorVersion::V1_10;

/// All the named metadata that the `DXIL` part may have.
const KNOWN_NAMES: [&str; 11] = [
    names::PAYLOAD_ANNOTATIONS,
    names::ENTRY_POINTS,
    names::RESOURCES,
    names::SHADER_MODEL,
    names::TARGET_TYPES,
    names::TYPE_ANNOTATIONS,
    names::VALIDATOR_VERSION,
    names::VERSION,
    names::VIEW_ID_STATE,
    names::IDENT,
    names::MODULE_FLAGS,
];

pub(crate) fn check(checker: &Checker<'_>) {
    check_target(checker);
    check_versions(checker);
    check_names(checker);
    check_view_id_state(checker);
    tags::check(checker);
    wave_size::check_records(checker);
    for entry in checker.shader.entries() {
        // DXC reaches a library's entry points through its functions.
        if entry.function.is_some() || !checker.shader.is_library() {
            entry::check(checker, entry);
            signature::check(checker, entry);
        }
    }
    resource::check(checker);
    cbuffer::check(checker, &checker.shader.annotations);
    flags::check(checker);
}

/// DXC reads past the end of one that is too short, so its verdict is unpredictable.
fn check_view_id_state(checker: &Checker<'_>) {
    if checker.shader.sole_entry().is_some() && checker.shader.dependency_tables().is_none() {
        let message =
            "`!dx.viewIdState` ends before its last table; rebuild the shader to derive it";
        checker.report(Rule::MetaWellFormed, Place::Module, message);
    }
}

fn check_target(checker: &Checker<'_>) {
    let triple = checker.module.triple();
    if triple != TRIPLE {
        let triple = Escaped(triple);
        let message = format_args!("the triple is `{triple}`; make it `{TRIPLE}`");
        checker.report(Rule::MetaTarget, Place::Module, message);
    }
    let (kind, model) = (checker.shader.kind(), checker.model);
    let first = match kind {
        ShaderKind::LIBRARY if model == ShaderModel::OFFLINE => return,
        ShaderKind::LIBRARY => ShaderModel::V6_1,
        ShaderKind::MESH | ShaderKind::AMPLIFICATION => ShaderModel::V6_5,
        _ => ShaderModel::V6_0,
    };
    if !(first..=LATEST_MODEL).contains(&model) {
        let message = format_args!(
            "the {kind} profile exists for shader models {first} to {LATEST_MODEL}, not {model}"
        );
        checker.report(Rule::SmName, Place::Module, message);
    }
}

fn check_versions(checker: &Checker<'_>) {
    let (validator, dxil, model) = (checker.validator, checker.shader.dxil_version, checker.model);
    if checker.shader.is_library()
        && (model, validator) == (ShaderModel::OFFLINE, ValidatorVersion::UNBOUND)
    {
        // Its DXIL version is the latest of whichever compiler made it, and the linker sets another.
        let message =
            "a `lib_6_x` library is for no validator, and must be linked for a shader model first";
        return checker.report(Rule::MetaVersionSupported, Place::Module, message);
    }
    if !(ValidatorVersion::V1_0..=LATEST_VALIDATOR).contains(&validator) {
        let message = format_args!(
            "`!dx.valver` is {validator}; name a validator from 1.0 to {LATEST_VALIDATOR}"
        );
        checker.report(Rule::MetaVersionSupported, Place::Module, message);
    }
    if !(DxilVersion::V1_0..=LATEST_DXIL).contains(&dxil) {
        let message =
            format_args!("`!dx.version` is {dxil}; name a version from 1.0 to {LATEST_DXIL}");
        checker.report(Rule::MetaVersionSupported, Place::Module, message);
    }
    let wanted = model.dxil_version();
    if dxil != wanted && model.major() == LATEST_MODEL.major() {
        let message =
            format_args!("`!dx.version` is {dxil}, but shader model {model} needs {wanted}");
        checker.report(Rule::SmDxilVersion, Place::Module, message);
    }
}

fn check_names(checker: &Checker<'_>) {
    for (name, _) in checker.module.all_named_metadata() {
        if !KNOWN_NAMES.iter().any(|known| known.as_bytes() == name) {
            let name = Escaped(name);
            let message = format_args!("`!{name}` is not allowed here; remove it");
            checker.report(Rule::MetaKnown, Place::Module, message);
        }
    }
}

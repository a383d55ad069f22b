//! Checks a root signature against its shader's bindings, with the rules of `dxil-rootsig`.
//!
//! Follows `ValidateDxilContainerParts` in DXC's `lib/DxilValidation/DxilContainerValidation.cpp`.

use dxil_core::FeatureFlags;
use dxil_rootsig::{RootSignature, ShaderBindings, verify_part};
use dxil_shader::derive;

use crate::checker::Checker;
use crate::{Finding, Rule};

const SUBJECT: &str = "the root signature";

/// Checks the root signature of a shader that is not in a container yet.
pub(crate) fn check_planned(checker: &Checker<'_>) {
    let Some(signature) = checker.shader.root_signature.as_ref() else { return };
    match signature.to_rts0() {
        Ok(part) => check(checker, &part),
        Err(error) => checker.extend(errors(&error)),
    }
}

pub(super) fn check(checker: &Checker<'_>, part: &[u8]) {
    // If this fails, the `PSV0` check reports it.
    let Ok(state) = derive::pipeline_state(checker.cx, checker.shader, Some(&checker.analysis))
    else {
        return;
    };
    // DXC does not look at the flags that let a shader index the heaps.
    let bindings = ShaderBindings::from_pipeline_state(&state, FeatureFlags::empty());
    checker.extend(findings(part, Some(&bindings)));
}

/// The warnings on a shader's root signature. They repeat no error.
pub(crate) fn warn(checker: &Checker<'_>, signature: &RootSignature) {
    if checker.is_valid()
        && let Ok(bindings) = checker.shader.root_bindings(checker.cx)
    {
        checker.extend(warnings(signature, Some(&bindings)));
    }
}

/// The findings on a part that has no shader beside it.
pub(super) fn check_alone(part: &[u8]) -> Vec<Finding> {
    let found = findings(part, None);
    match RootSignature::from_rts0(part) {
        Ok(signature) if found.is_empty() => warnings(&signature, None).collect(),
        _ => found,
    }
}

/// Every fault of a root signature that DXC accepts, as warnings.
fn warnings(
    signature: &RootSignature,
    shader: Option<&ShaderBindings>,
) -> impl Iterator<Item = Finding> + use<> {
    let mut found = signature.validate();
    found.extend(shader.iter().flat_map(|shader| signature.check(shader).findings().to_vec()));
    found.into_iter().map(|it| Finding::new(Rule::RuntimeRootSignature, it).about(SUBJECT))
}

fn findings(part: &[u8], shader: Option<&ShaderBindings>) -> Vec<Finding> {
    verify_part(part, shader).err().iter().flat_map(errors).collect()
}

fn errors(error: &dxil_rootsig::Error) -> impl Iterator<Item = Finding> {
    error.findings().iter().map(|finding| {
        Finding::new(Rule::ContainerRootSignatureIncompatible, finding).about(SUBJECT)
    })
}

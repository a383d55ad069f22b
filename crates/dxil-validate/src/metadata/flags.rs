//! Checks that the shader flags are exactly those that the module needs.
//!
//! Follows `ValidateShaderFlags` in DXC's `lib/DxilValidation/DxilValidation.cpp`.

use dxil_core::ValidatorVersion;
use dxil_shader::ShaderFlags as F;

use crate::Rule;
use crate::checker::Checker;
use crate::place::Place;

/// The author's choices, and the flags that DXC derives and does not compare.
const UNCHECKED: F = F::DISABLE_OPTIMIZATIONS
    .union(F::DISABLE_MATH_REFACTORING)
    .union(F::EARLY_DEPTH_STENCIL)
    .union(F::ALL_RESOURCES_BOUND)
    .union(F::NATIVE_LOW_PRECISION)
    .union(F::LEVEL_9_COMPARISON_FILTERING)
    .union(F::ROVS);

pub(super) fn check(checker: &Checker<'_>) {
    let checked = F::all() - UNCHECKED;
    let (stated, needed) = (checker.shader.flags & checked, checker.analysis.flags() & checked);
    let mut extra = stated - needed;
    // These versions also set the flag for subobjects, which are gone from the module.
    if (ValidatorVersion::V1_5..ValidatorVersion::V1_8).contains(&checker.validator) {
        extra.remove(F::RAYTRACING_TIER_1_1);
    }
    for (flags, fault, fix) in
        [(needed - stated, "needs", "set"), (extra, "does not need", "clear")]
    {
        for (name, flag) in flags.iter_names() {
            let bit = flag.bits();
            let message = format_args!(
                "the module {fault} the shader flag {name} ({bit:#x}); {fix} it, or rebuild the shader"
            );
            checker.report(Rule::MetaFlagsUsage, Place::Module, message);
        }
    }
}

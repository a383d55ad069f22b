//! What each function is to the pipeline: an entry point, a patch constant function, or neither.

use dxil_core::ShaderKind;
use dxil_ir::{Function, HandleMap};
use dxil_shader::{Entry, Stage};

use crate::checker::Checker;

pub(super) type Roles<'a> = HandleMap<Function, Role<'a>>;

#[derive(Clone, Default)]
pub(super) struct Role<'a> {
    /// The entry point that has it as its entry function, with its position in the shader.
    pub(super) entry: Option<(usize, &'a Entry)>,
    /// The hull shaders whose patch constant function it is.
    pub(super) hulls: Vec<(usize, &'a Entry)>,
}

pub(super) fn find<'a>(checker: &Checker<'a>) -> Roles<'a> {
    let mut roles = Roles::new();
    for (position, entry) in checker.shader.entries().iter().enumerate() {
        if let Some(function) = entry.function {
            roles[function].entry = Some((position, entry));
        }
        if let Stage::Hull(hull) = &entry.stage
            && let Some(function) = hull.patch_constant_function
        {
            roles[function].hulls.push((position, entry));
        }
    }
    roles
}

impl<'a> Role<'a> {
    /// The entry point that the pipeline calls it for.
    pub(super) fn owner(&self) -> Option<(usize, &'a Entry)> {
        self.entry.or(self.hulls.first().copied())
    }

    /// The stage of its own entry point, if it has one.
    pub(super) fn stage(&self) -> Option<&'a Stage> {
        self.entry.map(|(_, entry)| &entry.stage)
    }

    /// The stage that its code is validated for: `LIBRARY` if any stage may call it.
    pub(super) fn kind(&self, checker: &Checker<'_>) -> ShaderKind {
        let owner = self.owner().filter(|_| checker.shader.is_library());
        owner.map_or(checker.shader.kind(), |(_, entry)| entry.kind())
    }
}

//! What the driver asks of a source language. A new one is a file beside this, and a variant of [`Module`].

use anyhow::Result;
use dxil::ShaderKind;
use dxil::resources::Resource;

use super::settings::Settings;
use super::wgsl;
use crate::batch::{Found, Wanted};

pub(super) const SOURCES: Wanted =
    Wanted { noun: "WGSL files", extensions: &["wgsl"], has_magic: None };

/// A parsed file, which the jobs of its entry points share.
pub(super) struct Source {
    /// The name for messages.
    pub(super) name: String,
    pub(super) entry_points: Vec<EntryPoint>,
    pub(super) module: Module,
}

pub(super) enum Module {
    Wgsl(wgsl::Module),
}

pub(super) struct EntryPoint {
    pub(super) name: String,
    pub(super) kind: ShaderKind,
}

/// One shader to compile.
pub(super) struct Request<'a> {
    /// The position among the source's entry points.
    pub(super) entry: usize,
    /// The fragment shader whose inputs the outputs must fit: its file, and its position there.
    pub(super) fragment: Option<(&'a Source, usize)>,
    pub(super) settings: &'a Settings,
}

impl Source {
    pub(super) fn parse(file: &Found) -> Result<Self> {
        let input = file.read()?;
        let module = wgsl::Module::parse(&input, &file.path)?;
        let entry_points = module.entry_points();
        Ok(Self { name: input.name, entry_points, module: Module::Wgsl(module) })
    }

    /// Whether `--override` may set this key.
    pub(super) fn has_override(&self, key: &str) -> bool {
        match &self.module {
            Module::Wgsl(module) => module.has_override(key),
        }
    }

    /// Compiles an entry point to a validated, signed container.
    pub(super) fn compile(&self, request: &Request<'_>) -> Result<Vec<u8>> {
        match &self.module {
            Module::Wgsl(module) => module.compile(request),
        }
    }

    /// The group and the binding that a compiled shader's resource has in the source, if it comes from there.
    pub(super) fn binding_of(&self, resource: &Resource) -> Option<(u32, u32)> {
        match &self.module {
            Module::Wgsl(module) => module.binding_of(resource),
        }
    }
}

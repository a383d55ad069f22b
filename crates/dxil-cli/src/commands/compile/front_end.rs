//! What the driver asks of a source language. A new one is a file beside this, and a variant of [`Module`].

use std::collections::HashMap;

use anyhow::{Result, bail};
use dxil::resources::{Binding, Resource};
use dxil::{ResourceClass, ShaderKind};

use super::settings::Settings;
use super::{spirv, wgsl};
use crate::batch::{Found, Wanted};

pub(super) const SOURCES: Wanted = Wanted {
    noun: "WGSL or SPIR-V files",
    extensions: &["wgsl", "spv"],
    has_magic: Some(dxil_spv::is_spirv),
    otherwise: None,
};

/// A parsed file, which the jobs of its entry points share.
pub(super) struct Source {
    /// The name for messages.
    pub(super) name: String,
    pub(super) entry_points: Vec<EntryPoint>,
    pub(super) module: Module,
}

pub(super) enum Module {
    Wgsl(Box<wgsl::Module>),
    Spirv(Box<spirv::Module>),
}

/// A validated, signed container.
pub(super) struct Compiled {
    pub(super) bytes: Vec<u8>,
    /// The set and the binding of each resource, where its name does not tell them.
    pub(super) origins: HashMap<(ResourceClass, Binding), (u32, u32)>,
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
        let is_spirv =
            dxil_spv::is_spirv(&input.bytes) || file.path.extension().is_some_and(|it| it == "spv");
        let (entry_points, module) = if is_spirv {
            let module = spirv::Module::parse(&input, &file.path)?;
            (module.entry_points(), Module::Spirv(Box::new(module)))
        } else {
            let module = wgsl::Module::parse(&input, &file.path)?;
            (module.entry_points(), Module::Wgsl(Box::new(module)))
        };
        Ok(Self { name: input.name, entry_points, module })
    }

    /// Whether `--override` may set this key.
    pub(super) fn has_override(&self, key: &str) -> bool {
        match &self.module {
            Module::Wgsl(module) => module.has_override(key),
            Module::Spirv(module) => module.has_override(key),
        }
    }

    /// What the language takes as the key of `--override`, for messages.
    pub(super) fn override_keys(&self) -> &'static str {
        match self.module {
            Module::Wgsl(_) => "an `@id`, or the name of one that has none",
            Module::Spirv(_) => "a specialization constant's id or name",
        }
    }

    /// Compiles an entry point to a validated, signed container.
    pub(super) fn compile(&self, request: &Request<'_>) -> Result<Compiled> {
        match &self.module {
            Module::Wgsl(module) => {
                Ok(Compiled { bytes: module.compile(request)?, origins: HashMap::new() })
            }
            Module::Spirv(_) if request.settings.target.wgpu => {
                bail!("{} is SPIR-V, and `--wgpu` takes only WGSL", self.name)
            }
            Module::Spirv(module) => module.compile(request),
        }
    }

    /// The group and the binding that a compiled shader's resource has in the source, if it comes from there.
    pub(super) fn binding_of(
        &self,
        compiled: &Compiled,
        resource: &Resource,
    ) -> Option<(u32, u32)> {
        match &self.module {
            Module::Wgsl(module) => module.binding_of(resource),
            Module::Spirv(_) => {
                compiled.origins.get(&(resource.class(), resource.binding())).copied()
            }
        }
    }
}

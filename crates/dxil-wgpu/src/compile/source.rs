//! A parsed shader, and one of its entry points with the values of its overrides.

use std::ops::Range;

use dxil_core::Escaped;
use dxil_naga::v31::naga::valid::{Capabilities, FunctionInfo, ModuleInfo};
use dxil_naga::v31::naga::{EntryPoint, Module};
use dxil_naga::v31::parse_wgsl_with;
use wgpu_naga_bridge::map_naga_stage;
use wgpu_types::ShaderStages;

use crate::error::{Error, ErrorKind, Result};
use crate::interface::stage_name;

/// A parsed and validated WGSL file.
#[derive(Debug)]
pub struct Source {
    pub(crate) name: String,
    /// Empty if the module was not made from text.
    pub(crate) text: String,
    pub(crate) module: Module,
    pub(crate) info: ModuleInfo,
}

impl Source {
    /// Parses WGSL that may use any feature. `name` is for messages.
    ///
    /// # Errors
    ///
    /// If the shader is not valid.
    pub fn parse(name: impl Into<String>, text: impl Into<String>) -> Result<Self> {
        Self::parse_with(name.into(), text.into(), Capabilities::all())
    }

    pub(crate) fn parse_with(name: String, text: String, allowed: Capabilities) -> Result<Self> {
        match parse_wgsl_with(&text, allowed) {
            Ok((module, info)) => Ok(Self { name, text, module, info }),
            Err(error) => Err(shader_error(&error, &name, &text)),
        }
    }

    #[cfg(feature = "runtime")]
    pub(crate) fn validate(
        name: String,
        mut module: Module,
        allowed: Capabilities,
    ) -> Result<Self> {
        match dxil_naga::v31::validate(&mut module, allowed) {
            Ok(info) => Ok(Self { name, text: String::new(), module, info }),
            Err(error) => Err(shader_error(&error, &name, "")),
        }
    }

    /// The entry point with this name.
    ///
    /// # Errors
    ///
    /// If there is none.
    pub fn stage(&self, entry_point: &str) -> Result<Stage<'_>> {
        self.find(None, Some(entry_point))
    }

    /// The one entry point that has the stage and the name, of those that are given.
    pub(crate) fn find(
        &self,
        stage: Option<ShaderStages>,
        name: Option<&str>,
    ) -> Result<Stage<'_>> {
        let entries = &self.module.entry_points;
        let mut found = (0..entries.len()).filter(|&index| {
            stage.is_none_or(|stage| stage == map_naga_stage(entries[index].stage))
                && name.is_none_or(|name| name == entries[index].name)
        });
        let how_many = match (found.next(), found.next()) {
            (Some(index), None) => {
                let stage = Stage::new(&self.module, &self.info, index);
                return Ok(stage.with_source(&self.name, &self.text));
            }
            (Some(_), Some(_)) => "more than one",
            (None, _) => "no",
        };
        let stage = stage.map(|stage| stage_name(stage) + " ").unwrap_or_default();
        let name = name.map(|name| format!(" `{}`", Escaped(name))).unwrap_or_default();
        let all = Vec::from_iter(entries.iter().map(|it| format!("`{}`", Escaped(&it.name))));
        let all = if all.is_empty() { "none".to_owned() } else { all.join(", ") };
        let message = format!("there is {how_many} {stage}entry point{name}: the module has {all}");
        Err(Error::new(ErrorKind::Shader, message).at(&self.name, &self.text, None))
    }
}

pub(super) fn shader_error(error: &dxil_naga::Error, name: &str, text: &str) -> Error {
    let mut message = error.to_string();
    for remark in error.labels().map(|(_, remark)| remark).take(1).chain(error.notes()) {
        if !message.contains(remark) && !remark.starts_with("naga::") {
            message += &format!("; {remark}");
        }
    }
    let kind = match error.kind() {
        dxil_naga::ErrorKind::Linkage => ErrorKind::Interface,
        _ => ErrorKind::Shader,
    };
    Error::new(kind, message).at(name, text, error.span())
}

/// An entry point, and how to compile it.
#[derive(Clone, Debug)]
pub struct Stage<'a> {
    pub(super) module: &'a Module,
    pub(super) info: &'a ModuleInfo,
    index: usize,
    pub(super) name: &'a str,
    pub(super) text: &'a str,
    pub(super) constants: Vec<(String, f64)>,
    pub(super) zeroes_workgroup_memory: bool,
}

impl<'a> Stage<'a> {
    /// The entry point at `index` in a naga module. `info` is what naga's validator gave for it.
    ///
    /// # Panics
    ///
    /// If there is no such entry point.
    pub fn new(module: &'a Module, info: &'a ModuleInfo, index: usize) -> Self {
        let name = &module.entry_points[index].name;
        let (text, constants) = ("", Vec::new());
        Self { module, info, index, name, text, constants, zeroes_workgroup_memory: true }
    }

    /// With the name and the text of the file that the module was parsed from.
    #[must_use]
    pub fn with_source(self, name: &'a str, text: &'a str) -> Self {
        Self { name, text, ..self }
    }

    /// With values for overrides, each under its `@id` in decimal or, if it has none, its name.
    #[must_use]
    pub fn with_constants(mut self, constants: &[(impl AsRef<str>, f64)]) -> Self {
        self.constants.extend(constants.iter().map(|(key, value)| (key.as_ref().into(), *value)));
        self
    }

    /// Whether workgroup memory is set to zero at the start. By default it is.
    #[must_use]
    pub fn with_zeroed_workgroup_memory(self, zero: bool) -> Self {
        Self { zeroes_workgroup_memory: zero, ..self }
    }

    pub(super) fn entry_point(&self) -> &'a EntryPoint {
        &self.module.entry_points[self.index]
    }

    pub(super) fn uses(&self) -> &'a FunctionInfo {
        self.info.get_entry_point(self.index)
    }

    pub(super) fn place(&self, error: Error, span: Option<Range<usize>>) -> Error {
        error.at(self.name, self.text, span)
    }
}

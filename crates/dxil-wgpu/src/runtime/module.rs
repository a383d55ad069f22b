//! A shader module: parsed source, or a container that was compiled ahead of time.

use std::sync::Arc;

#[cfg(feature = "compile")]
use dxil_naga::v31::naga::valid::Capabilities;

use super::Device;
use crate::error::{Error, ErrorKind, Result};
use crate::record::Record;

/// A shader, for the pipelines of the [`Device`] that made it.
#[derive(Clone, Debug)]
pub struct ShaderModule(pub(super) Arc<Contents>);

#[derive(Debug)]
pub(super) enum Contents {
    /// With wgpu's own module, unless the device takes DXIL.
    #[cfg(feature = "compile")]
    Source(Box<crate::Source>, Option<wgpu::ShaderModule>),
    Precompiled(Box<Record>, Vec<u8>),
}

impl Device {
    /// Parses WGSL, or takes a naga module, and validates it against the device's features.
    ///
    /// # Errors
    ///
    /// If the shader is not valid, needs a feature that the device was not asked for, or is in another language.
    #[cfg(feature = "compile")]
    pub fn create_shader_module(
        &self,
        descriptor: wgpu::ShaderModuleDescriptor<'_>,
    ) -> Result<ShaderModule> {
        use crate::Source;

        let name = descriptor.label.unwrap_or("shader").to_owned();
        let allowed = self.capabilities(self.features);
        let read = |allowed| match &descriptor.source {
            wgpu::ShaderSource::Wgsl(text) => {
                Source::parse_with(name.clone(), text.to_string(), allowed)
            }
            wgpu::ShaderSource::Naga(module) => {
                Source::validate(name.clone(), module.as_ref().clone(), allowed)
            }
            _ => {
                let message = "only WGSL and naga modules are taken; parse others with naga";
                Err(Error::new(ErrorKind::Shader, message).at(&name, "", None))
            }
        };
        let source = read(allowed).map_err(|error| match read(Capabilities::all()) {
            Ok(valid) => self.name_missing_features(valid, error),
            Err(invalid) => invalid,
        })?;
        let create = |it| super::catch_errors(self, || self.inner.create_shader_module(it));
        let own = (!self.uses_dxil()).then_some(descriptor).map(create).transpose()?;
        Ok(ShaderModule(Arc::new(Contents::Source(Box::new(source), own))))
    }

    #[cfg(feature = "compile")]
    fn capabilities(&self, features: wgpu::Features) -> Capabilities {
        wgpu_naga_bridge::features_to_naga_capabilities(features, self.downlevel)
    }

    /// naga names a missing capability in its own terms, or not at all. This finds the features to ask for.
    #[cfg(feature = "compile")]
    fn name_missing_features(&self, mut valid: crate::Source, error: Error) -> Error {
        let mut is_needed =
            |it: &Capabilities| dxil_naga::v31::validate(&mut valid.module, !*it).is_err();
        let needed: Capabilities =
            (!self.capabilities(self.features)).iter().filter(&mut is_needed).collect();
        let helps = |&it: &wgpu::Features| self.capabilities(self.features | it).intersects(needed);
        let missing = wgpu::Features::all()
            .iter()
            .filter(helps)
            .fold(wgpu::Features::empty(), |all, it| all | it);
        if missing.is_empty() {
            return error;
        }
        let message =
            format!("the shader needs {missing}: add that to the device's `required_features`");
        Error::new(ErrorKind::Feature, message).at(&valid.name, &valid.text, error.span())
    }

    /// Takes one stage that `Pipeline::compile` or `dxil compile --wgpu` made. Its digest shows damage but not
    /// forgery, so load only bytes that you trust as you do your own code.
    ///
    /// # Errors
    ///
    /// If the bytes are damaged or not such a shader, or the device does not [use DXIL](Self::uses_dxil).
    pub fn load_shader_module(&self, container: &[u8]) -> Result<ShaderModule> {
        let record = Record::read(container)?;
        if !self.uses_dxil() {
            let backend = self.adapter_info().backend;
            let message = format!(
                "precompiled {} needs Direct3D 12 with passthrough shaders and shader model 6, \
                 which this {backend:?} device lacks",
                record.interface
            );
            return Err(Error::new(ErrorKind::Precompiled, message));
        }
        Ok(ShaderModule(Arc::new(Contents::Precompiled(Box::new(record), container.to_vec()))))
    }
}

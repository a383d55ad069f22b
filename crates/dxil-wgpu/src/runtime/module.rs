//! A shader module: parsed source, or a container that was compiled ahead of time.

use std::sync::Arc;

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
        let allowed =
            wgpu_naga_bridge::features_to_naga_capabilities(self.features, self.downlevel);
        let for_wgpu = (!self.uses_dxil()).then(|| descriptor.clone());
        let source = match descriptor.source {
            wgpu::ShaderSource::Wgsl(text) => Source::parse_with(name, text.into_owned(), allowed)?,
            wgpu::ShaderSource::Naga(module) => {
                Source::validate(name, module.into_owned(), allowed)?
            }
            _ => {
                let message = "only WGSL and naga modules are taken; parse others with naga";
                return Err(Error::new(ErrorKind::Shader, message).at(&name, "", None));
            }
        };
        let create = |it| super::catch_errors(self, || self.inner.create_shader_module(it));
        let own = for_wgpu.map(create).transpose()?;
        Ok(ShaderModule(Arc::new(Contents::Source(Box::new(source), own))))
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

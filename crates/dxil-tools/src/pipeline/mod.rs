//! Checks what Direct3D 12 checks when it makes a pipeline, as far as the shaders and the root signatures decide it.
//!
//! ```
//! use dxil_container::Container;
//! use dxil_tools::pipeline::{Pipeline, Rule};
//!
//! # let cx = dxil_ir::Context::new();
//! # let mut shader = dxil_shader::Shader::new(dxil_core::ShaderModel::V6_0);
//! # let main = shader.add_entry(&cx, "main", dxil_shader::Compute::new([1, 1, 1]));
//! # let mut b = shader.define(&cx, main);
//! # b.ret_void();
//! # b.finish()?;
//! # shader.complete(&cx)?;
//! # let bytes = &shader.into_container(&cx)?.finish()?;
//! let mut pipeline = Pipeline::new();
//! pipeline.add_shader("blur.dxil", &Container::parse(bytes)?)?;
//! pipeline.set_root_signature("UAV(u0)".parse()?);
//! assert!(pipeline.check()?.is_valid());
//!
//! pipeline.add_shader("sharpen.dxil", &Container::parse(bytes)?)?;
//! assert!(pipeline.check()?.breaks(Rule::Stages));
//! # Ok::<(), dxil_shader::Error>(())
//! ```

mod associations;
mod exports;
mod file;
mod report;
mod root_signatures;
mod stages;
mod state_object;

use dxil_container::{Container, DigestStatus};
use dxil_interface::{Error, ErrorKind, Result};
use dxil_rootsig::{RootElement, RootFlags, RootSignature};

pub use self::report::{BoundResource, CheckedShader, Finding, Report, Rule};

use self::associations::Associations;
use self::exports::{Exports, Steps};
use self::file::File;

/// The shaders of a graphics, mesh or compute pipeline, or the libraries of a state object, and the root signatures
/// that the application gives them.
#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    files: Vec<File>,
    root_signature: Option<RootSignature>,
    local_root_signatures: Vec<LocalRootSignature>,
}

#[derive(Clone, Debug)]
struct LocalRootSignature {
    name: String,
    signature: RootSignature,
    exports: Vec<String>,
}

impl Pipeline {
    /// A pipeline with no shaders.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a shader of any stage, or a library. The order does not matter. Findings call it `name`.
    ///
    /// # Errors
    ///
    /// If the container holds no DXIL, or cannot be read.
    pub fn add_shader(&mut self, name: &str, container: &Container<'_>) -> Result<()> {
        self.files.push(File::read(name, container)?);
        Ok(())
    }

    /// Like [`add_shader`](Self::add_shader), for a library whose default subobjects also serve the other libraries'
    /// shaders that have none. Direct3D needs an association from the application for that.
    ///
    /// # Errors
    ///
    /// As for [`add_shader`](Self::add_shader).
    pub fn add_shared_library(&mut self, name: &str, container: &Container<'_>) -> Result<()> {
        self.files.push(File { shares_defaults: true, ..File::read(name, container)? });
        Ok(())
    }

    /// Sets the root signature, which for libraries is the global one. As in Direct3D, it overrides any that the
    /// containers hold.
    pub fn set_root_signature(&mut self, signature: RootSignature) {
        self.root_signature = Some(signature);
    }

    /// Associates a local root signature with some shaders or hit groups of the libraries, or with no `exports` makes
    /// it the default. As in Direct3D, either overrides the libraries' own associations. As in HLSL, it is given the
    /// flag `LOCAL_ROOT_SIGNATURE`.
    pub fn add_local_root_signature(
        &mut self,
        name: &str,
        mut signature: RootSignature,
        exports: impl IntoIterator<Item = impl Into<String>>,
    ) {
        let flags = signature.flags() | RootFlags::LOCAL_ROOT_SIGNATURE;
        let elements = signature.elements_mut();
        match elements.iter_mut().find(|it| matches!(it, RootElement::Flags(_))) {
            Some(element) => *element = flags.into(),
            None => elements.push(flags.into()),
        }
        let exports = exports.into_iter().map(Into::into).collect();
        self.local_root_signatures.push(LocalRootSignature {
            name: name.into(),
            signature,
            exports,
        });
    }

    /// Checks every [`Rule`]. Resources are checked only if there is a root signature.
    ///
    /// # Errors
    ///
    /// If a root signature among the subobjects is malformed, or the check goes past
    /// [`MAX_PIPELINE_STEPS`](dxil_core::limits::MAX_PIPELINE_STEPS).
    pub fn check(&self) -> Result<Report> {
        let (mut report, mut steps) = (Report::default(), Steps::new());
        self.check_digests(&mut report);
        stages::check(&self.files, &mut report);
        let exports = Exports::new(&self.files, &mut steps, &mut report)?;
        let associations = Associations::new(self, &exports, &mut steps, &mut report)?;
        state_object::check(&self.files, &exports, &associations, &mut report);
        root_signatures::check(&exports, &associations, &mut steps, &mut report)?;
        root_signatures::check_input_layout(&exports, &associations, &mut report);
        report.promote_what_direct3d_refuses();
        Ok(report)
    }

    /// Checks only that the root signatures suit the shaders, which need not make a pipeline.
    ///
    /// # Errors
    ///
    /// As for [`check`](Self::check).
    pub fn check_root_signatures(&self) -> Result<Report> {
        let (mut report, mut steps) = (Report::default(), Steps::new());
        let exports = Exports::new(&self.files, &mut steps, &mut Report::default())?;
        let associations = Associations::new(self, &exports, &mut steps, &mut report)?;
        root_signatures::check(&exports, &associations, &mut steps, &mut report)?;
        Ok(report)
    }

    /// A [root signature](RootSignature::derive) for every resource that no local root signature binds. The shaders
    /// need not make a pipeline.
    ///
    /// # Errors
    ///
    /// As for [`check`](Self::check), or if there is none: as when a library's resource has no register, or one shader
    /// needs a register that is in another's local root signature.
    pub fn derive_root_signature(&self) -> Result<RootSignature> {
        let (mut report, mut steps) = (Report::default(), Steps::new());
        let exports = Exports::new(&self.files, &mut steps, &mut Report::default())?;
        let mut associations =
            Associations::new(self, &exports, &mut steps, &mut Report::default())?;
        let signature = root_signatures::derive(&exports, &associations)?;
        let with_derived = Self { root_signature: Some(signature.clone()), ..self.clone() };
        associations = Associations::new(&with_derived, &exports, &mut steps, &mut report)?;
        root_signatures::check(&exports, &associations, &mut steps, &mut report)?;
        match report.errors().next() {
            Some(error) => Err(Error::new(ErrorKind::Invalid, error.message().into())),
            None => Ok(signature),
        }
    }

    fn check_digests(&self, report: &mut Report) {
        for File { name, digest, .. } in &self.files {
            match digest {
                DigestStatus::Valid | DigestStatus::Bypass | DigestStatus::PreviewBypass => {}
                DigestStatus::Unsigned => {
                    report.warn(Rule::Digest, format!("{name} is not signed; sign it"));
                }
                _ => report.error(Rule::Digest, format!("{name} does not match its digest")),
            }
        }
    }
}

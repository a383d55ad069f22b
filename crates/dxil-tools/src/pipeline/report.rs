//! What a check of a pipeline finds.

use std::fmt;

use dxil_core::{Severity, ShaderKind};
use dxil_rootsig::{Location, ShaderBinding};

/// A rule of Direct3D 12 on making a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// A container's digest is wrong. A missing one is a warning.
    Digest,
    /// The stages cannot be in one pipeline.
    Stages,
    /// A warning: the stages fit together, but a pipeline needs another too.
    Incomplete,
    /// A stage reads an element that the one before lacks, or has with another type or location.
    Linkage,
    /// A warning: a stage reads components that the one before declares and never writes.
    NeverWritten,
    /// The hull shader disagrees with the domain or the geometry shader on the patch or the primitive.
    Tessellation,
    /// The amplification and the mesh shader's payloads differ in size.
    MeshPayload,
    /// There is a pixel shader, and the stage before it has no `SV_Position`.
    Position,
    /// The vertex shader needs an input layout, and the root signature does not allow one.
    InputLayout,
    /// The containers hold different root signatures.
    RootSignatureMismatch,
    /// A library's resource has no register.
    NoRegister,
    /// Two shaders, functions or subobjects of the libraries have one name.
    DuplicateExport,
    /// No library defines a function, a shader or a subobject that is named.
    Unresolved,
    /// A shader gets two different subobjects of one kind, or the shaders of a hit group do.
    Association,
    /// A hit group has a shader of the wrong stage, or lacks its intersection shader.
    HitGroup,
    /// A payload or attributes are larger than the shader config allows, or a config is out of range or unlike another.
    Config,
    /// Two local root signatures define a static sampler differently.
    StaticSampler,
    /// A rule on a root signature, alone or against a shader.
    RootSignature(dxil_rootsig::Rule),
}

impl Rule {
    /// A short name that stays the same, such as `mesh-payload`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Digest => "digest",
            Self::Stages => "stages",
            Self::Incomplete => "incomplete",
            Self::Linkage => "linkage",
            Self::NeverWritten => "never-written",
            Self::Tessellation => "tessellation",
            Self::MeshPayload => "mesh-payload",
            Self::Position => "position",
            Self::InputLayout => "input-layout",
            Self::RootSignatureMismatch => "root-signature-mismatch",
            Self::NoRegister => "no-register",
            Self::DuplicateExport => "duplicate-export",
            Self::Unresolved => "unresolved",
            Self::Association => "association",
            Self::HitGroup => "hit-group",
            Self::Config => "config",
            Self::StaticSampler => "static-sampler",
            Self::RootSignature(rule) => rule.name(),
        }
    }
}

/// One broken rule. `Display` gives `error[linkage]: ...`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    rule: Rule,
    severity: Severity,
    message: String,
}

impl Finding {
    /// The rule that is broken.
    pub fn rule(&self) -> Rule {
        self.rule
    }

    /// Whether Direct3D refuses the pipeline.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// What is wrong. It names the files, and the element, the resource or the subobject.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]: {}", self.severity, self.rule.name(), self.message)
    }
}

/// A shader, or an entry point of a library, and where its resources are bound.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CheckedShader {
    /// The position of its container among those that were added.
    pub file: usize,
    /// The name of its entry point.
    pub name: String,
    /// Its stage. A function stands in, as [`ShaderKind::LIBRARY`], if there is no entry point at all.
    pub stage: ShaderKind,
    /// What its root signature is called in findings, if it has one.
    pub root_signature: Option<String>,
    /// Likewise for its local root signature.
    pub local_root_signature: Option<String>,
    /// The resources with a register that it uses, and that the functions which it calls do.
    pub resources: Vec<BoundResource>,
}

/// Where the application supplies a resource.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BoundResource {
    /// Empty once reflection is stripped.
    pub name: String,
    /// Its registers.
    pub binding: ShaderBinding,
    /// `None` if no root signature binds it.
    pub location: Option<Location>,
    /// Whether the location is in the local root signature.
    pub is_local: bool,
}

/// The answer of [`Pipeline::check`](super::Pipeline::check).
#[derive(Clone, Debug, Default)]
pub struct Report {
    findings: Vec<Finding>,
    pub(super) shaders: Vec<CheckedShader>,
}

impl Report {
    /// Whether there is no error.
    pub fn is_valid(&self) -> bool {
        self.errors().next().is_none()
    }

    /// Whether an error or a warning is for this rule.
    pub fn breaks(&self, rule: Rule) -> bool {
        self.findings.iter().any(|finding| finding.rule == rule)
    }

    /// The errors and the warnings.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The findings for which Direct3D refuses the pipeline.
    pub fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.severity == Severity::Error)
    }

    /// Each shader, in the order of the containers.
    pub fn shaders(&self) -> &[CheckedShader] {
        &self.shaders
    }

    pub(super) fn add(&mut self, rule: Rule, severity: Severity, message: String) {
        self.findings.push(Finding { rule, severity, message });
    }

    pub(super) fn error(&mut self, rule: Rule, message: String) {
        self.add(rule, Severity::Error, message);
    }

    pub(super) fn warn(&mut self, rule: Rule, message: String) {
        self.add(rule, Severity::Warning, message);
    }

    /// These rules on root signatures are warnings elsewhere only because DXC lets them pass.
    pub(super) fn promote_what_direct3d_refuses(&mut self) {
        use dxil_rootsig::Rule::{HeapFlag, LocalFlags, LocalVisibility, RootCost};
        for finding in &mut self.findings {
            if let Rule::RootSignature(HeapFlag | LocalFlags | LocalVisibility | RootCost) =
                finding.rule
            {
                finding.severity = Severity::Error;
            }
        }
    }
}

/// A name from a shader, for a message: quoted, escaped, and cut if it is long, since many findings may repeat it.
pub(super) fn quoted(name: &str) -> String {
    const MAX_BYTES: usize = 256;
    let start = &name[..name.floor_char_boundary(MAX_BYTES)];
    format!("`{}{}`", dxil_core::Escaped(start), if start.len() < name.len() { "..." } else { "" })
}

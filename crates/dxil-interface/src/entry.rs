//! An entry point: a function, its stage and its interface.

use std::fmt;

use dxil_core::{Escaped, ShaderKind};
use dxil_ir::{
    Attribute, AttributeKind, AttributeTarget, Context, Function, Metadata, Module, Type,
};
use dxil_rootsig::RootSignature;

use crate::signature::Signatures;
use crate::{NodeId, Stage, mangling};

/// An entry point. It prints as a message names it: ``entry point `main` ``.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Entry {
    /// Its name. In a library that is its function's name, which for a ray tracing stage is mangled.
    pub name: String,
    /// Its code. A hull shader that passes its control points through has none.
    pub function: Option<Function>,
    /// Its stage, with that stage's properties.
    pub stage: Stage,
    /// Its input, output and patch constant or primitive signatures.
    pub signatures: Signatures,
    /// In a library, the root signature that a linker gives it, from shader model 6.7. Before that only
    /// reflection has it.
    pub root_signature: Option<RootSignature>,
    /// The properties that this release does not know, or that its stage does not have. They are written
    /// back as they are.
    pub other_properties: Vec<(PropertyTag, Metadata)>,
}

impl Entry {
    /// Makes an entry point, and declares its functions in `module`. A ray tracing stage's name is mangled.
    pub fn declare(cx: &Context, module: &mut Module, name: &str, mut stage: Stage) -> Self {
        let mut name = name.to_owned();
        let mut params = Vec::new();
        match &mut stage {
            Stage::RayTracing(ray) => {
                params = std::mem::take(&mut ray.params);
                name = mangling::mangled(cx, &name, &params);
            }
            Stage::Hull(hull) if hull.patch_constant_function.is_none() => {
                let function =
                    add_void_function(cx, module, &format!("{name}.patch_constants"), &[]);
                hull.patch_constant_function = Some(function);
            }
            Stage::Node(node) if node.id.is_none() => node.id = Some(NodeId::new(&name, 0)),
            _ => {}
        }
        let function = add_void_function(cx, module, &name, &params);
        Self::new(name, Some(function), stage)
    }

    pub(crate) fn new(name: String, function: Option<Function>, stage: Stage) -> Self {
        Self {
            name,
            function,
            signatures: Signatures::new(stage.kind()),
            stage,
            root_signature: None,
            other_properties: Vec::new(),
        }
    }

    /// Its stage's kind.
    pub fn kind(&self) -> ShaderKind {
        self.stage.kind()
    }

    /// Its name without mangling, by which Direct3D knows it.
    pub fn source_name(&self) -> &str {
        mangling::unmangled(&self.name)
    }

    /// The functions that the pipeline calls: its own, and a hull shader's patch constant function.
    pub fn functions(&self) -> impl Iterator<Item = Function> + Clone + use<> {
        let patch_constants = match &self.stage {
            Stage::Hull(hull) => hull.patch_constant_function,
            _ => None,
        };
        self.function.into_iter().chain(patch_constants)
    }
}

/// A function that the pipeline calls, which takes pointers to `params`.
fn add_void_function(cx: &Context, module: &mut Module, name: &str, params: &[Type]) -> Function {
    let pointers: Vec<_> = params.iter().map(|&param| cx.pointer(param)).collect();
    let function = module.add_function(cx, name, cx.function_type(cx.void(), &pointers));
    if !params.is_empty() {
        module[function].attributes = cx.attribute_list(&[
            (AttributeTarget::Function, Attribute::Flag(AttributeKind::NO_UNWIND)),
            (AttributeTarget::Param(0), Attribute::Flag(AttributeKind::NO_ALIAS)),
        ]);
    }
    function
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "entry point `{}`", Escaped(self.source_name().as_bytes()))
    }
}

dxil_core::wire_enum! {
    /// The tag of a property in an entry point's record.
    pub struct PropertyTag(u32) {
        FLAGS = 0 => "shader flags",
        GEOMETRY_STATE = 1 => "geometry state",
        DOMAIN_STATE = 2 => "domain state",
        HULL_STATE = 3 => "hull state",
        NUM_THREADS = 4 => "thread group size",
        AUTO_BINDING_SPACE = 5 => "auto binding space",
        RAY_PAYLOAD_SIZE = 6 => "payload size",
        RAY_ATTRIBUTE_SIZE = 7 => "attribute size",
        SHADER_KIND = 8 => "shader kind",
        MESH_STATE = 9 => "mesh state",
        AMPLIFICATION_STATE = 10 => "amplification state",
        WAVE_SIZE = 11 => "wave size",
        ROOT_SIGNATURE = 12 => "root signature",
        NODE_LAUNCH = 13 => "node launch type",
        NODE_IS_PROGRAM_ENTRY = 14 => "program entry flag",
        NODE_ID = 15 => "node id",
        NODE_LOCAL_ROOT_ARGUMENTS = 16 => "local root arguments index",
        NODE_SHARES_INPUT_OF = 17 => "shared input",
        NODE_DISPATCH_GRID = 18 => "dispatch grid",
        NODE_MAX_RECURSION_DEPTH = 19 => "maximum recursion depth",
        NODE_INPUTS = 20 => "node inputs",
        NODE_OUTPUTS = 21 => "node outputs",
        NODE_MAX_DISPATCH_GRID = 22 => "maximum dispatch grid",
        WAVE_SIZE_RANGE = 23 => "wave size range",
    }
}

impl From<PropertyTag> for u32 {
    fn from(tag: PropertyTag) -> Self {
        tag.raw()
    }
}

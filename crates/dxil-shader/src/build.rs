//! Adding entry points, functions and resources to a shader.

use dxil_core::ShaderKind;
use dxil_ir::{
    Attribute, AttributeKind, AttributeTarget, Builder, Context, Function, Inst, InstRef, Module,
    Type,
};
use dxil_ops::{Op, OpCall};
use dxil_resources::{Resource, ResourceRef};
use dxil_rootsig::RootSignature;

use crate::{Entry, EntryId, NodeId, Shader, Stage, Subobject, SubobjectData, mangling};

impl Shader {
    /// Adds an entry point and its function, which [`define`](Self::define) gives a body.
    ///
    /// A second one, or a stage that only a library can hold, fails when a shader that is no
    /// [library](Self::library) is emitted. So do two of one name.
    pub fn add_entry(&mut self, cx: &Context, name: &str, stage: impl Into<Stage>) -> EntryId {
        let mut stage = stage.into();
        let mut name = name.to_owned();
        let mut params = Vec::new();
        match &mut stage {
            Stage::RayTracing(ray) => {
                params = std::mem::take(&mut ray.params);
                name = mangling::mangled(cx, &name, &params);
            }
            Stage::Hull(hull) if hull.patch_constant_function.is_none() => {
                let function = self.add_void_function(cx, &format!("{name}.patch_constants"), &[]);
                hull.patch_constant_function = Some(function);
            }
            Stage::Node(node) if node.id.is_none() => node.id = Some(NodeId::new(&name, 0)),
            _ => {}
        }
        let function = self.add_void_function(cx, &name, &params);
        self.entries.push(Entry::new(name, Some(function), stage));
        EntryId(self.entries.len() - 1)
    }

    /// A function that the pipeline calls, which takes pointers to `params`.
    fn add_void_function(&mut self, cx: &Context, name: &str, params: &[Type]) -> Function {
        let pointers: Vec<_> = params.iter().map(|&param| cx.pointer(param)).collect();
        let function = self.module.add_function(cx, name, cx.function_type(cx.void(), &pointers));
        if !params.is_empty() {
            self.module[function].attributes = cx.attribute_list(&[
                (AttributeTarget::Function, Attribute::Flag(AttributeKind::NO_UNWIND)),
                (AttributeTarget::Param(0), Attribute::Flag(AttributeKind::NO_ALIAS)),
            ]);
        }
        function
    }

    /// A builder for an entry point's code. A ray tracing stage's [parameters](Builder::param) point to its
    /// payload and its attributes.
    ///
    /// In code that is there already, it stands at the end of the first block, and before an op there that
    /// ends the shader, such as `IgnoreHit` or `DispatchMesh`.
    ///
    /// # Panics
    ///
    /// If `entry` is not this shader's, or has no function.
    #[track_caller]
    pub fn define<'a>(&'a mut self, cx: &'a Context, entry: EntryId) -> Builder<'a> {
        let function = self[entry].function.expect("the entry point has no function");
        let may_end_early =
            matches!(self[entry].kind(), ShaderKind::AMPLIFICATION | ShaderKind::ANY_HIT);
        let end = may_end_early.then(|| final_op(cx, &self.module, function)).flatten();
        let mut b = Builder::new(cx, &mut self.module, function);
        if let Some(end) = end {
            b.position_before(end);
        }
        b
    }

    /// A builder for a hull shader's patch constant function.
    ///
    /// # Panics
    ///
    /// If `entry` is not a hull shader of this shader, or has no such function.
    #[track_caller]
    pub fn define_patch_constants<'a>(
        &'a mut self,
        cx: &'a Context,
        entry: EntryId,
    ) -> Builder<'a> {
        let Stage::Hull(hull) = &self[entry].stage else {
            panic!("{} is no hull shader", self[entry])
        };
        let function =
            hull.patch_constant_function.expect("the hull shader has no patch constant function");
        Builder::new(cx, &mut self.module, function)
    }

    /// Adds a function of type `ty`, which [`define_function`](Self::define_function) gives a body.
    ///
    /// A library exports it under `name`, or imports it if it gets no body, and cannot be emitted if another
    /// global had that name. In another shader it is a helper, which is dropped if nothing calls it.
    ///
    /// # Panics
    ///
    /// If `ty` is not a function type.
    #[track_caller]
    pub fn add_function(&mut self, cx: &Context, name: &str, ty: Type) -> Function {
        let function = self.module.add_function(cx, name, ty);
        self.module[function].attributes = cx.function_attributes(&[AttributeKind::NO_UNWIND]);
        if !self.is_library() {
            self.module[function].linkage = dxil_ir::Linkage::Internal;
        } else if self.module[function].name() != name.as_bytes() {
            self.name_clashes.push((function, name.to_owned()));
        }
        function
    }

    /// A builder for any function of the module.
    ///
    /// # Panics
    ///
    /// If `function` is not in the module.
    #[track_caller]
    pub fn define_function<'a>(&'a mut self, cx: &'a Context, function: Function) -> Builder<'a> {
        Builder::new(cx, &mut self.module, function)
    }

    /// Adds a resource, and gives what makes handles to it. Its binding is checked when the shader is emitted.
    pub fn add_resource(&mut self, cx: &Context, resource: Resource) -> ResourceRef {
        self.resources.add(cx, &mut self.module, resource)
    }

    /// Sets the root signature, which must suit the shader when it is emitted.
    pub fn set_root_signature(&mut self, root_signature: RootSignature) {
        self.root_signature = Some(root_signature);
    }

    /// Adds a ray tracing subobject to a library.
    pub fn add_subobject(&mut self, name: &str, data: SubobjectData) {
        self.subobjects.push(Subobject::new(name, data));
    }
}

/// The op in a function's first block after which nothing runs, if there is one.
fn final_op(cx: &Context, module: &Module, function: Function) -> Option<Inst> {
    // `DispatchMesh` ends the thread group, though it is not marked `noreturn` and a `ret` follows it.
    let is_final = |call: OpCall<'_>| {
        call.op() == Op::DISPATCH_MESH
            || call.info().is_some_and(|info| info.attribute() == Some(AttributeKind::NO_RETURN))
    };
    let body = module.body(function)?;
    let mut insts = body.walk(body.blocks().next()?);
    insts.find(|&it| OpCall::at(cx, module, it).is_some_and(is_final)).map(InstRef::inst)
}

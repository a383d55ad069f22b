//! Adding entry points, functions, resources and buffers to a shader.

use dxil_core::ShaderKind;
use dxil_interface::layout::{BufferBuilder, DataType, Layout, StructType};
use dxil_interface::{Result, invalid};
use dxil_ir::{AttributeKind, Builder, Context, DataLayout, Function, Inst, InstRef, Module, Type};
use dxil_ops::{Op, OpCall};
use dxil_resources::{Binding, Resource, ResourceRef, UavFlags};
use dxil_rootsig::RootSignature;

use crate::{
    Entry, EntryId, Node, NodeInput, NodeIo, NodeOutput, Shader, Stage, Subobject, SubobjectData,
};

impl Shader {
    /// Adds an entry point and its function, which [`define`](Self::define) gives a body.
    ///
    /// A second one, or a stage that only a library can hold, fails when a shader that is not a
    /// [library](Self::library) is emitted. So do two of one name.
    pub fn add_entry(&mut self, cx: &Context, name: &str, stage: impl Into<Stage>) -> EntryId {
        let entry = Entry::declare(cx, &mut self.module, name, stage.into());
        self.insert_entry(entry)
    }

    /// Adds an entry point whose functions are in the module already.
    pub fn insert_entry(&mut self, entry: Entry) -> EntryId {
        self.entries.push(entry);
        EntryId(self.entries.len() - 1)
    }

    /// A builder for an entry point's code. A ray tracing stage's [parameters](Builder::param) point to its
    /// payload and its attributes.
    ///
    /// If the function has code already, the builder starts at the end of the first block, and before an op there that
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
            panic!("{} is not a hull shader", self[entry])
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

    /// Adds a resource, and returns a reference from which code makes handles. Its binding is checked when the shader is emitted.
    pub fn add_resource(&mut self, cx: &Context, resource: Resource) -> ResourceRef {
        self.resources.add(cx, &mut self.module, resource)
    }

    /// Sets the root signature, which must match the shader when it is emitted.
    pub fn set_root_signature(&mut self, root_signature: RootSignature) {
        self.root_signature = Some(root_signature);
    }

    /// Adds a ray tracing subobject to a library.
    pub fn add_subobject(&mut self, name: &str, data: SubobjectData) {
        self.subobjects.push(Subobject::new(name, data));
    }
}

/// Buffers whose members show in reflection. Each call also returns the layout, for the offsets in the code.
impl Shader {
    /// Adds a constant buffer with the name and the members of `members`.
    ///
    /// # Errors
    ///
    /// If a type is not one of HLSL's, or an explicit offset breaks the packing rules or makes members overlap.
    pub fn add_cbuffer(
        &mut self,
        cx: &Context,
        binding: Binding,
        members: &StructType,
    ) -> Result<(ResourceRef, Layout)> {
        let (resource, layout) = self.buffer_builder(cx)?.cbuffer(binding, members)?;
        Ok((self.add_resource(cx, resource), layout))
    }

    /// Adds a `StructuredBuffer` of `element`s.
    ///
    /// # Errors
    ///
    /// If a type is not one of HLSL's, or a member has an explicit offset.
    pub fn add_structured_buffer(
        &mut self,
        cx: &Context,
        name: &str,
        binding: Binding,
        element: &DataType,
    ) -> Result<(ResourceRef, Layout)> {
        let (resource, layout) =
            self.buffer_builder(cx)?.structured_buffer(name, binding, element, None)?;
        Ok((self.add_resource(cx, resource), layout))
    }

    /// Adds an `RWStructuredBuffer` of `element`s. It has a counter if the code uses one.
    ///
    /// # Errors
    ///
    /// As for [`add_structured_buffer`](Self::add_structured_buffer).
    pub fn add_rw_structured_buffer(
        &mut self,
        cx: &Context,
        name: &str,
        binding: Binding,
        element: &DataType,
        flags: UavFlags,
    ) -> Result<(ResourceRef, Layout)> {
        let (resource, layout) =
            self.buffer_builder(cx)?.structured_buffer(name, binding, element, Some(flags))?;
        Ok((self.add_resource(cx, resource), layout))
    }

    fn buffer_builder<'a>(&'a mut self, cx: &'a Context) -> Result<BufferBuilder<'a>> {
        let data_layout = DataLayout::new(cx, self.module.data_layout())?;
        Ok(BufferBuilder::new(cx, &mut self.annotations, data_layout, self.precision))
    }
}

/// The inputs and outputs of work graph nodes.
impl Shader {
    /// Gives a node its [input](NodeIo::input).
    ///
    /// # Errors
    ///
    /// If `entry` is not a node, or as for [`Node::add_input`].
    ///
    /// # Panics
    ///
    /// If `entry` is not this shader's.
    pub fn add_node_input(
        &mut self,
        cx: &Context,
        entry: EntryId,
        input: NodeIo,
    ) -> Result<NodeInput> {
        self.edit_node(cx, entry, |node, layout| node.add_input(cx, layout, input))
    }

    /// Gives a node an [output](NodeIo::output).
    ///
    /// # Errors
    ///
    /// If `entry` is not a node, or as for [`Node::add_output`].
    ///
    /// # Panics
    ///
    /// If `entry` is not this shader's.
    pub fn add_node_output(
        &mut self,
        cx: &Context,
        entry: EntryId,
        output: NodeIo,
    ) -> Result<NodeOutput> {
        self.edit_node(cx, entry, |node, layout| node.add_output(cx, layout, output))
    }

    fn edit_node<T>(
        &mut self,
        cx: &Context,
        entry: EntryId,
        edit: impl FnOnce(&mut Node, &DataLayout<'_>) -> Result<T>,
    ) -> Result<T> {
        let layout = DataLayout::new(cx, self.module.data_layout())?;
        let result = match &mut self[entry].stage {
            Stage::Node(node) => edit(node, &layout),
            _ => Err(invalid!("it is not a node")),
        };
        result.map_err(|error| error.within(&self[entry]))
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

//! Functions and calls.
//!
//! A parameter's IR type does not say which buffer it points into, nor with what layout. So a function has one
//! instance for each combination of those that it is called with. Most have just one.

use dxil::ir::{self, Linkage, Value};
use dxil::lower::LowerExt;
use dxil::shader::Shader;
use naga::{Expression, FastHashMap, Function, Handle, Module, Statement};

use super::{Expr, Input, Lowering, Operand, Shared};
use crate::error::{Error, Result};
use crate::v31::walk;

/// A function, and its arguments with an `undef` of its type for each IR value in them.
type Instance<'a> = (Handle<Function>, Vec<Operand<'a>>);

#[derive(Default)]
pub(super) struct Callees<'a> {
    declared: FastHashMap<Instance<'a>, ir::Function>,
    /// Those that have no body yet.
    waiting: Vec<(Instance<'a>, ir::Function)>,
    /// For each function of the module, from the first call on.
    has_subgroup_ops: Vec<bool>,
}

impl Operand<'_> {
    fn map_values(self, mut map: impl FnMut(Value) -> Value) -> Self {
        match self {
            Self::Value(value) => Self::Value(map(value)),
            Self::Pointer(pointer) => Self::Pointer(map(pointer)),
            Self::Buffer(place, global) => Self::Buffer(place.map_values(map), global),
            Self::Resource(handle) => Self::Resource(handle.with_value(map(handle.value()))),
            Self::BindingArray(_) | Self::ExternalTexture(_) | Self::Unused => self,
        }
    }
}

/// Whether each function has a subgroup operation, itself or in a callee. naga puts callees first.
fn find_subgroup_ops(module: &Module) -> Vec<bool> {
    let mut found = Vec::<bool>::with_capacity(module.functions.len());
    for (_, function) in module.functions.iter() {
        let mut statements = walk::blocks(function).flat_map(|(block, _)| block);
        found.push(statements.any(|statement| match statement {
            Statement::SubgroupBallot { .. }
            | Statement::SubgroupGather { .. }
            | Statement::SubgroupCollectiveOperation { .. } => true,
            Statement::Call { function, .. } => found.get(function.index()) != Some(&false),
            _ => false,
        }));
    }
    found
}

/// Gives a body to each function that has been called, and to those that they call.
pub(super) fn define_callees<'a>(
    cx: &ir::Context,
    shader: &mut Shader,
    input: Input<'a>,
    shared: &mut Shared<'a>,
) -> Result<()> {
    while let Some(((handle, arguments), declared)) = shared.callees.waiting.pop() {
        let (function, b) = (&input.module.functions[handle], shader.define_function(cx, declared));
        let mut lowering = Lowering::new(b, input, shared, function, &input.info[handle]);
        lowering.debug_begin_function(false);
        let mut params = lowering.b.body().params();
        for argument in arguments {
            lowering.arguments.push(argument.map_values(|undef| params.next().unwrap_or(undef)));
        }
        if let Some(payload) = lowering.passed_payload(handle) {
            lowering.globals.extend(lowering.arguments.pop().map(|address| (payload, address)));
        }
        lowering.debug_parameters();
        lowering.grow(function.expressions.len())?;
        for (_, expression) in function.expressions.iter() {
            if let Expression::GlobalVariable(global) = *expression {
                lowering.open_global(global)?;
            }
        }
        lowering.body()?;
        // A `discard` or a loop with no exit can lead to the end of a function with no `return`.
        match lowering.b.body().result_type() {
            ty if ty == cx.void() => lowering.b.flow().ret_void(),
            ty => lowering.b.flow().ret(cx.zero(ty)),
        }
        lowering.b.finish().map_err(Error::emit)?;
    }
    Ok(())
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn call(
        &mut self,
        callee: Handle<Function>,
        arguments: &[Expr],
        result: Option<Expr>,
    ) -> Result<()> {
        let (cx, mut values, mut instance) = (self.b.context(), Vec::new(), (callee, Vec::new()));
        for &argument in arguments {
            instance.1.push(self.operand(argument)?);
        }
        instance.1.extend(self.passed_payload(callee).and_then(|it| self.globals.get(&it)));
        for operand in &mut instance.1 {
            *operand = operand.map_values(|value| {
                values.push(value);
                cx.undef(self.b.type_of(value)).into()
            });
        }
        let function = match self.shared.callees.declared.get(&instance) {
            Some(&function) => function,
            None => self.declare(instance, &values)?,
        };
        let value = self.b.call(function, &values);
        if let Some(result) = result {
            self.define(result, value);
            self.has_call_result = true;
        }
        Ok(())
    }

    fn declare(&mut self, instance: Instance<'a>, arguments: &[Value]) -> Result<ir::Function> {
        let (cx, module, handle) = (self.b.context(), self.input.module, instance.0);
        let result = self.result_type(&module.functions[handle])?;
        let ty = cx
            .function_type(result, &Vec::from_iter(arguments.iter().map(|&it| self.b.type_of(it))));
        // No WGSL name has a dot, so this takes none from a variable.
        let name = format!(
            "fn.{}.{}",
            module.functions[handle].name.as_deref().unwrap_or_default(),
            self.shared.callees.declared.len()
        );
        let function = self.b.module_mut().add_function(cx, name, ty);
        self.b.module_mut()[function].linkage = Linkage::Internal;

        let callees = &mut self.shared.callees;
        if callees.has_subgroup_ops.is_empty() {
            callees.has_subgroup_ops = find_subgroup_ops(module);
        }
        self.b.flow().declare_wave_ops(function, callees.has_subgroup_ops[handle.index()]);
        callees.declared.insert(instance.clone(), function);
        callees.waiting.push((instance, function));
        Ok(function)
    }

    pub(super) fn result_type(&self, function: &Function) -> Result<ir::Type> {
        function.result.as_ref().map_or(Ok(self.b.context().void()), |it| self.value_type(it.ty))
    }

    /// Lowers the locals and the statements.
    pub(super) fn body(&mut self) -> Result<()> {
        let locals = &self.function.local_variables;
        for (handle, local) in locals.iter() {
            self.add_local(local)
                .map_err(|error| error.or_at(locals.get_span(handle).to_range()))?;
        }
        self.debug_variables()?;
        self.run_statements(&self.function.body)?;
        self.debug_end_function();
        Ok(())
    }
}

//! What goes around an entry point's body: globals and inputs before it, and outputs after.

use dxil::ir::{Builder, InstKind, MathFlags, Value};
use dxil::ops::BuilderExt;
use dxil::resources::ResourceRef;
use dxil::shader::signature::Evaluation;
use naga::{AddressSpace, BuiltIn, EntryPoint, Expression, GlobalVariable, Handle, TypeInner};

use super::expressions::Scope;
use super::operand::Operand;
use super::{Frame, Input, Lowering};
use crate::error::{Error, Result};
use crate::v31::interface::{Interface, Source};
use crate::v31::resources::Word;

/// Gives the storage buffers that the code may index out of bounds.
pub(in crate::v31) fn lower_entry<'a>(
    mut b: Builder<'a>,
    input: Input<'a>,
    interface: &Interface,
) -> Result<Vec<ResourceRef>> {
    let (module, entry) = (input.module, &input.module.entry_points[input.entry]);
    if !interface.is_invariant {
        b.set_math_flags(MathFlags::FAST);
    }
    let mut lowering = Lowering {
        frame: Frame::new(&mut b, &entry.function, input.info.get_entry_point(input.entry)),
        b,
        input,
        tasks: Vec::new(),
        reached: Default::default(),
        pool: Vec::with_capacity(2 * entry.function.expressions.len()),
        constants: vec![None; module.global_expressions.len()],
        globals: vec![Operand::Unused; module.global_variables.len()],
        memory: Default::default(),
        open: Vec::new(),
        writes: Default::default(),
        size: 0,
        max_size: super::max_size(module),
        subgroup_ops: 0,
        unemitted_depth: 0,
    };
    lowering.entry(entry, interface)?;
    if interface.is_invariant {
        mark_ops_precise(&mut lowering.b);
    }
    lowering.b.finish().map_err(Error::emit)?;
    Ok(lowering.open.iter().filter(|it| it.has_unclamped_index).map(|it| it.resource).collect())
}

/// An instruction is precise for lack of flags, but an op needs telling.
fn mark_ops_precise(b: &mut Builder<'_>) {
    let (cx, body) = (b.context(), b.body_mut());
    let (kind, mark) =
        (cx.attachment_kind(dxil::names::PRECISE), cx.md_tuple([cx.md_constant(1u32)]));
    for inst in Vec::from_iter(body.all_insts()) {
        if matches!(body.kind(inst), InstKind::Call { .. })
            && cx.float_bits(body.inst_type(inst)).is_some()
        {
            body.set_attachment(inst, kind, mark);
        }
    }
}

fn threads(entry: &EntryPoint) -> u32 {
    entry.workgroup_size.iter().fold(1, |product, &size| size.saturating_mul(product))
}

impl<'a> Lowering<'a> {
    fn entry(&mut self, entry: &EntryPoint, interface: &Interface) -> Result<()> {
        self.add_globals(entry, |space| !matches!(space, AddressSpace::Private))?;
        for sources in &interface.arguments {
            let start = self.pool.len();
            for &source in sources {
                self.read_source(source, entry)?;
            }
            self.frame.arguments.push(Operand::Value(self.kept_since(start)));
        }
        // The only cells so far are those of workgroup variables.
        if self.input.safety.zero_workgroup_memory && !self.memory.is_empty() {
            let thread = self.b.dx().flattened_thread_id_in_group();
            self.clear_together(thread, threads(entry));
            self.barrier(naga::Barrier::WORK_GROUP, true);
        }
        self.add_globals(entry, |space| matches!(space, AddressSpace::Private))?;

        self.start_function(self.input.module.functions.len())?;
        self.run_tasks()?;
        if let Some(result) = self.end_function()? {
            for (output, scalars) in &interface.outputs {
                output.store(&mut self.b, &self.pool[result.range()][scalars.clone()]);
            }
        }
        if !self.b.is_terminated() {
            self.b.ret_void();
        }
        Ok(())
    }

    fn add_globals(
        &mut self,
        entry: &EntryPoint,
        is_due: impl Fn(AddressSpace) -> bool,
    ) -> Result<()> {
        let globals = &self.input.module.global_variables;
        for (handle, global) in globals.iter() {
            if is_due(global.space) && !self.frame.info[handle].is_empty() {
                let operand = self.global(entry, handle, global);
                self.globals[handle.index()] =
                    operand.map_err(|error| error.or_at(globals.get_span(handle).to_range()))?;
            }
        }
        Ok(())
    }

    fn global(
        &mut self,
        entry: &EntryPoint,
        handle: Handle<GlobalVariable>,
        global: &GlobalVariable,
    ) -> Result<Operand> {
        let (module, shape) = (self.input.module, self.input.shapes.of(global.ty));
        match global.space {
            AddressSpace::WorkGroup => self
                .add_workgroup_variable(global.name.as_deref().unwrap_or("shared"), shape)
                .map(Operand::Pointer),
            AddressSpace::Private => {
                let init = global.init.filter(|&init| {
                    !matches!(module.global_expressions[init], Expression::ZeroValue(_))
                });
                let init = init.map(|init| self.constant(Scope::Module, init, 0)).transpose()?;
                let has_array = self.input.shapes.extent(shape).has_array;
                match init {
                    Some(table)
                        if has_array && !self.writes.global(module, &entry.function, handle) =>
                    {
                        Ok(Operand::Value(table))
                    }
                    _ => self.add_local(shape, init).map(Operand::Pointer),
                }
            }
            _ if let TypeInner::BindingArray { .. } = module.types[global.ty].inner => {
                Ok(Operand::BindingArray(handle))
            }
            _ => self.open(handle, self.b.value(0u32), true),
        }
    }

    fn special_constant(&mut self, position: u32) -> Result<Value> {
        let buffer = self.input.resources.special_constants;
        let buffer = buffer.ok_or_else(|| Error::invalid("a built-in is outside its stage"))?;
        Ok(self.load_word_of(Word { buffer, position }))
    }

    /// Adds the scalars of an input to the pool.
    fn read_source(&mut self, source: Source, entry: &EntryPoint) -> Result<()> {
        match source {
            Source::Input(input) => self.pool.extend_from_slice(&input.load(&mut self.b)),
            Source::Position(input) => {
                let [x, y, z, w] =
                    [0, 1, 2, 3].map(|column| input.load_column(&mut self.b, column));
                self.pool.extend([x, y, z, self.b.fdiv(1.0f32, w)]);
            }
            Source::PerVertex(input) => {
                for vertex in 0..3 {
                    self.pool.extend_from_slice(
                        &input.evaluate(&mut self.b, Evaluation::Vertex(vertex)),
                    );
                }
            }
            Source::Counted(input, first) => {
                let (index, first) =
                    (input.load_column(&mut self.b, 0), self.special_constant(first)?);
                self.pool.push(self.b.add(first, index));
            }
            Source::Computed(BuiltIn::NumWorkGroups) => {
                for axis in 0..3 {
                    let count = self.special_constant(axis)?;
                    self.pool.push(count);
                }
            }
            Source::Computed(BuiltIn::WorkGroupSize) => {
                self.pool.extend(entry.workgroup_size.map(|size| self.b.value(size)))
            }
            Source::Computed(built_in) => {
                let value = subgroup_built_in(&mut self.b, built_in, threads(entry));
                self.pool.push(value);
            }
        }
        Ok(())
    }
}

/// Direct3D does not number a group's waves, so they are taken to be filled in the order of the threads.
fn subgroup_built_in(b: &mut Builder<'_>, built_in: BuiltIn, threads: u32) -> Value {
    if built_in == BuiltIn::SubgroupInvocationId {
        return b.dx().wave_get_lane_index();
    }
    let size = b.dx().wave_get_lane_count();
    let before = match built_in {
        BuiltIn::NumSubgroups => b.add(size, threads.saturating_sub(1)),
        BuiltIn::SubgroupId => b.dx().flattened_thread_id_in_group(),
        _ => return size,
    };
    b.udiv(before, size)
}

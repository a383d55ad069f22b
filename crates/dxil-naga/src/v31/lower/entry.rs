//! What goes around an entry point's body: globals and inputs before it, and outputs after.

use dxil::ir::{Builder, Context, Value};
use dxil::limits::MAX_CODE_GROWTH;
use dxil::lower::{Components, LowerExt};
use dxil::ops::BuilderExt;
use dxil::resources::ResourceRef;
use dxil::shader::signature::Evaluation;
use dxil::shader::{EntryId, Shader};
use naga::{BuiltIn, EntryPoint};

use super::{Input, Lowering, Operand, Shared, calls};
use crate::error::{Error, Result};
use crate::v31::debug::Debug;
use crate::v31::interface::{Interface, Source, store_outputs};
use crate::v31::resources::Word;
use crate::v31::walk;

/// What an expression may take of the budget without counting as growth: its steps, and the instructions for a
/// vector. So what the module spells out is allowed, however long it is.
const STEPS_PER_EXPRESSION: usize = 16;

/// Gives the storage buffers that the code may index out of bounds.
pub(in crate::v31) fn lower_entry<'a>(
    cx: &Context,
    shader: &mut Shader,
    id: EntryId,
    input: Input<'a>,
    interface: &Interface,
    debug: Option<Debug<'a>>,
) -> Result<Vec<ResourceRef>> {
    let (module, entry) = (input.module, &input.module.entry_points[input.entry]);
    let expressions: usize = walk::functions(module).map(|it| it.expressions.len()).sum();
    let mut shared = Shared {
        variables: vec![None; module.global_variables.len()],
        constants: vec![None; module.global_expressions.len()],
        has_unclamped_index: vec![false; module.global_variables.len()],
        callees: Default::default(),
        budget: MAX_CODE_GROWTH + STEPS_PER_EXPRESSION * expressions,
        debug,
    };
    let info = input.info.get_entry_point(input.entry);
    Lowering::new(shader.define(cx, id), input, &mut shared, &entry.function, info)
        .entry(entry, interface)?;
    calls::define_callees(cx, shader, input, &mut shared)?;
    if let Some(mut debug) = shared.debug {
        debug.name_entry(&shader[id], input.model);
        debug.finish(&mut shader.module);
    }
    let buffers = input.resources.globals.iter().zip(shared.has_unclamped_index);
    Ok(buffers
        .filter_map(|(&bound, is_unclamped)| Some(bound.filter(|_| is_unclamped)?.resource))
        .collect())
}

fn threads(entry: &EntryPoint) -> u32 {
    entry.workgroup_size.iter().fold(1, |product, &size| size.saturating_mul(product))
}

impl Lowering<'_, '_> {
    fn entry(mut self, entry: &EntryPoint, interface: &Interface) -> Result<()> {
        self.debug_begin_function(true);
        for (global, _) in self.input.module.global_variables.iter() {
            self.open_global(global)?;
        }
        for (argument, sources) in entry.function.arguments.iter().zip(&interface.arguments) {
            let (ty, mut scalars) = (self.value_type(argument.ty)?, Components::new());
            for &source in sources {
                self.read_source(source, entry, &mut scalars)?;
            }
            self.arguments.push(Operand::Value(self.b.math().from_scalars(ty, &scalars)));
        }
        self.debug_parameters();
        let result_type = self.result_type(&entry.function)?;
        self.b.flow().begin_body(result_type);
        self.body()?;
        let result = self.b.flow().end_body();
        let scalars = result.map(|result| self.b.math().scalars(result)).unwrap_or_default();
        match (&entry.mesh_info, entry.task_payload) {
            (Some(mesh), _) => self.emit_mesh(mesh, interface, threads(entry))?,
            (None, Some(payload)) => self.dispatch_meshes(payload, &scalars)?,
            (None, None) => store_outputs(&mut self.b, &interface.outputs, None, &scalars),
        }
        self.b.flow().ret_void();
        self.b.finish().map_err(Error::emit)
    }

    fn special_constant(&mut self, position: u32) -> Result<Value> {
        let buffer = self.input.resources.special_constants;
        let buffer = buffer.ok_or_else(|| Error::invalid("a built-in is outside its stage"))?;
        Ok(self.load_word_of(Word { buffer, position }))
    }

    fn read_source(
        &mut self,
        source: Source,
        entry: &EntryPoint,
        scalars: &mut Components,
    ) -> Result<()> {
        match source {
            Source::Input(input) => scalars.extend_from_slice(&input.load(&mut self.b)),
            Source::Position(input) => {
                let [x, y, z, w] =
                    [0, 1, 2, 3].map(|column| input.load_column(&mut self.b, column));
                scalars.extend([x, y, z, self.b.fdiv(1.0f32, w)]);
            }
            Source::PerVertex(input) => {
                for vertex in 0..3 {
                    scalars.extend_from_slice(
                        &input.evaluate(&mut self.b, Evaluation::Vertex(vertex)),
                    );
                }
            }
            Source::Counted(input, first) => {
                let (index, first) =
                    (input.load_column(&mut self.b, 0), self.special_constant(first)?);
                scalars.push(self.b.add(first, index));
            }
            Source::Computed(BuiltIn::NumWorkGroups) => {
                for axis in 0..3 {
                    let count = self.special_constant(axis)?;
                    scalars.push(count);
                }
            }
            Source::Computed(BuiltIn::WorkGroupSize) => {
                scalars.extend(entry.workgroup_size.map(|size| self.b.value(size)))
            }
            Source::Computed(built_in) => {
                let value = subgroup_built_in(&mut self.b, built_in, threads(entry));
                scalars.push(value);
            }
        }
        Ok(())
    }
}

fn subgroup_built_in(b: &mut Builder<'_>, built_in: BuiltIn, threads: u32) -> Value {
    match built_in {
        BuiltIn::SubgroupInvocationId => b.dx().wave_get_lane_index(),
        BuiltIn::NumSubgroups => b.math().wave_count(threads),
        BuiltIn::SubgroupId => b.math().wave_index(),
        _ => b.dx().wave_get_lane_count(),
    }
}

//! What a shader's code does with its buffers, as far as that limits how they may be bound.

use dxil_container::Program;
use dxil_container::psv::ResourceType;
use dxil_core::ResourceClass;
use dxil_ir::{Body, Context, Function, InstKind, Module, Uses, Value, bitcode};
use dxil_ops::{Op, OpCall};
use dxil_resources::{Resource, ResourceTable, Target};
use hashbrown::{HashMap, HashSet};

use crate::container::TABLE_ONLY;
use crate::{Error, Result, Rule, ShaderBinding, ShaderBindings};

const ROW_BYTES: u64 = 16;
const WORD_BYTES: u64 = 4;

/// With the `ir` feature.
impl ShaderBinding {
    /// The registers of a resource, unless a library leaves them open, with what its record requires.
    pub fn of_resource(resource: &Resource) -> Option<Self> {
        let (binding, info) = (resource.binding(), resource.info());
        let registers = binding.register()?..=binding.last_register().unwrap_or(u32::MAX);
        let mut this = Self::new(info.class(), binding.space().unwrap_or(0), registers);
        let ty = ResourceType::of(info.class(), info.kind(), info.has_counter());
        this.requirements.table = TABLE_ONLY.contains(&ty);
        this.requirements.bounds_checks = resource.needs_bounds_checks();
        Some(this)
    }
}

/// With the `ir` feature.
impl ShaderBindings {
    pub(crate) fn with_code_of(mut self, program: &Program<'_>) -> Result<Self> {
        const CONTEXT: &str = "part DXIL: ";
        let cx = Context::new();
        let module = bitcode::read(&cx, program.bitcode())
            .map_err(|error| Error::wrap(Rule::Malformed, CONTEXT, error))?;
        let resources = ResourceTable::read(&cx, &module, Target::shader(program.shader_model()))
            .map_err(|error| Error::wrap(Rule::Malformed, CONTEXT, error))?;
        self.read_code(&cx, &module, &resources);
        Ok(self)
    }

    /// Adds what only the code shows to each binding that starts where one of `resources` does: how a constant
    /// buffer is read, and whether another buffer needs a size or bounds checks.
    pub fn read_code(&mut self, cx: &Context, module: &Module, resources: &ResourceTable) {
        let marked = resources.iter().filter(|it| it.needs_bounds_checks());
        let marked: HashSet<_> = marked.map(key).collect();
        for it in &mut self.bindings {
            it.requirements.bounds_checks |=
                marked.contains(&(it.class(), it.space(), it.register()));
        }
        self.read_bodies(cx, module, resources, module.bodies().map(|(_, body)| body));
    }

    /// Like [`read_code`](Self::read_code), for the body of one function of a library. Make the bindings with
    /// [`ShaderBinding::of_resource`].
    pub fn read_function(
        &mut self,
        cx: &Context,
        module: &Module,
        resources: &ResourceTable,
        function: Function,
    ) {
        self.read_bodies(cx, module, resources, module.body(function).into_iter());
    }

    fn read_bodies<'a>(
        &mut self,
        cx: &Context,
        module: &Module,
        resources: &ResourceTable,
        bodies: impl Iterator<Item = &'a Body>,
    ) {
        let mut bindings: HashMap<_, _> = self
            .bindings
            .iter_mut()
            .map(|it| ((it.class(), it.space(), it.register()), &mut it.requirements))
            .collect();
        for body in bodies {
            let mut uses = None;
            for inst in body.all_insts() {
                let Some(call) = OpCall::of(cx, module, body.kind(inst)) else { continue };
                let op = call.op();
                if !matches!(op, Op::CBUFFER_LOAD | Op::CBUFFER_LOAD_LEGACY | Op::GET_DIMENSIONS) {
                    continue;
                }
                let &[handle, position, ..] = call.operands() else { continue };
                let resource = resources.trace(cx, module, body, handle).resource();
                let Some(required) = resource.and_then(|it| bindings.get_mut(&key(it))) else {
                    continue;
                };
                if op == Op::GET_DIMENSIONS {
                    required.size = true;
                } else if let Some(position) = cx.as_uint(position) {
                    let uses = uses.get_or_insert_with(|| Uses::new(body));
                    let end = end_of_read(cx, body, uses, inst.into(), position);
                    let words = u32::try_from(end.div_ceil(WORD_BYTES)).unwrap_or(u32::MAX);
                    required.words = required.words.max(words);
                } else {
                    required.dynamic_index = true;
                }
            }
        }
    }
}

fn key(resource: &Resource) -> (ResourceClass, u32, u32) {
    let [space, first, _] = resource.binding().to_raw();
    (resource.class(), space, first)
}

/// The byte after the last that the code takes from a load of a constant buffer, or 0 if it takes none.
///
/// `cbufferLoadLegacy` gives the whole of row `position`, of which only the components in use count.
/// `cbufferLoad` gives the scalar at byte `position`.
fn end_of_read(cx: &Context, body: &Body, uses: &Uses, load: Value, position: u64) -> u64 {
    let ty = body.value_type(cx, load);
    let Some(components) = cx.member_count(ty).filter(|&count| count > 0) else {
        let bits = cx.number_bits(ty).unwrap_or(0);
        return position.saturating_add(u64::from(bits / 8));
    };
    let ends = uses.users(load).iter().filter_map(|&user| match body.kind(user) {
        InstKind::ExtractValue { indices: &[index], .. } => {
            (!uses.users(user).is_empty()).then(|| (u64::from(index) + 1) * ROW_BYTES / components)
        }
        _ => Some(ROW_BYTES),
    });
    ends.max().map_or(0, |end| position.saturating_mul(ROW_BYTES).saturating_add(end))
}

//! Translates an entry point's code.
//!
//! Calls are inlined as they are met, since their arguments may be pointers and resources that DXIL has no value
//! for. So each function of the result is built in one go.

mod arithmetic;
mod atomics;
mod built_ins;
mod calls;
mod cases;
mod composites;
mod control;
mod entry;
mod glsl;
mod hull;
mod images;
mod inputs;
mod instructions;
mod lines;
mod memory;
mod operands;
mod outputs;
mod phis;
mod pointers;
mod ray_queries;
mod rays;
mod sampling;
mod subgroups;

use std::fmt::Display;

use dxil::ir::{self, Builder, Context, Function, Inst, MathFlags, Value};
use dxil::resources::{ResourceHandle, ResourceTable};
use dxil::shader::Shader;
use dxil::{ShaderKind, ShaderModel};
use hashbrown::{HashMap, HashSet};
use spirv::Decoration;

use self::control::Frame;
pub(crate) use self::entry::lower_entry;
use self::operands::Local;
use crate::error::{Error, Result};
use crate::globals::{Globals, growth_limit};
use crate::interface::Interface;
use crate::module::{Id, IdMap};
use crate::resources::{Part, Resources};
use crate::stage::Properties;
use crate::{EntryPoint, Options};

/// What is being compiled.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub(crate) globals: &'a Globals<'a>,
    pub(crate) entry: &'a EntryPoint,
    pub(crate) properties: &'a Properties,
    pub(crate) options: &'a Options<'a>,
    pub(crate) model: ShaderModel,
}

impl Input<'_> {
    pub(crate) fn stage(self) -> ShaderKind {
        self.entry.kind()
    }

    pub(crate) fn require(self, model: ShaderModel, feature: impl Display) -> Result<()> {
        Error::check_model(self.model, model, feature)
    }
}

/// What a hull shader's two functions share, and what the shader's stage is made from at the end.
struct Shared<'a> {
    interface: Interface<'a>,
    resources: Resources<'a>,
    lines: Option<lines::Lines<'a>>,
    /// The control points that a tessellation stage reads.
    control_points: u32,
    /// The streams that a geometry shader emits to, a bit each.
    streams: u32,
    /// The instructions of SPIR-V that have been translated, and other work that can multiply.
    steps: usize,
}

/// One run through the entry point. Only a hull shader has several.
struct Invocation {
    locals: IdMap<Local>,
    /// The open calls and constructs, innermost last.
    frames: Vec<Frame>,
    /// The offset of the next instruction, unless the innermost construct's current part has ended.
    next: Option<usize>,
    block: Id,
    /// The number of the call in which each block was last translated.
    visits: IdMap<u32>,
    phis: phis::Phis,
    /// The id that is stored in each local of a pointer or a resource type.
    aliases: HashMap<Id, Id>,
    /// The functions that are open.
    active: HashSet<Id>,
    /// Set by what ends the invocation in a callee.
    has_terminated: Option<ir::Variable>,
    /// A hull shader's `InvocationId`, where all its invocations run one after another.
    id: Option<u32>,
}

/// The state of building one function.
struct Lowering<'a, 'b> {
    b: Builder<'b>,
    cx: &'a Context,
    input: Input<'a>,
    globals: &'a Globals<'a>,
    shared: &'b mut Shared<'a>,
    table: &'b mut ResourceTable,
    run: Invocation,
    /// Whether each scope so far is still open. A scope is one part of a construct.
    scopes: Vec<bool>,
    calls: u32,
    /// A placeholder in the first block, before which goes what all the code may use.
    prologue: Inst,
    handles: HashMap<(Id, Part, Value), ResourceHandle>,
    outputs: outputs::Outputs,
    /// The counts of `OpEmitMeshTasksEXT`.
    mesh_groups: Option<ir::Variable>,
    /// The task payload, in the struct that DXIL wants around it.
    task_payload: Option<Value>,
    has_precise_results: bool,
    has_non_uniform_ids: bool,
}

impl Invocation {
    fn new(input: Input<'_>, id: Option<u32>) -> Self {
        let (locals, visits) = (input.globals.module.id_map(), input.globals.module.id_map());
        Self {
            locals,
            frames: Vec::new(),
            next: None,
            block: 0,
            visits,
            phis: HashMap::new(),
            aliases: HashMap::new(),
            active: HashSet::new(),
            has_terminated: None,
            id,
        }
    }
}

impl<'a: 'b, 'b> Lowering<'a, 'b> {
    fn new(
        input: Input<'a>,
        shader: &'b mut Shader,
        function: Function,
        shared: &'b mut Shared<'a>,
    ) -> Result<Self> {
        let (globals, cx) = (input.globals, input.globals.cx);
        let mut b = Builder::new(cx, &mut shader.module, function);
        b.set_math_flags(MathFlags::FAST);
        b.set_precise(input.properties.is_precise);
        b.not(false);
        let prologue = b
            .last_inst()
            .ok_or_else(|| Error::new(crate::ErrorKind::Emit, "the function has code already"))?;

        let has = |kind| globals.module.decorations.all(kind).next().is_some();
        Ok(Self {
            b,
            cx,
            input,
            globals,
            outputs: outputs::Outputs::new(shared.interface.varyings.len()),
            shared,
            table: &mut shader.resources,
            run: Invocation::new(input, None),
            scopes: vec![true],
            calls: 0,
            prologue,
            handles: HashMap::new(),
            mesh_groups: None,
            task_payload: None,
            has_precise_results: has(Decoration::NoContraction),
            has_non_uniform_ids: has(Decoration::NonUniform),
        })
    }
}

impl Lowering<'_, '_> {
    /// Emits code that runs before all the rest. The builder must stand at the end of a block.
    fn in_prologue<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let block = self.b.current_block();
        self.b.position_before(self.prologue);
        let result = emit(self);
        self.b.switch_to(block);
        result
    }

    /// Counts work against the limit on growth: each level of calls can double it.
    fn spend(&mut self, steps: usize) -> Result<()> {
        let limit = growth_limit(self.globals.module);
        self.shared.steps = self.shared.steps.saturating_add(steps);
        if self.shared.steps.max(self.b.inst_count()) > limit {
            return Err(Error::limit(format_args!("the code grows past {limit} instructions")));
        }
        Ok(())
    }

    /// Ends the function. The builder's error, which stopped the work, comes before the one that reported that.
    fn finish(mut self, outcome: Result<()>) -> Result<()> {
        match outcome {
            Ok(()) => {
                self.b.ret_void();
                self.b.body_mut().remove(self.prologue);
                self.b.finish().map_err(Error::of_ir)
            }
            Err(error) if self.b.has_failed() && error.kind() == crate::ErrorKind::Malformed => {
                let cause = self.b.finish().err().map_or(error.clone(), Error::of_ir);
                Err(error.offset().into_iter().fold(cause, Error::or_at))
            }
            Err(error) => Err(error),
        }
    }
}

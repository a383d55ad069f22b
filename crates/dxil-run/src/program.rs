//! A shader that is ready to run.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt;

use dxil::container::Container;
use dxil::ir::Context;
use dxil::rootsig::Visibility;
use dxil::shader::{Entry, EntryId, Shader};
use dxil::{ShaderKind, ShaderModel};
use hashbrown::HashMap;

use crate::code::{Code, DebugStep, Step};
use crate::decode::{decode, site};
use crate::error::{Error, Result, Site, error};
use crate::machine::{Launch, Machine};
use crate::{Bindings, Options, Register, Sampler, Stop, Varyings};

/// Direct3D's limits on a dispatch.
const MAX_GROUPS_PER_AXIS: u32 = 65535;
const MAX_THREADS_PER_GROUP: u64 = 1024;

const DEFAULT_WAVE_SIZE: u32 = 32;

enum AnyContext<'a> {
    Borrowed(&'a Context),
    Owned(Box<Context>),
}

/// A compute, vertex or pixel shader, decoded once to run any number of times.
pub struct Program<'a> {
    cx: AnyContext<'a>,
    shader: Cow<'a, Shader>,
    entry: EntryId,
    pub(crate) code: Code,
    pub(crate) options: Options,
    pub(crate) static_samplers: HashMap<Register, Sampler>,
    pub(crate) breakpoints: BTreeSet<u32>,
    pub(crate) stops: RefCell<Stops>,
}

#[derive(Default)]
pub(crate) struct Stops {
    pub(crate) all: Vec<Stop>,
    /// How many values they hold.
    pub(crate) values: usize,
}

impl Program<'static> {
    /// Reads a container. Neither its digest nor the validator's rules are checked.
    ///
    /// # Errors
    ///
    /// If it cannot be read, or as for [`new`](Self::new).
    pub fn from_container(bytes: &[u8]) -> Result<Self> {
        let (cx, container) = (Context::new(), Container::parse(bytes).map_err(Error::invalid)?);
        let shader = Shader::from_container(&cx, &container).map_err(Error::invalid)?;
        let entry = sole_entry(&shader)?;
        Self::prepare(AnyContext::Owned(Box::new(cx)), Cow::Owned(shader), entry)
    }
}

impl<'a> Program<'a> {
    /// Takes a shader as it stands. It may have calls, vectors, aggregates and pointers that are not yet legal.
    ///
    /// # Errors
    ///
    /// If it has not exactly one entry point, is malformed or recursive, or has a stage or an op that is not run.
    pub fn new(cx: &'a Context, shader: &'a Shader) -> Result<Self> {
        Self::of_entry(cx, shader, sole_entry(shader)?)
    }

    /// As [`new`](Self::new), for one entry point of a library.
    ///
    /// # Errors
    ///
    /// As for `new`.
    pub fn of_entry(cx: &'a Context, shader: &'a Shader, entry: EntryId) -> Result<Self> {
        Self::prepare(AnyContext::Borrowed(cx), Cow::Borrowed(shader), entry)
    }

    fn prepare(
        context: AnyContext<'a>,
        mut shader: Cow<'a, Shader>,
        entry: EntryId,
    ) -> Result<Self> {
        let (cx, stage) = (context.get(), shader[entry].kind());
        if ![ShaderKind::COMPUTE, ShaderKind::VERTEX, ShaderKind::PIXEL].contains(&stage) {
            let message = "only compute, vertex and pixel shaders are";
            return Err(error!(Unsupported, "a {stage} shader is not run: {message}"));
        }
        if shader.resources.iter().any(|resource| resource.binding().register().is_none()) {
            let Shader { resources, module, options, .. } = shader.to_mut();
            let space = options.auto_binding_space.unwrap_or(0);
            resources.assign_registers(space).map_err(Error::invalid)?;
            resources.finish(cx, module).map_err(Error::invalid)?;
        }
        let signature = shader[entry].root_signature.as_ref().or(shader.root_signature.as_ref());
        let static_samplers = (signature.into_iter().flat_map(|it| it.static_samplers()))
            .filter(|it| [Visibility::ALL, Visibility::of(stage)].contains(&it.visibility))
            .map(|it| (Register::s(it.register).in_space(it.space), it.into()))
            .collect();
        let code = decode(cx, &shader, &shader[entry], false)?;
        let (options, breakpoints, stops) = Default::default();
        Ok(Self { cx: context, shader, entry, code, options, static_samplers, breakpoints, stops })
    }

    /// With another wave size, or with checks turned off.
    #[must_use]
    pub fn with_options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// With breakpoints on these lines of the source. Whenever a thread comes to one from another line, a run notes
    /// its variables and goes on. [`take_stops`](Self::take_stops) gives them.
    ///
    /// # Errors
    ///
    /// If the shader has no debug info, or no code on one of the lines.
    pub fn with_breakpoints(self, lines: impl IntoIterator<Item = u32>) -> Result<Self> {
        let mut program = self.with_breakpoints_everywhere()?;
        let known = std::mem::take(&mut program.breakpoints);
        for line in lines {
            if let Some(&near) =
                known.range(line..).next().or(known.last()).filter(|&&it| it != line)
            {
                return Err(error!(Job, "the shader has no code on line {line}: line {near} has"));
            }
            program.breakpoints.insert(line);
        }
        Ok(program)
    }

    /// With a [breakpoint](Self::with_breakpoints) on every line, which traces each thread.
    ///
    /// # Errors
    ///
    /// If the shader has no debug info.
    pub fn with_breakpoints_everywhere(mut self) -> Result<Self> {
        self.code = decode(self.context(), &self.shader, self.entry(), true)?;
        for step in &self.code.steps {
            if let Step::Debug(step) = step
                && let DebugStep::Reach { line, .. } = **step
            {
                self.breakpoints.insert(line.number);
            }
        }
        if self.breakpoints.is_empty() {
            return Err(error!(Job, "breakpoints need debug info: compile the shader with `-g`"));
        }
        Ok(self)
    }

    /// The stops at breakpoints since the last call, in the order in which they came. A run that fails keeps its own.
    pub fn take_stops(&self) -> Vec<Stop> {
        self.stops.take().all
    }

    pub(crate) fn context(&self) -> &Context {
        self.cx.get()
    }

    /// Runs a compute shader's thread groups, one after another.
    ///
    /// # Errors
    ///
    /// At the first undefined behaviour; the bindings then hold what was written so far. Also if this is no
    /// compute shader, or the bindings, the wave size or the number of groups do not suit it.
    pub fn dispatch(&self, bindings: &mut Bindings, groups: [u32; 3]) -> Result<()> {
        self.expect_stage(ShaderKind::COMPUTE)?;
        let size = self.entry().stage.num_threads().unwrap_or_default();
        let threads = size.iter().fold(1, |all: u64, &axis| all.saturating_mul(axis.into()));
        if !(1..=MAX_THREADS_PER_GROUP).contains(&threads) {
            return Err(error!(
                Invalid,
                "a group has 1 to {MAX_THREADS_PER_GROUP} threads, not {threads}"
            ));
        } else if groups.iter().any(|&count| count > MAX_GROUPS_PER_AXIS) {
            return Err(error!(
                Job,
                "a dispatch has at most {MAX_GROUPS_PER_AXIS} groups along an axis"
            ));
        }
        let has_square_quads = self.code.uses_quads
            && self.shader.shader_model() >= ShaderModel::V6_6
            && size[0].is_multiple_of(2)
            && size[1].is_multiple_of(2);
        let launch = Launch::Dispatch { groups, size, has_square_quads };
        Machine::new(self, bindings, launch)?.run().map(drop)
    }

    /// Runs a vertex shader on each of `inputs`, and gives their outputs.
    ///
    /// # Errors
    ///
    /// As for [`dispatch`](Self::dispatch).
    pub fn run_vertices(
        &self,
        bindings: &mut Bindings,
        inputs: &[Varyings],
    ) -> Result<Vec<Varyings>> {
        self.expect_stage(ShaderKind::VERTEX)?;
        let outputs = Machine::new(self, bindings, Launch::Vertices(inputs))?.run()?;
        Ok(outputs.into_iter().flatten().collect())
    }

    /// Runs a pixel shader on a quad: top left, top right, bottom left and bottom right.
    ///
    /// A pixel that is not `covered` is a helper lane. It has no outputs, and nor has one that is discarded.
    ///
    /// # Errors
    ///
    /// As for [`dispatch`](Self::dispatch).
    pub fn run_quad(
        &self,
        bindings: &mut Bindings,
        inputs: &[Varyings; 4],
        covered: [bool; 4],
    ) -> Result<[Option<Varyings>; 4]> {
        self.expect_stage(ShaderKind::PIXEL)?;
        let mut outputs = Machine::new(self, bindings, Launch::Quad { inputs, covered })?.run()?;
        Ok(std::array::from_fn(|pixel| outputs[pixel].take()))
    }

    fn entry(&self) -> &Entry {
        &self.shader[self.entry]
    }

    fn expect_stage(&self, stage: ShaderKind) -> Result<()> {
        match self.entry().kind() {
            kind if kind == stage => Ok(()),
            kind => Err(error!(Job, "this is a {kind} shader, and not a {stage} shader")),
        }
    }

    pub(crate) fn wave_size(&self) -> Result<usize> {
        let (min, max, preferred) = match self.entry().stage.wave_size() {
            Some(size) => (size.min, size.max.max(size.min), size.preferred),
            None => (4, 128, 0),
        };
        let default = if preferred == 0 { DEFAULT_WAVE_SIZE.clamp(min, max) } else { preferred };
        let size = self.options.wave_size.unwrap_or(default);
        if !size.is_power_of_two() || !(4..=128).contains(&size) {
            return Err(error!(Job, "a wave's size is a power of two from 4 to 128, not {size}"));
        } else if !(min..=max).contains(&size) {
            let most = if max > min { format!(" to {max}") } else { String::new() };
            return Err(error!(Job, "the shader needs waves of {min}{most} lanes, not {size}"));
        }
        Ok(size as usize)
    }

    /// The instruction that a step comes from.
    pub(crate) fn site(&self, step: u32) -> Site {
        site(self.cx.get(), &self.shader.module, self.code.places[step as usize])
    }
}

impl AnyContext<'_> {
    fn get(&self) -> &Context {
        match self {
            Self::Borrowed(cx) => cx,
            Self::Owned(cx) => cx,
        }
    }
}

fn sole_entry(shader: &Shader) -> Result<EntryId> {
    let mut entries = shader.entry_ids();
    match (entries.len(), entries.next()) {
        (1, Some(entry)) => Ok(entry),
        (count, _) => {
            let mut stages =
                Vec::from_iter(shader.entries().iter().map(|it| it.kind().to_string()));
            stages.dedup();
            stages.truncate(8);
            let stages = stages.join(", ");
            Err(error!(
                Unsupported,
                "the library has {count} entry points ({stages}), and one is run at a time"
            ))
        }
    }
}

impl fmt::Debug for Program<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Program").field("entry", &self.entry().name))
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}

//! Turns the functions that an entry point reaches into [`Code`].

mod debug;
mod flow;
mod instructions;
mod memory;
mod ops;
mod resources;
mod values;

use std::rc::Rc;

use dxil::Escaped;
use dxil::ir::text::Printer;
use dxil::ir::{Attribute, Body, Context, DataLayout, Function, GlobalVariable, Inst, Module};
use dxil::ir::{Type, Value};
use dxil::limits::MAX_RUN_CODE;
use dxil::ops::{LowPrecision, Op};
use dxil::shader::signature::Signature;
use dxil::shader::{Entry, Shader};
use hashbrown::HashMap;
use indexmap::IndexMap;

use self::values::{Shape, Slots};
use crate::code::{Code, Slot, Step, UNDEF, ZERO};
use crate::error::{Error, Result, Site, error};
use crate::job::Semantic;

pub(crate) fn decode(
    cx: &Context,
    shader: &Shader,
    entry: &Entry,
    is_debugged: bool,
) -> Result<Code> {
    let module = &shader.module;
    dxil::ir::verify(cx, module).map_err(Error::invalid)?;
    let main = entry.function.and_then(|main| Some((main, module.body(main)?)));
    let (main, body) = main.ok_or_else(|| error!(Invalid, "{entry} has no code"))?;
    if body.params().len() > 0 {
        return Err(error!(Invalid, "the function of {entry} has parameters"));
    }
    let attribute = |key: &[u8]| {
        cx.attributes(module[main].attributes).find_map(|(_, attribute)| match attribute {
            Attribute::Text(name, value) if name == key => Some(value),
            _ => None,
        })
    };
    let code = Code {
        slots: UNDEF + 1,
        inputs: semantics(entry.signatures.input()),
        outputs: semantics(entry.signatures.output()),
        flushes_denormals: attribute(b"fp32-denorm-mode") != Some(b"preserve"),
        waves_include_helpers: attribute(b"waveops-include-helper-lanes").is_some(),
        has_native_16_bits: shader.low_precision() == LowPrecision::Native,
        ..Code::default()
    };
    // A pointer or a handle takes 64 bits here, wherever it is stored. An `i8` takes a byte, as in the passes.
    let layout = [module.data_layout(), "p:64:64-i8:8"].join("-");
    let mut decoder = Decoder {
        cx,
        shader,
        entry,
        layout: DataLayout::new(cx, layout.trim_start_matches('-')).map_err(Error::invalid)?,
        code,
        is_debugged,
        size: 0,
        shapes: HashMap::new(),
        constants: [(0, ZERO)].into(),
        known: [(ZERO, 0)].into(),
        variables: HashMap::new(),
        functions: IndexMap::new(),
        declarations: HashMap::new(),
        position: 0,
        body,
        inst: body.first_inst(body.entry()).expect("a verified block has a terminator"),
        values: HashMap::new(),
        members_used: HashMap::new(),
    };
    decoder.all_functions(main)?;
    if is_debugged {
        decoder.debug_globals()?;
    }
    mark_loads_before_atomics(&mut decoder.code.steps);
    Ok(decoder.code)
}

fn mark_loads_before_atomics(steps: &mut [Step]) {
    let mut atomic_follows = false;
    for step in steps.iter_mut().rev() {
        match step {
            Step::Atomic { .. } => atomic_follows = true,
            Step::Barrier(barrier) if barrier.waits => atomic_follows = false,
            Step::Load(load) => load.precedes_atomic = atomic_follows,
            _ => {}
        }
    }
}

fn semantics(signature: &Signature) -> Vec<Vec<Semantic>> {
    let elements = signature.elements().iter();
    elements.map(|it| it.indices.iter().map(|&at| Semantic::new(&it.name, at)).collect()).collect()
}

/// An instruction in words.
pub(crate) fn site(cx: &Context, module: &Module, (function, inst): (Function, Inst)) -> Site {
    let text = Printer::new(cx, module).inst(function, inst);
    let location = module.body(function).and_then(|body| body.location(inst));
    let lines = dxil::ir::SourceLines::new(module.source_files(cx));
    Site {
        function: Escaped(module[function].name()).to_string(),
        instruction: text.lines().next().unwrap_or_default().to_owned(),
        source: location.and_then(|location| lines.locate(cx, location)),
    }
}

/// A function that is called.
struct Callee {
    params: Vec<Slots>,
    result: Slots,
    /// The positions of the functions that it calls.
    calls: Vec<usize>,
}

struct Decoder<'a> {
    cx: &'a Context,
    shader: &'a Shader,
    entry: &'a Entry,
    layout: DataLayout<'a>,
    code: Code,
    /// Whether the program has breakpoints.
    is_debugged: bool,
    /// What counts against `MAX_RUN_CODE` so far.
    size: usize,
    shapes: HashMap<Type, Rc<Shape>>,
    /// The slot of each constant, and the reverse.
    constants: HashMap<u64, Slot>,
    known: HashMap<Slot, u64>,
    /// The object of each global variable that is used.
    variables: HashMap<GlobalVariable, usize>,
    functions: IndexMap<Function, Callee>,
    /// Whether a function is declared as an op needs.
    declarations: HashMap<(Function, Op), bool>,

    /// The position, the body and the instruction of the function at hand.
    position: usize,
    body: &'a Body,
    inst: Inst,
    values: HashMap<Value, Slots>,
    /// For each struct that a call gives, a bit for each member that may be used.
    members_used: HashMap<Inst, u32>,
}

impl Decoder<'_> {
    fn all_functions(&mut self, main: Function) -> Result<()> {
        self.callee(main)?;
        while let Some((&function, _)) = self.functions.get_index(self.position) {
            let (cx, module) = (self.cx, &self.shader.module);
            self.body = module.body(function).expect("a callee has a body");
            self.function().map_err(|error| error.at(site(cx, module, (function, self.inst))))?;
            self.position += 1;
        }
        self.check_for_recursion()
    }

    /// The position of a function that has a body. It is decoded in its turn.
    fn callee(&mut self, function: Function) -> Result<usize> {
        if let Some(position) = self.functions.get_index_of(&function) {
            return Ok(position);
        }
        let types = self.cx.type_kind(self.shader.module[function].ty()).parts();
        let mut params: Vec<_> = types.map(|ty| self.fresh_value(ty)).collect::<Result<_>>()?;
        let result = params.remove(0);
        Ok(self.functions.insert_full(function, Callee { params, result, calls: Vec::new() }).0)
    }

    /// Takes away each function that nothing left calls. What stays is on a cycle, or is called from one.
    fn check_for_recursion(&self) -> Result<()> {
        let mut callers = vec![0; self.functions.len()];
        for &callee in self.functions.values().flat_map(|function| &function.calls) {
            callers[callee] += 1;
        }
        let mut free = Vec::from_iter((callers[0] == 0).then_some(0));
        while let Some(function) = free.pop() {
            for &callee in &self.functions[function].calls {
                callers[callee] -= 1;
                free.extend((callers[callee] == 0).then_some(callee));
            }
        }
        match self.functions.keys().zip(callers).find(|&(_, callers)| callers > 0) {
            Some((&function, _)) => {
                let name = Escaped(self.shader.module[function].name());
                Err(error!(Invalid, "a recursive call leads to @{name}, and a shader has none"))
            }
            None => Ok(()),
        }
    }

    fn charge(&mut self, size: usize) -> Result<()> {
        self.size = self.size.saturating_add(size);
        if self.size.max(self.code.steps.len()) > MAX_RUN_CODE {
            return Err(error!(Limit, "the shader has more than {MAX_RUN_CODE} steps or scalars"));
        }
        Ok(())
    }

    fn push(&mut self, step: Step) {
        let (&function, _) = self.functions.get_index(self.position).expect("it is being decoded");
        self.code.steps.push(step);
        self.code.places.push((function, self.inst));
    }

    /// The first of `count` new slots.
    fn fresh(&mut self, count: u32) -> Slot {
        self.code.slots += count;
        self.code.slots - count
    }

    /// Adds a step whose result goes in a new slot.
    fn compute(&mut self, step: impl FnOnce(Slot) -> Step) -> Slot {
        let to = self.fresh(1);
        self.push(step(to));
        to
    }
}

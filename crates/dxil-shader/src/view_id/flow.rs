//! Data-flow analysis: follows values from inputs to outputs, through operands, branches, memory and calls.

use dxil_core::ShaderKind;
use dxil_ir::{
    Block, Body, Constant, ConstantKind, Context, Function, HandleMap, Inst, InstKind, InstRef,
    Module, Value, ValueKind,
};
use dxil_ops::{Op, OpCall};

use super::control::Control;
use super::graph::{Graph, Node, Sources};
use super::{COMPONENTS, Precision, components};
use crate::derive::Access;
use crate::signature::{STREAMS, SignatureKind, Signatures};

/// The sources of each component of an output signature, up to the last that is written.
pub(super) type Outputs = Vec<Sources>;

/// The position of patch constants or primitive outputs in what [`trace`] gives, after the streams.
pub(super) const PATCH_OR_PRIMITIVE: usize = STREAMS as usize;

/// The two nodes of a pointer. Like DXC, this takes each variable as a whole and ignores the order of accesses.
#[derive(Clone, Copy, Default)]
struct Memory {
    /// Depends on all that is stored to the variables that it may point into.
    read: Node,
    /// Depends on what is stored through it, or through a pointer made from it.
    written: Node,
}

struct Flow<'a> {
    cx: &'a Context,
    module: &'a Module,
    signatures: &'a Signatures,
    precision: Precision,
    graph: Graph,
    globals: HandleMap<Constant, Node>,
    /// Each function that is reached has a node for what it returns.
    results: HandleMap<Function, Node>,
    /// Of each function that is called. `read` depends on all that its callers pass, and on whether they
    /// call. `written` depends on what it stores through its parameters.
    calls: HandleMap<Function, Memory>,
    worklist: Vec<Function>,
    /// A stream or `PATCH_OR_PRIMITIVE`, the components of it, and what is written to them.
    writes: Vec<(usize, u128, Node)>,
}

/// The nodes of one function.
struct Frame<'a> {
    body: &'a Body,
    /// A forward reference gets a placeholder node, which is defined later.
    values: HandleMap<Inst, Option<Node>>,
    pointers: HandleMap<Inst, Memory>,
    params: Vec<Node>,
    result: Node,
    /// Whatever the function writes depends on this.
    callers: Node,
}

/// The sources of what `roots` and their callees write.
pub(super) fn trace(
    cx: &Context,
    module: &Module,
    signatures: &Signatures,
    roots: impl Iterator<Item = Function>,
    precision: Precision,
) -> [Outputs; PATCH_OR_PRIMITIVE + 1] {
    let mut flow = Flow {
        cx,
        module,
        signatures,
        precision,
        graph: Graph::new(),
        calls: HandleMap::new(),
        globals: HandleMap::new(),
        results: HandleMap::new(),
        worklist: Vec::new(),
        writes: Vec::with_capacity(16),
    };
    for root in roots {
        flow.result_of(root);
    }
    while let Some(function) = flow.worklist.pop() {
        if let Some(body) = module.body(function) {
            flow.add_function(function, body);
        }
    }
    let mut outputs = <[Outputs; _]>::default();
    for &(signature, written, node) in &flow.writes {
        let (sources, outputs) = (flow.graph.sources(node), &mut outputs[signature]);
        let count = (u128::BITS - written.leading_zeros()) as usize;
        outputs.resize(count.max(outputs.len()), Sources::default());
        for component in components(written) {
            outputs[component] |= sources;
        }
    }
    outputs
}

impl Frame<'_> {
    #[inline]
    fn node(&mut self, graph: &mut Graph, inst: Inst) -> Node {
        *self.values[inst].get_or_insert_with(|| graph.add_node())
    }

    #[inline]
    fn define(&mut self, graph: &mut Graph, inst: Inst, node: Node) {
        if let Some(early) = self.values[inst].replace(node) {
            graph.define(early, node);
        }
    }
}

impl Flow<'_> {
    fn result_of(&mut self, function: Function) -> Node {
        if self.results[function] == 0 {
            self.worklist.push(function);
        }
        self.graph.node_in(&mut self.results[function])
    }

    fn add_function(&mut self, function: Function, body: &Body) {
        let params = vec![0; body.params().len()];
        let mut frame = Frame {
            body,
            values: body.inst_map(),
            pointers: HandleMap::new(),
            params,
            result: self.results[function],
            callers: self.calls[function].read,
        };
        let has_branches = body.blocks().any(|block| !body.successors(block).is_empty());
        let mut control = has_branches.then(|| {
            Control::new(body, &mut self.graph, |graph, block| {
                body.terminator(block).map_or(0, |inst| frame.node(graph, inst))
            })
        });
        for block in body.blocks() {
            let runs = control.as_ref().map_or(0, |control| control.runs(block));
            self.graph.settle(runs);
            for it in body.walk(block) {
                let node = match it.binary() {
                    Some((_, operands)) => {
                        self.node_of_operands(&mut frame, &operands, block, runs, false)
                    }
                    None => self.add_inst(&mut frame, control.as_mut(), it, block, runs),
                };
                frame.define(&mut self.graph, it.inst(), node);
            }
        }
        for param in frame.params {
            self.graph.depend(self.calls[function].written, param);
        }
    }

    /// Notes what a call passes and what it may store, and gives a node for what it reads.
    fn add_call(
        &mut self,
        frame: &mut Frame<'_>,
        callee: Function,
        args: &[Value],
        call: Node,
    ) -> Node {
        let mut result = self.result_of(callee);
        if self.precision == Precision::AsDxc {
            return result;
        }
        let Memory { read, written } = &mut self.calls[callee];
        let (passed, stored) = (self.graph.node_in(read), self.graph.node_in(written));
        self.graph.depend(passed, call);
        self.graph.depend(passed, frame.callers);
        for &arg in args {
            if self.cx.pointee(frame.body.value_type(self.cx, arg)).is_some() {
                let memory = self.memory(frame, arg);
                self.graph.depend(passed, memory.read);
                self.graph.depend(memory.written, stored);
                result = self.graph.join(result, memory.read);
            }
        }
        result
    }

    /// Notes what an instruction writes, and gives a node for its result.
    #[inline(never)]
    fn add_inst(
        &mut self,
        frame: &mut Frame<'_>,
        control: Option<&mut Control<'_>>,
        it: InstRef<'_>,
        block: Block,
        runs: Node,
    ) -> Node {
        if let Some((callee, args)) = it.call() {
            let node = self.node_of_operands(frame, it.operands(), block, runs, false);
            let read = match OpCall::at(self.cx, self.module, it) {
                Some(call) => self.add_op(frame, call, runs),
                None => {
                    self.cx.as_function(callee).map_or(0, |it| self.add_call(frame, it, args, node))
                }
            };
            return self.graph.join(node, read);
        }
        let kind = it.kind();
        let is_phi = matches!(kind, InstKind::Phi { .. });
        let mut node = self.node_of_operands(frame, it.operands(), block, runs, is_phi);
        if let (InstKind::Phi { values, blocks, .. }, Some(control)) = (kind, control) {
            let choice =
                control.choice_of_values(&mut self.graph, block, (values, blocks), self.precision);
            node = self.graph.join(node, choice);
        }
        let read = match kind {
            InstKind::ExtractValue { .. } => 0,
            InstKind::Return { .. } => {
                self.graph.depend(frame.result, node);
                0
            }
            _ => self.add_memory(frame, it.inst(), kind, node),
        };
        self.graph.join(node, read)
    }

    /// A node that depends on an instruction's operands, and on whether its block `runs`.
    #[inline(always)]
    fn node_of_operands(
        &mut self,
        frame: &mut Frame<'_>,
        operands: &[Value],
        block: Block,
        mut runs: Node,
        is_phi: bool,
    ) -> Node {
        let (body, mut node) = (frame.body, 0);
        for def in operands.iter().filter_map(|operand| operand.as_inst()) {
            // An earlier instruction of the block depends on `runs` already.
            if runs != 0 && !is_phi && body.block_of(def) == Some(block) {
                runs = 0;
            }
            let operand = frame.node(&mut self.graph, def);
            node = self.graph.join(node, operand);
        }
        self.graph.join(node, runs)
    }

    /// Notes what an op writes, and gives a node for what it reads.
    fn add_op(&mut self, frame: &mut Frame<'_>, call: OpCall<'_>, runs: Node) -> Node {
        if call.op() == Op::VIEW_ID {
            return self.graph.add_sources(Sources { view: true, ..Sources::default() });
        }
        let Some(mut access) = Access::of(self.cx, &call) else { return 0 };
        let stage = self.signatures.stage();
        if stage == ShaderKind::DOMAIN && access.reads_control_point() {
            access.signature = SignatureKind::Input;
        }
        let elements = self.signatures[access.signature].elements();
        let Some(element) = elements.get(access.id as usize) else { return 0 };
        let rows = access.row.map_or(0..element.rows, |row| row..row.saturating_add(1));
        let mask = (rows.map_while(|row| super::component(element, row, access.column)))
            .take_while(|&component| component < COMPONENTS)
            .fold(0, |mask, component| mask | 1 << component);

        if let Some(value) = access.value {
            // The row and the vertex that are written do not count, so the call's own node cannot be used.
            let value = value.as_inst().map_or(0, |def| frame.node(&mut self.graph, def));
            let write = self.graph.join(value, runs);
            let write = self.graph.join(write, frame.callers);
            if access.signature == SignatureKind::PatchOrPrimitive {
                self.writes.push((PATCH_OR_PRIMITIVE, mask, write));
            } else if element.stream < STREAMS {
                self.writes.push((element.stream as usize, mask, write));
            }
            return 0;
        }
        let sources = match (access.signature, stage) {
            (SignatureKind::Input, _) => Sources { inputs: mask, ..Sources::default() },
            (SignatureKind::Output, ShaderKind::HULL)
            | (SignatureKind::PatchOrPrimitive, ShaderKind::DOMAIN) => {
                Sources { patch: mask, ..Sources::default() }
            }
            _ => return 0,
        };
        self.graph.add_sources(sources)
    }

    /// Notes what an instruction stores or points to, and gives a node for what it reads.
    fn add_memory(
        &mut self,
        frame: &mut Frame<'_>,
        inst: Inst,
        kind: InstKind<'_>,
        node: Node,
    ) -> Node {
        let is_pointer = || self.cx.pointee(frame.body.inst_type(inst)).is_some();
        let bases = match kind {
            InstKind::Load { pointer, .. } => return self.memory(frame, pointer).read,
            InstKind::Store { pointer, .. }
            | InstKind::CmpXchg { pointer, .. }
            | InstKind::AtomicRmw { pointer, .. } => {
                let memory = self.memory(frame, pointer);
                self.graph.depend(memory.written, node);
                self.graph.depend(memory.written, frame.callers);
                return if matches!(kind, InstKind::Store { .. }) { 0 } else { memory.read };
            }
            InstKind::GetElementPtr { .. } => &frame.body.operands(inst)[..1],
            InstKind::Cast { .. } | InstKind::Phi { .. } | InstKind::Select { .. }
                if is_pointer() =>
            {
                frame.body.operands(inst)
            }
            _ => return 0,
        };
        let derived = self.memory(frame, inst.into());
        for &base in bases {
            let base = self.memory(frame, base);
            self.graph.depend(derived.read, base.read);
            self.graph.depend(base.written, derived.written);
        }
        0
    }

    fn memory(&mut self, frame: &mut Frame<'_>, pointer: Value) -> Memory {
        let variable = match pointer.kind() {
            ValueKind::Constant(mut constant) => {
                while let kind @ ConstantKind::Expr(_) = self.cx.constant_kind(constant)
                    && let Some(base) = kind.parts().next()
                {
                    constant = base;
                }
                self.cx.as_variable(constant).map(|_| &mut self.globals[constant])
            }
            ValueKind::Param(position) => frame.params.get_mut(position as usize),
            ValueKind::Inst(inst) => {
                let memory = &mut frame.pointers[inst];
                if !matches!(frame.body.kind(inst), InstKind::Alloca { .. } | InstKind::Call { .. })
                {
                    let read = self.graph.node_in(&mut memory.read);
                    return Memory { read, written: self.graph.node_in(&mut memory.written) };
                }
                Some(&mut memory.read)
            }
            _ => None,
        };
        let node = variable.map_or(0, |slot| self.graph.node_in(slot));
        Memory { read: node, written: node }
    }
}

//! Follows values from inputs to outputs, through operands, branches, memory and calls.

use dxil_core::ShaderKind;
use dxil_ir::{
    Body, Constant, ConstantKind, Context, Function, HandleMap, Inst, InstKind, Module, Value,
    ValueKind,
};
use dxil_ops::{Op, OpCall};

use super::control::Control;
use super::graph::{Graph, Node, Sources};
use super::{COMPONENTS, components};
use crate::derive::Access;
use crate::signature::{STREAMS, SignatureKind, Signatures};

/// The sources of each component of an output signature.
pub(super) type Outputs = [Sources; COMPONENTS as usize];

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
    graph: Graph,
    globals: HandleMap<Constant, Node>,
    /// Each function that is reached has a node for what it returns.
    results: HandleMap<Function, Node>,
    waiting: Vec<Function>,
    /// A stream or `PATCH_OR_PRIMITIVE`, the components of it, and what is written to them.
    writes: Vec<(usize, u128, Node)>,
}

/// The nodes of one function.
struct Frame<'a> {
    body: &'a Body,
    values: HandleMap<Inst, Node>,
    pointers: HandleMap<Inst, Memory>,
    params: Vec<Node>,
}

/// The sources of what `roots` and their callees write.
pub(super) fn trace(
    cx: &Context,
    module: &Module,
    signatures: &Signatures,
    roots: impl Iterator<Item = Function>,
) -> Vec<Outputs> {
    let mut flow = Flow {
        cx,
        module,
        signatures,
        graph: Graph::new(),
        globals: HandleMap::new(),
        results: HandleMap::new(),
        waiting: Vec::new(),
        writes: Vec::new(),
    };
    for root in roots {
        flow.result_of(root);
    }
    while let Some(function) = flow.waiting.pop() {
        if let Some(body) = module.body(function) {
            flow.add_function(function, body);
        }
    }
    let mut outputs = vec![[Sources::default(); COMPONENTS as usize]; PATCH_OR_PRIMITIVE + 1];
    for &(signature, written, node) in &flow.writes {
        let sources = flow.graph.sources(node);
        components(written).for_each(|component| outputs[signature][component] |= sources);
    }
    outputs
}

impl Flow<'_> {
    fn result_of(&mut self, function: Function) -> Node {
        if self.results[function] == 0 {
            self.waiting.push(function);
        }
        self.graph.node_in(&mut self.results[function])
    }

    #[inline]
    fn node(&mut self, frame: &mut Frame<'_>, value: Value) -> Node {
        value.as_inst().map_or(0, |inst| self.graph.node_in(&mut frame.values[inst]))
    }

    fn add_function(&mut self, function: Function, body: &Body) {
        let params = vec![0; body.params().len()];
        let mut frame =
            Frame { body, values: HandleMap::new(), pointers: HandleMap::new(), params };
        let mut control = Control::new(body, &mut self.graph, |graph, block| {
            body.terminator(block).map_or(0, |inst| graph.node_in(&mut frame.values[inst]))
        });
        for block in body.blocks() {
            let runs = control.runs(block);
            for inst in body.insts(block) {
                let node = self.node(&mut frame, inst.into());
                self.graph.depend(node, runs);
                for &operand in body.operands(inst) {
                    let operand = self.node(&mut frame, operand);
                    self.graph.depend(node, operand);
                }
                let kind = body.kind(inst);
                match kind {
                    InstKind::Phi { values, blocks, .. } => {
                        control.add_phi(&mut self.graph, node, block, values, blocks)
                    }
                    InstKind::Return { .. } => self.graph.depend(self.results[function], node),
                    InstKind::Call { callee, .. } => match OpCall::of(self.cx, self.module, kind) {
                        Some(call) => self.add_op(&mut frame, call, node, runs),
                        None => {
                            let result = self.cx.as_function(callee).map(|it| self.result_of(it));
                            self.graph.depend(node, result.unwrap_or(0));
                        }
                    },
                    _ => {}
                }
                self.add_memory(&mut frame, inst, kind, node);
            }
        }
    }

    fn add_op(&mut self, frame: &mut Frame<'_>, call: OpCall<'_>, node: Node, runs: Node) {
        if call.op() == Op::VIEW_ID {
            return self.graph.set_sources(node, Sources { view: true, ..Sources::default() });
        }
        let Some(mut access) = Access::of(self.cx, &call) else { return };
        let stage = self.signatures.stage();
        if stage == ShaderKind::DOMAIN && access.reads_control_point() {
            access.signature = SignatureKind::Input;
        }
        let elements = self.signatures[access.signature].elements();
        let Some(element) = elements.get(access.id as usize) else { return };
        let rows = access.row.map_or(0..element.rows, |row| row..row.saturating_add(1));
        let mask = (rows.map_while(|row| super::component(element, row, access.column)))
            .take_while(|&component| component < COMPONENTS)
            .fold(0, |mask, component| mask | 1 << component);

        if let Some(value) = access.value {
            // The row and the vertex that are written do not count, so the call's own node will not do.
            let (write, value) = (self.graph.add_node(), self.node(frame, value));
            self.graph.depend(write, value);
            self.graph.depend(write, runs);
            if access.signature == SignatureKind::PatchOrPrimitive {
                self.writes.push((PATCH_OR_PRIMITIVE, mask, write));
            } else if element.stream < STREAMS {
                self.writes.push((element.stream as usize, mask, write));
            }
            return;
        }
        let sources = match (access.signature, stage) {
            (SignatureKind::Input, _) => Sources { inputs: mask, ..Sources::default() },
            (SignatureKind::Output, ShaderKind::HULL)
            | (SignatureKind::PatchOrPrimitive, ShaderKind::DOMAIN) => {
                Sources { patch: mask, ..Sources::default() }
            }
            _ => return,
        };
        self.graph.set_sources(node, sources);
    }

    fn add_memory(&mut self, frame: &mut Frame<'_>, inst: Inst, kind: InstKind<'_>, node: Node) {
        let is_pointer = || self.cx.pointee(frame.body.inst_type(inst)).is_some();
        let bases = match kind {
            InstKind::Load { pointer, .. } => {
                let memory = self.memory(frame, pointer);
                return self.graph.depend(node, memory.read);
            }
            InstKind::Store { pointer, .. }
            | InstKind::CmpXchg { pointer, .. }
            | InstKind::AtomicRmw { pointer, .. } => {
                let memory = self.memory(frame, pointer);
                self.graph.depend(memory.written, node);
                if !matches!(kind, InstKind::Store { .. }) {
                    self.graph.depend(node, memory.read);
                }
                return;
            }
            InstKind::GetElementPtr { .. } => &frame.body.operands(inst)[..1],
            InstKind::Cast { .. } | InstKind::Phi { .. } | InstKind::Select { .. }
                if is_pointer() =>
            {
                frame.body.operands(inst)
            }
            _ => return,
        };
        let derived = self.memory(frame, inst.into());
        for &base in bases {
            let base = self.memory(frame, base);
            self.graph.depend(derived.read, base.read);
            self.graph.depend(base.written, derived.written);
        }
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

//! The order of blocks, which decides where lanes reconverge, and the edges between them.
//!
//! Blocks are in reverse postorder, with those of a loop together. A wave always runs the first block that any
//! lane waits at, so lanes meet again at the first block that they all reach. A back edge leads to a label
//! after the loop's last block: an iteration ends for all lanes before the next starts.

use dxil::ir::{Block, Cfg, DominatorTree, InstKind, Loops, Value};
use hashbrown::{HashMap, HashSet};

use super::Decoder;
use crate::code::{Edge, Label, Slot, Step, Switch};
use crate::error::Result;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Start(Block),
    /// The end of the loop with this header.
    End(Block),
}

fn order(cfg: &Cfg, loops: &Loops) -> Vec<Place> {
    // What lies directly in each loop: its blocks, and the headers of its inner loops.
    let mut members = HashMap::<Option<Block>, Vec<Block>>::new();
    for &block in cfg.reverse_postorder() {
        let innermost = loops.innermost(block);
        let outer = if innermost == Some(block) { loops.parent(block) } else { innermost };
        members.entry(outer).or_default().push(block);
    }
    let mut inside = |header| members.remove(&header).into_iter().flatten().rev().map(Place::Start);
    let (mut places, mut waiting) = (Vec::new(), Vec::from_iter(inside(None)));
    while let Some(place) = waiting.pop() {
        places.push(place);
        if let Place::Start(block) = place
            && loops.innermost(block) == Some(block)
        {
            waiting.push(Place::End(block));
            waiting.extend(inside(Some(block)));
        }
    }
    places
}

struct Graph {
    loops: Loops,
    labels: HashMap<Place, Label>,
    /// For each edge, the phis that it sets and their inputs.
    phi_inputs: HashMap<(Block, Block), Vec<(Value, Value)>>,
}

impl Decoder<'_> {
    pub(super) fn function(&mut self) -> Result<()> {
        let body = self.body;
        let cfg = Cfg::new(body);
        let loops = Loops::new(&cfg, &DominatorTree::new(&cfg));
        let places = order(&cfg, &loops);
        let labels = places.iter().copied().zip(self.code.labels.len() as Label..).collect();
        let mut graph = Graph { loops, labels, phi_inputs: HashMap::new() };

        self.values = body.params().zip(self.functions[self.position].params.clone()).collect();
        for &block in cfg.reverse_postorder() {
            for phi in body.phis(block) {
                self.inst = phi;
                let slots = self.fresh_value(body.inst_type(phi))?;
                self.values.insert(phi.into(), slots);
                for (&input, &from) in body.operands(phi).iter().zip(body.block_operands(phi)) {
                    let inputs = graph.phi_inputs.entry((from, block)).or_default();
                    // A phi repeats its input for each edge from one block.
                    if inputs.last().is_none_or(|last| last.0 != phi.into()) {
                        inputs.push((phi.into(), input));
                    }
                }
            }
        }
        self.find_used_members();

        self.code.functions.push(self.code.steps.len() as u32);
        for place in places {
            self.code.labels.push(self.code.steps.len() as u32);
            match place {
                Place::Start(block) => self.block(block, &graph)?,
                Place::End(header) => {
                    let target = graph.labels[&Place::Start(header)];
                    self.push(Step::Jump(Edge { target, copies: Box::default() }));
                }
            }
        }
        Ok(())
    }

    /// A load op gives four scalars, but reads only those that are used.
    fn find_used_members(&mut self) {
        self.members_used.clear();
        for inst in self.body.all_insts() {
            let members = match self.body.kind(inst) {
                InstKind::ExtractValue { indices: &[index @ ..32, ..], .. } => 1 << index,
                _ => u32::MAX,
            };
            for used in self.body.operands(inst).iter().filter_map(|operand| operand.as_inst()) {
                if self.cx.struct_name(self.body.inst_type(used)).is_some() {
                    *self.members_used.entry(used).or_default() |= members;
                }
            }
        }
    }

    fn block(&mut self, block: Block, graph: &Graph) -> Result<()> {
        let (body, mut line) = (self.body, None);
        for inst in body.insts(block).skip(body.phis(block).count()) {
            self.inst = inst;
            if self.is_debugged {
                self.debug_step(&mut line)?;
            }
            if body.is_terminator(inst) {
                let step = self.terminator(block, graph)?;
                self.push(step);
            } else {
                let slots = self.instruction(body.kind(inst), body.inst_type(inst))?;
                self.charge(slots.len())?;
                self.values.insert(inst.into(), slots);
            }
        }
        Ok(())
    }

    fn terminator(&mut self, block: Block, graph: &Graph) -> Result<Step> {
        Ok(match self.body.kind(self.inst) {
            InstKind::Jump { target, .. } => Step::Jump(self.edge(block, target, graph)?),
            InstKind::Branch { condition, if_true, if_false, .. } => {
                let edges = [self.edge(block, if_true, graph)?, self.edge(block, if_false, graph)?];
                Step::Branch { condition: self.slot(condition)?, edges: Box::new(edges) }
            }
            InstKind::Switch { value, default, cases, targets, .. } => {
                let mut blocks = indexmap::IndexSet::from([default]);
                let case = |(&case, &target)| {
                    (self.cx.as_uint(case).unwrap_or(0), blocks.insert_full(target).0)
                };
                let mut cases = Vec::from_iter(cases.iter().zip(targets).map(case));
                cases.sort_unstable();
                let edges = blocks.into_iter().map(|target| self.edge(block, target, graph));
                let edges = edges.collect::<Result<_>>()?;
                Step::Switch(Box::new(Switch { selector: self.slot(value)?, cases, edges }))
            }
            InstKind::Return { value, .. } => {
                if let Some(value) = value {
                    let result = self.functions[self.position].result.clone();
                    self.copy(&result, value)?;
                }
                Step::Return
            }
            _ => Step::Unreachable,
        })
    }

    pub(super) fn copy(&mut self, slots: &[Slot], value: Value) -> Result<()> {
        for (&to, from) in slots.iter().zip(self.value(value)?) {
            self.push(Step::Copy { to, from });
        }
        Ok(())
    }

    fn edge(&mut self, from: Block, to: Block, graph: &Graph) -> Result<Edge> {
        let mut copies = Vec::new();
        for &(phi, input) in graph.phi_inputs.get(&(from, to)).into_iter().flatten() {
            let pairs = self.value(phi)?.into_iter().zip(self.value(input)?);
            copies.extend(pairs.filter(|(to, from)| to != from));
        }
        // Phis take their inputs at once, so an input that is one of them is saved first.
        let targets = HashSet::<Slot>::from_iter(copies.iter().map(|copy| copy.0));
        let mut saves = Vec::new();
        for (_, from) in copies.iter_mut().filter(|copy| targets.contains(&copy.1)) {
            let saved = self.fresh(1);
            saves.push((saved, std::mem::replace(from, saved)));
        }
        let is_back_edge = graph.loops.innermost(to) == Some(to) && graph.loops.contains(to, from);
        let place = if is_back_edge { Place::End(to) } else { Place::Start(to) };
        Ok(Edge { target: graph.labels[&place], copies: saves.into_iter().chain(copies).collect() })
    }
}

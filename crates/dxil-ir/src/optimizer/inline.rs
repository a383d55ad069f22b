//! Top-down inlining. Callees are never changed, so the work is in line with the size of the result.

use std::ops::Range;

use dxil_core::limits;
use hashbrown::HashMap;

use super::Pipeline;
use super::cursor::{Cursor, defined, make_jump};
use super::legalize::wider_int;
use crate::body::NewInst;
use crate::body::edit::Replacements;
use crate::body::records::{Declare, Record};
use crate::debug::Piece;
use crate::error::{Result, ensure, error};
use crate::inst::Operation;
use crate::spelling::Name;
use crate::{
    Attribute, AttributeKind, AttributeTarget, Block, Body, Context, Function, FunctionDef,
    HandleMap, Inst, MemoryAccess, Metadata, Module, Value, ValueKind,
};

/// Inlines every call that `roots` lead to, apart from those of `noinline` functions on scalars.
/// `defined` are all the functions with a body.
pub(super) fn inline_calls(
    cx: &Context,
    module: &mut Module,
    defined: &[Function],
    roots: &[Function],
    pipeline: &Pipeline<'_>,
) -> Result<()> {
    if let &[only] = defined
        && module.body(only).is_some_and(|body| !body.possible_operands().contains(&only.into()))
    {
        return Ok(());
    }
    let mut is_inlined = HandleMap::new();
    for &function in defined {
        is_inlined[function] =
            pipeline.is_entry(function) || !may_stay_a_call(cx, &module[function]);
    }
    for function in plan(cx, module, defined, roots, &is_inlined)? {
        let Some(mut body) = module[function].body.take() else { continue };
        Inliner::new(cx, module, &is_inlined, &mut body, pipeline.is_debug_level).run();
        module[function].body = Some(body);
    }
    Ok(())
}

fn may_stay_a_call(cx: &Context, def: &FunctionDef) -> bool {
    let is_legal =
        |ty| ty == cx.void() || (cx.number_bits(ty).is_some() && wider_int(cx, ty).is_none());
    cx.has_function_attribute(def.attributes, AttributeKind::NO_INLINE)
        && cx.type_kind(def.ty()).parts().all(is_legal)
}

fn callee(cx: &Context, body: &Body, inst: Inst) -> Option<Function> {
    let is_call = matches!(body.operation(inst), Operation::Call { .. });
    cx.as_function(*body.operands(inst).last().filter(|_| is_call)?)
}

/// A function in the call graph.
#[derive(Clone, Default)]
struct Caller {
    /// Where its callees are in the list of all.
    callees: Range<usize>,
    /// Its size, which once it is done includes the calls that are inlined.
    size: usize,
    visit: Visit,
    is_root: bool,
}

#[derive(Clone, Copy, Default)]
enum Visit {
    /// It has no code, or is done.
    #[default]
    Done,
    NotYet,
    OnPath,
}

/// The functions to inline into. It checks that there is no recursion, and that the result is not too large.
fn plan(
    cx: &Context,
    module: &Module,
    defined: &[Function],
    roots: &[Function],
    is_inlined: &HandleMap<Function, bool>,
) -> Result<Vec<Function>> {
    // The code is read in the module's order, which is that of memory, and not in that of the calls.
    let (mut graph, mut callees) = (HandleMap::<Function, Caller>::new(), Vec::new());
    for (function, body) in defined.iter().filter_map(|&it| Some((it, module.body(it)?))) {
        let (first, mut size) = (callees.len(), 0);
        for inst in body.all_insts() {
            // An operand takes about as much room and time as an instruction's share of them.
            size += 1 + body.operands(inst).len() / 16;
            callees.extend(callee(cx, body, inst));
        }
        graph[function] =
            Caller { callees: first..callees.len(), size, visit: Visit::NotYet, is_root: false };
    }
    for &root in roots {
        graph[root].is_root = true;
    }

    let (mut targets, mut before, mut after) = (Vec::new(), 0, 0usize);
    // A depth-first search sums sizes bottom-up. The stack holds each function's callees that are left.
    let mut path = Vec::<(Function, Range<usize>)>::new();
    let mut roots = roots.iter().copied();
    loop {
        let next = match path.last_mut() {
            Some((_, left)) => left.next().map(|at| callees[at]),
            None => roots.next(),
        };
        if let Some(next) = next {
            match graph[next].visit {
                Visit::Done => {}
                Visit::OnPath => {
                    let name = Name("@", module[next].name());
                    let error =
                        error!(Unsupported, "{name} is recursive, which a shader cannot be");
                    return Err(error.in_function(next, None));
                }
                Visit::NotYet => {
                    graph[next].visit = Visit::OnPath;
                    path.push((next, graph[next].callees.clone()));
                }
            }
            continue;
        }
        let Some((function, _)) = path.pop() else { break };
        let Caller { callees: own, size, is_root, .. } = graph[function].clone();
        let copies = callees[own].iter().filter(|&&callee| is_inlined[callee]);
        let total = copies.map(|&callee| graph[callee].size).fold(size, usize::saturating_add);
        (graph[function].size, graph[function].visit) = (total, Visit::Done);
        before += size;
        if is_root || !is_inlined[function] {
            after = after.saturating_add(total);
            if total > size {
                targets.push(function);
            }
        }
    }
    let limit = (before + limits::MAX_CODE_GROWTH).min(limits::MAX_ENTITIES);
    ensure!(after <= limit, Limit, "inlining would make more than {limit} instructions");
    Ok(targets)
}

struct Inliner<'a> {
    cx: &'a Context,
    module: &'a Module,
    is_inlined: &'a HandleMap<Function, bool>,
    body: &'a mut Body,
    is_debug_level: bool,
    /// The calls that are left. Taking the last first moves each instruction to a new block at most once.
    calls: Vec<(Inst, Function)>,
    results: Replacements,
    /// For a block that was split, the terminator that it had. Phis go on naming the block until the end.
    old_terminators: HandleMap<Block, Option<Inst>>,
    /// The copies of the current callee's instructions, blocks and locations.
    insts: HandleMap<Inst, Option<Inst>>,
    blocks: HandleMap<Block, Option<Block>>,
    locations: HashMap<Metadata, Metadata>,
}

impl<'a> Inliner<'a> {
    fn new(
        cx: &'a Context,
        module: &'a Module,
        is_inlined: &'a HandleMap<Function, bool>,
        body: &'a mut Body,
        is_debug_level: bool,
    ) -> Self {
        let (calls, results, old_terminators, insts, blocks, locations) = Default::default();
        Self {
            cx,
            module,
            is_inlined,
            body,
            is_debug_level,
            calls,
            results,
            old_terminators,
            insts,
            blocks,
            locations,
        }
    }

    fn run(mut self) {
        for inst in Vec::from_iter(self.body.all_insts()) {
            self.note_call(inst);
        }
        while let Some((call, callee)) = self.calls.pop() {
            self.inline(call, &self.module[callee]);
        }
        let body = self.body;
        let phis: Vec<Inst> = body.blocks().flat_map(|block| body.phis(block)).collect();
        for phi in phis {
            for at in 0..body.block_operands(phi).len() {
                let terminator = self.old_terminators[body.block_operands(phi)[at]];
                if let Some(tail) = terminator.and_then(|inst| body.block_of(inst)) {
                    body.block_operands_mut(phi)[at] = tail;
                }
            }
        }
        self.results.apply(self.cx, body);
    }

    fn note_call(&mut self, inst: Inst) {
        if let Some(callee) = callee(self.cx, self.body, inst)
            && self.is_inlined[callee]
        {
            self.calls.push((inst, callee));
        }
    }

    fn inline(&mut self, call: Inst, def: &FunctionDef) {
        let (Some(callee), Some(head)) = (&def.body, self.body.block_of(call)) else { return };
        let cx = self.cx;
        self.copy_by_value_args(call, def);
        self.keep_statement(call, head);
        let is_one_block = callee.next_block(callee.entry()).is_none()
            && callee.last_inst(callee.entry()).map(|last| callee.operation(last))
                == Some(Operation::Return);
        let tail = if is_one_block { head } else { self.split(head, call) };
        let mut previous = head;
        for block in callee.blocks() {
            // The entry block is copied too: a phi that names `head` is taken to mean its tail.
            if !is_one_block {
                let copy = self.body.make_block();
                self.body.move_block_after(copy, previous);
                previous = copy;
            }
            self.blocks[block] = Some(previous);
        }
        if !is_one_block {
            let entry = self.blocks[callee.entry()];
            let jump = NewInst::new(Operation::Jump, cx.void(), &[]);
            let jump = self.body.make_inst(NewInst { blocks: entry.as_slice(), ..jump });
            self.body.set_location(jump, self.body.location(call));
            self.body.place(jump, head, None);
        }
        self.copy_insts(call, callee, is_one_block.then_some(call));

        // Each return becomes a jump to the tail, where a phi joins the results.
        let (mut values, mut blocks) = (Vec::new(), Vec::new());
        for block in callee.blocks() {
            let Some(exit) = callee.last_inst(block).and_then(|last| self.insts[last]) else {
                continue;
            };
            if self.body.operation(exit) == Operation::Return {
                values.extend(self.body.operands(exit).first().map(|&value| defined(cx, value)));
                blocks.extend(self.blocks[block]);
                if is_one_block {
                    self.keep_statement(exit, head);
                    self.body.remove(exit)
                } else {
                    make_jump(cx, self.body, exit, tail)
                }
            }
        }
        let ty = callee.result_type();
        if ty != cx.void() {
            let phi = NewInst { blocks: &blocks, ..NewInst::new(Operation::Phi, ty, &values) };
            let result = match values[..] {
                [] => cx.zero(ty).into(),
                [value] => value,
                _ => Cursor { cx, body: self.body, before: call }.insert(phi).into(),
            };
            self.results.insert(call.into(), result);
        }
        self.body.remove(call);
    }

    /// Leaves a debugger a place to stop at for a call or a return that goes.
    fn keep_statement(&mut self, inst: Inst, block: Block) {
        if let Some(location) = self.body.location(inst).filter(|_| self.is_debug_level) {
            self.body.add_record(block, Some(inst), Record::Statement(location));
        }
    }

    /// A `byval` parameter points at the callee's own copy.
    fn copy_by_value_args(&mut self, call: Inst, def: &FunctionDef) {
        let mut at = Cursor { cx: self.cx, body: self.body, before: call };
        for attribute in at.cx.attributes(def.attributes) {
            if let (AttributeTarget::Param(position), Attribute::Flag(AttributeKind::BY_VAL)) =
                attribute
                && let Some(&arg) = at.body.operands(call).get(position as usize)
                && let Some(ty) = at.cx.pointee(at.type_of(arg))
                && at.cx.is_data_type(ty)
                && at.cx.pointer(ty) == at.type_of(arg)
            {
                let (copy, access) = (at.alloca(ty).into(), MemoryAccess::default());
                let value = at.add(Operation::Load(access), ty, &[arg]);
                at.add(Operation::Store(access), at.cx.void(), &[value, copy]);
                at.body.operands_mut(call)[position as usize] = copy;
            }
        }
    }

    /// Moves `call` and all after it into a new block.
    fn split(&mut self, head: Block, call: Inst) -> Block {
        self.old_terminators[head] = self.old_terminators[head].or(self.body.last_inst(head));
        let tail = self.body.make_block();
        self.body.move_block_after(tail, head);
        self.body.move_rest_to(call, tail);
        tail
    }

    /// Copies the callee's instructions to the ends of their blocks' copies, or all before one instruction.
    fn copy_insts(&mut self, call: Inst, callee: &Body, before: Option<Inst>) {
        let cx = self.cx;
        // A distinct node tells apart two calls at one place in the source.
        let site = self.body.location(call).map(|location| cx.md_distinct(location));
        self.locations.clear();
        let mut records = Vec::new();
        for block in callee.blocks() {
            let parent = self.blocks[block].expect("every block has a copy");
            for inst in callee.insts(block) {
                if let (Some(_), Some(site)) = (callee.records(), site) {
                    self.copy_records((callee, inst), site, (parent, before), &mut records);
                }
                let op = match callee.operation(inst) {
                    Operation::Call { attributes, convention, .. } => {
                        Operation::Call { attributes, convention, tail: None }
                    }
                    op => op,
                };
                let copy = self.body.make_inst(NewInst { op, ..callee.parts(inst) });
                self.insts[inst] = Some(copy);
                for &(kind, node) in callee.attachments(inst) {
                    self.body.set_attachment(copy, kind, node);
                }
                let is_static_alloca = matches!(op, Operation::Alloca { .. })
                    && callee.operands(inst)[0].as_constant().is_some();
                if is_static_alloca {
                    let entry = self.body.entry();
                    self.body.place(copy, entry, self.body.first_inst(entry));
                } else if let Some(site) = site {
                    let location =
                        callee.location(inst).map(|own| self.inlined_location(own, site));
                    self.body.set_location(copy, location.or(self.body.location(call)));
                    self.body.place(copy, parent, before);
                } else {
                    // With no place to be inlined at, the callee's locations would claim the wrong function.
                    self.body.place(copy, parent, before);
                }
            }
        }
        // Operands come second, since a phi may use a later instruction.
        for inst in callee.all_insts() {
            let Some(copy) = self.insts[inst] else { continue };
            for (at, &operand) in callee.operands(inst).iter().enumerate() {
                self.body.operands_mut(copy)[at] = self.copy_of(operand, call, callee);
            }
            for block in self.body.block_operands_mut(copy) {
                *block = self.blocks[*block].unwrap_or(*block);
            }
            self.note_call(copy);
        }
        for (position, piece, value) in records {
            let record = Record::Value(piece, self.copy_of(value, call, callee));
            self.body.records_mut().set(position, record);
        }
        if let (Some(records), Some(site)) = (callee.records(), site) {
            for Declare { address, piece, dimensions } in &records.declares {
                if self.body.records_mut().is_full() {
                    break;
                }
                let address = self.copy_of(*address, call, callee);
                let piece =
                    Piece { location: self.inlined_location(piece.location, site), ..*piece };
                let declare = Declare { address, piece, dimensions: dimensions.clone() };
                self.body.records_mut().declares.push(declare);
            }
        }
    }

    /// Copies the records that come right before `inst`. Those whose values are yet to be mapped go in `values`.
    fn copy_records(
        &mut self,
        (callee, inst): (&Body, Inst),
        site: Metadata,
        (parent, before): (Block, Option<Inst>),
        values: &mut Vec<(usize, Piece, Value)>,
    ) {
        let (Some(records), Some(block)) = (callee.records(), callee.block_of(inst)) else {
            return;
        };
        for position in records.positions(block, callee.prev_inst(inst)) {
            if self.body.records_mut().is_full() {
                break;
            }
            let record = match records.get(position) {
                Record::Value(piece, value) => {
                    let piece =
                        Piece { location: self.inlined_location(piece.location, site), ..piece };
                    values.push((self.body.records_mut().next_position(), piece, value));
                    Record::Value(piece, value)
                }
                Record::Statement(own) => Record::Statement(self.inlined_location(own, site)),
                other => other,
            };
            self.body.add_record(parent, before, record);
        }
    }

    fn copy_of(&self, value: Value, call: Inst, callee: &Body) -> Value {
        match value.kind() {
            // Only debug info can name an instruction that is gone.
            ValueKind::Inst(inst) if callee.block_of(inst).is_none() => {
                self.cx.undef(callee.inst_type(inst)).into()
            }
            ValueKind::Inst(inst) => self.insts[inst].map_or(value, Value::from),
            ValueKind::Param(at) => defined(self.cx, self.body.operands(call)[at as usize]),
            ValueKind::LocalMetadata(local) => {
                self.copy_of(local, call, callee).to_metadata(self.cx)
            }
            _ => value,
        }
    }

    /// `location` with `site` at the far end of its chain of `inlinedAt`.
    fn inlined_location(&mut self, location: Metadata, site: Metadata) -> Metadata {
        let cx = self.cx;
        let (mut chain, mut next) = (Vec::new(), Some(location));
        let mut outer = site;
        while let Some(link) = next {
            match self.locations.try_insert(link, site) {
                Ok(_) => chain.push(link),
                Err(known) => {
                    outer = *known.entry.get();
                    break;
                }
            }
            next = cx.as_md_debug(link).and_then(|node| node.operand("inlinedAt"));
        }
        for link in chain.into_iter().rev() {
            let Some(node) = cx.as_md_debug(link) else { continue };
            let Some(scope) = node.operand("scope") else { continue };
            let number = |field| node.number(field).unwrap_or(0) as u32;
            let copy = cx.md_location(number("line"), number("column"), scope, Some(outer));
            outer = if cx.is_distinct(link) { cx.md_distinct(copy) } else { copy };
            self.locations.insert(link, outer);
        }
        outer
    }
}

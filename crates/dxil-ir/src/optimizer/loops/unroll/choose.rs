//! Decides which loops to unroll: those that ask for it, run at most once, give an op an operand that must be
//! constant, or are all that keeps a small array in memory.

use indexmap::IndexMap;
use smallvec::SmallVec;

use super::Plan;
use crate::inst::Operation;
use crate::optimizer::Effect;
use crate::optimizer::cursor::terminator;
use crate::optimizer::intrinsics::PassContext;
use crate::optimizer::loops::trip_count::{TripCount, trip_count};
use crate::optimizer::loops::{LOOP_HINT, LoopNest};
use crate::{AddressSpace, Block, Body, Cfg, HandleMap, Inst, Value};

/// The most iterations of a loop that must be unrolled. DXC's `[unroll]` has the same limit.
const MAX_TRIPS: u32 = 1024;
/// The longest array that is worth turning into registers, and the most instructions that this may take.
const MAX_ARRAY_LEN: u64 = 64;
const MAX_SIZE_FOR_ARRAY: usize = 768;
/// The iterations that are assumed of a loop whose limit is an outer loop's counter.
const GUESSED_TRIPS: usize = 4;
/// How many instructions are followed back from one index.
const MAX_SLICE: usize = 64;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Hint {
    #[default]
    None,
    Full,
    Keep,
}

#[derive(Clone, Copy, Default)]
struct Loop {
    hint: Hint,
    /// Its instructions, with those of inner loops.
    size: usize,
    /// The same once it is unrolled, with each inner loop that can be. `None` if it cannot be, or is too large.
    unrolled_size: Option<usize>,
    is_wanted: bool,
}

struct Chooser<'a> {
    pcx: PassContext<'a>,
    body: &'a Body,
    cfg: &'a Cfg,
    nest: &'a LoopNest,
    loops: HandleMap<Block, Loop>,
    /// The values that would be constant if every loop were unrolled. It is a guess: it only guides the choice.
    is_static: HandleMap<Inst, bool>,
}

pub(super) fn choose(
    pcx: PassContext<'_>,
    body: &Body,
    cfg: &Cfg,
    nest: &LoopNest,
    budget: &mut usize,
) -> Vec<Plan> {
    let mut chooser =
        Chooser { pcx, body, cfg, nest, loops: HandleMap::new(), is_static: HandleMap::new() };
    let (arrays, operands) = chooser.scan();
    if !arrays.is_empty() || !operands.is_empty() {
        chooser.find_static_values();
        chooser.estimate_sizes();
    }
    for operand in operands {
        if let Some(headers) = chooser.loops_behind(&[operand]) {
            chooser.want(&headers);
        }
    }
    for indices in arrays.values() {
        let is_cheap = |&header: &Block| {
            let own = chooser.loops[header];
            own.hint != Hint::Keep && own.unrolled_size.is_some()
        };
        if let Some(headers) = chooser.loops_behind(indices).filter(|it| it.iter().all(is_cheap)) {
            chooser.want(&headers);
        }
    }

    let (mut plans, mut is_covered) = (Vec::new(), HandleMap::<Block, bool>::new());
    for &header in nest.loops.headers() {
        is_covered[header] = nest.loops.parent(header).is_some_and(|parent| is_covered[parent]);
        if !is_covered[header]
            && let Some(plan) = chooser.plan(header)
            && let Some(left) =
                budget.checked_sub(plan.back_edges as usize * chooser.loops[header].size)
        {
            (*budget, is_covered[header]) = (left, true);
            plans.push(plan);
        }
    }
    plans
}

/// The dynamic indices into each small private array.
type Arrays = IndexMap<Value, Vec<Value>, hashbrown::DefaultHashBuilder>;

impl Chooser<'_> {
    /// Measures the loops. Returns the arrays, and the operands that must be constant and are not.
    fn scan(&mut self) -> (Arrays, Vec<Value>) {
        let (body, loops) = (self.body, &self.nest.loops);
        let (mut arrays, mut required) = (Arrays::default(), Vec::new());
        for &block in self.cfg.reverse_postorder() {
            let mut size = 0;
            for inst in body.insts(block) {
                let operands = body.operands(inst);
                size += 1 + operands.len() / 16;
                match (body.operation(inst), operands) {
                    (Operation::GetElementPtr { .. }, &[array, _, index])
                        if index.as_constant().is_none() && self.is_small_private_array(array) =>
                    {
                        arrays.entry(array).or_default().push(index);
                    }
                    (Operation::Call { .. }, _) if loops.innermost(block).is_some() => {
                        let call = self.pcx.call_site(body, inst);
                        required.extend(self.pcx.pipeline.intrinsics.missing_constant(call));
                    }
                    _ => {}
                }
            }
            if let Some(header) = loops.innermost(block) {
                self.loops[header].size += size;
            }
        }
        for &header in loops.headers().iter().rev() {
            self.loops[header].hint = self.hint(header);
            if let Some(parent) = loops.parent(header) {
                self.loops[parent].size += self.loops[header].size;
            }
        }
        (arrays, required)
    }

    fn is_small_private_array(&self, pointer: Value) -> bool {
        let (cx, ty) = (self.pcx.cx, self.body.value_type(self.pcx.cx, pointer));
        let is_object = match cx.as_variable(pointer).and_then(|it| self.pcx.module.variable(it)) {
            Some(def) => !def.is_constant && def.linkage.is_local(),
            None => pointer
                .as_inst()
                .is_some_and(|it| matches!(self.body.operation(it), Operation::Alloca { .. })),
        };
        is_object
            && cx.address_space(ty) == Some(AddressSpace::DEFAULT)
            && cx
                .pointee(ty)
                .and_then(|it| cx.member_count(it))
                .is_some_and(|len| len <= MAX_ARRAY_LEN)
    }

    fn hint(&self, header: Block) -> Hint {
        let cx = self.pcx.cx;
        for &latch in
            self.cfg.predecessors(header).iter().filter(|&&it| self.nest.loops.contains(header, it))
        {
            let attachments = self.body.attachments(terminator(self.body, latch));
            let Some(&(_, node)) =
                attachments.iter().find(|it| cx.attachment_name(it.0) == LOOP_HINT)
            else {
                continue;
            };
            // The node's first operand is itself, and each other one starts with a name.
            for &hint in cx.metadata_kind(node).operands().iter().skip(1).take(4).flatten() {
                match cx
                    .metadata_kind(hint)
                    .operands()
                    .first()
                    .and_then(|&name| cx.as_md_string(name))
                {
                    Some(b"llvm.loop.unroll.full") => return Hint::Full,
                    Some(b"llvm.loop.unroll.disable") => return Hint::Keep,
                    _ => {}
                }
            }
        }
        Hint::None
    }

    fn is_static(&self, value: Value) -> bool {
        value.as_inst().map_or(value.as_constant().is_some(), |inst| self.is_static[inst])
    }

    /// The first walk is optimistic about back edges, and the second corrects it.
    fn find_static_values(&mut self) {
        let (cx, body) = (self.pcx.cx, self.body);
        for is_first_walk in [true, false] {
            for inst in self.cfg.reverse_postorder().iter().flat_map(|&block| body.insts(block)) {
                let has_static_operands =
                    || body.operands(inst).iter().all(|&it| self.is_static(it));
                self.is_static[inst] = match body.operation(inst) {
                    Operation::Phi => {
                        self.nest.recurrence(body, inst).is_some_and(|(start, next)| {
                            self.is_static(start) && (is_first_walk || self.is_static(next))
                        })
                    }
                    Operation::Alloca { .. } => false,
                    // A constant table, as the only pointers that are static lead into globals.
                    Operation::Load(_) => {
                        has_static_operands() && self.is_table_address(body.operands(inst)[0])
                    }
                    // An op of no operands reads a system value, as does one that has only constants and is left.
                    Operation::Call { .. } => {
                        has_static_operands()
                            && body.operands(inst).iter().any(|it| it.as_inst().is_some())
                            && cx.int_bits(body.inst_type(inst)).is_some()
                            && self.pcx.effect(body, inst) == Effect::Pure
                    }
                    _ => has_static_operands(),
                };
            }
        }
    }

    fn is_table_address(&self, pointer: Value) -> bool {
        let base =
            pointer.as_inst().and_then(|it| self.pcx.cx.as_variable(self.body.operands(it)[0]));
        base.and_then(|it| self.pcx.module.variable(it)).is_some_and(|def| def.is_constant)
    }

    fn estimate_sizes(&mut self) {
        let mut growth = HandleMap::<Block, usize>::new();
        for &header in self.nest.loops.headers().iter().rev() {
            let own = self.loops[header];
            let has_static_test =
                self.nest.tests(header).iter().any(|it| self.is_static(it.condition));
            let trips =
                match trip_count(self.pcx.cx, self.body, self.nest, header, MAX_ARRAY_LEN as u32) {
                    TripCount::Exact { back_edges, .. } => back_edges.max(1) as usize,
                    TripCount::Unknown if has_static_test => GUESSED_TRIPS,
                    _ => continue,
                };
            let size = trips * (own.size + growth[header]);
            if size <= MAX_SIZE_FOR_ARRAY {
                self.loops[header].unrolled_size = Some(size);
                if let Some(parent) = self.nest.loops.parent(header) {
                    growth[parent] += size - own.size;
                }
            }
        }
    }

    /// The loops that must be unrolled to make all of `values` constant, if that is enough.
    fn loops_behind(&self, values: &[Value]) -> Option<Vec<Block>> {
        let mut headers = Vec::new();
        for &value in values {
            let mut slice = SmallVec::<[Inst; 8]>::from_elem(value.as_inst()?, 1);
            let mut next = 0;
            while let Some(&inst) = slice.get(next) {
                next += 1;
                if !self.is_static[inst] || slice.len() > MAX_SLICE {
                    return None;
                }
                let mut test = None;
                if self.body.operation(inst) == Operation::Phi {
                    let header = self.body.block_of(inst)?;
                    test = Some(
                        self.nest
                            .tests(header)
                            .iter()
                            .find(|it| self.is_static(it.condition))?
                            .condition,
                    );
                    headers.push(header);
                }
                for source in
                    self.body.operands(inst).iter().chain(&test).filter_map(|it| it.as_inst())
                {
                    if !slice.contains(&source) {
                        slice.push(source);
                    }
                }
            }
        }
        Some(headers)
    }

    fn want(&mut self, headers: &[Block]) {
        for &header in headers {
            self.loops[header].is_wanted = true;
        }
    }

    fn plan(&self, header: Block) -> Option<Plan> {
        let own = self.loops[header];
        let is_wanted = own.is_wanted || own.hint == Hint::Full;
        let most = if is_wanted { MAX_TRIPS } else { 1 };
        let TripCount::Exact { test, back_edges } =
            trip_count(self.pcx.cx, self.body, self.nest, header, most)
        else {
            return None;
        };
        let test = self.nest.tests(header)[test];
        // A loop that tests at its top takes its back edge after its only iteration.
        let runs_once = back_edges == 0
            || (test.block == header && !self.cfg.successors(header).contains(&header));
        let (blocks, exit_inputs, outside_uses) = Default::default();
        (is_wanted || (runs_once && own.hint != Hint::Keep)).then_some(Plan {
            header,
            test,
            back_edges,
            blocks,
            exit_inputs,
            outside_uses,
        })
    }
}

//! Reads a copy of an array from its source, like LLVM's MemCpyOpt. Passing an array by value makes such copies.
//!
//! An `alloca` is a copy if it is only read once an aggregate that was loaded is stored to it. Instructions are
//! numbered in reverse postorder, so the source is unchanged if it has no write between two numbers.

use hashbrown::HashMap;
use indexmap::IndexMap;

use super::definition;
use crate::inst::Operation;
use crate::optimizer::cursor::Cursor;
use crate::optimizer::intrinsics::{PassContext, is_plain};
use crate::{
    AddressSpace, Block, Body, Cfg, Context, DominatorTree, HandleMap, Inst, InstKind, Loops, Value,
};

/// How many loops around a read, and how many `extractvalue`s after a load, are looked through.
const MAX_DEPTH: usize = 8;

/// An `alloca` or a global.
#[derive(Default)]
struct Object {
    escapes: bool,
    writes: Vec<Inst>,
    /// Its loads, and the `getelementptr`s into it.
    reads: Vec<Inst>,
}

struct Copies<'a> {
    pcx: PassContext<'a>,
    numbers: HandleMap<Inst, u32>,
    roots: HandleMap<Inst, Option<Value>>,
    objects: IndexMap<Value, Object, hashbrown::DefaultHashBuilder>,
    /// The instructions that may write any global.
    clobbers: Vec<Inst>,
    /// The object that each copy is now read from.
    sources: HashMap<Value, Value>,
}

pub(in crate::optimizer) fn forward_copies(pcx: PassContext<'_>, body: &mut Body, cfg: &Cfg) {
    if !has_indexed_copy(pcx.cx, body) {
        return;
    }
    let (numbers, roots, objects, clobbers, sources) = Default::default();
    let mut copies = Copies { pcx, numbers, roots, objects, clobbers, sources };
    copies.scan(body, cfg);
    let dominators = DominatorTree::new(cfg);
    let loops = Loops::new(cfg, &dominators);
    // The last number in each loop.
    let mut ends = HandleMap::<Block, u32>::new();
    for &block in cfg.reverse_postorder() {
        if let (Some(header), Some(last)) = (loops.innermost(block), body.last_inst(block)) {
            ends[header] = copies.numbers[last];
        }
    }
    for &header in loops.headers().iter().rev() {
        if let Some(parent) = loops.parent(header) {
            ends[parent] = ends[parent].max(ends[header]);
        }
    }
    // In this order, a copy of a copy finds the first source.
    let mut stores =
        Vec::from_iter(copies.objects.values().filter_map(|it| it.writes.last().copied()));
    stores.sort_unstable_by_key(|&store| copies.numbers[store]);
    for store in stores {
        copies.forward(body, store, (&dominators, &loops, &ends));
    }
}

/// Whether an `alloca` is dynamically indexed and stored to whole. SROA removes any other copy.
fn has_indexed_copy(cx: &Context, body: &Body) -> bool {
    let (mut is_indexed, mut copies) = (HandleMap::<Inst, bool>::new(), Vec::new());
    for inst in body.all_insts() {
        match (body.operation(inst), body.operands(inst)) {
            (Operation::Store(_), &[value, pointer])
                if value.as_constant().is_none()
                    && cx.member_count(body.value_type(cx, value)).is_some() =>
            {
                copies.extend(
                    pointer
                        .as_inst()
                        .filter(|&it| matches!(body.operation(it), Operation::Alloca { .. })),
                );
            }
            (Operation::GetElementPtr { .. }, [_, indices @ ..])
                if indices.iter().any(|it| it.as_constant().is_none()) =>
            {
                let base = |&it: &Inst| body.operands(it).first()?.as_inst();
                for outer in std::iter::successors(Some(inst), base).take(MAX_DEPTH) {
                    is_indexed[outer] = true;
                }
            }
            _ => {}
        }
    }
    copies.into_iter().any(|copy| is_indexed[copy])
}

impl Copies<'_> {
    fn root(&self, body: &Body, mut pointer: Value) -> Option<Value> {
        if let Some(inst) = pointer.as_inst() {
            return self.roots[inst];
        }
        while let Some(InstKind::GetElementPtr { pointer: base, .. }) =
            definition(self.pcx.cx, body, pointer)
        {
            pointer = base;
        }
        self.pcx.cx.as_variable(pointer).map(Value::from)
    }

    fn scan(&mut self, body: &Body, cfg: &Cfg) {
        let insts = || cfg.reverse_postorder().iter().flat_map(|&block| body.insts(block));
        for (inst, number) in insts().zip(0..) {
            self.numbers[inst] = number;
            self.roots[inst] = match body.operation(inst) {
                Operation::Alloca { .. } => Some(inst.into()),
                Operation::GetElementPtr { .. } => self.root(body, body.operands(inst)[0]),
                _ => None,
            };
        }
        for inst in insts() {
            let (op, mut is_known_write) = (body.operation(inst), false);
            for (position, &operand) in body.operands(inst).iter().enumerate() {
                let Some(root) = self.root(body, operand) else { continue };
                let object = self.objects.entry(root).or_default();
                match (op, position) {
                    (Operation::GetElementPtr { .. }, _) => object.reads.push(inst),
                    (Operation::Load(access), _) if is_plain(access) => object.reads.push(inst),
                    (Operation::Store(access), 1) if is_plain(access) => {
                        object.writes.push(inst);
                        is_known_write = true;
                    }
                    _ => object.escapes = true,
                }
            }
            if !is_known_write
                && !op.is_terminator()
                && self.pcx.effect(body, inst).is_observable()
                && self.pcx.may_reach_private_memory(body, inst)
            {
                self.clobbers.push(inst);
            }
        }
    }

    fn forward(
        &mut self,
        body: &mut Body,
        store: Inst,
        (dominators, loops, ends): (&DominatorTree, &Loops, &HandleMap<Block, u32>),
    ) -> Option<()> {
        let (cx, &[mut value, copy]) = (self.pcx.cx, body.operands(store)) else { return None };
        let (object, ty) = (self.objects.get(&copy)?, body.value_type(cx, value));
        let is_whole_store = |&write: &Inst| body.operands(write)[1] == copy;
        if object.escapes || copy.as_inst().is_none() || !object.writes.iter().all(is_whole_store) {
            return None;
        }
        let mut path = Vec::new();
        for _ in 0..MAX_DEPTH {
            let Some(InstKind::ExtractValue { aggregate, indices }) = body.definition(value) else {
                break;
            };
            (value, path) = (aggregate, [indices, &path].concat());
        }
        let (load, InstKind::Load { pointer, .. }) = (value.as_inst()?, body.definition(value)?)
        else {
            return None;
        };
        let root = self.root(body, pointer)?;
        let root = self.sources.get(&root).copied().unwrap_or(root);
        if cx.address_space(body.value_type(cx, pointer)) != Some(AddressSpace::DEFAULT)
            || self.objects[&root].escapes
        {
            return None;
        }

        // A read in a loop that the load is not in comes after all of that loop.
        let (first, mut last) = (self.numbers[load], self.numbers[store]);
        for &read in &object.reads {
            let block = body.block_of(read)?;
            if self.numbers[read] < self.numbers[store]
                || !dominators.dominates(body.block_of(store)?, block)
            {
                return None;
            }
            last = last.max(self.numbers[read]);
            let (mut outer, mut depth) = (loops.innermost(block), 0);
            while let Some(header) = outer
                .filter(|&it| body.block_of(load).is_some_and(|from| !loops.contains(it, from)))
            {
                (last, outer, depth) = (last.max(ends[header]), loops.parent(header), depth + 1);
                (depth <= MAX_DEPTH).then_some(())?;
            }
        }
        let has_one_between = |insts: &[Inst]| {
            let next = insts.get(insts.partition_point(|&it| self.numbers[it] < first));
            next.is_some_and(|&it| self.numbers[it] <= last)
        };
        let may_be_clobbered =
            cx.as_variable(root).is_some_and(|it| !self.pcx.module[it].is_constant);
        if has_one_between(&self.objects[&root].writes)
            || (may_be_clobbered && has_one_between(&self.clobbers))
        {
            return None;
        }

        let mut source = pointer;
        if !path.is_empty() {
            source = Cursor { cx, body, before: store }.member_address(pointer, &path, ty);
            self.roots[source.as_inst()?] = Some(root);
        }
        for &read in &object.reads {
            if body.operands(read)[0] == copy {
                body.operands_mut(read)[0] = source;
            }
        }
        for &write in &object.writes {
            body.remove(write);
        }
        self.sources.insert(copy, root);
        Some(())
    }
}

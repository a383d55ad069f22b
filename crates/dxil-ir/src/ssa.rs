//! mem2reg: turns loads and stores of stack slots into SSA values and phis.
//!
//! Phis go at the iterated dominance frontier of the stores (Cytron et al., "Efficiently Computing Static Single
//! Assignment Form and the Control Dependence Graph", 1991), but one is made only when a load needs it. So the
//! result is pruned SSA, and a slot costs only as much as its own stores, loads and phis.

use crate::analysis::groups::Groups;
use crate::body::NewInst;
use crate::body::edit::Replacements;
use crate::debug::Piece;
use crate::inst::Operation;
use crate::{Block, Body, Cfg, Context, DominatorTree, Frontiers, HandleMap, Inst, Type, Value};

/// Removes `slots`, which are `alloca`s that are only loaded from and stored to, and all their loads and
/// stores. A slot holds zero until it is stored to, as a read of `undef` is not valid DXIL.
pub(crate) fn promote(cx: &Context, body: &mut Body, slots: &[Inst]) {
    if !slots.is_empty() {
        promote_in(cx, body, &Cfg::new(body), slots, Replacements::default());
    }
}

/// Like [`promote`], for a caller that has the graph, and replacements of its own to be made in the same walk.
pub(crate) fn promote_in(
    cx: &Context,
    body: &mut Body,
    cfg: &Cfg,
    slots: &[Inst],
    mut replacements: Replacements,
) {
    if slots.is_empty() {
        return replacements.apply(cx, body);
    }
    let accesses = Accesses::take(body, slots, &mut replacements);
    let dominators = DominatorTree::new(cfg);
    let frontiers = dominators.frontiers(cfg);
    let mut sites = Sites::new(cfg, &dominators, &frontiers);
    let mut pieces = HandleMap::<Inst, Option<Piece>>::new();
    for declare in body.records().map_or(&[][..], |records| &records.declares) {
        if let Some(slot) = declare.address.as_inst() {
            pieces[slot] = Some(declare.piece);
        }
    }
    for (number, &slot) in slots.iter().enumerate() {
        sites.piece = pieces[slot];
        body.remove(slot);
        let loads = accesses.loads.get(number);
        let Some(&(first, _)) = loads.first() else { continue };
        let ty = body.inst_type(first);
        sites.start(ty, cx.zero(ty).into(), accesses.stores.get(number));
        for &(load, block) in loads {
            replacements.insert(load.into(), sites.value_at_start(body, block));
        }
        sites.fill_phis(body);
    }
    replacements.apply(cx, body);
}

/// For each slot, what its blocks need from and leave for other blocks.
struct Accesses {
    /// The first load of each block, unless a store comes before it.
    loads: Groups<(Inst, Block)>,
    /// All stored values, in the function's order.
    stores: Groups<(Block, Value)>,
}

impl Accesses {
    /// Takes the loads and stores out of the function, and resolves each load that follows an access in its block.
    fn take(body: &mut Body, slots: &[Inst], replacements: &mut Replacements) -> Self {
        let mut numbers = HandleMap::<Inst, Option<u32>>::new();
        for (&slot, number) in slots.iter().zip(0..) {
            numbers[slot] = Some(number);
        }
        let number_of = |pointer: Value| numbers[pointer.as_inst()?];
        let mut latest: Vec<Option<(Block, Value)>> = vec![None; slots.len()];
        let (mut loads, mut stores, mut taken) = (Vec::new(), Vec::new(), Vec::new());
        for (block, inst) in
            body.blocks().flat_map(|block| body.insts(block).map(move |inst| (block, inst)))
        {
            match (body.operation(inst), body.operands(inst)) {
                (Operation::Load(_), &[pointer]) if let Some(slot) = number_of(pointer) => {
                    match latest[slot as usize] {
                        Some((at, value)) if at == block => replacements.insert(inst.into(), value),
                        _ => {
                            latest[slot as usize] = Some((block, inst.into()));
                            loads.push((slot, (inst, block)));
                        }
                    }
                }
                (Operation::Store(_), &[value, pointer]) if let Some(slot) = number_of(pointer) => {
                    latest[slot as usize] = Some((block, value));
                    stores.push((slot, (block, value)));
                }
                _ => continue,
            }
            taken.push(inst);
        }
        for inst in taken {
            body.remove(inst);
        }
        Self { loads: Groups::new(slots.len(), &loads), stores: Groups::new(slots.len(), &stores) }
    }
}

#[derive(Clone, Copy, Default)]
struct Site {
    stored: Option<Value>,
    /// Whether different values can meet here.
    is_join: bool,
    phi: Option<Inst>,
}

/// The definitions of the current slot: the blocks with a store or a possible phi.
struct Sites<'a> {
    cfg: &'a Cfg,
    dominators: &'a DominatorTree,
    frontiers: &'a Frontiers,
    /// The slot's type and initial value.
    slot: Option<(Type, Value)>,
    /// What the slot is of a variable of the source.
    piece: Option<Piece>,
    sites: HandleMap<Block, Site>,
    blocks: Vec<Block>,
    /// From each position in the dominator tree's preorder on, the nearest site that dominates.
    nearest: Vec<(u32, Option<Block>)>,
    empty_phis: Vec<(Inst, Block)>,
}

impl<'a> Sites<'a> {
    fn new(cfg: &'a Cfg, dominators: &'a DominatorTree, frontiers: &'a Frontiers) -> Self {
        let (sites, blocks, nearest, empty_phis) = Default::default();
        Self {
            cfg,
            dominators,
            frontiers,
            slot: None,
            piece: None,
            sites,
            blocks,
            nearest,
            empty_phis,
        }
    }

    fn start(&mut self, ty: Type, initial: Value, stores: &[(Block, Value)]) {
        self.slot = Some((ty, initial));
        for block in self.blocks.drain(..) {
            self.sites[block] = Site::default();
        }
        for &(block, value) in stores.iter().filter(|store| self.dominators.contains(store.0)) {
            if self.sites[block].stored.replace(value).is_none() {
                self.blocks.push(block);
            }
        }
        // The iterated dominance frontier, with `blocks` as the worklist.
        let mut next = 0;
        while let Some(&block) = self.blocks.get(next) {
            next += 1;
            for &join in self.frontiers.of(block) {
                let site = &mut self.sites[join];
                if !std::mem::replace(&mut site.is_join, true) && site.stored.is_none() {
                    self.blocks.push(join);
                }
            }
        }
        self.index_sites();
    }

    /// Fills `nearest`, so that a reaching definition is a binary search and not a walk up the tree.
    fn index_sites(&mut self) {
        let span = |block: Block| self.dominators.span(block).unwrap_or_default();
        dxil_core::sort_by_key(&mut self.blocks, |&block| span(block).start);
        self.nearest.clear();
        self.nearest.push((0, None));
        let mut open: Vec<Block> = Vec::new();
        for block in self.blocks.iter().copied().map(Some).chain([None]) {
            let start = block.map_or(u32::MAX, |block| span(block).start);
            while let Some(closed) = open.pop_if(|outer| span(*outer).end <= start) {
                self.nearest.push((span(closed).end, open.last().copied()));
            }
            self.nearest.push((start, block));
            open.extend(block);
        }
    }

    fn slot(&self) -> (Type, Value) {
        self.slot.expect("a slot has been started")
    }

    fn value_at_start(&mut self, body: &mut Body, block: Block) -> Value {
        match self.dominators.parent(block) {
            _ if self.sites[block].is_join => self.phi(body, block),
            Some(parent) => self.value_at_end(body, parent),
            None => self.slot().1,
        }
    }

    fn value_at_end(&mut self, body: &mut Body, block: Block) -> Value {
        let nearest = |position| {
            self.nearest[self.nearest.partition_point(|entry| entry.0 <= position) - 1].1
        };
        match self.dominators.span(block).and_then(|span| nearest(span.start)) {
            Some(site) => self.sites[site].stored.unwrap_or_else(|| self.phi(body, site)),
            None => self.slot().1,
        }
    }

    fn phi(&mut self, body: &mut Body, block: Block) -> Value {
        let ty = self.slot().0;
        let phi = self.sites[block].phi.get_or_insert_with(|| {
            let phi = body.make_inst(NewInst::new(Operation::Phi, ty, &[]));
            body.place(phi, block, body.first_inst(block));
            self.empty_phis.push((phi, block));
            if let Some(piece) = self.piece {
                body.add_phi_record(block, phi, piece);
            }
            phi
        });
        (*phi).into()
    }

    fn fill_phis(&mut self, body: &mut Body) {
        let mut values = Vec::new();
        while let Some((phi, block)) = self.empty_phis.pop() {
            let blocks = self.cfg.predecessors(block);
            values.clear();
            values.extend(blocks.iter().map(|&from| self.value_at_end(body, from)));
            body.rewrite(
                phi,
                NewInst { blocks, ..NewInst::new(Operation::Phi, self.slot().0, &values) },
            );
        }
    }
}

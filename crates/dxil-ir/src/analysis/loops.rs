//! The loop nesting forest, and reducibility, after Tarjan, "Testing Flow Graph Reducibility", 1974.

use std::ops::Range;

use super::{Cfg, DominatorTree};
use crate::{Block, HandleMap};

/// The natural loops among a function's reachable blocks. A loop is named by its header.
#[derive(Clone, Debug)]
pub struct Loops {
    headers: Vec<Block>,
    innermost: HandleMap<Block, Option<Block>>,
    loops: HandleMap<Block, Loop>,
    irreducible_edge: Option<(Block, Block)>,
}

#[derive(Clone, Debug, Default)]
struct Loop {
    parent: Option<Block>,
    /// The numbers of this loop and of those in it. No loop has number 0.
    numbers: Range<u32>,
    has_exit: bool,
}

impl Loops {
    /// The loops of a graph, given its [dominators](DominatorTree::new).
    pub fn new(cfg: &Cfg, dominators: &DominatorTree) -> Self {
        let (headers, innermost, loops, irreducible_edge) = Default::default();
        let mut found = Self { headers, innermost, loops, irreducible_edge };
        let mut passed = HandleMap::<Block, bool>::new().sized(cfg.bound);
        for &from in cfg.reverse_postorder() {
            passed[from] = true;
            for &to in cfg.successors(from).iter().filter(|&&to| passed[to]) {
                if dominators.dominates(to, from) {
                    found.innermost[to] = Some(to);
                } else {
                    found.irreducible_edge.get_or_insert((from, to));
                }
            }
        }
        let blocks = cfg.reverse_postorder().iter().copied();
        found.headers = blocks.filter(|&block| found.innermost[block].is_some()).collect();
        if !found.headers.is_empty() {
            found.fill(cfg, dominators);
            found.number();
            found.find_exits(cfg);
        }
        found
    }

    /// Walks back from each loop's latches, inner loops first, which union-find collapses to one block each.
    fn fill(&mut self, cfg: &Cfg, dominators: &DominatorTree) {
        let mut outer = HandleMap::<Block, Option<Block>>::new().sized(cfg.bound);
        let mut worklist = Vec::new();
        for &header in self.headers.iter().rev() {
            let edges = cfg.predecessors(header).iter().copied();
            worklist.extend(edges.filter(|&from| dominators.dominates(header, from)));
            while let Some(mut block) = worklist.pop() {
                while let Some(next) = outer[block] {
                    outer[block] = Some(header);
                    block = next;
                }
                if block == header || !cfg.is_reachable(block) {
                    continue;
                }
                outer[block] = Some(header);
                match self.innermost[block] {
                    Some(_) => self.loops[block].parent = Some(header),
                    None => self.innermost[block] = Some(header),
                }
                worklist.extend(cfg.predecessors(block));
            }
        }
    }

    /// Numbers the forest in preorder, so that containment is a test of a range.
    fn number(&mut self) {
        let mut inner_count = HandleMap::<Block, u32>::new();
        for &header in self.headers.iter().rev() {
            if let Some(parent) = self.loops[header].parent {
                inner_count[parent] += inner_count[header] + 1;
            }
        }
        let (mut next_inside, mut next_outside) = (HandleMap::<Block, u32>::new(), 1);
        for &header in &self.headers {
            let next = self.parent(header).map_or(&mut next_outside, |to| &mut next_inside[to]);
            let start = *next;
            *next += inner_count[header] + 1;
            self.loops[header].numbers = start..*next;
            next_inside[header] = start + 1;
        }
    }

    /// A loop has an exit if the lowest or the highest number that its edges lead to is not its own.
    fn find_exits(&mut self, cfg: &Cfg) {
        let mut reach = HandleMap::<Block, (u32, u32)>::with_default((u32::MAX, 0));
        let widen = |a: (u32, u32), b: (u32, u32)| (a.0.min(b.0), a.1.max(b.1));
        for &from in cfg.reverse_postorder() {
            let Some(header) = self.innermost[from] else { continue };
            for number in cfg.successors(from).iter().map(|&to| self.number_of(to)) {
                reach[header] = widen(reach[header], (number, number));
            }
        }
        for &header in self.headers.iter().rev() {
            let (own, (lowest, highest)) = (&mut self.loops[header], reach[header]);
            own.has_exit = lowest < own.numbers.start || highest >= own.numbers.end;
            if let Some(parent) = own.parent {
                reach[parent] = widen(reach[parent], (lowest, highest));
            }
        }
    }

    /// The numbers of the loop at `header` and of those in it.
    #[cfg(feature = "passes")]
    pub(crate) fn numbers(&self, header: Block) -> Range<u32> {
        self.loops[header].numbers.clone()
    }

    /// The number of the innermost loop that holds `block`, or 0.
    pub(crate) fn number_of(&self, block: Block) -> u32 {
        self.innermost[block].map_or(0, |header| self.loops[header].numbers.start)
    }

    /// The header of every loop, an outer one before those in it.
    pub fn headers(&self) -> &[Block] {
        &self.headers
    }

    /// The innermost loop that holds `block`. For a header, that is its own.
    pub fn innermost(&self, block: Block) -> Option<Block> {
        self.innermost[block]
    }

    /// The loop right around the one at `header`.
    pub fn parent(&self, header: Block) -> Option<Block> {
        self.loops[header].parent
    }

    /// Whether the loop at `header`, or one in it, holds `block`.
    pub fn contains(&self, header: Block, block: Block) -> bool {
        self.loops[header].numbers.contains(&self.number_of(block))
    }

    /// Whether any edge leaves the loop at `header`.
    pub fn has_exit(&self, header: Block) -> bool {
        self.loops[header].has_exit
    }

    /// An edge, from and to, that closes a cycle with more than one entry. With none, the graph is
    /// reducible, and its loops are all of its cycles.
    pub fn irreducible_edge(&self) -> Option<(Block, Block)> {
        self.irreducible_edge
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Builder, Context, Module};

    /// The blocks that lead to a latch of `header` without passing it: a natural loop, by definition.
    fn members(cfg: &Cfg, tree: &DominatorTree, header: Block) -> Vec<Block> {
        let edges = |to| cfg.predecessors(to).iter().copied().filter(|&b| cfg.is_reachable(b));
        let mut worklist: Vec<_> = edges(header).filter(|&b| tree.dominates(header, b)).collect();
        let mut found: Vec<_> = worklist.first().map(|_| header).into_iter().collect();
        while let Some(block) = worklist.pop() {
            if !found.contains(&block) {
                found.push(block);
                worklist.extend(edges(block));
            }
        }
        found
    }

    #[test]
    fn every_small_graph_has_the_loops_of_the_definition() {
        let cx = Context::new();
        let mut irreducible = 0;
        // Four blocks after the entry, each with two targets of two bits.
        for graph in (0..1usize << 16).step_by(7) {
            let mut module = Module::new();
            let function = module.add_function(&cx, "f", cx.function_type(cx.void(), &[]));
            let mut b = Builder::new(&cx, &mut module, function);
            let blocks = [(); 4].map(|()| b.create_block());
            b.br(blocks[0]);
            for (at, &block) in blocks.iter().enumerate() {
                b.switch_to(block);
                b.cond_br(true, blocks[graph >> (4 * at) & 3], blocks[graph >> (4 * at + 2) & 3]);
            }
            b.finish().unwrap();
            let cfg = Cfg::new(module.body(function).unwrap());
            let tree = DominatorTree::new(&cfg);
            let loops = Loops::new(&cfg, &tree);
            for header in blocks {
                let members = members(&cfg, &tree, header);
                let mut targets = members.iter().flat_map(|&block| cfg.successors(block));
                assert_eq!(loops.headers().contains(&header), !members.is_empty());
                assert_eq!(loops.has_exit(header), targets.any(|to| !members.contains(to)));
                assert!(blocks.iter().all(|b| loops.contains(header, *b) == members.contains(b)));
            }
            // A graph is reducible if no cycle is left once the edges back to dominators are gone.
            let mut left = cfg.reverse_postorder().to_vec();
            while let Some(at) = left.iter().position(|&from| {
                cfg.successors(from)
                    .iter()
                    .all(|&to| !left.contains(&to) || tree.dominates(to, from))
            }) {
                left.remove(at);
            }
            assert_eq!(loops.irreducible_edge().is_none(), left.is_empty());
            irreducible += usize::from(!left.is_empty());
        }
        assert!(irreducible > 0);
    }
}

//! Dominators and post-dominators, on explicit stacks.
//!
//! The tree is by the simple form of Lengauer and Tarjan, "A Fast Algorithm for Finding Dominators in a Flowgraph",
//! 1979. Frontiers are by Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm", 2001.

use smallvec::SmallVec;

use super::Cfg;
use super::groups::Groups;
use crate::{Block, HandleMap};

/// Which blocks lie on every path from the entry to a block, or on every path from it to an exit.
#[derive(Clone, Debug)]
pub struct DominatorTree {
    post: bool,
    nodes: HandleMap<Block, Option<Node>>,
    preorder: Vec<Block>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    parent: Option<Block>,
    /// The positions in `preorder` of the block and all that it dominates.
    start: u32,
    end: u32,
}

impl DominatorTree {
    /// The dominators of the reachable blocks.
    pub fn new(cfg: &Cfg) -> Self {
        Self::build(cfg, false, &cfg.blocks[..cfg.blocks.len().min(1)])
    }

    /// The post-dominators of the blocks that can reach an exit. Each exit is a root.
    pub fn post(cfg: &Cfg) -> Self {
        let exits: Vec<Block> =
            cfg.blocks.iter().copied().filter(|&block| cfg.successors(block).is_empty()).collect();
        Self::build(cfg, true, &exits)
    }

    fn build(cfg: &Cfg, post: bool, roots: &[Block]) -> Self {
        let mut search = Search::new(cfg, post, roots);
        search.find_dominators(cfg, post);
        let all = &mut search.vertices;
        // A dominator has a lower number than what it dominates, so one pass each way places the subtrees.
        for number in (1..all.len()).rev() {
            let Vertex { dominator, size, .. } = all[number];
            all[dominator as usize].size += size;
        }
        all[0].progress = 0;
        let mut nodes = HandleMap::new().sized(cfg.bound);
        let mut preorder: Vec<_> = all.iter().filter_map(|vertex| vertex.block).collect();
        for number in 1..all.len() {
            let Vertex { block: Some(block), dominator, size, .. } = all[number] else { continue };
            let above = &mut all[dominator as usize];
            let (start, parent) = (above.progress, above.block);
            above.progress += size;
            all[number].progress = start + 1;
            nodes[block] = Some(Node { parent, start, end: start + size });
            preorder[start as usize] = block;
        }
        Self { post, nodes, preorder }
    }

    /// Whether the tree has `block`.
    #[inline]
    pub fn contains(&self, block: Block) -> bool {
        self.nodes[block].is_some()
    }

    /// The nearest other block that dominates `block`.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.nodes[block]?.parent
    }

    /// Whether `a` dominates `b`. A block dominates itself, and one that is not in the tree is dominated by all.
    #[inline]
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        self.nodes[b]
            .is_none_or(|b| self.nodes[a].is_some_and(|a| (a.start..a.end).contains(&b.start)))
    }

    /// The blocks of the tree, each followed by all that it dominates.
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    /// The positions in [`preorder`](Self::preorder) of `block` and all that it dominates.
    #[inline]
    pub(crate) fn span(&self, block: Block) -> Option<std::ops::Range<u32>> {
        self.nodes[block].map(|node| node.start..node.end)
    }

    /// The dominance frontiers. For post-dominators, those are the branches on which a block is control
    /// dependent.
    pub fn frontiers(&self, cfg: &Cfg) -> Frontiers {
        let mut pairs = Vec::new();
        let mut newest = HandleMap::<Block, Option<Block>>::new();
        for &join in &self.preorder {
            for &edge in incoming(cfg, self.post, join).iter().filter(|&&edge| self.contains(edge))
            {
                let mut runner = Some(edge);
                while let Some(block) = runner
                    && runner != self.parent(join)
                    && newest[block].replace(join) != Some(join)
                {
                    pairs.push((block.0.index() as u32, join));
                    runner = self.parent(block);
                }
            }
        }
        Frontiers(Groups::new(cfg.bound, &pairs))
    }
}

/// The dominance frontier of each block, from [`DominatorTree::frontiers`].
#[derive(Clone, Debug)]
pub struct Frontiers(Groups<Block>);

impl Frontiers {
    /// The frontier of `block`.
    pub fn of(&self, block: Block) -> &[Block] {
        self.0.get(block.0.index())
    }
}

fn incoming(cfg: &Cfg, post: bool, block: Block) -> &[Block] {
    if post { cfg.successors(block) } else { cfg.predecessors(block) }
}

/// A depth-first search. Number 0 is a virtual block before the roots.
struct Search {
    vertices: Vec<Vertex>,
    numbers: HandleMap<Block, u32>,
    path: SmallVec<[u32; 16]>,
}

/// All that is kept for a block that the search has found. Other blocks are named by their numbers.
#[derive(Clone, Copy, Default)]
struct Vertex {
    block: Option<Block>,
    /// At first its parent in the search, and later one further up.
    ancestor: u32,
    /// The block with the least semidominator on the way to `ancestor`.
    label: u32,
    semi: u32,
    dominator: u32,
    /// Its bucket: a linked list, which ends at 0, of the blocks whose semidominator it is.
    head: u32,
    link: u32,
    /// How many it dominates.
    size: u32,
    /// In the search, how many of its edges are done. Later, the next free position in the preorder.
    progress: u32,
}

impl Search {
    fn new(cfg: &Cfg, post: bool, roots: &[Block]) -> Self {
        let mut numbers = HandleMap::new().sized(cfg.bound);
        let mut vertices = Vec::with_capacity(cfg.blocks.len() + 1);
        vertices.push(Vertex::default());
        // The ancestors are the search's stack.
        let mut current = 0;
        loop {
            let top = &mut vertices[current as usize];
            let targets = top.block.map_or(roots, |block| incoming(cfg, !post, block));
            let Some(&block) = targets.get(top.progress as usize) else {
                if current == 0 {
                    break;
                }
                current = top.ancestor;
                continue;
            };
            top.progress += 1;
            if numbers[block] != 0 {
                continue;
            }
            let number = vertices.len() as u32;
            let (ancestor, label, semi) = (current, number, number);
            vertices.push(Vertex {
                block: Some(block),
                ancestor,
                label,
                semi,
                size: 1,
                ..Vertex::default()
            });
            numbers[block] = number;
            current = number;
        }
        Self { vertices, numbers, path: SmallVec::new() }
    }

    fn at(&mut self, number: u32) -> &mut Vertex {
        &mut self.vertices[number as usize]
    }

    fn find_dominators(&mut self, cfg: &Cfg, post: bool) {
        let count = self.vertices.len() as u32;
        for number in (1..count).rev() {
            let Vertex { block, ancestor: mut semi, head: mut bucket, .. } = *self.at(number);
            while bucket != 0 {
                let least = self.eval(bucket, number);
                let is_semi = self.at(least).semi == number;
                self.at(bucket).dominator = if is_semi { number } else { least };
                bucket = self.at(bucket).link;
            }
            for &edge in block.map_or(&[][..], |block| incoming(cfg, post, block)) {
                if self.numbers[edge] != 0 {
                    let least = self.eval(self.numbers[edge], number);
                    semi = semi.min(self.at(least).semi);
                }
            }
            self.at(number).semi = semi;
            self.at(number).link = std::mem::replace(&mut self.at(semi).head, number);
        }
        for number in 1..count {
            let Vertex { dominator, semi, .. } = *self.at(number);
            if dominator != semi {
                self.at(number).dominator = self.at(dominator).dominator;
            }
        }
    }

    /// The block with the least semidominator on the way up from `start`, among those numbered above `floor`.
    /// This is the paper's EVAL, with path compression.
    fn eval(&mut self, start: u32, floor: u32) -> u32 {
        if start <= floor {
            return start;
        }
        let mut top = start;
        while self.at(top).ancestor > floor {
            self.path.push(top);
            top = self.at(top).ancestor;
        }
        while let Some(below) = self.path.pop() {
            let (Vertex { label, ancestor, .. }, own) = (*self.at(top), self.at(below).label);
            if self.at(label).semi < self.at(own).semi {
                self.at(below).label = label;
            }
            self.at(below).ancestor = ancestor;
            top = below;
        }
        self.at(start).label
    }
}

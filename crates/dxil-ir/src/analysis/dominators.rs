//! Dominators and post-dominators, by Lengauer and Tarjan's algorithm, on explicit stacks.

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
        let search = Search::new(cfg, post, roots);
        let parents = search.immediate_dominators(cfg, post);
        // A dominator has a lower number than what it dominates, so one pass each way places the subtrees.
        let mut sizes = vec![1; parents.len()];
        for number in (1..parents.len()).rev() {
            sizes[parents[number] as usize] += sizes[number];
        }
        let mut next_free = vec![0; parents.len()];
        let mut nodes = HandleMap::new().sized(cfg.bound);
        let mut preorder = search.blocks.clone();
        for (&block, number) in search.blocks.iter().zip(1..) {
            let parent = parents[number] as usize;
            let start = next_free[parent];
            next_free[parent] += sizes[number];
            next_free[number] = start + 1;
            let parent = parent.checked_sub(1).map(|parent| search.blocks[parent]);
            nodes[block] = Some(Node { parent, start, end: start + sizes[number] });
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

    /// Where each block's dominance ends. For post-dominators, those are the branches that decide whether
    /// the block runs.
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

/// A depth-first search. Number 0 is an imagined block before the roots, and `blocks` holds those from 1 on.
struct Search {
    blocks: Vec<Block>,
    numbers: HandleMap<Block, u32>,
    parents: Vec<u32>,
}

impl Search {
    fn new(cfg: &Cfg, post: bool, roots: &[Block]) -> Self {
        let room = cfg.blocks.len() + 1;
        let mut search = Self {
            blocks: Vec::with_capacity(room),
            numbers: HandleMap::new().sized(cfg.bound),
            parents: Vec::with_capacity(room),
        };
        search.parents.push(0);
        let mut path = Vec::with_capacity(room);
        path.push((0, roots.iter()));
        while let Some((parent, rest)) = path.last_mut() {
            let Some(&block) = rest.find(|&&block| search.numbers[block] == 0) else {
                path.pop();
                continue;
            };
            search.blocks.push(block);
            search.parents.push(*parent);
            search.numbers[block] = search.blocks.len() as u32;
            path.push((search.numbers[block], incoming(cfg, !post, block).iter()));
        }
        search
    }

    fn immediate_dominators(&self, cfg: &Cfg, post: bool) -> Vec<u32> {
        let count = self.parents.len();
        let identity: Vec<u32> = (0..count as u32).collect();
        let mut forest = Forest {
            ancestors: self.parents.clone(),
            labels: identity.clone(),
            semis: identity,
            path: Vec::new(),
        };
        let mut dominators = vec![0; count];
        // Linked lists of the blocks that each block is the semidominator of, which end at 0.
        let (mut heads, mut links) = (vec![0u32; count], vec![0u32; count]);
        for number in (1..count).rev() {
            let mut waiting = heads[number];
            while waiting != 0 {
                let least = forest.least_above(waiting, number as u32);
                let is_semi = forest.semis[least as usize] == number as u32;
                dominators[waiting as usize] = if is_semi { number as u32 } else { least };
                waiting = links[waiting as usize];
            }
            let mut semi = self.parents[number];
            for &edge in incoming(cfg, post, self.blocks[number - 1]) {
                if self.numbers[edge] != 0 {
                    let least = forest.least_above(self.numbers[edge], number as u32);
                    semi = semi.min(forest.semis[least as usize]);
                }
            }
            forest.semis[number] = semi;
            links[number] = std::mem::replace(&mut heads[semi as usize], number as u32);
        }
        for number in 1..count {
            if dominators[number] != forest.semis[number] {
                dominators[number] = dominators[dominators[number] as usize];
            }
        }
        dominators
    }
}

struct Forest {
    ancestors: Vec<u32>,
    labels: Vec<u32>,
    semis: Vec<u32>,
    path: Vec<u32>,
}

impl Forest {
    /// The block with the least semidominator on the way up from `start`, among those numbered above `floor`.
    fn least_above(&mut self, start: u32, floor: u32) -> u32 {
        if start <= floor {
            return start;
        }
        let mut top = start as usize;
        while self.ancestors[top] > floor {
            self.path.push(top as u32);
            top = self.ancestors[top] as usize;
        }
        while let Some(below) = self.path.pop() {
            let below = below as usize;
            if self.semis[self.labels[top] as usize] < self.semis[self.labels[below] as usize] {
                self.labels[below] = self.labels[top];
            }
            self.ancestors[below] = self.ancestors[top];
            top = below;
        }
        self.labels[start as usize]
    }
}

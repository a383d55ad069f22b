//! The control flow graph.

use smallvec::SmallVec;

use super::groups::Groups;
use crate::{Block, Body};

/// Inline, or the graphs of a library's many small functions would lie all over the heap.
type Blocks = SmallVec<[Block; 4]>;

/// The edges between a function's blocks, both ways, and an order to visit them in.
#[derive(Clone, Debug)]
pub struct Cfg {
    pub(super) blocks: Blocks,
    pub(super) bound: usize,
    successors: Groups<Block>,
    predecessors: Groups<Block>,
    reverse_postorder: Blocks,
    reachable: SmallVec<[bool; 16]>,
}

impl Cfg {
    /// The graph of `body`.
    pub fn new(body: &Body) -> Self {
        let bound = body.block_bound();
        let (mut blocks, mut edges) =
            (Blocks::with_capacity(bound), SmallVec::<[_; 32]>::with_capacity(2 * bound));
        for from in body.blocks() {
            blocks.push(from);
            let targets = body.successors(from).iter().filter(|&&to| body.contains_block(to));
            for &to in targets {
                edges.push((from.0.index() as u32, to));
            }
        }
        let successors = Groups::new(bound, &edges);
        for edge in &mut edges {
            *edge = (edge.1.0.index() as u32, body.block_at(edge.0 as usize));
        }
        let predecessors = Groups::new(bound, &edges);

        let mut reachable = SmallVec::<[_; 16]>::from_elem(false, bound);
        let mut order = Blocks::with_capacity(blocks.len());
        // Taking successors last to first keeps the blocks of structured code in their source order.
        let targets = |block: Block| successors.get(block.0.index());
        let frame = |block| (block, targets(block).len() as u32);
        let mut path = SmallVec::<[(Block, u32); 16]>::new();
        path.extend(blocks.first().map(|&entry| frame(entry)));
        while let Some((block, left)) = path.pop() {
            reachable[block.0.index()] = true;
            let rest = &targets(block)[..left as usize];
            match rest.iter().rposition(|&next| !reachable[next.0.index()]) {
                Some(at) => path.extend([(block, at as u32), frame(rest[at])]),
                None => order.push(block),
            }
        }
        order.reverse();
        Self { blocks, bound, successors, predecessors, reverse_postorder: order, reachable }
    }

    /// The blocks that `block` can branch to, once for each edge.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        self.successors.get(block.0.index())
    }

    /// The blocks that can branch to `block`, reachable or not, once for each edge and in the function's order.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.predecessors.get(block.0.index())
    }

    /// The reachable blocks, each before its successors except along a back edge.
    pub fn reverse_postorder(&self) -> &[Block] {
        &self.reverse_postorder
    }

    /// Whether any path leads from the entry to `block`.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.reachable.get(block.0.index()) == Some(&true)
    }
}

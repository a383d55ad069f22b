//! The control flow graph.

use super::groups::Groups;
use crate::{Block, Body, HandleMap};

/// The edges between a function's blocks, both ways, and an order to visit them in.
#[derive(Clone, Debug)]
pub struct Cfg {
    pub(super) blocks: Vec<Block>,
    pub(super) bound: usize,
    successors: Groups<Block>,
    predecessors: Groups<Block>,
    reverse_postorder: Vec<Block>,
    reachable: HandleMap<Block, bool>,
}

impl Cfg {
    /// The graph of `body`.
    pub fn new(body: &Body) -> Self {
        let (blocks, bound): (Vec<Block>, _) = (body.blocks().collect(), body.block_bound());
        let edges =
            blocks.iter().flat_map(|&from| body.successors(from).iter().map(move |&to| (from, to)));
        let edges = edges.filter(|&(_, to)| body.contains_block(to));
        let key = |block: Block| block.0.index() as u32;
        let successors = Groups::new(
            bound,
            &edges.clone().map(|(from, to)| (key(from), to)).collect::<Vec<_>>(),
        );
        let predecessors =
            Groups::new(bound, &edges.map(|(from, to)| (key(to), from)).collect::<Vec<_>>());

        let mut reachable = HandleMap::new().sized(bound);
        let mut order = Vec::with_capacity(blocks.len());
        // Taking successors last to first keeps the blocks of structured code in their source order.
        let frame = |block: Block| (block, successors.get(block.0.index()).iter().rev());
        let mut path: Vec<_> = blocks.first().map(|&entry| frame(entry)).into_iter().collect();
        while let Some((block, rest)) = path.last_mut() {
            reachable[*block] = true;
            match rest.find(|&&next| !reachable[next]) {
                Some(&next) => path.push(frame(next)),
                None => order.extend(path.pop().map(|frame| frame.0)),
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

    /// The reachable blocks, each before its successors except along an edge that closes a loop.
    pub fn reverse_postorder(&self) -> &[Block] {
        &self.reverse_postorder
    }

    /// Whether any path leads from the entry to `block`.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.reachable[block]
    }
}

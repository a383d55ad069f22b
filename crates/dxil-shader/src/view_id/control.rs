//! Control dependence: which branches decide whether a block runs, and which value a phi takes.
//!
//! It is computed from the post-dominator tree, as in Ferrante, Ottenstein and Warren, "The Program Dependence
//! Graph and Its Use in Optimization". Paths in that tree are covered with skew-binary jump pointers, from Myers,
//! "An Applicative Random-Access Stack".

use dxil_core::limits;
use dxil_ir::{Block, Body, Cfg, DominatorTree, HandleMap, Value};

use super::Precision;
use super::graph::{Graph, Node};

/// A block's node in the post-dominator tree.
#[derive(Clone, Copy, Default)]
struct TreeNode {
    /// 1 for a root, and 0 for a block that reaches no exit.
    depth: u32,
    parent: Option<Block>,
    /// The jump pointer: an ancestor, chosen so that any ancestor is reached in a logarithmic number of steps.
    jump: Option<Block>,
    /// Depends on the branches that decide whether the block runs.
    runs: Node,
    /// Stands for all blocks from this one up to `jump`, exclusive: each depends on what this node depends on.
    span: Node,
    /// A post-dominator that branches back here. The blocks up to it depend on all that it does.
    latch: Option<Block>,
}

/// The control dependence of one function, as nodes of a [`Graph`].
pub(super) struct Control<'a> {
    body: &'a Body,
    cfg: Cfg,
    places: HandleMap<Block, TreeNode>,
    /// Made for the first phi that needs it.
    dominators: Option<DominatorTree>,
    /// The value of the current phi that leaves each block. `Some(None)` is more than one.
    marks: HandleMap<Block, Option<Option<Value>>>,
    marked: Vec<Block>,
    steps_left: usize,
}

impl<'a> Control<'a> {
    /// `branch` gives the node of a block's terminator.
    ///
    /// The blocks from an edge's target up to the post-dominator of its source are control dependent on it.
    /// Listing them takes quadratic time in deep nests, so a few spans cover them instead.
    /// A span is over twice as long
    /// as any that it covers, so chains of them are short.
    pub(super) fn new(
        body: &'a Body,
        graph: &mut Graph,
        mut branch: impl FnMut(&mut Graph, Block) -> Node,
    ) -> Self {
        let cfg = Cfg::new(body);
        let tree = DominatorTree::post(&cfg);
        let mut places = HandleMap::<Block, TreeNode>::new();
        let at = |places: &HandleMap<_, TreeNode>, block: Option<Block>| {
            block.map(|block| places[block]).unwrap_or_default()
        };
        // Give each block its jump pointer and its span.
        for &block in tree.preorder() {
            let parent = tree.parent(block);
            let above = at(&places, parent);
            let landing = at(&places, above.jump);
            let runs = graph.add_early_node();
            let depth = above.depth + 1;
            let mut place = TreeNode { depth, parent, jump: parent, runs, span: runs, latch: None };
            let beyond = at(&places, landing.jump);
            if above.jump.is_some() && above.depth - landing.depth == landing.depth - beyond.depth {
                (place.jump, place.span) = (landing.jump, graph.add_early_node());
                for covered in [runs, above.span, landing.span] {
                    graph.depend(covered, place.span);
                }
            }
            places[block] = place;
        }
        // Cover the path of each edge with spans, and make those depend on its branch.
        for &source in tree.preorder().iter().rev() {
            let top = places[source].depth - 1;
            for &target in cfg.successors(source) {
                let mut place = places[target];
                while place.depth > top {
                    // The blocks up to a latch already depend on it, so skip to it. That is only done if it at least
                    // halves the distance to `top`, which keeps the walk logarithmic.
                    let latch = at(&places, place.latch);
                    if latch.depth > top && latch.depth - top <= place.depth - latch.depth {
                        place = latch;
                        continue;
                    }
                    let landing = at(&places, place.jump);
                    let (covered, next) = match landing.depth >= top {
                        true => (place.span, landing),
                        false => (place.runs, at(&places, place.parent)),
                    };
                    let branch = branch(graph, source);
                    graph.depend(covered, branch);
                    place = next;
                }
                if tree.contains(target) && tree.dominates(source, target) {
                    places[target].latch = Some(source);
                }
            }
        }
        let insts: usize = body.blocks().map(|block| body.walk(block).count()).sum();
        let steps_left = insts.saturating_mul(limits::MAX_PHI_STEPS_PER_INST);
        Self {
            body,
            cfg,
            places,
            dominators: None,
            marks: HandleMap::new(),
            marked: Vec::new(),
            steps_left,
        }
    }

    /// The node that depends on whether `block` runs.
    #[inline]
    pub(super) fn runs(&self, block: Block) -> Node {
        self.places[block].runs
    }

    /// A node that depends on the branches that choose among the values of a phi in `join`.
    ///
    /// A value is taken to be chosen in the highest dominator of its predecessor from which no other value of
    /// the phi comes. DXC's `CollectPhiCFValuesContributingToOutputRec` does that only for constants, and
    /// lets the first of two win.
    pub(super) fn choice_of_values(
        &mut self,
        graph: &mut Graph,
        join: Block,
        (values, blocks): (&[Value], &[Block]),
        precision: Precision,
    ) -> Node {
        let body = self.body;
        let is_constant = |value: Value| value.as_constant().is_some();
        let defining_block = |value: Value| value.as_inst().and_then(|inst| body.block_of(inst));
        // One that is computed in its predecessor depends on those branches already.
        let is_chosen = |&(value, block): &(Value, Block)| {
            is_constant(value)
                || (precision == Precision::Full && defining_block(value) != Some(block))
        };
        if !values.iter().copied().zip(blocks.iter().copied()).any(|it| is_chosen(&it)) {
            return 0;
        }
        let tree = &*self.dominators.get_or_insert_with(|| DominatorTree::new(&self.cfg));
        let incoming = values.iter().copied().zip(blocks.iter().copied());
        let incoming = incoming.filter(|&(_, block)| tree.contains(block));
        // All the values meet here at the latest, so a value that is chosen here depends on no branch.
        let top = tree.parent(join);
        let above = |block| tree.parent(block).filter(|_| Some(block) != top);

        // Mark the dominators of each predecessor with the value that comes from it.
        self.marked.extend(incoming.clone().map(|(_, block)| block));
        for (value, block) in incoming.clone() {
            self.marks[block] = Some(Some(value));
        }
        for (value, mut block) in incoming.clone() {
            while let Some(parent) = above(block).filter(|_| Some(block) != defining_block(value))
                && self.steps_left > 0
            {
                self.steps_left -= 1;
                if let Some(mark) = &mut self.marks[parent] {
                    let stays =
                        |first| first == value || (is_constant(first) && is_constant(value));
                    *mark = mark.filter(|&first| stays(first));
                    break;
                }
                self.marks[parent] = Some(Some(value));
                self.marked.push(parent);
                block = parent;
            }
        }
        // Climb as far as only that value comes, and depend on whether that block runs.
        let mut choice = 0;
        for (value, mut block) in incoming.filter(is_chosen) {
            let owns = |block: &Block| self.marks[*block] == Some(Some(value));
            while let Some(parent) = above(block).filter(|parent| owns(&block) && owns(parent))
                && self.steps_left > 0
            {
                self.steps_left -= 1;
                block = parent;
            }
            if Some(block) != top || !owns(&block) {
                choice = graph.join(choice, self.places[block].runs);
            }
        }
        for block in self.marked.drain(..) {
            self.marks[block] = None;
        }
        choice
    }
}

//! The passes on loops, and what they need to know of each loop's exits.

mod bound;
mod delete;
mod exits;
mod form;
mod trip_count;
mod unroll;

pub(super) use bound::bound_loops;
pub(super) use delete::delete_dead_loops;
pub(super) use form::simplify_loops;
pub(super) use unroll::unroll_loops;

use smallvec::SmallVec;

use super::cursor::terminator;
use crate::{Block, Body, Cfg, DominatorTree, HandleMap, Inst, InstKind, Loops, Value};

/// The attachment that holds a loop's hints, on the branch back to its header.
const LOOP_HINT: &[u8] = b"llvm.loop";
/// How many of a loop's exit tests are looked at.
const MAX_TESTS: usize = 4;

/// A branch that runs once in every iteration of a loop, and may leave it.
#[derive(Clone, Copy)]
pub(super) struct ExitTest {
    pub(super) block: Block,
    pub(super) condition: Value,
    /// The value of the condition for which the loop goes on.
    pub(super) stays_if: bool,
}

/// The loops of a function, with their exit tests.
pub(super) struct LoopNest {
    pub(super) loops: Loops,
    pub(super) dominators: DominatorTree,
    tests: HandleMap<Block, SmallVec<[ExitTest; 1]>>,
}

/// Whether a graph has a cycle. Most have none, and then need no dominator tree.
fn has_cycle(cfg: &Cfg) -> bool {
    let mut passed = HandleMap::<Block, bool>::new();
    cfg.reverse_postorder().iter().any(|&block| {
        passed[block] = true;
        cfg.successors(block).iter().any(|&next| passed[next])
    })
}

pub(super) fn loops_of(cfg: &Cfg) -> Option<Loops> {
    has_cycle(cfg).then(|| Loops::new(cfg, &DominatorTree::new(cfg)))
}

impl LoopNest {
    /// `None` if the function has no loops.
    pub(super) fn of(body: &Body, cfg: &Cfg) -> Option<Self> {
        has_cycle(cfg).then(|| Self::new(body, cfg))
    }

    pub(super) fn new(body: &Body, cfg: &Cfg) -> Self {
        let dominators = DominatorTree::new(cfg);
        let loops = Loops::new(cfg, &dominators);
        let mut tests = HandleMap::<Block, SmallVec<_>>::new();
        // A block dominates all latches if it dominates the first and the last in the tree's preorder.
        let mut latches = HandleMap::<Block, Option<[Block; 2]>>::new();
        for &header in loops.headers() {
            let own =
                cfg.predecessors(header).iter().copied().filter(|&it| loops.contains(header, it));
            let position = |&block: &Block| dominators.span(block).map(|span| span.start);
            latches[header] =
                own.clone().min_by_key(position).zip(own.max_by_key(position)).map(Into::into);
        }
        for &block in cfg.reverse_postorder() {
            if let Some(header) = loops.innermost(block)
                && let InstKind::Branch { condition, if_true, if_false } =
                    body.kind(terminator(body, block))
                && loops.contains(header, if_true) != loops.contains(header, if_false)
                && latches[header]
                    .is_some_and(|both| both.iter().all(|&it| dominators.dominates(block, it)))
                && tests[header].len() < MAX_TESTS
            {
                tests[header].push(ExitTest {
                    block,
                    condition,
                    stays_if: loops.contains(header, if_true),
                });
            }
        }
        Self { loops, dominators, tests }
    }

    pub(super) fn tests(&self, header: Block) -> &[ExitTest] {
        &self.tests[header]
    }

    pub(super) fn is_header(&self, block: Block) -> bool {
        self.loops.innermost(block) == Some(block)
    }

    /// For a phi of a loop's header, its one value on entry and its one value for the next iteration.
    pub(super) fn recurrence(&self, body: &Body, phi: Inst) -> Option<(Value, Value)> {
        /// More inputs than this are not looked through at each query.
        const MAX_INPUTS: usize = 16;
        let InstKind::Phi { values, blocks } = body.kind(phi) else { return None };
        let header =
            body.block_of(phi).filter(|&it| self.is_header(it) && values.len() <= MAX_INPUTS)?;
        let (mut start, mut next) = (None, None);
        for (&value, &from) in values.iter().zip(blocks) {
            let side = if self.loops.contains(header, from) { &mut next } else { &mut start };
            if *side.get_or_insert(value) != value {
                return None;
            }
        }
        start.zip(next)
    }
}

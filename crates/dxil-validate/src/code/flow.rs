//! Rules on control flow: it must be reducible, and every loop needs an exit.
//!
//! Follows `ValidateFlowControl` in DXC's `lib/DxilValidation/DxilValidation.cpp`.

use dxil_ir::{Cfg, DominatorTree, Loops};

use super::body::Scope;
use crate::Rule;

impl Scope<'_> {
    fn graph(&self) -> &(Cfg, DominatorTree) {
        self.graph.get_or_init(|| {
            let cfg = Cfg::new(self.body);
            let dominators = DominatorTree::new(&cfg);
            (cfg, dominators)
        })
    }

    pub(super) fn cfg(&self) -> &Cfg {
        &self.graph().0
    }

    pub(super) fn dominators(&self) -> &DominatorTree {
        &self.graph().1
    }

    /// Whether any edge goes backward in the block order. Without one there is no cycle.
    fn may_loop(&self) -> bool {
        let mut visited = dxil_ir::HandleMap::<_, bool>::new();
        self.body.blocks().any(|block| {
            visited[block] = true;
            self.body.successors(block).iter().any(|&target| visited[target])
        })
    }

    /// `is_last` is true for the last function with a body. DXC checks only that one for reducibility.
    pub(super) fn check_loops(&self, is_last: bool) {
        if self.body.next_block(self.body.entry()).is_none() || !self.may_loop() {
            return;
        }
        let (checker, function) = (self.checker, self.function);
        let name = |block| checker.locator.block(function, block);
        let loops = Loops::new(self.cfg(), self.dominators());
        if let Some((from, to)) = loops.irreducible_edge() {
            let (from, to) = (name(from), name(to));
            let rule = if is_last { Rule::FlowReducible } else { Rule::RuntimeReducible };
            let message = format_args!(
                "the branch from {from} to {to} makes the control flow irreducible; give the loop one header"
            );
            checker.report(rule, function, message);
        }
        for &header in loops.headers().iter().filter(|&&header| !loops.has_exit(header)) {
            let message = format_args!(
                "the loop at {} never ends; add a branch that leaves it",
                name(header)
            );
            checker.report(Rule::FlowDeadLoop, function, message);
        }
    }
}

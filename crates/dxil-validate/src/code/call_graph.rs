//! The rule that no function calls itself.

use dxil_ir::{Function, HandleMap};

use crate::checker::{Checker, report};

/// Gives the functions in reach of the entry point's own, or in a library of those that it exports.
pub(super) fn check_recursion(checker: &Checker<'_>) -> HandleMap<Function, bool> {
    let mut search = Search { checker, reached: HandleMap::new(), open: HandleMap::new() };
    let Some(entry) = checker.shader.sole_entry() else {
        let exported = checker.module.functions().filter(|(_, def)| !def.linkage.is_local());
        exported.for_each(|(function, _)| search.start_at(function));
        return search.reached;
    };
    entry.function.into_iter().for_each(|function| search.start_at(function));
    let reached = search.reached.clone();
    entry.functions().for_each(|function| search.start_at(function));
    reached
}

struct Search<'a> {
    checker: &'a Checker<'a>,
    reached: HandleMap<Function, bool>,
    /// The functions on the path that is being followed.
    open: HandleMap<Function, bool>,
}

impl Search<'_> {
    fn start_at(&mut self, root: Function) {
        if self.checker.analysis.callees(root).is_empty() {
            self.reached[root] = true;
            return;
        }
        let mut path = Vec::new();
        let mut next = Some(root);
        loop {
            match next {
                Some(function) if self.open[function] => report!(
                    self.checker,
                    FlowNoRecursion,
                    function,
                    "it calls itself, directly or through other functions; turn the recursion into a loop"
                ),
                Some(function) if !self.reached[function] => {
                    (self.reached[function], self.open[function]) = (true, true);
                    path.push((function, self.checker.analysis.callees(function).iter()));
                }
                Some(_) => {}
                None => path.pop().into_iter().for_each(|(done, _)| self.open[done] = false),
            }
            let Some((_, callees)) = path.last_mut() else { return };
            next = callees.next().copied();
        }
    }
}

//! Detects recursion, with a depth-first search of the call graph.
//!
//! Follows `ValidateCallGraph` in DXC's `lib/DxilValidation/DxilValidation.cpp`.

use dxil_ir::{Function, HandleMap};

use crate::Rule;
use crate::checker::Checker;

/// Returns the functions that the entry function reaches, or in a library those that its exports reach.
pub(super) fn check_recursion(checker: &Checker<'_>) -> HandleMap<Function, bool> {
    let mut search = Search { checker, reached: HandleMap::new(), on_path: HandleMap::new() };
    let Some(entry) = checker.shader.sole_entry() else {
        for (function, _) in checker.module.functions().filter(|(_, def)| !def.linkage.is_local()) {
            search.start_at(function);
        }
        return search.reached;
    };
    if let Some(function) = entry.function {
        search.start_at(function);
    }
    let reached = search.reached.clone();
    // A hull shader also has a patch constant function.
    for function in entry.functions() {
        search.start_at(function);
    }
    reached
}

struct Search<'a> {
    checker: &'a Checker<'a>,
    reached: HandleMap<Function, bool>,
    on_path: HandleMap<Function, bool>,
}

impl Search<'_> {
    fn start_at(&mut self, root: Function) {
        if self.checker.analysis.callees(root).is_empty() {
            self.reached[root] = true;
            return;
        }
        let mut path = Vec::new();
        let mut next = Some(root);
        while let Some(function) = next {
            if self.on_path[function] {
                let message = "it calls itself, directly or through other functions; turn the recursion into a loop";
                self.checker.report(Rule::FlowNoRecursion, function, message);
            } else if !self.reached[function] {
                (self.reached[function], self.on_path[function]) = (true, true);
                path.push((function, self.checker.analysis.callees(function).iter()));
            }
            // Return from each function that has no callees left.
            next = None;
            while next.is_none()
                && let Some((caller, callees)) = path.last_mut()
            {
                next = callees.next().copied();
                if next.is_none() {
                    self.on_path[*caller] = false;
                    path.pop();
                }
            }
        }
    }
}

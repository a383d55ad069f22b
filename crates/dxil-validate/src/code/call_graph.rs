//! The rules on calls between functions: no recursion, and nothing in reach of an entry point that it cannot run.

use dxil_core::hash::HashSet;
use dxil_core::{NodeLaunchType, ShaderKind, ShaderModel};
use dxil_ir::{Function, HandleMap};
use dxil_shader::derive::Needs;
use dxil_shader::{Entry, ShaderFlags, Stage};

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

/// A way in which code can be unfit for an entry point.
#[derive(Clone, Copy)]
enum Conflict {
    Stage,
    Model,
    DerivativesInModel,
    DerivativesInLaunch,
    DerivativesInGroup,
    NoGroup,
}

impl Conflict {
    const ALL: [Self; 6] = [
        Self::Stage,
        Self::Model,
        Self::DerivativesInModel,
        Self::DerivativesInLaunch,
        Self::DerivativesInGroup,
        Self::NoGroup,
    ];

    fn arises(self, needs: Needs, entry: &Entry, model: ShaderModel) -> bool {
        let derives = needs.flags.contains(ShaderFlags::USES_DERIVATIVES);
        let threads = entry.stage.num_threads();
        let is_lone_thread =
            matches!(&entry.stage, Stage::Node(node) if node.launch == NodeLaunchType::THREAD);
        match self {
            Self::Stage => !needs.stages.contains(entry.kind()),
            Self::Model => model < needs.model,
            Self::DerivativesInModel => {
                derives
                    && threads.is_some()
                    && entry.kind() != ShaderKind::NODE
                    && model < ShaderModel::V6_6
            }
            Self::DerivativesInLaunch => derives && is_lone_thread,
            Self::DerivativesInGroup => derives && threads.is_some_and(|size| !has_quads(size)),
            Self::NoGroup => {
                needs.flags.contains(ShaderFlags::REQUIRES_GROUP)
                    && (threads.is_none() || is_lone_thread)
            }
        }
    }

    fn report(self, checker: &Checker<'_>, entry: &Entry, function: Function, needs: Needs) {
        let kind = entry.kind();
        match self {
            Self::Stage => report!(
                checker,
                SmIncompatibleStage,
                function,
                "it uses an op that the {kind} stage of {entry} does not have; call it only from a stage that does"
            ),
            Self::Model => report!(
                checker,
                SmIncompatibleShaderModel,
                function,
                "it needs shader model {}; raise the module's from {}",
                needs.model,
                checker.model
            ),
            Self::DerivativesInModel => report!(
                checker,
                SmIncompatibleDerivInComputeShaderModel,
                function,
                "it takes derivatives, which the {kind} stage has from shader model 6.6"
            ),
            Self::DerivativesInLaunch => report!(
                checker,
                SmIncompatibleDerivLaunch,
                function,
                "it takes derivatives, and {entry} launches lone threads; make it broadcasting or coalescing"
            ),
            Self::DerivativesInGroup => report!(
                checker,
                SmIncompatibleThreadGroupDim,
                function,
                "it takes derivatives, so the thread group of {entry}, {:?}, must be one row of a multiple of 4, \
                 or even in x and y",
                entry.stage.num_threads().unwrap_or_default()
            ),
            Self::NoGroup => report!(
                checker,
                SmIncompatibleRequiresGroup,
                function,
                "it uses groupshared memory or a group barrier, and {entry} has no thread group; use UAVs and their fences"
            ),
        }
    }
}

fn has_quads(size: [u32; 3]) -> bool {
    match size {
        [x, 1, 1] => x % 4 == 0,
        [x, y, _] => x % 2 == 0 && y % 2 == 0,
    }
}

pub(super) fn check_compatibility(checker: &Checker<'_>) {
    for entry in checker.shader.entries() {
        let Some(root) = entry.function else { continue };
        let mut blamed = Vec::new();
        for conflict in Conflict::ALL {
            let Some((culprit, needs)) = find_culprit(checker, entry, root, conflict) else {
                continue;
            };
            if !blamed.contains(&culprit) {
                blamed.push(culprit);
                if culprit == root {
                    report!(
                        checker,
                        SmIncompatibleOperation,
                        root,
                        "its code is unfit for {entry}"
                    );
                } else {
                    report!(
                        checker,
                        SmIncompatibleCallInEntry,
                        root,
                        "it reaches {}, whose code is unfit for {entry}",
                        dxil_core::Escaped(checker.module[culprit].name())
                    );
                }
            }
            conflict.report(checker, entry, culprit, needs);
        }
    }
}

/// A function's needs include those of its callees, so a conflict comes from the deepest function that has it.
fn find_culprit(
    checker: &Checker<'_>,
    entry: &Entry,
    root: Function,
    conflict: Conflict,
) -> Option<(Function, Needs)> {
    let unfit = |function| {
        let needs = checker.analysis.needs(function)?;
        conflict.arises(needs, entry, checker.model).then_some((function, needs))
    };
    let mut culprit = unfit(root)?;
    let mut passed = HashSet::from_iter([root]);
    while !checker.is_full() {
        let callees = checker.analysis.callees(culprit.0).iter();
        match callees.filter(|&&callee| passed.insert(callee)).find_map(|&callee| unfit(callee)) {
            Some(deeper) => culprit = deeper,
            None => break,
        }
    }
    Some(culprit)
}

//! Checks that the code which an entry point reaches suits its stage, shader model and thread group.
//!
//! Follows `CompatibilityChecker` in DXC's `lib/DxilValidation/DxilValidation.cpp`.

use dxil_core::{NodeLaunchType, ShaderKind, ShaderModel, ValidatorVersion};
use dxil_ir::{Function, Inst};
use dxil_ops::{OpCall, Stages};
use dxil_shader::derive::Needs;
use dxil_shader::{Entry, ShaderFlags, Stage};
use hashbrown::{HashMap, HashSet};

use crate::Rule;
use crate::checker::Checker;
use crate::metadata::LATEST_VALIDATOR;
use crate::place::Place;

/// The first shader model with derivatives in compute, mesh and amplification shaders.
const GROUP_DERIVATIVES: ShaderModel = ShaderModel::V6_6;

/// A reason why code is incompatible with an entry point.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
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
        let uses_derivatives = needs.flags.contains(ShaderFlags::USES_DERIVATIVES);
        let threads = entry.stage.num_threads();
        let is_thread_launch =
            matches!(&entry.stage, Stage::Node(node) if node.launch == NodeLaunchType::THREAD);
        match self {
            Self::Stage => !needs.stages.contains(entry.kind()),
            Self::Model => model < needs.model,
            Self::DerivativesInModel => {
                uses_derivatives
                    && threads.is_some()
                    && entry.kind() != ShaderKind::NODE
                    && model < GROUP_DERIVATIVES
            }
            Self::DerivativesInLaunch => uses_derivatives && is_thread_launch,
            Self::DerivativesInGroup => {
                uses_derivatives && threads.is_some_and(|size| !has_quads(size))
            }
            Self::NoGroup => {
                needs.flags.contains(ShaderFlags::REQUIRES_GROUP)
                    && (threads.is_none() || is_thread_launch)
            }
        }
    }

    /// Whether `call` alone brings this conflict into code of the stage `kind`.
    fn is_caused_by(self, checker: &Checker<'_>, call: OpCall<'_>, kind: ShaderKind) -> bool {
        let (Some(info), Some(fit)) =
            (call.info(), call.availability(checker.cx, checker.validator))
        else {
            return false;
        };
        match self {
            Self::Stage => !fit.stages.contains(kind),
            Self::Model if checker.shader.is_library() => checker.model < fit.linked_shader_model,
            Self::Model => checker.model < fit.shader_model,
            Self::DerivativesInModel | Self::DerivativesInLaunch | Self::DerivativesInGroup => {
                info.is_gradient() && !info.is_feedback()
            }
            Self::NoGroup => info.is_barrier() && call.needs_thread_group(checker.cx),
        }
    }

    /// `cause` is the first call in `function` that has the conflict, if any.
    fn report(
        self,
        checker: &Checker<'_>,
        entry: &Entry,
        (function, needs): (Function, Needs),
        cause: Option<(Inst, OpCall<'_>)>,
    ) {
        let kind = entry.kind();
        let place =
            cause.map_or(Place::Function(function), |(inst, _)| Place::Inst(function, inst));
        let it = cause.map_or("it".into(), |(_, call)| call.op().to_string());
        match self {
            Self::Stage => {
                let message = match cause {
                    Some((_, call)) => stage_fault(checker, entry, call),
                    None => format!(
                        "it cannot run in the {kind} stage of {entry}; call it only from a stage that allows it"
                    ),
                };
                checker.report(Rule::SmIncompatibleStage, place, message);
            }
            Self::Model => {
                let message = format_args!(
                    "{} needs shader model {}; raise the module's from {}",
                    cause.map_or("it".into(), |_| format!("with this {it}, the function")),
                    needs.model,
                    checker.model
                );
                checker.report(Rule::SmIncompatibleShaderModel, place, message);
            }
            Self::DerivativesInModel => {
                let message = format_args!(
                    "{it} takes derivatives, which the {kind} stage has from shader model {GROUP_DERIVATIVES}"
                );
                checker.report(Rule::SmIncompatibleDerivInComputeShaderModel, place, message);
            }
            Self::DerivativesInLaunch => {
                let message = format_args!(
                    "{it} takes derivatives, and {entry} has thread launch; make it broadcasting or coalescing"
                );
                checker.report(Rule::SmIncompatibleDerivLaunch, place, message);
            }
            Self::DerivativesInGroup => {
                let [x, y, z] = entry.stage.num_threads().unwrap_or_default();
                let message = format_args!(
                    "{it} takes derivatives, so the thread group of {entry}, {x} by {y} by {z}, must be one \
                     row of a multiple of 4, or even in x and y"
                );
                checker.report(Rule::SmIncompatibleThreadGroupDim, place, message);
            }
            Self::NoGroup => {
                let message = format_args!(
                    "{}, and {entry} has no thread group; use UAVs and their fences",
                    cause.map_or("it uses groupshared memory".into(), |_| format!(
                        "this {it} needs a thread group"
                    ))
                );
                checker.report(Rule::SmIncompatibleRequiresGroup, place, message);
            }
        }
    }
}

/// Explains why `call` is illegal in the stage of `entry`: the validator version is too old, or no version allows it.
fn stage_fault(checker: &Checker<'_>, entry: &Entry, call: OpCall<'_>) -> String {
    let (op, kind, own) = (call.op(), entry.kind(), checker.validator);
    let stages = |validator| call.availability(checker.cx, validator).map(|fit| fit.stages);
    let mut later = (own.minor()..=LATEST_VALIDATOR.minor()).map(|it| ValidatorVersion::new(1, it));
    match later.find(|&it| {
        it > own
            && own != ValidatorVersion::UNBOUND
            && stages(it).is_some_and(|it| it.contains(kind))
    }) {
        Some(first) => {
            let lacks_model = call.info().is_some_and(|info| info.is_gradient())
                && checker.model < GROUP_DERIVATIVES;
            let model =
                lacks_model.then(|| format!(", and the shader model to {GROUP_DERIVATIVES}"));
            format!(
                "{op} in the {kind} stage needs validator {first}; raise `!dx.valver` from {own}{}",
                model.unwrap_or_default()
            )
        }
        None => {
            let stages = stages(own).into_iter().flat_map(Stages::iter).map(|it| it.to_string());
            let stages = Vec::from_iter(stages).join(", ");
            format!("this {op} is not for the {kind} stage of {entry}, only for {stages}")
        }
    }
}

fn has_quads(size: [u32; 3]) -> bool {
    match size {
        [x, 1, 1] => x % 4 == 0,
        [x, y, _] => x % 2 == 0 && y % 2 == 0,
    }
}

pub(super) fn check(checker: &Checker<'_>) {
    // Many entry points may reach one long function.
    let mut causes = HashMap::new();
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
                    let message = format_args!("it is incompatible with {entry}");
                    checker.report(Rule::SmIncompatibleOperation, root, message);
                } else {
                    let message = format_args!(
                        "it reaches {}, which is incompatible with {entry}",
                        dxil_core::Escaped(checker.module[culprit].name())
                    );
                    checker.report(Rule::SmIncompatibleCallInEntry, root, message);
                }
            }
            let cause = causes.entry((culprit, conflict, entry.kind())).or_insert_with(|| {
                let body = checker.module.body(culprit)?;
                body.all_insts().find_map(|inst| {
                    let call = OpCall::of(checker.cx, checker.module, body.kind(inst))?;
                    conflict.is_caused_by(checker, call, entry.kind()).then_some((inst, call))
                })
            });
            conflict.report(checker, entry, (culprit, needs), *cause);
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
    let with_conflict = |function| {
        let needs = checker.analysis.needs(function)?;
        conflict.arises(needs, entry, checker.model).then_some((function, needs))
    };
    let mut culprit = with_conflict(root)?;
    let mut visited = HashSet::<_>::from_iter([root]);
    while !checker.is_full() {
        let callees = checker.analysis.callees(culprit.0).iter();
        match callees
            .filter(|&&callee| visited.insert(callee))
            .find_map(|&callee| with_conflict(callee))
        {
            Some(deeper) => culprit = deeper,
            None => break,
        }
    }
    Some(culprit)
}

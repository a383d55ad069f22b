//! Finds out whether a loop has had a wave op, itself or in a function that it calls.
//!
//! A block that only leaves a loop is no part of it, so the lanes of different iterations may run it together. A
//! wave op in the source's loop must see only the lanes of one iteration.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use dxil_ir::{Body, Builder, Context, Function, Inst, InstKind, Module};
use dxil_ops::{Op, OpCall};

use super::Flow;

/// What is known of one builder's calls. Each is looked at once, and only if a break follows it.
#[derive(Debug, Default)]
pub(super) struct Waves {
    scanned: usize,
    /// The position of the latest call with a wave op.
    latest: Option<usize>,
}

/// Which functions have wave ops. It stays with the module, so that each function is searched once.
#[derive(Default)]
struct Summaries(Mutex<HashMap<Function, bool>>);

fn with_summaries<T>(
    module: &mut Module,
    read: impl FnOnce(&Module, &mut HashMap<Function, bool>) -> T,
) -> T {
    if module.side_table::<Summaries>().is_none() {
        module.set_side_table(Summaries::default());
    }
    let Summaries(known) = module.side_table().expect("it was just set");
    read(module, &mut known.lock().unwrap_or_else(PoisonError::into_inner))
}

enum Call {
    Plain,
    Wave,
    Of(Function),
}

fn classify(cx: &Context, module: &Module, body: &Body, inst: Inst) -> Call {
    let kind = body.kind(inst);
    match (OpCall::of(cx, module, kind), kind) {
        // These give the same whichever lanes are active.
        (Some(call), _)
            if matches!(call.op(), Op::WAVE_GET_LANE_INDEX | Op::WAVE_GET_LANE_COUNT) =>
        {
            Call::Plain
        }
        (Some(call), _) if call.info().is_some_and(|info| info.is_wave()) => Call::Wave,
        (None, InstKind::Call { callee, .. }) => {
            let is_intrinsic = |&it: &Function| {
                module.function(it).is_none_or(|def| def.name().starts_with(b"llvm."))
            };
            cx.as_function(callee).filter(|it| !is_intrinsic(it)).map_or(Call::Plain, Call::Of)
        }
        _ => Call::Plain,
    }
}

/// A depth-first search of the call graph. A function with no body yet may have a wave op.
fn has_wave_op(
    cx: &Context,
    module: &Module,
    known: &mut HashMap<Function, bool>,
    root: Function,
) -> bool {
    let (mut path, mut next) = (Vec::new(), Call::Of(root));
    loop {
        let is_found = match next {
            Call::Plain => false,
            Call::Wave => true,
            Call::Of(function) => match (known.get(&function), module.body(function)) {
                (Some(&answer), _) => answer,
                (None, None) => true,
                (None, Some(body)) => {
                    known.insert(function, false);
                    path.push((function, body, body.all_insts()));
                    false
                }
            },
        };
        if is_found {
            known.extend(path.iter().map(|&(caller, ..)| (caller, true)));
            return true;
        }
        let Some((_, body, rest)) = path.last_mut() else { return false };
        next = match rest.next() {
            Some(inst) => classify(cx, module, body, inst),
            None => {
                path.pop();
                Call::Plain
            }
        };
    }
}

impl Waves {
    /// Whether any of the builder's calls from position `first` on has a wave op.
    pub(super) fn any_since(&mut self, b: &mut Builder<'_>, first: usize) -> bool {
        let cx = b.context();
        for position in std::mem::replace(&mut self.scanned, b.calls().len())..b.calls().len() {
            let is_wave = match classify(cx, b.module(), b.body(), b.calls()[position]) {
                Call::Plain => false,
                Call::Wave => true,
                Call::Of(callee) => with_summaries(b.module_mut(), |module, known| {
                    has_wave_op(cx, module, known, callee)
                }),
            };
            if is_wave {
                self.latest = Some(position);
            }
        }
        self.latest.is_some_and(|latest| latest >= first)
    }
}

impl Flow<'_, '_> {
    /// States whether a function, or any that it calls, has a wave op. This is for one that is called before it
    /// has a body, which otherwise counts as having one.
    pub fn declare_wave_ops(self, function: Function, has_wave_ops: bool) {
        with_summaries(self.b.module_mut(), |_, known| known.insert(function, has_wave_ops));
    }
}

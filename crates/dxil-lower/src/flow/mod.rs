//! Structured control flow, as pairs of begin and end calls in the manner of WebAssembly.
//!
//! Code leaves one loop or switch at a time (`jumps`), and a `break` after a wave op stays on its loop's cycle
//! (`waves`).

mod jumps;
mod loops;
mod switches;
mod waves;

use dxil_core::names;
use dxil_ir::{Block, Builder, Context, IntoValue, Metadata, Type, Value};

use self::jumps::Target;

/// Structured control flow, from [`b.flow()`](crate::LowerExt::flow). The builder keeps what is open.
///
/// Code after a jump is harmless, and [`Builder::is_reachable`] tells when it may be skipped. Values that change
/// go in [variables](Builder::declare) or `alloca`s. Calls in the wrong order become the builder's error.
///
/// ```
/// use dxil_ir::{Builder, Context, Module};
/// use dxil_lower::{LowerExt, Sign};
///
/// let (cx, mut module) = (Context::new(), Module::new());
/// let sum = module.add_function(&cx, "sum", cx.function_type(cx.i32(), &[cx.i32()]));
/// let mut b = Builder::new(&cx, &mut module, sum);
/// let (count, total) = (b.param(0), b.declare(cx.i32()));
/// let i = b.flow().begin_for(Sign::Unsigned, 0u32, count);
/// let so_far = b.get(total);
/// let more = b.add(so_far, i);
/// b.set(total, more);
/// b.flow().end_loop();
/// let total = b.get(total);
/// b.flow().ret(total);
/// b.finish()?;
/// # Ok::<(), dxil_ir::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "this only selects the calls: make one of them"]
pub struct Flow<'b, 'a> {
    b: &'b mut Builder<'a>,
    /// Taken from the builder until this is dropped.
    state: State,
    hint: Option<Hint>,
}

/// What a driver is asked to do with a construct. It is HLSL's attribute of that name, and never changes results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Hint {
    /// `[branch]`, on an if or a switch: run only the side that is taken.
    Branch,
    /// `[flatten]`, on an if or a switch: run all sides, and select.
    Flatten,
    /// `[unroll]`, on a loop. `optimize` unrolls it if it can count the iterations.
    Unroll,
    /// `[loop]`, on a loop.
    DontUnroll,
}

impl Hint {
    /// The attachment, as DXC writes it: a distinct node that is its own first operand.
    fn metadata(self, cx: &Context) -> (&'static str, Metadata) {
        let (node, hints) = (cx.md_reserve(), names::CONTROL_FLOW_HINTS);
        let on_branch =
            |code: u32| (hints, cx.md_tuple([node, cx.md_string(hints), cx.md_constant(code)]));
        let on_loop = |name| ("llvm.loop", cx.md_tuple([node, cx.md_tuple([cx.md_string(name)])]));
        let (kind, contents) = match self {
            Self::Branch => on_branch(1),
            Self::Flatten => on_branch(2),
            Self::Unroll => on_loop("llvm.loop.unroll.full"),
            Self::DontUnroll => on_loop("llvm.loop.unroll.disable"),
        };
        cx.md_define(node, contents);
        (kind, node)
    }
}

#[derive(Debug, Default)]
struct State {
    /// The open constructs, innermost last.
    open: Vec<Construct>,
    /// The open loops and switches, innermost last.
    targets: Vec<Target>,
    /// Where returns go, between `begin_body` and `end_body`.
    exit: Option<Exit>,
    waves: waves::Waves,
}

#[derive(Debug)]
enum Construct {
    /// `next` is the `else` part if one follows, and else the merge block.
    If {
        next: Label,
    },
    Else {
        merge: Label,
    },
    Loop(loops::Loop),
    Switch(switches::Switch),
    /// What was open around a body, which no jump within it can leave.
    Body {
        targets: Vec<Target>,
        exit: Option<Exit>,
    },
}

/// A block to come, which joins the function only if something branches to it.
#[derive(Clone, Copy, Debug)]
struct Label {
    block: Block,
    is_reached: bool,
}

#[derive(Debug)]
struct Exit {
    label: Label,
    ty: Type,
    results: Vec<(Value, Block)>,
}

impl<'b, 'a> Flow<'b, 'a> {
    pub(crate) fn new(b: &'b mut Builder<'a>) -> Self {
        let state = std::mem::take(b.extension::<State>());
        Self { b, state, hint: None }
    }

    /// Puts a hint on the construct that this call begins: `b.flow().hint(Hint::Unroll).begin_loop()`.
    pub fn hint(mut self, hint: impl Into<Option<Hint>>) -> Self {
        self.hint = hint.into();
        self
    }

    /// Begins the code that runs if an `i1` is true.
    #[track_caller]
    pub fn begin_if(mut self, condition: impl IntoValue) {
        let (condition, hint) = (self.b.value(condition), self.take_hint(false));
        let (mut then, mut next) = (self.label(), self.label());
        if self.branch(condition, &mut then, &mut next) {
            self.attach(hint);
        }
        self.enter(then);
        self.state.open.push(Construct::If { next });
    }

    /// Begins the code that runs if the condition of the innermost if is false.
    #[track_caller]
    pub fn begin_else(mut self) {
        let Some(Construct::If { next }) = self.state.open.pop() else {
            return self.misplaced("begin_else", "an if with no else");
        };
        let mut merge = self.label();
        self.jump(&mut merge);
        self.enter(next);
        self.state.open.push(Construct::Else { merge });
    }

    /// Ends the innermost if.
    #[track_caller]
    pub fn end_if(mut self) {
        match self.state.open.pop() {
            Some(Construct::If { next: merge } | Construct::Else { merge }) => self.merge(merge),
            _ => self.misplaced("end_if", "an if"),
        }
    }

    /// Begins code whose returns, of type `ty` or `void`, go on at [`end_body`](Self::end_body). An entry point
    /// can then store its outputs in one place. A body may lie in any construct, as an inlined call does.
    #[track_caller]
    pub fn begin_body(mut self, ty: Type) {
        let inner = Exit { label: self.label(), ty, results: Vec::new() };
        let (targets, exit) =
            (std::mem::take(&mut self.state.targets), self.state.exit.replace(inner));
        self.state.open.push(Construct::Body { targets, exit });
    }

    /// Ends the body, and gives what it returned unless that is `void`. Running off its end returns zero.
    #[track_caller]
    pub fn end_body(mut self) -> Option<Value> {
        let (Some(Construct::Body { targets, exit: outer }), Some(mut exit)) =
            (self.state.open.pop(), self.state.exit.take())
        else {
            self.misplaced("end_body", "a body");
            return None;
        };
        (self.state.targets, self.state.exit) = (targets, outer);
        let cx = self.b.context();
        let zero = (exit.ty != cx.void()).then(|| cx.zero(exit.ty).into());
        if self.b.is_reachable() {
            exit.results.extend(zero.map(|zero| (zero, self.b.current_block())));
        }
        self.merge(exit.label);
        match exit.results[..] {
            [] => zero,
            [(only, _)] => Some(only),
            _ => Some(self.b.phi(exit.ty, &exit.results)),
        }
    }

    #[track_caller]
    fn fail(&mut self, message: impl std::fmt::Display) {
        self.b.fail(self.b.context().void(), message);
    }

    #[track_caller]
    fn misplaced(&mut self, call: &str, construct: &str) {
        self.fail(format_args!("`{call}` needs the innermost open construct to be {construct}"));
    }

    #[track_caller]
    fn take_hint(&mut self, is_loop: bool) -> Option<Hint> {
        let hint = self.hint?;
        if matches!(hint, Hint::Unroll | Hint::DontUnroll) != is_loop {
            self.fail(format_args!(
                "the hint `{hint:?}` is {} for a loop",
                if is_loop { "not" } else { "only" }
            ));
        }
        Some(hint)
    }

    /// Puts a hint on the terminator that was just added.
    fn attach(&mut self, hint: Option<Hint>) {
        if let Some((kind, node)) = hint.map(|hint| hint.metadata(self.b.context())) {
            self.b.attach(kind, node);
        }
    }

    #[track_caller]
    fn label(&mut self) -> Label {
        Label { block: self.b.create_block(), is_reached: false }
    }

    #[track_caller]
    fn jump(&mut self, target: &mut Label) {
        if self.b.is_reachable() {
            target.is_reached = true;
            self.b.br(target.block);
        }
    }

    /// Returns whether it took a conditional branch, which a constant does not.
    #[track_caller]
    fn branch(&mut self, condition: Value, if_true: &mut Label, if_false: &mut Label) -> bool {
        let (cx, ty) = (self.b.context(), self.b.type_of(condition));
        if ty != cx.i1() {
            self.fail(format_args!("a condition is an `i1`, not `{}`", ty.display(cx)));
        }
        match cx.as_uint(condition) {
            Some(known) => self.jump(if known == 0 { if_false } else { if_true }),
            None if self.b.is_reachable() => {
                (if_true.is_reached, if_false.is_reached) = (true, true);
                self.b.cond_br(condition, if_true.block, if_false.block);
                return true;
            }
            None => {}
        }
        false
    }

    /// Goes on at a label, after the current block has ended.
    #[track_caller]
    fn enter(&mut self, label: Label) {
        if label.is_reached { self.b.switch_to(label.block) } else { self.go_on_unreachable() }
    }

    /// Runs on into a label. If nothing else branches there, the current block serves.
    #[track_caller]
    fn merge(&mut self, mut label: Label) {
        if label.is_reached {
            self.jump(&mut label);
        }
        self.enter(label);
    }

    /// Gives the code after a terminator a place.
    #[track_caller]
    fn go_on_unreachable(&mut self) {
        if self.b.is_terminated() {
            self.b.start_unreachable_block();
        }
    }
}

impl Drop for Flow<'_, '_> {
    fn drop(&mut self) {
        *self.b.extension() = std::mem::take(&mut self.state);
    }
}

//! Switches. The `switch` instruction is added at the end, when all its cases are known.

use dxil_ir::{Block, Constant, IntoValue, Value};

use super::{Construct, Flow, Hint, Label};

#[derive(Debug)]
pub(super) struct Switch {
    selector: Value,
    /// The block that the instruction will end, if that is reached.
    header: Option<Block>,
    cases: Vec<(Constant, Block)>,
    default: Option<Block>,
    /// Where the latest case starts.
    latest: Option<Block>,
    hint: Option<Hint>,
}

/// Switches. As in C, a case falls through to the next unless it ends in a jump.
impl Flow<'_, '_> {
    /// Begins a switch on an integer.
    #[track_caller]
    pub fn begin_switch(mut self, selector: impl IntoValue) {
        let (cx, mut selector) = (self.b.context(), self.b.value(selector));
        let ty = self.b.type_of(selector);
        if !matches!(cx.int_bits(ty), Some(..=64)) {
            selector = self.b.fail(
                cx.i32(),
                format_args!("a switch is on an integer, not on `{}`", ty.display(cx)),
            );
        }
        let (hint, header) = (self.take_hint(false), self.open_target(None));
        self.b.start_unreachable_block();
        let switch =
            Switch { selector, header, cases: Vec::new(), default: None, latest: None, hint };
        self.state.open.push(Construct::Switch(switch));
    }

    /// Begins the case for one value of the innermost switch. It is cut to the selector's width.
    #[track_caller]
    pub fn begin_case(mut self, value: impl Into<i128>) {
        self.open_case("begin_case", Some(value.into()));
    }

    /// Begins the case for all other values. It may stand anywhere among the cases.
    #[track_caller]
    pub fn begin_default(mut self) {
        self.open_case("begin_default", None);
    }

    #[track_caller]
    fn open_case(&mut self, call: &str, value: Option<i128>) {
        let Some(Construct::Switch(mut switch)) = self.state.open.pop() else {
            return self.misplaced(call, "a switch");
        };
        if switch.header.is_some() {
            // Cases with no code between them share a block.
            let current = self.b.current_block();
            if switch.latest != Some(current) || self.b.body().first_inst(current).is_some() {
                let label = Label { is_reached: true, ..self.label() };
                self.merge(label);
            }
            let (block, ty) = (self.b.current_block(), self.b.type_of(switch.selector));
            switch.latest = Some(block);
            match value {
                Some(value) => switch.cases.push((self.b.context().const_int(ty, value), block)),
                None if switch.default.replace(block).is_some() => {
                    self.fail("a switch has two defaults")
                }
                None => {}
            }
        }
        self.state.open.push(Construct::Switch(switch));
    }

    /// Ends the innermost switch.
    #[track_caller]
    pub fn end_switch(mut self) {
        let (Some(Construct::Switch(mut switch)), Some(mut target)) =
            (self.state.open.pop(), self.state.targets.pop())
        else {
            return self.misplaced("end_switch", "a switch");
        };
        self.jump(&mut target.after);
        if let Some(header) = switch.header {
            target.after.is_reached |= switch.default.is_none();
            let default = switch.default.unwrap_or(target.after.block);
            switch.cases.retain(|&(_, block)| block != default);
            self.b.switch_to(header);
            if switch.cases.is_empty() {
                self.b.br(default);
            } else {
                self.b.switch(switch.selector, default, switch.cases);
                self.attach(switch.hint);
            }
        }
        self.leave(target);
    }
}

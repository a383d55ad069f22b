//! Walks SPIR-V's structured control flow, and gives it to the lowering layer as nested constructs.
//!
//! The open constructs are on a stack, so nothing recurses, and an invocation can be put aside at a barrier.

use dxil::ir::{IntPredicate, Value};
use dxil::limits::MAX_SPIRV_DEPTH;
use dxil::lower::{Hint, LowerExt, Sign};
use spirv::{LoopControl, Op, SelectionControl};

use super::Lowering;
use super::calls::Call;
use super::cases::Cases;
use crate::error::{Error, Result, malformed};
use crate::module::{Id, Instruction};

/// An open call or construct.
pub(super) struct Frame {
    pub(super) construct: Construct,
    /// The scope of its current part.
    pub(super) scope: u32,
    /// The block that follows it.
    merge: Option<Id>,
    pub(super) is_merge_reached: bool,
    pub(super) around: Around,
}

/// The positions among the frames of the innermost ones that code can leave.
#[derive(Clone, Copy, Default)]
pub(super) struct Around {
    pub(super) call: usize,
    /// The innermost frame that is no branch without a merge block.
    region: usize,
    loop_: Option<usize>,
    /// A switch within that loop.
    switch: Option<usize>,
}

pub(super) enum Construct {
    Call(Box<Call>),
    /// The `else` part is to come, if there is one.
    If {
        otherwise: Option<Id>,
    },
    Loop {
        header: Id,
        continuing: Id,
        is_continued: bool,
        is_in_continuing: bool,
    },
    Switch(Box<Cases>),
}

/// What a branch to a block means.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Edge {
    /// The current part of the innermost construct ends, and runs on into the block.
    End,
    Break,
    /// Out of a loop, which may be around a switch.
    BreakLoop,
    Continue,
    Enter(Id),
}

impl Lowering<'_, '_> {
    /// Translates until the invocation ends, or a hull shader meets a barrier.
    pub(super) fn resume(&mut self) -> Result<()> {
        let mut place = self.input.entry.offset;
        while !self.run.frames.is_empty() {
            let mut is_waiting = false;
            let outcome = match self.run.next.take() {
                Some(offset) => {
                    place = offset;
                    let inst = self.globals.module.instruction(offset)?;
                    self.run.next = Some(inst.end());
                    is_waiting = inst.op == Op::ControlBarrier
                        && self.input.stage() == dxil::ShaderKind::HULL;
                    if is_waiting { self.close_constructs() } else { self.instruction(inst) }
                }
                None => self.end_part(),
            };
            outcome.and_then(|()| self.spend(1)).map_err(|error| error.or_at(place))?;
            if self.b.has_failed() {
                return Err(malformed!("the operands do not suit the instruction").or_at(place));
            }
            if is_waiting {
                break;
            }
        }
        Ok(())
    }

    pub(super) fn push_frame(&mut self, construct: Construct, merge: Option<Id>) -> Result<()> {
        let position = self.run.frames.len();
        if position >= MAX_SPIRV_DEPTH {
            return Err(Error::limit(format_args!(
                "selections, loops and calls nest more than {MAX_SPIRV_DEPTH} deep"
            )));
        }
        let outer = self.around();
        let around = match construct {
            Construct::Call(_) => {
                Around { call: position, region: position, loop_: None, switch: None }
            }
            Construct::If { .. } if merge.is_none() => outer,
            Construct::If { .. } => Around { region: position, ..outer },
            Construct::Loop { .. } => {
                Around { region: position, loop_: Some(position), switch: None, ..outer }
            }
            Construct::Switch(_) => Around { region: position, switch: Some(position), ..outer },
        };
        let scope = self.open_scope();
        self.run.frames.push(Frame { construct, scope, merge, is_merge_reached: false, around });
        Ok(())
    }

    fn open_scope(&mut self) -> u32 {
        self.scopes.push(true);
        self.scopes.len() as u32 - 1
    }

    pub(super) fn around(&self) -> Around {
        self.run.frames.last().map(|frame| frame.around).unwrap_or_default()
    }

    /// Goes on with a block's instructions.
    pub(super) fn enter(&mut self, label: Id) -> Result<()> {
        let module = self.globals.module;
        let block =
            module.code.blocks.get(&label).ok_or_else(|| malformed!("%{label} is not a block"))?;
        let call = self.current_call()?.number;
        if self.run.visits.insert(label, call) == Some(call) {
            return Err(Error::unsupported(format_args!(
                "a block that two paths reach where no construct merges, such as %{label}"
            )));
        }
        (self.run.block, self.run.next) = (label, Some(module.instruction(block.start)?.end()));
        if let Some(offset) = block.loop_merge {
            let [merge, continuing, control] = module.instruction(offset)?.words()?;
            let hints =
                [(LoopControl::UNROLL, Hint::Unroll), (LoopControl::DONT_UNROLL, Hint::DontUnroll)];
            let hint =
                hints.into_iter().find(|(bit, _)| control & bit.bits() != 0).map(|(_, hint)| hint);
            self.b.flow().hint(hint).begin_loop();
            self.push_frame(
                Construct::Loop {
                    header: label,
                    continuing,
                    is_continued: false,
                    is_in_continuing: false,
                },
                Some(merge),
            )?;
        }
        Ok(())
    }

    /// Tells what a branch from the current block means, and notes that its target is reached.
    fn take_edge(&mut self, target: Id) -> Edge {
        let (around, frames) = (self.around(), &mut self.run.frames);
        if let Some(Frame { construct, merge, is_merge_reached, .. }) =
            frames.get_mut(around.region)
        {
            match construct {
                Construct::If { .. } if *merge == Some(target) => {
                    *is_merge_reached = true;
                    return Edge::End;
                }
                Construct::Switch(switch)
                    if *merge != Some(target) && switch.is_to_come(target) =>
                {
                    switch.falls_into = Some(target);
                    return Edge::End;
                }
                _ => {}
            }
        }
        for (position, edge) in [(around.switch, Edge::Break), (around.loop_, Edge::BreakLoop)] {
            if let Some(frame) = position
                .map(|position| &mut frames[position])
                .filter(|frame| frame.merge == Some(target))
            {
                frame.is_merge_reached = true;
                return if around.switch.is_some() { edge } else { Edge::Break };
            }
        }
        let is_in_loop_itself = around.loop_ == Some(around.region);
        match around.loop_.map(|position| &mut frames[position].construct) {
            Some(Construct::Loop { continuing, is_continued, is_in_continuing: false, .. })
                if *continuing == target =>
            {
                *is_continued = true;
                if is_in_loop_itself { Edge::End } else { Edge::Continue }
            }
            Some(Construct::Loop { header, is_in_continuing: true, .. })
                if *header == target && is_in_loop_itself =>
            {
                Edge::End
            }
            _ => Edge::Enter(target),
        }
    }

    fn follow(&mut self, edge: Edge) -> Result<()> {
        self.run.next = None;
        match edge {
            Edge::End => {}
            Edge::Break => self.b.flow().break_(),
            Edge::BreakLoop => self.b.flow().break_loop(),
            Edge::Continue => self.b.flow().continue_(),
            Edge::Enter(label) => self.enter(label)?,
        }
        Ok(())
    }

    fn go_to(&mut self, target: Id) -> Result<()> {
        let edge = self.take_edge(target);
        self.follow(edge)
    }

    /// Translates a branch, which `selection` comes before if it starts a construct.
    pub(super) fn branch(
        &mut self,
        inst: Instruction<'_>,
        selection: Option<Instruction<'_>>,
    ) -> Result<()> {
        let merge = selection.map(|it| it.word(0)).transpose()?;
        let control =
            SelectionControl::from_bits_truncate(selection.map_or(Ok(0), |it| it.word(1))?);
        let hints = [
            (SelectionControl::FLATTEN, Hint::Flatten),
            (SelectionControl::DONT_FLATTEN, Hint::Branch),
        ];
        let hint = hints.into_iter().find(|&(bit, _)| control.contains(bit)).map(|(_, hint)| hint);
        self.set_phis()?;
        match (inst.op, merge) {
            (Op::Branch, None) => self.go_to(inst.word(0)?),
            (Op::BranchConditional, _) => {
                let [condition, yes, no] = inst.words()?;
                let condition = self.value(condition)?;
                let condition = if yes == no { self.b.value(true) } else { condition };
                self.conditional(condition, [yes, no], merge, hint)
            }
            (Op::Switch, Some(merge)) => self.switch(inst, merge, hint),
            (Op::Switch, None) => Err(malformed!("`OpSwitch` must follow an `OpSelectionMerge`")),
            _ => Err(malformed!(
                "`OpSelectionMerge` must be followed by `OpBranchConditional` or `OpSwitch`"
            )),
        }
    }

    fn conditional(
        &mut self,
        condition: Value,
        [yes, no]: [Id; 2],
        merge: Option<Id>,
        hint: Option<Hint>,
    ) -> Result<()> {
        // A specialization constant may hide code that could not be translated.
        if let Some(known) = self.cx.as_uint(condition) {
            if merge.is_some() {
                self.b.flow().begin_if(true);
                self.push_frame(Construct::If { otherwise: None }, merge)?;
            }
            return self.go_to(if known != 0 { yes } else { no });
        }
        if merge.is_none() {
            // After a conditional jump the rest need not nest.
            let is_jump = |edge| !matches!(edge, Edge::End | Edge::Enter(_));
            match [self.take_edge(yes), self.take_edge(no)] {
                [Edge::Break, rest] => {
                    self.b.flow().break_if(condition);
                    return self.follow(rest);
                }
                [rest, Edge::Break] => {
                    self.b.flow().break_unless(condition);
                    return self.follow(rest);
                }
                [first, second] if is_jump(first) || is_jump(second) => {
                    let (jump, rest) =
                        if is_jump(first) { (first, second) } else { (second, first) };
                    let is_taken = if is_jump(first) {
                        condition
                    } else {
                        self.b.icmp(IntPredicate::Eq, condition, false)
                    };
                    self.b.flow().begin_if(is_taken);
                    self.follow(jump)?;
                    self.b.flow().end_if();
                    return self.follow(rest);
                }
                _ => {}
            }
        }
        self.b.flow().hint(hint).begin_if(condition);
        self.push_frame(Construct::If { otherwise: Some(no) }, merge)?;
        self.go_to(yes)
    }

    fn switch(&mut self, inst: Instruction<'_>, merge: Id, hint: Option<Hint>) -> Result<()> {
        let (selector, mut exits) = (self.value(inst.word(0)?)?, vec![merge]);
        if let Some(Frame { construct: Construct::Loop { continuing, .. }, merge, .. }) =
            self.around().loop_.map(|it| &self.run.frames[it])
        {
            exits.extend(merge.iter().chain([continuing]));
        }
        let cases = self.read_cases(
            inst,
            self.cx.int_bits(self.b.type_of(selector)).unwrap_or(32),
            &exits,
        )?;
        let selector = self.widen_bytes(selector, Sign::Unsigned);
        self.b.flow().hint(hint).begin_switch(selector);
        self.run.next = None;
        self.push_frame(Construct::Switch(Box::new(cases)), Some(merge))
    }

    /// Begins the next part of the innermost construct, or ends it.
    fn end_part(&mut self) -> Result<()> {
        let Some(frame) = self.run.frames.last_mut() else { return Ok(()) };
        match &mut frame.construct {
            Construct::Call(_) => return self.end_call(),
            Construct::If { otherwise } => match otherwise.take() {
                Some(target) => {
                    self.next_scope();
                    let edge = self.take_edge(target);
                    if edge != Edge::End {
                        self.b.flow().begin_else();
                    }
                    return self.follow(edge);
                }
                None => self.b.flow().end_if(),
            },
            &mut Construct::Loop { header, continuing, is_continued, ref mut is_in_continuing } => {
                if is_continued
                    && continuing != header
                    && !std::mem::replace(is_in_continuing, true)
                {
                    self.b.flow().begin_continuing();
                    return self.enter(continuing);
                }
                self.b.flow().end_loop();
            }
            Construct::Switch(switch) => match switch.take_next() {
                Some((target, values)) => {
                    for value in values {
                        match value {
                            Some(value) => self.b.flow().begin_case(value),
                            None => self.b.flow().begin_default(),
                        }
                    }
                    self.next_scope();
                    return self.go_to(target);
                }
                None => self.b.flow().end_switch(),
            },
        }
        let Some(Frame { scope, merge, is_merge_reached, .. }) = self.run.frames.pop() else {
            return Ok(());
        };
        self.scopes[scope as usize] = false;
        merge.filter(|_| is_merge_reached).map_or(Ok(()), |merge| self.go_to(merge))
    }

    fn next_scope(&mut self) {
        let scope = self.open_scope();
        if let Some(frame) = self.run.frames.last_mut() {
            self.scopes[std::mem::replace(&mut frame.scope, scope) as usize] = false;
        }
    }
}

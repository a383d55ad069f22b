//! The loop that runs a wave's steps, and its divergence and reconvergence.

use super::Machine;
use super::registers::Lanes;
use crate::Check;
use crate::code::{Edge, Label, Step, Switch};
use crate::error::Result;

/// Why a wave stopped.
pub(super) enum Stop {
    Barrier,
    OutOfTime,
    End,
}

/// A call in progress.
#[derive(Clone, Copy)]
struct Frame {
    /// The step after the call, and the lanes that made it.
    next: u32,
    lanes: Lanes,
    /// How many of the waiting are the caller's.
    waiting: usize,
}

#[derive(Default)]
pub(super) struct Control {
    next: u32,
    pub(super) active: Lanes,
    /// The lanes that wait at labels: for each call in progress, the greatest label first.
    waiting: Vec<(Label, Lanes)>,
    frames: Vec<Frame>,
}

impl Control {
    pub(super) fn start(&mut self, lanes: Lanes) {
        (self.next, self.active) = (0, lanes);
    }

    /// The step that runs, or that ran last.
    pub(super) fn step(&self) -> u32 {
        self.next - 1
    }

    pub(super) fn is_at_same_place(&self, other: &Self) -> bool {
        let next = |frame: &Frame| frame.next;
        self.next == other.next && self.frames.iter().map(next).eq(other.frames.iter().map(next))
    }

    fn callers_waiting(&self) -> usize {
        self.frames.last().map_or(0, |frame| frame.waiting)
    }

    fn wait(&mut self, label: Label, lanes: Lanes) {
        let base = self.callers_waiting();
        let at = base + self.waiting[base..].partition_point(|waiting| waiting.0 > label);
        match self.waiting.get_mut(at) {
            Some((same, others)) if *same == label => *others = *others | lanes,
            _ => self.waiting.insert(at, (label, lanes)),
        }
    }

    /// Goes on at the least label that lanes wait at, or else in the caller. `false` if the wave has ended.
    fn resume(&mut self, labels: &[u32]) -> bool {
        if self.waiting.len() > self.callers_waiting()
            && let Some((label, lanes)) = self.waiting.pop()
        {
            (self.next, self.active) = (labels[label as usize], lanes);
        } else if let Some(frame) = self.frames.pop() {
            (self.next, self.active) = (frame.next, frame.lanes);
        } else {
            return false;
        }
        true
    }
}

impl Machine<'_> {
    /// Runs the wave at hand to a barrier, to its end, or until the group has taken `until` steps.
    pub(super) fn run_wave(&mut self, until: u64) -> Result<Stop> {
        let code = self.code;
        loop {
            let control = &mut self.wave.control;
            let (step, lanes) = (&code.steps[control.next as usize], control.active);
            control.next += 1;
            self.steps += 1;
            match *step {
                Step::Barrier(barrier) => {
                    self.races.fence(&mut self.wave.clocks, barrier);
                    if barrier.waits {
                        return Ok(Stop::Barrier);
                    }
                    continue;
                }
                Step::Call(function) => {
                    let waiting = control.waiting.len();
                    control.frames.push(Frame { next: control.next, lanes, waiting });
                    control.next = code.functions[function as usize];
                    continue;
                }
                Step::Jump(ref edge) => self.take_edge(edge, lanes),
                Step::Branch { condition, ref edges } => {
                    self.require(lanes, &[condition], "a branch")?;
                    let not_taken = self.wave.registers.equal_to(lanes, condition, 0);
                    self.take_edge(&edges[0], lanes & !not_taken);
                    self.take_edge(&edges[1], not_taken);
                }
                Step::Switch(ref switch) => self.switch(switch, lanes)?,
                Step::Return => {}
                Step::Unreachable => {
                    let message = || "`unreachable` is reached".into();
                    self.report(Check::Unreachable, lanes.lowest().unwrap_or(0), message)?;
                }
                _ => {
                    self.execute(step, lanes)?;
                    continue;
                }
            }
            // A block has ended. Any run that is long gets here often.
            if self.steps > self.options.max_steps {
                let limit = self.options.max_steps;
                let message = || format!("the group has run for more than {limit} steps");
                self.report(Check::StepLimit, lanes.lowest().unwrap_or(0), message)?;
            }
            if !self.wave.control.resume(&code.labels) {
                self.drop_helpers_outputs();
                return Ok(Stop::End);
            } else if self.steps > until {
                return Ok(Stop::OutOfTime);
            }
        }
    }

    #[inline]
    fn execute(&mut self, step: &Step, lanes: Lanes) -> Result<()> {
        let (registers, flushes) = (&mut self.wave.registers, self.code.flushes_denormals);
        match *step {
            Step::Copy { to, from } => registers.copy(lanes, to, from),
            Step::Binary(step) => registers.binary(lanes, step, flushes),
            Step::IntCompare(step) => registers.int_compare(lanes, step),
            Step::FloatCompare(step) => registers.float_compare(lanes, step, flushes),
            Step::Cast(cast) => registers.cast(lanes, cast, flushes),
            Step::Select { to, args } => registers.select(lanes, to, args),
            Step::Math(ref math) => registers.math(lanes, math),
            Step::Index(step) => registers.index(lanes, step),

            Step::Alloca(object) => self.forget(object),
            Step::Load(load) => self.load(load)?,
            Step::Store(store) => self.store(store)?,
            Step::Atomic { update, to, pointer } => self.atomic(update, to, pointer)?,
            Step::CopyBytes { target, source, len } => self.copy_bytes(target, source, len)?,
            Step::FillBytes { target, byte, len } => self.fill_bytes(target, byte, len)?,

            Step::Handle(ref handle) => self.create_handle(handle),
            Step::Annotate { resource, to, handle } => self.annotate(resource, to, handle),
            Step::Read(ref access) => self.read(access)?,
            Step::Write(ref access) => self.write(access)?,
            Step::ResourceAtomic { update, to, ref access } => {
                self.resource_atomic(update, to, access)?
            }
            Step::Counter(query) => self.update_counter(query)?,
            Step::Dimensions(query) => self.dimensions(query)?,
            Step::SamplePosition(query) => self.sample_position(query)?,
            Step::Sample(ref sample) => self.sample(sample)?,

            Step::Wave(ref op) => self.wave_op(op),
            Step::SystemValue { op, to, component } => self.system_value(op, to, component),
            Step::Input(ref input) => self.input(input)?,
            Step::Output(ref output) => self.output(output)?,
            Step::Discard(condition) => self.discard(condition)?,
            Step::Debug(ref step) => self.debug(step, lanes)?,

            Step::Barrier(_)
            | Step::Call(..)
            | Step::Jump(_)
            | Step::Branch { .. }
            | Step::Switch(_)
            | Step::Return
            | Step::Unreachable => unreachable!("`run_wave` takes the steps of control flow"),
        }
        Ok(())
    }

    fn take_edge(&mut self, edge: &Edge, lanes: Lanes) {
        if !lanes.is_empty() {
            for &(to, from) in &edge.copies {
                self.wave.registers.copy(lanes, to, from);
            }
            self.steps += edge.copies.len() as u64;
            self.wave.control.wait(edge.target, lanes);
        }
    }

    fn switch(&mut self, switch: &Switch, mut lanes: Lanes) -> Result<()> {
        self.require(lanes, &[switch.selector], "a switch")?;
        while let Some(lane) = lanes.lowest() {
            let value = self.wave.registers.get(switch.selector, lane);
            let alike = self.wave.registers.equal_to(lanes, switch.selector, value);
            let case = switch.cases.binary_search_by_key(&value, |case| case.0);
            self.take_edge(&switch.edges[case.map_or(0, |at| switch.cases[at].1)], alike);
            lanes = lanes & !alike;
        }
        Ok(())
    }
}

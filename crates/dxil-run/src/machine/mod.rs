//! Runs [`Code`]: a group at a time, and within a group a wave at a time, from one barrier to the next.

mod arithmetic;
mod control;
mod debug;
mod filtering;
mod handles;
mod memory;
mod races;
mod registers;
mod resources;
mod sampling;
mod stage;
mod waves;

use std::mem::{replace, take};

use dxil::limits::MAX_RUN_BYTES;

use self::control::{Control, Stop};
use self::handles::Handles;
use self::races::{Clocks, Races};
use self::registers::{Lanes, Registers};
pub(crate) use self::stage::Launch;
use crate::code::{Code, Memory, Slot, Space, Step};
use crate::error::{Error, ErrorKind, Result, error};
use crate::{Bindings, Check, Descriptor, Options, Program, Varyings};

/// The steps after which a wave gives way, so that one that spins on another's write can end.
const TIME_SLICE: u64 = 1 << 16;

#[derive(Default)]
struct Wave {
    registers: Registers,
    /// One copy of the private variables for each lane.
    private: Memory,
    control: Control,
    clocks: Clocks,
    /// For each lane, the groupshared address of its last atomic operation.
    last_atomics: Vec<Option<usize>>,
    /// The position of its first lane among those of its group.
    first: usize,
    all: Lanes,
    helpers: Lanes,
    /// For each lane, if the program has breakpoints.
    watches: Vec<debug::Watch>,
}

enum State {
    NotStarted,
    Ready(Wave),
    Waiting(Wave),
    Done,
}

impl State {
    fn waiting(&self) -> Option<&Wave> {
        if let Self::Waiting(wave) = self { Some(wave) } else { None }
    }
}

pub(crate) struct Machine<'a> {
    program: &'a Program<'a>,
    code: &'a Code,
    options: Options,
    launch: Launch<'a>,
    wave_size: usize,
    bindings: &'a mut Bindings,
    handles: Handles,
    races: Races,
    /// The outputs of each vertex or pixel.
    outputs: Vec<Option<Varyings>>,

    /// The position of the group that runs, its memory, and its steps so far.
    group: u64,
    shared: Memory,
    steps: u64,
    /// A use of unwritten memory. A race is the better report if another wave turns out to write it.
    suspect: Option<Error>,
    wave: Wave,
    /// Waves that have ended, whose memory the next ones take.
    spare: Vec<Wave>,
}

impl<'a> Machine<'a> {
    pub(crate) fn new(
        program: &'a Program<'a>,
        bindings: &'a mut Bindings,
        launch: Launch<'a>,
    ) -> Result<Self> {
        let (code, wave_size) = (&program.code, program.wave_size()?);
        for (register, descriptor) in &mut bindings.descriptors {
            if let Descriptor::Texture(texture) = descriptor {
                texture
                    .prepare()
                    .map_err(|fault| error!(Job, "the texture at {register} {fault}"))?;
            }
        }
        let private = 2 * code.images[Space::Private as usize].bytes.len() as u64;
        let lanes = launch.threads(0, wave_size).next_multiple_of(4) as u64;
        if lanes * (private + 8 * u64::from(code.slots)) > MAX_RUN_BYTES as u64 {
            return Err(error!(
                Limit,
                "the values of a group take more than {MAX_RUN_BYTES} bytes"
            ));
        }
        Ok(Self {
            program,
            code,
            options: program.options,
            launch,
            wave_size,
            races: Races::new(bindings.descriptors.len()),
            bindings,
            handles: Handles::default(),
            outputs: vec![Some(Varyings::new()); launch.inputs().len()],
            group: 0,
            shared: Memory::default(),
            steps: 0,
            suspect: None,
            wave: Wave::default(),
            spare: Vec::new(),
        })
    }

    /// Gives the outputs of each vertex or pixel.
    pub(crate) fn run(mut self) -> Result<Vec<Option<Varyings>>> {
        for group in 0..self.launch.groups(self.wave_size) {
            (self.group, self.steps) = (group, 0);
            self.shared.clone_from(&self.code.images[Space::Shared as usize]);
            let outcome = self.run_group();
            match (outcome, self.suspect.take()) {
                (Err(race), _) if race.check() == Some(Check::DataRace) => return Err(race),
                (_, Some(error)) | (Err(error), None) => return Err(error),
                (Ok(()), None) => {}
            }
        }
        Ok(self.outputs)
    }

    fn run_group(&mut self) -> Result<()> {
        let threads = self.launch.threads(self.group, self.wave_size);
        let firsts = (0..threads).step_by(self.wave_size);
        let mut states = Vec::from_iter(firsts.clone().map(|_| State::NotStarted));
        loop {
            for (state, first) in states.iter_mut().zip(firsts.clone()) {
                self.wave = match replace(state, State::Done) {
                    State::NotStarted => {
                        self.start_wave(first, self.wave_size.min(threads - first))
                    }
                    State::Ready(wave) => wave,
                    other => {
                        *state = other;
                        continue;
                    }
                };
                match self.run_wave(self.steps + TIME_SLICE)? {
                    Stop::Barrier => *state = State::Waiting(take(&mut self.wave)),
                    Stop::OutOfTime => *state = State::Ready(take(&mut self.wave)),
                    Stop::End => self.spare.push(take(&mut self.wave)),
                }
            }
            if self.suspect.is_some() || states.iter().all(|state| matches!(state, State::Done)) {
                return Ok(());
            } else if !states.iter().any(|state| matches!(state, State::Ready(_))) {
                self.pass_barrier(&mut states)?;
            }
        }
    }

    fn start_wave(&mut self, first: usize, lanes: usize) -> Wave {
        let width = self.wave_size.min(self.launch.threads(0, self.wave_size).next_multiple_of(4));
        let mut wave = self.spare.pop().unwrap_or_else(|| Wave {
            registers: Registers::new(self.code, width, self.options.checks(Check::Uninitialized)),
            ..Wave::default()
        });
        let image = &self.code.images[Space::Private as usize];
        wave.private.bytes.clear();
        wave.private.is_written.clear();
        for _ in 0..lanes {
            wave.private.bytes.extend_from_slice(&image.bytes);
            wave.private.is_written.extend_from_slice(&image.is_written);
        }
        (wave.first, wave.all, wave.clocks) = (first, Lanes::first(lanes), Clocks::default());
        wave.watches.clear();
        wave.last_atomics.clear();
        wave.last_atomics.resize(lanes, None);
        wave.helpers = self.launch.helpers();
        wave.control.start(wave.all);
        wave.registers.start(self.code, wave.all);
        wave
    }

    /// Lets the waves go on, once each has ended or waits at a barrier.
    fn pass_barrier(&mut self, states: &mut [State]) -> Result<()> {
        if self.options.checks(Check::DivergentBarrier) {
            self.check_barrier(states)?;
        }
        let mut clocks = Clocks::default();
        for wave in states.iter().filter_map(State::waiting) {
            clocks.join(&wave.clocks);
        }
        self.races.synchronize(&mut clocks);
        for state in states {
            *state = match replace(state, State::Done) {
                State::Waiting(wave) => State::Ready(Wave { clocks, ..wave }),
                other => other,
            };
        }
        Ok(())
    }

    fn check_barrier(&self, states: &[State]) -> Result<()> {
        let Some(leader) = states.iter().find_map(State::waiting) else { return Ok(()) };
        for (state, first) in states.iter().zip((0..).step_by(self.wave_size)) {
            let absent = match state.waiting() {
                Some(wave) if wave.control.is_at_same_place(&leader.control) => {
                    (wave.all & !wave.control.active).lowest()
                }
                _ => Some(0),
            };
            if let Some(lane) = absent {
                let absent = self.launch.thread(self.group, first + lane, self.wave_size);
                let message = format!("{absent} does not reach this barrier with the others");
                let kind = ErrorKind::UndefinedBehavior(Check::DivergentBarrier);
                let present = leader.control.active.lowest().unwrap_or(0);
                return Err(self.locate_in(leader, Error::new(kind, message), present));
            }
        }
        Ok(())
    }

    fn active(&self) -> Lanes {
        self.wave.control.active
    }

    fn locate_in(&self, wave: &Wave, error: Error, lane: usize) -> Error {
        let thread = self.launch.thread(self.group, wave.first + lane, self.wave_size);
        error.by(thread).at(self.program.site(wave.control.step()))
    }

    /// Adds the thread and the instruction to an error.
    #[cold]
    fn locate(&self, error: Error, lane: usize) -> Error {
        self.locate_in(&self.wave, error, lane)
    }

    /// Reports undefined behaviour of the instruction that runs, unless its check is off.
    #[cold]
    fn report(&self, check: Check, lane: usize, message: impl FnOnce() -> String) -> Result<()> {
        if !self.options.checks(check) {
            return Ok(());
        }
        Err(self.locate(Error::new(ErrorKind::UndefinedBehavior(check), message()), lane))
    }

    /// Checks that some lanes have defined values in `slots`, which `role` describes.
    #[inline]
    fn require(&mut self, lanes: Lanes, slots: &[Slot], role: &str) -> Result<()> {
        let undefined = self.wave.registers.undefined_in(lanes, slots);
        match undefined.lanes.lowest() {
            Some(lane) if self.suspect.is_none() => {
                self.report_undefined(lane, undefined.origin, role)
            }
            _ => Ok(()),
        }
    }

    #[cold]
    fn report_undefined(&mut self, lane: usize, origin: Option<u32>, role: &str) -> Result<()> {
        let cause = match origin.map(|origin| &self.code.steps[origin as usize]) {
            Some(Step::Wave(_) | Step::Sample(_)) => "a value from an inactive lane",
            Some(_) => "memory that was never written",
            None => "`undef`, as from a variable that was never written",
        };
        let message = || format!("{role} depends on {cause}");
        let Err(mut error) = self.report(Check::Uninitialized, lane, message) else {
            return Ok(());
        };
        if let Some(origin) = origin {
            error = error.with_note("it was read here".into(), self.program.site(origin));
        }
        if origin.is_none() || self.shared.bytes.is_empty() {
            return Err(error);
        }
        self.suspect = Some(error);
        Ok(())
    }
}

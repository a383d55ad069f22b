//! Finds data races, from the last store, atomic update and two reads of each word, as ThreadSanitizer does.
//!
//! Threads run in turns, so one clock that ticks at each barrier takes the place of vector clocks. That, and a
//! short memory, can miss a race, but does not make one up. A write that changes nothing is harmless to
//! readers, and to other writes of that value.

use std::ops::Range;

use super::Machine;
use crate::Check;
use crate::code::{Barrier, Space};
use crate::error::Result;

const WORDS_PER_PAGE: usize = 64;

/// Memory that threads share.
#[derive(Clone, Copy)]
pub(super) enum Target {
    Shared,
    /// A UAV, by its position among the descriptors, and the bytes that share a history: a word's, or a texel's.
    Descriptor {
        position: usize,
        unit: usize,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Action {
    is_store: bool,
    is_atomic: bool,
    changes: bool,
}

impl Action {
    /// HLSL has no atomic load, so a plain one stands for it.
    pub(super) fn read(is_atomic: bool) -> Self {
        Self { is_store: false, is_atomic, changes: false }
    }

    pub(super) fn write(changes: bool) -> Self {
        Self { is_store: true, is_atomic: false, changes }
    }

    pub(super) fn atomic(changes: bool) -> Self {
        Self { is_store: false, is_atomic: true, changes }
    }
}

/// The times before which accesses are ordered with a wave's own. Each pair is for groupshared memory and UAVs.
#[derive(Clone, Copy, Default)]
pub(super) struct Clocks {
    /// For its own lanes: its last fence.
    fenced: [u32; 2],
    /// For its own lanes' reads: its last wave op.
    converged: u32,
    /// For its group's writes: the last fence that a barrier followed.
    published: [u32; 2],
    /// For its group's reads: the last barrier.
    synchronized: u32,
    /// For any thread: the last fence that an atomic operation followed, before one of this wave's.
    acquired: [u32; 2],
}

impl Clocks {
    /// Adds what a wave brings to a barrier.
    pub(super) fn join(&mut self, wave: &Self) {
        for memory in 0..2 {
            self.fenced[memory] = self.fenced[memory].max(wave.fenced[memory]);
            self.acquired[memory] = self.acquired[memory].max(wave.acquired[memory]);
        }
    }
}

/// An earlier access to a word.
#[derive(Clone, Copy, Default)]
struct Record {
    group: u32,
    time: u32,
    step: u32,
    thread: u16,
    /// A bit for each byte that was reached. With none, there was no access.
    bytes: u8,
    is_atomic: bool,
    /// It left the value as it was.
    is_silent: bool,
    /// It stands for other threads' writes too.
    has_company: bool,
}

#[derive(Clone, Copy, Default)]
struct History {
    store: Record,
    update: Record,
    reads: [Record; 2],
}

/// Pages are made when they are first reached.
type Shadow = Vec<Option<Box<[History; WORDS_PER_PAGE]>>>;

pub(super) struct Races {
    time: u32,
    /// The last fence of any wave that an atomic operation followed.
    released: [u32; 2],
    /// That of groupshared memory, and then one for each descriptor.
    shadows: Vec<Shadow>,
}

impl Races {
    pub(super) fn new(descriptors: usize) -> Self {
        Self { time: 0, released: [0; 2], shadows: vec![Vec::new(); 1 + descriptors] }
    }

    fn tick(&mut self) -> u32 {
        self.time = self.time.saturating_add(1);
        self.time
    }

    pub(super) fn fence(&mut self, clocks: &mut Clocks, barrier: Barrier) {
        let time = self.tick();
        for (fenced, is_fenced) in clocks.fenced.iter_mut().zip(barrier.fences) {
            if is_fenced {
                *fenced = time;
            }
        }
    }

    /// Lanes run a wave op together, so each has made its earlier reads.
    pub(super) fn converge(&mut self, clocks: &mut Clocks) {
        clocks.converged = self.tick();
    }

    /// Completes the [joined](Clocks::join) clocks of a group that has met at a barrier.
    pub(super) fn synchronize(&mut self, clocks: &mut Clocks) {
        (clocks.synchronized, clocks.published) = (self.tick(), clocks.fenced);
    }

    /// Takes an atomic operation for a release and an acquire, as in a lock or a look-back scan.
    pub(super) fn exchange(&mut self, clocks: &mut Clocks) {
        for memory in 0..2 {
            clocks.acquired[memory] = self.released[memory];
            self.released[memory] = self.released[memory].max(clocks.fenced[memory]);
        }
    }
}

impl History {
    /// Notes an access, or gives the earlier one that it races with and whether that was a write.
    fn add(
        &mut self,
        new: Record,
        action: Action,
        is_concurrent: impl Fn(&Record, bool) -> bool,
    ) -> Option<(Record, bool)> {
        let Self { store, update, reads } = *self;
        let (follows_store, follows_update) =
            (is_concurrent(&store, true), is_concurrent(&update, true));
        if action.is_store && !action.changes {
            let is_repeat =
                (store.group, store.thread, store.time) == (new.group, new.thread, new.time);
            if !is_repeat || store.bytes != new.bytes {
                self.store = Record { has_company: follows_store, is_silent: true, ..new };
            }
        } else if follows_store && (action.changes || !store.is_silent) {
            return Some((store, true));
        } else if follows_update && !action.is_atomic {
            return Some((update, true));
        } else if !action.changes {
            // Two threads are enough: a writer can be only one of them.
            self.reads[usize::from(is_concurrent(&reads[0], false))] = new;
        } else if let Some(&read) = reads
            .iter()
            .find(|read| !(read.is_atomic && action.is_atomic) && is_concurrent(read, false))
        {
            return Some((read, false));
        } else if action.is_atomic {
            self.update = Record { has_company: follows_update, ..new };
        } else {
            self.store = new;
        }
        None
    }
}

impl Machine<'_> {
    /// Looks for a race with a lane's access to some bytes.
    #[inline]
    pub(super) fn watch(
        &mut self,
        target: Target,
        bytes: Range<usize>,
        lane: usize,
        action: Action,
    ) -> Result<()> {
        if !self.options.checks(Check::DataRace) {
            return Ok(());
        }
        let unit = if let Target::Descriptor { unit, .. } = target { unit } else { 4 };
        for word in bytes.start / unit..bytes.end.div_ceil(unit) {
            let (start, end) = (bytes.start.max(unit * word), bytes.end.min(unit * (word + 1)));
            let mask = (((1u32 << (end - start)) - 1) << (start % unit)) as u8;
            if let Some((other, was_write)) = self.add_access(target, word, mask, lane, action) {
                return self.report_race(target, start, lane, action, other, was_write);
            }
        }
        Ok(())
    }

    fn add_access(
        &mut self,
        target: Target,
        word: usize,
        bytes: u8,
        lane: usize,
        action: Action,
    ) -> Option<(Record, bool)> {
        let (shadow, memory) = match target {
            Target::Shared => (&mut self.races.shadows[0], 0),
            Target::Descriptor { position, .. } => (&mut self.races.shadows[1 + position], 1),
        };
        let page = word / WORDS_PER_PAGE;
        if shadow.len() <= page {
            shadow.resize(page + 1, None);
        }
        let page =
            shadow[page].get_or_insert_with(|| Box::new([History::default(); WORDS_PER_PAGE]));
        let new = Record {
            group: self.group as u32,
            time: self.races.time,
            step: self.wave.control.step(),
            thread: (self.wave.first + lane) as u16,
            bytes,
            is_atomic: action.is_atomic,
            ..Record::default()
        };
        let (clocks, wave) = (&self.wave.clocks, self.wave.first..self.wave.first + self.wave_size);
        let is_concurrent = |old: &Record, is_write: bool| {
            let (in_group, in_wave) = match is_write {
                true => (clocks.published[memory], clocks.fenced[memory]),
                false => (clocks.synchronized, clocks.fenced[memory].max(clocks.converged)),
            };
            let is_ordered = if old.group != new.group {
                // Each group has its own groupshared memory.
                matches!(target, Target::Shared)
            } else {
                (old.thread == new.thread && !old.has_company)
                    || old.time < in_group
                    || (old.time < in_wave && wave.contains(&old.thread.into()))
            };
            // A clock that has run out orders everything.
            let is_recent = (clocks.acquired[memory]..u32::MAX).contains(&old.time);
            old.bytes & bytes != 0 && !is_ordered && is_recent
        };
        page[word % WORDS_PER_PAGE].add(new, action, is_concurrent)
    }

    #[cold]
    fn report_race(
        &self,
        target: Target,
        byte: usize,
        lane: usize,
        action: Action,
        other: Record,
        was_write: bool,
    ) -> Result<()> {
        let place = match target {
            Target::Descriptor { position, .. } => {
                let register = self.bindings.descriptors.keys()[position];
                format!("byte {byte} of the UAV at {register}")
            }
            Target::Shared => {
                let mut objects = self.code.objects.iter();
                let object = objects.rfind(|it| it.space == Space::Shared && it.start <= byte);
                object
                    .map(|it| format!("byte {} of {}", byte - it.start, it.name))
                    .unwrap_or_default()
            }
        };
        let verb = |is_write| if is_write { "written" } else { "read" };
        let message = || {
            let (now, before) = (verb(action.changes), verb(was_write));
            format!(
                "{place} is {now}, and no barrier orders that after it was {before} by another thread"
            )
        };
        let thread = self.launch.thread(other.group.into(), other.thread.into(), self.wave_size);
        let company = if other.has_company { " and others" } else { "" };
        let note = format!("it was {} by {thread}{company}", verb(was_write));
        self.report(Check::DataRace, lane, message)
            .map_err(|error| error.with_note(note, self.program.site(other.step)))
    }
}

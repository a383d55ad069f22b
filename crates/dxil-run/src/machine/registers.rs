//! The slots of a wave, and which of their lanes hold undefined values.

use std::ops::{BitAnd, BitOr, Not};

use crate::code::{Code, Slot, ZERO};

/// A set of a wave's lanes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Lanes(pub(super) u128);

impl Lanes {
    pub(super) const NONE: Self = Self(0);

    pub(super) fn first(count: usize) -> Self {
        Self(1u128.checked_shl(count as u32).map_or(u128::MAX, |next| next - 1))
    }

    pub(super) fn only(lane: usize) -> Self {
        Self(1 << lane)
    }

    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(super) fn contains(self, lane: usize) -> bool {
        lane < 128 && self.0 >> lane & 1 != 0
    }

    pub(super) fn lowest(self) -> Option<usize> {
        self.iter().next()
    }

    pub(super) fn iter(self) -> impl Iterator<Item = usize> + Clone {
        // Two halves are faster to walk than one `u128`.
        let (mut bits, mut high, mut base) = (self.0 as u64, (self.0 >> 64) as u64, 0);
        std::iter::from_fn(move || {
            if bits == 0 {
                (bits, high, base) = (high, 0, 64);
            }
            let lane = (bits != 0).then(|| base + bits.trailing_zeros() as usize)?;
            bits &= bits - 1;
            Some(lane)
        })
    }

    /// Those for which `keep` holds.
    #[inline]
    pub(super) fn filter(self, mut keep: impl FnMut(usize) -> bool) -> Self {
        let mut halves = [0u64; 2];
        for lane in self.iter() {
            halves[lane / 64 % 2] |= u64::from(keep(lane)) << (lane % 64);
        }
        Self(u128::from(halves[0]) | u128::from(halves[1]) << 64)
    }
}

impl BitAnd for Lanes {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Lanes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for Lanes {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// The lanes of a slot whose values are undefined. As in MemorySanitizer, such a value may be copied and
/// computed with, and is reported only once something depends on it.
#[derive(Clone, Copy, Default)]
pub(super) struct Undefined {
    pub(super) lanes: Lanes,
    /// The step that read one of them, unless it was `undef`.
    pub(super) origin: Option<u32>,
}

impl Undefined {
    pub(super) fn or(self, other: Self) -> Self {
        let origin = if self.lanes.is_empty() { other.origin } else { self.origin };
        Self { lanes: self.lanes | other.lanes, origin }
    }
}

/// The last set of lanes that was only part of a wave.
#[derive(Default)]
struct Selection {
    lanes: Lanes,
    /// All ones or zero for each lane, or nothing if they are few.
    masks: Vec<u64>,
}

impl Selection {
    /// Whether `lanes` are so many that it is faster to compute all and keep theirs, by the masks.
    #[inline]
    fn is_dense(&mut self, lanes: Lanes, width: usize) -> bool {
        if lanes != self.lanes {
            self.select(lanes, width);
        }
        !self.masks.is_empty()
    }

    fn select(&mut self, lanes: Lanes, width: usize) {
        self.lanes = lanes;
        self.masks.clear();
        if 2 * lanes.0.count_ones() as usize > width {
            self.masks.resize(width, u64::MAX);
            for lane in (Lanes::first(width) & !lanes).iter() {
                self.masks[lane] = 0;
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Registers {
    /// The lanes of each slot are neighbours.
    values: Vec<u64>,
    width: usize,
    existing: Lanes,
    selection: Selection,
    /// One for each slot, or none if they are not tracked.
    undefined: Vec<Undefined>,
}

impl Registers {
    pub(super) fn new(code: &Code, width: usize, tracks_undefined: bool) -> Self {
        let mut values = vec![0; code.slots as usize * width];
        for &(slot, bits) in &code.constants {
            values[slot as usize * width..][..width].fill(bits);
        }
        let undefined =
            vec![Undefined::default(); if tracks_undefined { code.slots as usize } else { 0 }];
        Self { values, width, undefined, ..Self::default() }
    }

    /// Starts a wave of these lanes, which have computed nothing yet.
    pub(super) fn start(&mut self, code: &Code, lanes: Lanes) {
        self.existing = lanes;
        self.undefined.fill(Undefined { lanes: !Lanes::NONE, origin: None });
        if self.tracks_undefined() {
            for slot in code.constants.iter().map(|constant| constant.0).chain([ZERO]) {
                self.undefined[slot as usize] = Undefined::default();
            }
        }
    }

    #[inline]
    pub(super) fn get(&self, slot: Slot, lane: usize) -> u64 {
        self.values[slot as usize * self.width + lane]
    }

    #[inline]
    pub(super) fn set(&mut self, slot: Slot, lane: usize, value: u64) {
        self.values[slot as usize * self.width + lane] = value;
    }

    /// A slot's value in each lane.
    #[inline]
    fn lanes(&self, slot: Slot) -> &[u64] {
        &self.values[slot as usize * self.width..][..self.width]
    }

    /// The lanes of two slots, unless they are one.
    #[inline]
    pub(super) fn two_slots(&mut self, slots: [Slot; 2]) -> Option<[&mut [u64]; 2]> {
        let starts = slots.map(|slot| slot as usize * self.width);
        self.values.get_disjoint_mut(starts.map(|start| start..start + self.width)).ok()
    }

    /// Those of `lanes` in which a slot holds `value`.
    #[inline]
    pub(super) fn equal_to(&self, lanes: Lanes, slot: Slot, value: u64) -> Lanes {
        let values = self.lanes(slot);
        // Most conditions and handles are uniform, and this test is vectorized.
        match values.iter().fold(0, |differences, it| differences | it ^ values[0]) {
            0 if values[0] == value => lanes,
            0 => Lanes::NONE,
            _ => lanes.filter(|lane| values[lane] == value),
        }
    }

    pub(super) fn tracks_undefined(&self) -> bool {
        !self.undefined.is_empty()
    }

    /// Those of `lanes` in which any of `slots` is undefined.
    #[inline]
    pub(super) fn undefined_in(&self, lanes: Lanes, slots: &[Slot]) -> Undefined {
        let mut all = Undefined::default();
        if self.tracks_undefined() {
            for &slot in slots {
                let undefined = self.undefined[slot as usize];
                all = all.or(Undefined { lanes: undefined.lanes & lanes, ..undefined });
            }
        }
        all
    }

    /// Notes which of `lanes`, just written in a slot, are undefined.
    #[inline]
    pub(super) fn mark(&mut self, lanes: Lanes, slot: Slot, new: Undefined) {
        if let Some(old) = self.undefined.get_mut(slot as usize) {
            *old = new.or(Undefined { lanes: old.lanes & !lanes, ..*old });
        }
    }

    /// Makes a result undefined wherever one of its operands is.
    #[inline]
    pub(super) fn propagate(&mut self, lanes: Lanes, to: Slot, args: &[Slot]) {
        if self.tracks_undefined() {
            self.mark(lanes, to, self.undefined_in(lanes, args));
        }
    }

    /// Computes a slot from earlier ones, lane by lane.
    #[inline]
    pub(super) fn map<const N: usize>(
        &mut self,
        lanes: Lanes,
        to: Slot,
        args: [Slot; N],
        compute: impl Fn([u64; N]) -> u64,
    ) {
        let width = self.width;
        let (earlier, later) = self.values.split_at_mut(to as usize * width);
        let (results, inputs) =
            (&mut later[..width], args.map(|it| &earlier[it as usize * width..][..width]));
        if lanes == self.existing {
            for (lane, result) in results.iter_mut().enumerate() {
                *result = compute(std::array::from_fn(|at| inputs[at][lane]));
            }
        } else if self.selection.is_dense(lanes, width) {
            for (lane, (result, mask)) in results.iter_mut().zip(&self.selection.masks).enumerate()
            {
                *result ^= (*result ^ compute(std::array::from_fn(|at| inputs[at][lane]))) & mask;
            }
        } else {
            for lane in lanes.iter() {
                results[lane] = compute(std::array::from_fn(|at| inputs[at][lane]));
            }
        }
        self.propagate(lanes, to, &args);
    }

    pub(super) fn copy(&mut self, lanes: Lanes, to: Slot, from: Slot) {
        let (target, source) = (to as usize * self.width, from as usize * self.width);
        if lanes == self.existing {
            self.values.copy_within(source..source + self.width, target);
        } else if self.selection.is_dense(lanes, self.width)
            && let Ok([targets, sources]) =
                self.values.get_disjoint_mut([target, source].map(|it| it..it + self.width))
        {
            for ((old, new), mask) in targets.iter_mut().zip(sources).zip(&self.selection.masks) {
                *old ^= (*old ^ *new) & mask;
            }
        } else {
            for lane in lanes.iter() {
                self.values[target + lane] = self.values[source + lane];
            }
        }
        self.propagate(lanes, to, &[from]);
    }
}

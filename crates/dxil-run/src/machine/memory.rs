//! Private and groupshared memory.

use std::ops::Range;

use dxil::ir::eval::{self, truncate};
use dxil::ir::{AtomicOp, BinaryOp};
use dxil::ops::Op;

use super::Machine;
use super::arithmetic::evaluate;
use super::races::{Action, Target};
use super::registers::{Lanes, Undefined};
use crate::Check;
use crate::code::{Memory, Pointer, Slot, Space, Transfer, Update};
use crate::error::Result;

/// A little-endian number of up to eight bytes.
#[inline]
pub(super) fn read_number(bytes: &[u8]) -> u64 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        _ => bytes.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte)),
    }
}

/// Tells whether that changed the bytes.
#[inline]
pub(super) fn write_number(bytes: &mut [u8], number: u64) -> bool {
    let changes = read_number(bytes) != number;
    match <&mut [u8; 4]>::try_from(&mut *bytes) {
        Ok(word) => *word = (number as u32).to_le_bytes(),
        Err(_) => bytes.copy_from_slice(&number.to_le_bytes()[..bytes.len()]),
    }
    changes
}

/// Bytes of one of the spaces that have contents.
struct Place {
    space: Space,
    range: Range<usize>,
}

/// Where an object lies for each lane, and which of its bytes an access may start at.
#[derive(Clone, Copy)]
struct Window {
    /// The high half of a pointer into it.
    tag: u64,
    space: Space,
    start: usize,
    lane_stride: usize,
    starts: u32,
}

impl Window {
    /// The position in its space of what a lane's pointer reaches, if that is inside.
    #[inline]
    fn locate(self, pointer: u64, offset: u32, lane: usize) -> Option<usize> {
        let offset = (Pointer(pointer).offset() + i64::from(offset)) as u64;
        (pointer >> 32 == self.tag && offset < self.starts.into())
            .then(|| self.start + lane * self.lane_stride + offset as usize)
    }
}

impl Machine<'_> {
    /// The window for `len` bytes of the object that a pointer leads to, if that has contents.
    #[inline]
    fn window(&self, pointer: Pointer, len: usize) -> Option<Window> {
        let object =
            self.code.objects.get(pointer.object()).filter(|it| it.space != Space::Resource)?;
        let private = self.code.images[Space::Private as usize].bytes.len();
        Some(Window {
            tag: Pointer::to(pointer.object()).0 >> 32,
            space: object.space,
            start: object.start,
            lane_stride: if object.space == Space::Private { private } else { 0 },
            starts: (object.size + 1).saturating_sub(len) as u32,
        })
    }

    /// Where `len` bytes lie that are `offset` past a lane's pointer. `None` if there is nothing to reach.
    #[inline]
    fn place(&self, pointer: Slot, lane: usize, offset: u32, len: usize) -> Result<Option<Place>> {
        let pointer = Pointer(self.wave.registers.get(pointer, lane));
        if let Some(window) = self.window(pointer, len)
            && let Some(start) = window.locate(pointer.0, offset, lane)
        {
            return Ok(Some(Place { space: window.space, range: start..start + len }));
        }
        let message = match self.code.objects.get(pointer.object()) {
            Some(object) if object.space == Space::Resource => return Ok(None),
            Some(object) => {
                let (name, size, at) = (&object.name, object.size, pointer.offset());
                format!("an index is out of bounds, at byte {at} of {name}, which has {size}")
            }
            None => "the pointer leads to no variable".into(),
        };
        self.report(Check::OutOfBounds, lane, || message).map(|()| None)
    }

    /// Whether a check needs to see each access.
    #[inline]
    fn is_watching(&self) -> bool {
        self.wave.registers.tracks_undefined() || self.options.checks(Check::DataRace)
    }

    /// With nothing to watch, loads or stores a word for the lanes that point inside the same object as the
    /// first, as nearly all do. Gives the lanes that are left.
    fn transfer_words(&mut self, transfer: Transfer, is_store: bool) -> Lanes {
        let Transfer { scalar, offset, value: slot, pointer, .. } = transfer;
        let lanes = self.active();
        let first = Pointer(self.wave.registers.get(pointer, lanes.lowest().unwrap_or(0)));
        let Some(window) =
            self.window(first, 4).filter(|_| scalar.bits == 32 && !self.is_watching())
        else {
            return lanes;
        };
        let memory = match window.space {
            Space::Private => &mut self.wave.private.bytes[..],
            Space::Shared => &mut self.shared.bytes[..],
            _ => return lanes,
        };
        let Some([pointers, values]) = self.wave.registers.two_slots([pointer, slot]) else {
            return lanes;
        };
        for lane in lanes.iter() {
            let start = window.locate(pointers[lane], offset, lane);
            let Some(word) = start.and_then(|start| memory[start..].first_chunk_mut()) else {
                // The rest go the general way, so that stores keep their order.
                return lanes & !Lanes::first(lane);
            };
            match is_store {
                true => *word = (values[lane] as u32).to_le_bytes(),
                false => values[lane] = u32::from_le_bytes(*word).into(),
            }
        }
        Lanes::NONE
    }

    #[inline]
    fn memory(&self, space: Space) -> &Memory {
        match space {
            Space::Private => &self.wave.private,
            Space::Shared => &self.shared,
            _ => &self.code.images[Space::Constant as usize],
        }
    }

    /// The memory for a store, unless it is constant.
    #[inline]
    fn memory_mut(&mut self, space: Space, lane: usize) -> Result<Option<&mut Memory>> {
        match space {
            Space::Private => Ok(Some(&mut self.wave.private)),
            Space::Shared => Ok(Some(&mut self.shared)),
            _ => self
                .report(Check::OutOfBounds, lane, || "a constant is written".into())
                .map(|()| None),
        }
    }

    /// The number at a place, and whether it is defined.
    #[inline]
    fn get(&self, place: &Place) -> (u64, bool) {
        let (memory, range) = (self.memory(place.space), place.range.clone());
        let is_defined = !self.wave.registers.tracks_undefined()
            || memory.is_written[range.clone()].iter().all(|&it| it);
        (read_number(&memory.bytes[range]), is_defined)
    }

    /// Tells whether that changed what is there.
    #[inline]
    fn put(&mut self, place: &Place, lane: usize, number: u64, is_defined: bool) -> Result<bool> {
        let tracks = self.is_watching();
        let Some(memory) = self.memory_mut(place.space, lane)? else { return Ok(false) };
        let mut changes = write_number(&mut memory.bytes[place.range.clone()], number);
        if tracks {
            for is_written in &mut memory.is_written[place.range.clone()] {
                changes |= std::mem::replace(is_written, is_defined) != is_defined;
            }
        }
        Ok(changes)
    }

    #[inline]
    fn watch_shared(&mut self, place: Place, lane: usize, action: Action) -> Result<()> {
        if place.space != Space::Shared {
            return Ok(());
        }
        self.watch(Target::Shared, place.range, lane, action)
    }

    pub(super) fn forget(&mut self, object: u32) {
        let object = &self.code.objects[object as usize];
        let size = self.code.images[Space::Private as usize].bytes.len();
        for lane in self.active().iter() {
            let start = lane * size + object.start;
            self.wave.private.bytes[start..][..object.size].fill(0);
            self.wave.private.is_written[start..][..object.size].fill(false);
        }
        self.steps += object.size as u64 / 64;
    }

    fn mark_loaded(&mut self, to: Slot, unwritten: Lanes) {
        let undefined = Undefined { lanes: unwritten, origin: Some(self.wave.control.step()) };
        self.wave.registers.mark(self.active(), to, undefined);
    }

    pub(super) fn load(&mut self, load: Transfer) -> Result<()> {
        let Transfer { scalar, offset, value: to, pointer, precedes_atomic } = load;
        self.require(self.active(), &[pointer], "an address")?;
        let mut unwritten = Lanes::NONE;
        for lane in self.transfer_words(load, false).iter() {
            let mut value = 0;
            if let Some(place) = self.place(pointer, lane, offset, scalar.bytes())? {
                let is_defined;
                (value, is_defined) = self.get(&place);
                if !is_defined {
                    unwritten = unwritten | Lanes::only(lane);
                }
                // Beside atomics, a load that prepares one or reads one back is meant. Any other lacks a barrier.
                let is_atomic =
                    precedes_atomic || self.wave.last_atomics[lane] == Some(place.range.start);
                self.watch_shared(place, lane, Action::read(is_atomic))?;
            }
            self.wave.registers.set(to, lane, truncate(value, scalar.bits));
        }
        self.mark_loaded(to, unwritten);
        Ok(())
    }

    pub(super) fn store(&mut self, store: Transfer) -> Result<()> {
        let Transfer { scalar, offset, value, pointer, .. } = store;
        self.require(self.active(), &[pointer], "an address")?;
        let undefined = self.wave.registers.undefined_in(self.active(), &[value]).lanes;
        for lane in self.transfer_words(store, true).iter() {
            if let Some(place) = self.place(pointer, lane, offset, scalar.bytes())? {
                let value = self.wave.registers.get(value, lane);
                let changes = self.put(&place, lane, value, !undefined.contains(lane))?;
                self.watch_shared(place, lane, Action::write(changes))?;
            }
        }
        Ok(())
    }

    /// What an atomic operation of a lane leaves in memory.
    pub(super) fn updated(&self, update: Update, lane: usize, old: u64) -> u64 {
        let [value, expected] =
            [update.value, update.expected].map(|it| self.wave.registers.get(it, lane));
        let binary = |op| eval::binary(op, update.bits, old, value);
        let extreme = |op| evaluate(op, update.bits, &[old, value], 0);
        match update.op {
            None if old != expected => old,
            Some(AtomicOp::Add) => binary(BinaryOp::Add),
            Some(AtomicOp::Sub) => binary(BinaryOp::Sub),
            Some(AtomicOp::And) => binary(BinaryOp::And),
            Some(AtomicOp::Nand) => truncate(!binary(BinaryOp::And), update.bits),
            Some(AtomicOp::Or) => binary(BinaryOp::Or),
            Some(AtomicOp::Xor) => binary(BinaryOp::Xor),
            Some(AtomicOp::Min) => extreme(Op::IMIN),
            Some(AtomicOp::Max) => extreme(Op::IMAX),
            Some(AtomicOp::UMin) => extreme(Op::UMIN),
            Some(AtomicOp::UMax) => extreme(Op::UMAX),
            _ => value,
        }
    }

    pub(super) fn atomic(&mut self, update: Update, to: Slot, pointer: Slot) -> Result<()> {
        self.require(self.active(), &[pointer], "an address")?;
        self.races.exchange(&mut self.wave.clocks);
        let args = [update.value, update.expected];
        let undefined = self.wave.registers.undefined_in(self.active(), &args).lanes;
        let mut unwritten = Lanes::NONE;
        for lane in self.active().iter() {
            let mut old = 0;
            if let Some(place) = self.place(pointer, lane, 0, update.bits.div_ceil(8) as usize)? {
                let was_defined;
                (old, was_defined) = self.get(&place);
                if !was_defined {
                    unwritten = unwritten | Lanes::only(lane);
                }
                let is_defined =
                    (was_defined || update.op == Some(AtomicOp::Xchg)) && !undefined.contains(lane);
                let changes =
                    self.put(&place, lane, self.updated(update, lane, old), is_defined)?;
                self.wave.last_atomics[lane] = Some(place.range.start);
                self.watch_shared(place, lane, Action::atomic(changes))?;
            }
            self.wave.registers.set(to, lane, truncate(old, update.bits));
        }
        self.mark_loaded(to, unwritten);
        Ok(())
    }

    fn len(&self, len: Slot, lane: usize) -> usize {
        self.wave.registers.get(len, lane).try_into().unwrap_or(usize::MAX)
    }

    fn put_bytes(&mut self, place: Place, lane: usize, new: &Memory) -> Result<()> {
        self.steps += new.bytes.len() as u64 / 64;
        let Some(memory) = self.memory_mut(place.space, lane)? else { return Ok(()) };
        let range = place.range.clone();
        let changes = memory.bytes[range.clone()] != new.bytes
            || memory.is_written[range.clone()] != new.is_written;
        memory.bytes[range.clone()].copy_from_slice(&new.bytes);
        memory.is_written[range].copy_from_slice(&new.is_written);
        self.watch_shared(place, lane, Action::write(changes))
    }

    pub(super) fn copy_bytes(&mut self, target: Slot, source: Slot, len: Slot) -> Result<()> {
        self.require(self.active(), &[target, source, len], "an address")?;
        for lane in self.active().iter() {
            let len = self.len(len, lane);
            if len > 0
                && let Some(source) = self.place(source, lane, 0, len)?
                && let Some(target) = self.place(target, lane, 0, len)?
            {
                let (memory, range) = (self.memory(source.space), source.range.clone());
                let (bytes, is_written) = (&memory.bytes[range.clone()], &memory.is_written[range]);
                let copy = Memory { bytes: bytes.to_vec(), is_written: is_written.to_vec() };
                self.watch_shared(source, lane, Action::read(false))?;
                self.put_bytes(target, lane, &copy)?;
            }
        }
        Ok(())
    }

    pub(super) fn fill_bytes(&mut self, target: Slot, byte: Slot, len: Slot) -> Result<()> {
        self.require(self.active(), &[target, len], "an address")?;
        let undefined = self.wave.registers.undefined_in(self.active(), &[byte]).lanes;
        for lane in self.active().iter() {
            let len = self.len(len, lane);
            if len > 0
                && let Some(target) = self.place(target, lane, 0, len)?
            {
                let bytes = vec![self.wave.registers.get(byte, lane) as u8; len];
                let fill = Memory { bytes, is_written: vec![!undefined.contains(lane); len] };
                self.put_bytes(target, lane, &fill)?;
            }
        }
        Ok(())
    }
}

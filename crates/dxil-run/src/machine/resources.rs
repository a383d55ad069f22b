//! Loads, stores and atomics on buffers and textures, and their sizes.
//!
//! As in Direct3D, a read out of bounds gives zero, and a write there does nothing.

use std::ops::Range;

use dxil::ResourceKind;
use dxil::ir::{CastOp, eval};
use dxil::resources::Geometry;

use super::Machine;
use super::handles::View;
use super::memory::{read_number, write_number};
use super::races::{Action, Target};
use super::registers::Lanes;
use crate::code::{Access, Query, Scalar, Slot, Update};
use crate::error::Result;
use crate::{Descriptor, Format};

const ROW_BYTES: u64 = 16;

/// Direct3D's standard sample positions for 2, 4, 8 and 16 samples, in sixteenths of a pixel from its centre.
/// Those for `n` samples start at `n - 2`.
#[rustfmt::skip]
const SAMPLE_POSITIONS: [[i8; 2]; 30] = [
    [4, 4], [-4, -4],
    [-2, -6], [6, -2], [-6, 2], [2, 6],
    [1, -3], [-1, 3], [5, 1], [-3, -5], [-5, 5], [-7, -1], [3, 7], [7, -7],
    [1, 1], [-1, -3], [-3, 2], [4, -1], [-5, -2], [2, 5], [5, 3], [3, -5],
    [-2, 6], [0, -7], [-4, -6], [-6, 4], [-8, 0], [7, -4], [6, 7], [-7, -8],
];

impl Scalar {
    /// The value for a 32-bit component of a texel, an input or a minimum-precision buffer.
    #[inline]
    pub(super) fn narrow(self, word: u32) -> u64 {
        match self {
            Self { bits: 16, is_float: true } => eval::cast(CastOp::FpTrunc, 32, 16, word.into()),
            _ => eval::truncate(word.into(), self.bits),
        }
    }

    /// The reverse of [`narrow`](Self::narrow).
    #[inline]
    pub(super) fn widen(self, value: u64, is_signed: bool) -> u32 {
        match self {
            Self { bits: 16, is_float: true } => eval::cast(CastOp::FpExt, 16, 32, value) as u32,
            _ if is_signed => eval::sign_extend(value, self.bits) as u32,
            _ => value as u32,
        }
    }
}

impl<'a> Machine<'a> {
    #[inline]
    fn bytes(&self, view: View<'_>) -> &[u8] {
        self.bindings.descriptors[view.position].bytes()
    }

    /// The format of a texture or a typed buffer.
    fn format(&self, view: View<'_>) -> Option<Format> {
        match &self.bindings.descriptors[view.position] {
            Descriptor::Texture(texture) => Some(texture.format),
            Descriptor::Buffer(buffer) if view.kind == ResourceKind::TYPED_BUFFER => {
                Some(buffer.format.unwrap_or_else(|| Format::declared(view.info.element())))
            }
            _ => None,
        }
    }

    /// The bytes of the texel that a lane names, if it is in bounds.
    fn texel(
        &self,
        view: View<'_>,
        format: Format,
        access: &Access,
        lane: usize,
    ) -> Option<Range<usize>> {
        let get = |slot| self.wave.registers.get(slot, lane) as u32;
        let descriptor = &self.bindings.descriptors[view.position];
        let index = match descriptor {
            Descriptor::Texture(texture) => {
                let (kind, geometry) = (view.kind, Geometry::of(view.kind));
                let mut at = [0; 3];
                for (axis, at) in at.iter_mut().enumerate().take(geometry.axes) {
                    *at = get(access.coordinates[axis]).wrapping_add(get(access.offsets[axis]));
                }
                let layer = access.coordinates.get(geometry.axes).filter(|_| geometry.is_array);
                let (layer, number) =
                    (layer.map_or(0, |&slot| get(slot)), get(access.level_or_sample));
                let (level, sample) = if kind.is_multisample() { (0, number) } else { (number, 0) };
                texture.index(level, layer, at, sample)?
            }
            _ => get(access.coordinates[0]) as usize,
        };
        let start = index.checked_mul(format.size())?;
        Some(start..start.checked_add(format.size())?)
            .filter(|it| it.end <= descriptor.bytes().len())
    }

    /// The bytes from the address that a lane names to the end of its element, or of the buffer.
    #[inline]
    fn span(&self, view: View<'_>, access: &Access, lane: usize, len: u64) -> Range<u64> {
        let [index, offset, _] = access.coordinates.map(|it| self.wave.registers.get(it, lane));
        match view.kind {
            ResourceKind::RAW_BUFFER => index..len,
            ResourceKind::STRUCTURED_BUFFER => {
                let stride = view.stride;
                let end = (index + 1) * stride;
                index * stride + offset..if end <= len { end } else { 0 }
            }
            _ => index * ROW_BYTES + offset..len,
        }
    }

    /// The bytes that a scalar takes in a buffer with no format.
    fn stored_size(&self, scalar: Scalar) -> usize {
        if self.code.has_native_16_bits { scalar.bytes() } else { scalar.bytes().max(4) }
    }

    #[inline]
    fn watch_view(
        &mut self,
        view: View<'_>,
        bytes: Range<usize>,
        lane: usize,
        action: Action,
    ) -> Result<()> {
        if !view.is_watched || self.wave.helpers.contains(lane) {
            return Ok(());
        }
        let unit = if view.kind.is_typed() { bytes.len() } else { 4 };
        self.watch(Target::Descriptor { position: view.position, unit }, bytes, lane, action)
    }

    /// Checks an access's address, and calls `visit` for each view that `lanes` reach, with their share of them.
    #[inline]
    fn for_each_view(
        &mut self,
        lanes: Lanes,
        access: &Access,
        mut visit: impl FnMut(&mut Self, View<'a>) -> Result<()>,
    ) -> Result<()> {
        let [x, y, z] = access.coordinates;
        self.require(lanes, &[x, y, z, access.level_or_sample], "an address")?;
        self.for_each_handle(lanes, access.handle, |this, handle, lanes| {
            this.view(handle, lanes)?.map_or(Ok(()), |view| visit(this, view))
        })
    }

    /// Makes results zero and defined, for the lanes that will find nothing to read.
    pub(super) fn clear(&mut self, slots: impl IntoIterator<Item = Slot>) {
        for slot in slots {
            self.wave.registers.map(self.active(), slot, [], |[]| 0);
        }
    }

    pub(super) fn read(&mut self, access: &Access) -> Result<()> {
        self.clear(access.values.into_iter().flatten());
        self.for_each_view(self.active(), access, |this, view| match this.format(view) {
            Some(format) => this.read_texels(view, format, access),
            None => this.read_scalars(view, access),
        })
    }

    fn read_texels(&mut self, view: View<'_>, format: Format, access: &Access) -> Result<()> {
        for lane in view.lanes.iter() {
            let mut texel = format.complete([0; 4]);
            if let Some(range) = self.texel(view, format, access, lane) {
                texel = format.decode(&self.bytes(view)[range.clone()]);
                self.watch_view(view, range, lane, Action::read(true))?;
            }
            for (slot, word) in access.values.into_iter().zip(texel) {
                if let Some(slot) = slot {
                    self.wave.registers.set(slot, lane, access.scalar.narrow(word));
                }
            }
        }
        Ok(())
    }

    fn read_scalars(&mut self, view: View<'_>, access: &Access) -> Result<()> {
        let (size, scalar) = (self.stored_size(access.scalar), access.scalar);
        let len = self.bytes(view).len() as u64;
        for lane in view.lanes.iter() {
            let span = self.span(view, access, lane, len);
            for (slot, range) in scalars_in(span, size, access) {
                let stored = read_number(&self.bytes(view)[range.clone()]);
                let value =
                    if size > scalar.bytes() { scalar.narrow(stored as u32) } else { stored };
                self.wave.registers.set(slot, lane, value);
                self.watch_view(view, range, lane, Action::read(true))?;
            }
        }
        Ok(())
    }

    /// The lanes whose writes count.
    pub(super) fn writers(&self) -> Lanes {
        self.active() & !self.wave.helpers
    }

    pub(super) fn write(&mut self, access: &Access) -> Result<()> {
        self.for_each_view(self.writers(), access, |this, view| match this.format(view) {
            Some(format) => this.write_texels(view, format, access),
            None => this.write_scalars(view, access),
        })
    }

    fn write_texels(&mut self, view: View<'_>, format: Format, access: &Access) -> Result<()> {
        // A store names four values even for a format with fewer channels.
        for (channel, slot) in access.values.into_iter().enumerate() {
            if format.has_channel(channel) {
                self.require(view.lanes, slot.as_slice(), "a value that is stored in a UAV")?;
            }
        }
        for lane in view.lanes.iter() {
            let Some(range) = self.texel(view, format, access, lane) else { continue };
            let value = |slot| {
                access.scalar.widen(self.wave.registers.get(slot, lane), format.is_signed_integer())
            };
            let new =
                &format.encode(access.values.map(|slot| slot.map_or(0, value)))[..range.len()];
            let bytes = &mut self.bindings.descriptors[view.position].bytes_mut()[range.clone()];
            let changes = bytes != new;
            bytes.copy_from_slice(new);
            self.watch_view(view, range, lane, Action::write(changes))?;
        }
        Ok(())
    }

    fn write_scalars(&mut self, view: View<'_>, access: &Access) -> Result<()> {
        for slot in access.values {
            self.require(view.lanes, slot.as_slice(), "a value that is stored in a UAV")?;
        }
        let (size, scalar) = (self.stored_size(access.scalar), access.scalar);
        let len = self.bytes(view).len() as u64;
        for lane in view.lanes.iter() {
            let span = self.span(view, access, lane, len);
            for (slot, range) in scalars_in(span, size, access) {
                let value = self.wave.registers.get(slot, lane);
                let stored =
                    if size > scalar.bytes() { scalar.widen(value, true).into() } else { value };
                let bytes = self.bindings.descriptors[view.position].bytes_mut();
                let changes = write_number(&mut bytes[range.clone()], stored);
                self.watch_view(view, range, lane, Action::write(changes))?;
            }
        }
        Ok(())
    }

    pub(super) fn resource_atomic(
        &mut self,
        update: Update,
        to: Slot,
        access: &Access,
    ) -> Result<()> {
        self.clear([to]);
        self.require(
            self.writers(),
            &[update.value, update.expected],
            "an atomic operation on a UAV",
        )?;
        self.races.exchange(&mut self.wave.clocks);
        let size = access.scalar.bytes();
        self.for_each_view(self.writers(), access, |this, view| {
            let (format, len) = (this.format(view), this.bytes(view).len());
            for lane in view.lanes.iter() {
                let range = match format {
                    Some(format) => {
                        this.texel(view, format, access, lane).filter(|it| it.len() >= size)
                    }
                    None => scalar_in(&this.span(view, access, lane, len as u64), size, 0),
                };
                let Some(range) = range.map(|range| range.start..range.start + size) else {
                    continue;
                };
                let old = read_number(&this.bytes(view)[range.clone()]);
                let new = this.updated(update, lane, old);
                let bytes = this.bindings.descriptors[view.position].bytes_mut();
                let changes = write_number(&mut bytes[range.clone()], new);
                this.wave.registers.set(to, lane, old);
                this.watch_view(view, range, lane, Action::atomic(changes))?;
            }
            Ok(())
        })
    }

    /// Calls `visit` for each of `lanes` whose handle is bound.
    fn for_each_lane(
        &mut self,
        lanes: Lanes,
        handle: Slot,
        mut visit: impl FnMut(&mut Self, View<'a>, usize),
    ) -> Result<()> {
        self.for_each_handle(lanes, handle, |this, handle, lanes| {
            if let Some(view) = this.view(handle, lanes)? {
                for lane in lanes.iter() {
                    visit(this, view, lane);
                }
            }
            Ok(())
        })
    }

    /// An increment gives the value before it, and a decrement the value after.
    pub(super) fn update_counter(&mut self, Query { to, handle, operand }: Query) -> Result<()> {
        self.clear([to]);
        self.races.exchange(&mut self.wave.clocks);
        self.for_each_lane(self.writers(), handle, |this, view, lane| {
            if let Descriptor::Buffer(buffer) = &mut this.bindings.descriptors[view.position] {
                let (old, change) = (buffer.counter, this.wave.registers.get(operand, lane) as i8);
                buffer.counter = old.wrapping_add_signed(change.into());
                let result = if change < 0 { buffer.counter } else { old };
                this.wave.registers.set(to, lane, result.into());
            }
        })
    }

    pub(super) fn dimensions(&mut self, Query { to, handle, operand }: Query) -> Result<()> {
        self.clear(to..to + 4);
        self.require(self.active(), &[operand], "a mip level")?;
        self.for_each_lane(self.active(), handle, |this, view, lane| {
            let sizes = this.sizes(view, this.wave.registers.get(operand, lane) as u32);
            for (slot, size) in (to..).zip(sizes) {
                this.wave.registers.set(slot, lane, size.into());
            }
        })
    }

    fn sizes(&self, view: View<'_>, level: u32) -> [u32; 4] {
        let (kind, descriptor) = (view.kind, &self.bindings.descriptors[view.position]);
        let Descriptor::Texture(texture) = descriptor else {
            let stride = view.info.stride().filter(|_| kind == ResourceKind::STRUCTURED_BUFFER);
            let unit = self.format(view).map(Format::size).or(stride.map(|it| it as usize));
            return [(descriptor.bytes().len() / unit.unwrap_or(1).max(1)) as u32, 0, 0, 0];
        };
        let mut sizes =
            [0, 0, 0, if kind.is_multisample() { texture.samples } else { texture.levels }];
        if level < texture.levels {
            let geometry = Geometry::of(kind);
            let axes = if geometry.is_cube { 2 } else { geometry.axes };
            sizes[..axes].copy_from_slice(&texture.level_size(level)[..axes]);
            if geometry.is_array {
                sizes[axes] = if geometry.is_cube { texture.layers / 6 } else { texture.layers };
            }
        }
        sizes
    }

    pub(super) fn sample_position(&mut self, Query { to, handle, operand }: Query) -> Result<()> {
        self.clear(to..to + 2);
        self.require(self.active(), &[operand], "a sample's index")?;
        self.for_each_lane(self.active(), handle, |this, view, lane| {
            let sample = this.wave.registers.get(operand, lane) as usize;
            if let Descriptor::Texture(texture) = &this.bindings.descriptors[view.position]
                && let count @ (2 | 4 | 8 | 16) = texture.samples as usize
                && sample < count
            {
                for (slot, offset) in (to..).zip(SAMPLE_POSITIONS[count - 2 + sample]) {
                    let offset = eval::from_float(f64::from(offset) / 16.0, 32);
                    this.wave.registers.set(slot, lane, offset);
                }
            }
        })
    }
}

/// The bytes of the scalar at `index` in a span, if it is inside. Hardware ignores the low bits of an address.
#[inline]
fn scalar_in(span: &Range<u64>, size: usize, index: u32) -> Option<Range<usize>> {
    let size = size as u64;
    let start = (span.start & !(size.min(4) - 1)).saturating_add(u64::from(index) * size);
    (start.saturating_add(size) <= span.end).then(|| start as usize..(start + size) as usize)
}

/// The slot and the bytes of each scalar of an access that is inside a span.
#[inline]
fn scalars_in(
    span: Range<u64>,
    size: usize,
    access: &Access,
) -> impl Iterator<Item = (Slot, Range<usize>)> {
    let values = access.values.into_iter().zip(access.first..);
    values.filter_map(move |(slot, index)| Some((slot?, scalar_in(&span, size, index)?)))
}

//! The bytes of each buffer that a specialization fixes.

use std::collections::BTreeMap;

use dxil_core::{Escaped, ResourceClass, ResourceKind};
use dxil_interface::layout::{Layout, LayoutReader, ROW_BYTES, hlsl_name};
use dxil_interface::{Result, invalid};
use dxil_ir::{Context, DataLayout};
use dxil_ops::LowPrecision;
use dxil_resources::Resource;
use dxil_shader::Shader;

use super::members::{Selection, Step, parse_path};
use super::{Buffer, Number, Setting, Specialization};

/// Some bits, and which of them are known.
#[derive(Clone, Copy, Default)]
pub(super) struct Bits {
    pub(super) value: u64,
    pub(super) mask: u64,
}

/// What is known of one buffer, byte by byte.
#[derive(Default)]
pub(super) struct Contents(BTreeMap<u32, Bits>);

impl Contents {
    fn write(&mut self, offset: u32, bits: Bits) -> Result<()> {
        for (offset, shift) in (offset..=u32::MAX).zip((0..u64::BITS).step_by(8)) {
            let (value, mask) = (bits.value >> shift & 0xff, bits.mask >> shift & 0xff);
            if mask != 0 {
                let byte = self.0.entry(offset).or_default();
                if (byte.value ^ value) & byte.mask & mask != 0 {
                    return Err(invalid!("byte {offset} is given two different values"));
                }
                *byte = Bits { value: byte.value | value & mask, mask: byte.mask | mask };
            }
        }
        Ok(())
    }

    pub(super) fn read(&self, offset: u32, bytes: u32) -> Bits {
        let mut bits = Bits::default();
        for (at, byte) in self.0.range(offset..offset.saturating_add(bytes)) {
            bits.value |= byte.value << (8 * (at - offset));
            bits.mask |= byte.mask << (8 * (at - offset));
        }
        bits
    }

    /// The offsets of the known bytes, in order.
    pub(super) fn offsets(&self) -> impl Iterator<Item = u32> {
        self.0.keys().copied()
    }
}

pub(super) type BufferId = (ResourceClass, u32);

pub(super) fn id_of(resource: &Resource) -> BufferId {
    (resource.class(), resource.id())
}

pub(super) fn has_rows(kind: ResourceKind) -> bool {
    matches!(kind, ResourceKind::CBUFFER | ResourceKind::TBUFFER)
}

/// For each resource, the contents of each buffer in its array.
#[derive(Default)]
pub(super) struct KnownBytes(pub(super) BTreeMap<BufferId, BTreeMap<u32, Contents>>);

impl KnownBytes {
    pub(super) fn of(cx: &Context, shader: &Shader, values: &Specialization) -> Result<Self> {
        let data_layout = DataLayout::new(cx, shader.module.data_layout())?;
        let precision = shader.low_precision();
        let mut reader = LayoutReader::new(cx, &shader.annotations, data_layout, precision);
        let mut buffers = Vec::new();
        for resource in shader.resources.iter().filter(|it| has_rows(it.info().kind())) {
            buffers.push((resource, reader.of(resource)?));
        }

        let mut known = Self::default();
        for setting in &values.settings {
            let is_found = match setting {
                Setting::Member { path, values } => known
                    .set_member(&buffers, precision, path, values)
                    .map_err(|error| error.within(format_args!("member `{}`", Escaped(path))))?,
                Setting::Bytes { buffer, offset, bytes } => {
                    known.set_bytes(&buffers, buffer, *offset, bytes)?
                }
            };
            let is_stripped = buffers.iter().any(|(_, layout)| layout.is_none());
            match setting {
                _ if is_found => {}
                // It may be there, so ignoring it could leave the shader unspecialized in silence.
                Setting::Member { path, .. } if is_stripped => {
                    return Err(invalid!(
                        "member `{}` cannot be found, as a constant buffer has no reflection: give its offset",
                        Escaped(path)
                    ));
                }
                _ if values.ignores_missing => {}
                Setting::Member { path, .. } => {
                    return Err(invalid!("no constant buffer has a member `{}`", Escaped(path)));
                }
                Setting::Bytes { buffer: Buffer::Named(name), .. } => {
                    return Err(invalid!("no constant buffer is named `{}`", Escaped(name)));
                }
                Setting::Bytes { buffer: Buffer::At(binding), .. } => {
                    let [space, register, _] = binding.to_raw();
                    return Err(invalid!("no constant buffer is at b{register}, space{space}"));
                }
            }
        }
        Ok(known)
    }

    fn contents(&mut self, resource: &Resource, element: u32) -> &mut Contents {
        self.0.entry(id_of(resource)).or_default().entry(element).or_default()
    }

    /// Returns whether there is such a member.
    fn set_member(
        &mut self,
        buffers: &[(&Resource, Option<Layout>)],
        precision: LowPrecision,
        path: &str,
        values: &[Number],
    ) -> Result<bool> {
        let steps = parse_path(path)
            .ok_or_else(|| invalid!("expected a name such as `tint` or `lights[2].color`"))?;
        let mut found = buffers.iter().filter_map(|(resource, layout)| {
            let (element, selection) = find_in(resource, layout.as_ref()?, &steps)?;
            Some((*resource, element, selection))
        });
        let Some((resource, element, selection)) = found.next() else { return Ok(false) };
        if let Some((other, ..)) = found.next() {
            return Err(invalid!(
                "both {resource} and {other} have it: put its buffer's name first"
            ));
        }
        let count = selection.len();
        if count != values.len() as u64 {
            let plural = if count == 1 { "" } else { "s" };
            return Err(invalid!("it takes {count} value{plural}, not {}", values.len()));
        }

        let mut scalars = Vec::new();
        selection.list_scalars(precision, &mut scalars);
        for (scalar, value) in scalars.iter().zip(values) {
            let (first, width) = (scalar.bits.start, scalar.bits.len() as u32);
            let bits =
                value.to_bits(scalar.component, width).filter(|_| scalar.bits.end <= u64::BITS);
            let ty = hlsl_name(scalar.component, precision != LowPrecision::Native);
            let bits =
                bits.ok_or_else(|| invalid!("its {width}-bit `{ty}` cannot hold {value}"))?;
            let mask = u64::MAX >> (u64::BITS - width);
            let bits = Bits { value: bits << first, mask: mask << first };
            self.contents(resource, element).write(scalar.offset, bits)?;
        }
        Ok(true)
    }

    /// Returns whether there is such a buffer.
    fn set_bytes(
        &mut self,
        buffers: &[(&Resource, Option<Layout>)],
        buffer: &Buffer,
        offset: u32,
        bytes: &[u8],
    ) -> Result<bool> {
        let element = |resource: &Resource| match buffer {
            Buffer::Named(name) => match split_buffer_name(resource, &parse_path(name)?)? {
                (element, []) => Some(element),
                _ => None,
            },
            Buffer::At(at) => {
                let own = resource.binding();
                let is_here = resource.info().is_cbuffer() && own.overlaps(at.array(1));
                is_here.then(|| at.register()?.checked_sub(own.register()?))?
            }
        };
        let found = buffers.iter().find_map(|&(resource, _)| Some((resource, element(resource)?)));
        let Some((resource, element)) = found else { return Ok(false) };
        // A `tbuffer`'s record has no size.
        let size = resource.info().size().filter(|_| resource.info().is_cbuffer());
        let size =
            u64::from(size.unwrap_or(u32::MAX - ROW_BYTES)).next_multiple_of(ROW_BYTES.into());
        let end = u64::from(offset) + bytes.len() as u64;
        if end > size {
            return Err(invalid!("{resource} has {size} bytes, and a value ends at {end}"));
        }
        let contents = self.contents(resource, element);
        for (offset, &byte) in (offset..=u32::MAX).zip(bytes) {
            let bits = Bits { value: byte.into(), mask: 0xff };
            contents.write(offset, bits).map_err(|error| error.within(resource))?;
        }
        Ok(true)
    }

    /// Drops the bytes of the members that reflection shows the code not to read.
    pub(super) fn forget_unused(&mut self, cx: &Context, shader: &Shader) -> Result<()> {
        for (resource, layout) in shader.layouts(cx)? {
            let buffers = self.0.get_mut(&id_of(resource));
            for Contents(bytes) in buffers.into_iter().flat_map(BTreeMap::values_mut) {
                for member in layout.members().iter().filter(|member| !member.is_used()) {
                    let end = member.offset().saturating_add(member.layout().size());
                    bytes.extract_if(member.offset()..end, |_, _| true).for_each(drop);
                }
            }
        }
        Ok(())
    }
}

/// If `steps` start with a buffer of this resource: its position in the array, and the other steps.
fn split_buffer_name<'s, 'a>(
    resource: &Resource,
    steps: &'s [Step<'a>],
) -> Option<(u32, &'s [Step<'a>])> {
    let count = resource.binding().count();
    match steps {
        [Step::Member(name), ..] if name.as_bytes() != resource.name() => None,
        [_, Step::Index(index), rest @ ..] if count.is_none_or(|count| *index < count) => {
            Some((*index, rest))
        }
        [_, rest @ ..] if count == Some(1) => Some((0, rest)),
        _ => None,
    }
}

fn find_in<'a>(
    resource: &Resource,
    layout: &'a Layout,
    steps: &[Step<'_>],
) -> Option<(u32, Selection<'a>)> {
    let bare = Some((0, steps)).filter(|_| resource.binding().count() == Some(1));
    let mut starts = bare.into_iter().chain(split_buffer_name(resource, steps));
    starts.find_map(|(element, steps)| Some((element, Selection::find(layout, steps)?)))
}

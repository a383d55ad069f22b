//! Moving a root signature's registers along with the shader's.

use dxil_core::{ResourceClass, limits};
use dxil_interface::{Error, ErrorKind, Result};
use dxil_ir::{Context, Remap, record};
use dxil_rootsig::{DescriptorRange, RootElement, RootSignature};
use dxil_shader::Shader;

use super::rules::{Moves, Register};

/// The `RTS0` part with its registers moved. Parameters and descriptors keep their places.
pub(super) fn moved(part: &[u8], moves: &Moves) -> Result<Vec<u8>> {
    let old = RootSignature::from_rts0(part)?;
    let mut new = old.clone();
    let mut room = limits::MAX_ROOT_SIGNATURE_NODES;
    for element in new.elements_mut() {
        let (class, space, number) = match element {
            RootElement::Constants(it) => (ResourceClass::CBUFFER, &mut it.space, &mut it.register),
            RootElement::Descriptor(it) => (it.class, &mut it.space, &mut it.register),
            RootElement::StaticSampler(it) => {
                (ResourceClass::SAMPLER, &mut it.space, &mut it.register)
            }
            RootElement::Table(table) => {
                let pieces = table.ranges.iter().map(|&range| split(range, moves, &mut room));
                table.ranges = pieces.collect::<Result<Vec<_>>>()?.concat();
                continue;
            }
            _ => continue,
        };
        let (to, _) = moves.of_register(Register { class, space: *space, number: *number })?;
        (*space, *number) = (to.space, to.number);
    }
    Ok(if new == old { part.to_vec() } else { new.to_rts0()? })
}

/// Moves the root signatures that a module's own metadata holds, and returns whether any changed.
pub(super) fn move_in_module(cx: &Context, shader: &mut Shader, moves: &Moves) -> Result<bool> {
    let mut remap = None;
    let of_entries = shader.entries().iter().filter_map(|entry| entry.root_signature.as_ref());
    for signature in of_entries.chain(&shader.root_signature) {
        let old = signature.to_rts0()?;
        let new = moved(&old, moves)
            .map_err(|error| error.within("the root signature of an entry point"))?;
        if new != old {
            let [old, new] = [old, new].map(|part| record::array(cx, cx.i8(), &part));
            remap.get_or_insert_with(Remap::new).metadata(old, new);
        }
    }
    Ok(remap.map(|remap| remap.apply(cx, &mut shader.module)).transpose()?.is_some())
}

/// Splits a range where its registers stop being contiguous. Each piece follows the one before in the table.
fn split(range: DescriptorRange, moves: &Moves, room: &mut usize) -> Result<Vec<DescriptorRange>> {
    let DescriptorRange { class, space, register: mut number, count, .. } = range;
    let end = if range.is_unbounded() {
        u32::MAX
    } else {
        number.saturating_add(count.saturating_sub(1))
    };
    let mut pieces: Vec<DescriptorRange> = Vec::new();
    loop {
        *room = room
            .checked_sub(1)
            .ok_or_else(|| Error::new(ErrorKind::Limit, "it splits into too many ranges".into()))?;
        let (to, last) = moves.of_register(Register { class, space, number })?;
        let is_last = last >= end;
        let count = match is_last {
            true if range.is_unbounded() => DescriptorRange::UNBOUNDED,
            _ => last.min(end) - number + 1,
        };
        match pieces.last_mut() {
            Some(it)
                if it.space == to.space && it.register.checked_add(it.count) == Some(to.number) =>
            {
                it.count = it.count.saturating_add(count);
            }
            earlier => {
                let offset = if earlier.is_some() { DescriptorRange::APPEND } else { range.offset };
                let mut piece = range.with_space(to.space).with_count(count).with_offset(offset);
                piece.register = to.number;
                pieces.push(piece);
            }
        }
        if is_last {
            return Ok(pieces);
        }
        number = last + 1;
    }
}

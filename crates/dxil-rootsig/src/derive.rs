//! Making a root signature that suits a set of shaders.

use dxil_core::{ResourceClass, ShaderKind};

use crate::slot::Registers;
use crate::validate::MAX_COST;
use crate::{
    DescriptorRange, DescriptorTable, Error, Result, RootFlags, RootSignature, ShaderBindings,
    Visibility,
};

impl RootSignature {
    /// A version 1.1 signature that binds every resource of `shaders`.
    ///
    /// Each stage gets a table of views and a table of samplers, so two stages may keep different
    /// resources in one register. If a shader has no visibility of its own, as a compute shader has
    /// not, all share their tables. An unbounded array gets a table to itself while 64 DWORDs
    /// suffice; otherwise all those of a table start at the same slot, after its bounded ranges.
    /// The root flags allow an input layout for a vertex shader, and the heaps that are indexed.
    ///
    /// # Errors
    ///
    /// If no signature can bind a resource, because it is in a reserved space.
    pub fn derive<'a>(shaders: impl IntoIterator<Item = &'a ShaderBindings>) -> Result<Self> {
        let mut flags = RootFlags::empty();
        let mut needs = Vec::new();
        for shader in shaders {
            flags |= shader.heap_flags();
            if shader.stage == ShaderKind::VERTEX {
                flags |= RootFlags::ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT;
            }
            let visibility = Visibility::of(shader.stage);
            needs.extend(shader.bindings.iter().map(|binding| (visibility, binding.registers)));
        }
        merge(&mut needs);

        let mut tables = lay_out(&needs, false);
        if tables.len() as u64 > MAX_COST {
            tables = lay_out(&needs, true);
        }
        let mut signature = Self::default();
        if !flags.is_empty() {
            signature.push(flags);
        }
        signature.elements.extend(tables.into_iter().map(Into::into));
        Error::unless_clean(signature.validate())?;
        Ok(signature)
    }
}

type Need = (Visibility, Registers);

/// Sorts the register ranges, and merges those that overlap or are adjacent.
fn merge(needs: &mut Vec<Need>) {
    if needs.iter().any(|need| need.0 == Visibility::ALL) {
        for need in needs.iter_mut() {
            need.0 = Visibility::ALL;
        }
    }
    dxil_core::sort_by(needs, Ord::cmp);
    needs.dedup_by(|next, kept| {
        let touches = next.0 == kept.0
            && next.1.same_space(kept.1)
            && next.1.first <= kept.1.last.saturating_add(1);
        if touches {
            kept.1.last = kept.1.last.max(next.1.last);
        }
        touches
    });
}

fn lay_out(needs: &[Need], alias_unbounded: bool) -> Vec<DescriptorTable> {
    let heap = |need: &Need| (need.0, need.1.class == ResourceClass::SAMPLER);
    let mut tables = Vec::new();
    for group in needs.chunk_by(|a, b| heap(a) == heap(b)) {
        let mut finish = |ranges: Vec<DescriptorRange>| {
            if !ranges.is_empty() {
                tables.push(DescriptorTable::new(ranges).with_visibility(group[0].0));
            }
        };
        let (unbounded, bounded): (Vec<_>, Vec<_>) =
            group.iter().map(|need| range_of(need.1)).partition(DescriptorRange::is_unbounded);
        let (mut ranges, mut end) = (Vec::new(), 0u32);
        for range in bounded {
            // The end must stay a possible offset, and `APPEND` is not one.
            if end.saturating_add(range.count) == DescriptorRange::APPEND {
                finish(std::mem::take(&mut ranges));
                end = 0;
            }
            end += range.count;
            ranges.push(range);
        }
        if alias_unbounded {
            ranges.extend(unbounded.iter().map(|range| range.with_offset(end)));
            finish(ranges);
        } else {
            finish(ranges);
            for range in unbounded {
                finish(vec![range]);
            }
        }
    }
    tables
}

fn range_of(Registers { class, space, first, last }: Registers) -> DescriptorRange {
    let range = DescriptorRange::new(class, first).with_space(space);
    if last == u32::MAX { range.unbounded() } else { range.with_count(last - first + 1) }
}

//! Reading `PSV0`.

use dxil_core::{Budget, ShaderKind};

use super::layout::{ELEMENT_SIZE, ElementLinks, INFO_SIZES, InfoLinks};
use super::{PipelineState, PsvElement, PsvResource, PsvVersion};
use crate::bindings::Records;
use crate::bytes::Reader;
use crate::error::Result;
use crate::fields::Fields;

impl PipelineState {
    /// Reads the part. `kind` is the program's stage, used only if the layout is [`PsvVersion::V0`], which
    /// does not state it. Fields that a later layout adds are skipped.
    ///
    /// # Errors
    ///
    /// If the part is cut short, or an offset leads outside its table.
    pub fn parse(data: &[u8], kind: ShaderKind) -> Result<Self> {
        let mut part = Reader::new(data, "the part");
        let info_size = part.record_size(INFO_SIZES[0])?;
        let version = PsvVersion(INFO_SIZES.partition_point(|&size| size <= info_size) as u32 - 1);
        let info = part.take(info_size, "the runtime info")?.rest();
        let mut state = Self { version, kind, ..Self::default() };
        let mut links = InfoLinks::default();
        state.layout(&mut Fields::reading(&info[..INFO_SIZES[version.0 as usize]]), &mut links);

        let (table, size) = resource_table(&mut part)?;
        for record in table.rest().chunks(size) {
            let mut resource = PsvResource::default();
            resource.layout(&mut Fields::reading(record));
            state.resources.push(resource);
        }
        if version >= PsvVersion::V1 {
            state.read_signatures(&mut part, &links, &mut Budget::for_part(data.len()))?;
            for (words, len) in state.dependency_layout() {
                *words = part.words(len, "a dependency table")?;
            }
        }
        Ok(state)
    }

    fn read_signatures(
        &mut self,
        part: &mut Reader<'_>,
        links: &InfoLinks,
        budget: &mut Budget,
    ) -> Result<()> {
        let strings = part.counted(1, "the string table")?;
        let indices = part.counted(4, "the semantic index table")?;
        // A table with no names in it may be left out altogether.
        let mut string = |offset| match (offset, strings.rest()) {
            (0, []) => Ok(String::new()),
            _ => strings.string_at(offset, budget).map(str::to_owned),
        };
        if self.version >= PsvVersion::V3 {
            self.entry_name = string(links.entry_name)?;
        }
        if links.element_counts == [0; 3] {
            return Ok(());
        }
        let size = part.record_size(ELEMENT_SIZE)?;
        let signatures = [&mut self.inputs, &mut self.outputs, &mut self.patch_or_primitive];
        for (signature, count) in signatures.into_iter().zip(links.element_counts) {
            for _ in 0..count {
                let (mut element, mut links) = (PsvElement::default(), ElementLinks::default());
                element.layout(
                    &mut Fields::reading(part.take(size, "a signature element")?.rest()),
                    &mut links,
                );
                element.name = string(links.name)?;
                let mut first = indices.ahead((links.indices as usize).saturating_mul(4))?;
                element.indices = first.words(links.rows as usize, "an element's indices")?;
                signature.push(element);
            }
        }
        Ok(())
    }
}

/// The records that follow the runtime info, and the size of each, which an empty table does not state.
fn resource_table<'a>(part: &mut Reader<'a>) -> Result<(Reader<'a>, usize)> {
    let (count, least) = (part.size()?, PsvVersion::V0.resource_size());
    let size = if count > 0 { part.record_size(least)? } else { least };
    Ok((part.take(count.saturating_mul(size), "the resource table")?, size))
}

pub(crate) fn resource_records(data: &[u8]) -> Result<Records> {
    let mut part = Reader::new(data, "the part");
    part.counted(1, "the runtime info")?;
    let (table, size) = resource_table(&mut part)?;
    Ok(Records { offset: table.offset(), size, count: table.rest().len() / size })
}

//! Strict reading of `PSV0`, for the validator: no byte or bit may be left unexplained.

use dxil_core::ShaderKind;

use super::layout::{ELEMENT_SIZE, ElementLinks, INFO_SIZES, InfoLinks};
use super::{PipelineState, PsvVersion};
use crate::bytes::Reader;
use crate::error::Result;
use crate::fields::Fields;

/// How many items of a part's tables nothing refers to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unused {
    /// Strings, apart from an empty one at the start and the padding.
    pub strings: usize,
    /// Semantic indices.
    pub indices: usize,
}

impl PipelineState {
    /// Like [`parse`](Self::parse), but nothing is skipped.
    ///
    /// # Errors
    ///
    /// As for that, or if the part has bytes left over, a record of another size than its version's, a bit
    /// set where there is no field, or a string table that is not padded with zeros to four bytes.
    pub fn parse_exact(data: &[u8], kind: ShaderKind) -> Result<(Self, Unused)> {
        let mut state = Self::parse(data, kind)?;
        let mut part = Reader::new(data, "the part");
        let size = INFO_SIZES[state.version.0 as usize];
        expect_size(&mut part, size)?;
        let mut links = InfoLinks::default();
        expect_record(&mut part, size, |fields| state.layout(fields, &mut links))?;

        part.size()?;
        let size = state.version.resource_size();
        if !state.resources.is_empty() {
            expect_size(&mut part, size)?;
        }
        for resource in &mut state.resources {
            expect_record(&mut part, size, |fields| resource.layout(fields))?;
        }

        let mut unused = Unused::default();
        if state.version >= PsvVersion::V1 {
            unused = state.check_signatures(&mut part, &links)?;
            let words: usize = state.dependency_layout().iter().map(|&(_, len)| len).sum();
            part.take(words * size_of::<u32>(), "the dependency tables")?;
        }
        part.expect_end().map(|()| (state, unused))
    }

    fn check_signatures(&mut self, part: &mut Reader<'_>, links: &InfoLinks) -> Result<Unused> {
        let table = part.counted(1, "the string table")?;
        let strings = table.rest();
        let has_names = self.version >= PsvVersion::V3 || links.element_counts != [0; 3];
        if !strings.len().is_multiple_of(4) || strings.last().map_or(has_names, |&last| last != 0) {
            return Err(table.malformed("the string table is not padded with zeros"));
        }
        let indices = part.counted(4, "the semantic index table")?.rest().len() / 4;

        // `parse` has followed each link, so none leads out of its table.
        let (mut is_named, mut is_listed) = (vec![false; strings.len()], vec![false; indices]);
        if self.version >= PsvVersion::V3 {
            is_named[links.entry_name as usize] = true;
        }
        if links.element_counts != [0; 3] {
            expect_size(part, ELEMENT_SIZE)?;
        }
        for element in [&mut self.inputs, &mut self.outputs, &mut self.patch_or_primitive]
            .into_iter()
            .flatten()
        {
            let mut links = ElementLinks::default();
            expect_record(part, ELEMENT_SIZE, |fields| element.layout(fields, &mut links))?;
            is_named[links.name as usize] = true;
            is_listed[links.indices as usize..][..links.rows as usize].fill(true);
        }

        let padding = strings.iter().rev().take(3).take_while(|&&byte| byte == 0).count();
        let starts = (0..strings.len() - padding)
            .filter(|&at| if at == 0 { strings[0] != 0 } else { strings[at - 1] == 0 });
        Ok(Unused {
            strings: starts.filter(|&at| !is_named[at]).count(),
            indices: is_listed.iter().filter(|&&is_listed| !is_listed).count(),
        })
    }
}

fn expect_size(part: &mut Reader<'_>, wanted: usize) -> Result<()> {
    let (field, size) = (*part, part.size()?);
    if size != wanted {
        let message = format!("a record has {size} bytes, not {wanted}");
        return Err(field.malformed(message));
    }
    Ok(())
}

/// Reads a record, and fails unless writing it again gives the same bytes.
fn expect_record(
    part: &mut Reader<'_>,
    size: usize,
    mut layout: impl FnMut(&mut Fields),
) -> Result<()> {
    let record = part.take(size, "a record")?;
    layout(&mut Fields::reading(record.rest()));
    let mut again = Fields::writing("a field");
    layout(&mut again);
    if again.finish(size)? == record.rest() {
        Ok(())
    } else {
        Err(record.malformed("a record has reserved bits set"))
    }
}

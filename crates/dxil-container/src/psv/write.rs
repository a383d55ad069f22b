//! Writing `PSV0`.
//!
//! Follows `DxilPSVWriter` in DXC's `lib/DxilContainer/DxilContainerAssembler.cpp`.

use super::layout::{ELEMENT_SIZE, ElementLinks, INFO_SIZES, InfoLinks};
use super::{PipelineState, PsvElement, PsvVersion};
use crate::bytes::{Put, fit};
use crate::error::{Error, ErrorKind, Result};
use crate::fields::Fields;

/// The signature elements, and the tables that they point into.
struct Tables {
    strings: Vec<u8>,
    indices: Vec<u32>,
    elements: Vec<u8>,
}

impl Tables {
    /// Names are not deduplicated, but indices reuse any earlier run that matches.
    fn add_element(&mut self, element: &mut PsvElement) -> Result<()> {
        let rows: u8 = fit(element.indices.len(), "the number of rows in a signature element")?;
        let name =
            if element.name.is_empty() { 0 } else { self.strings.put_string(&element.name)? };
        let shared = match rows {
            0 => None,
            _ => self.indices.windows(rows.into()).position(|run| run == element.indices),
        };
        let indices = shared.unwrap_or(self.indices.len()) as u32;
        if shared.is_none() {
            self.indices.extend(&element.indices);
        }
        let mut fields = Fields::writing("a field of a signature element");
        element.layout(&mut fields, &mut ElementLinks { name, indices, rows: rows.into() });
        self.elements.extend(fields.finish(ELEMENT_SIZE)?);
        Ok(())
    }
}

impl PipelineState {
    /// Writes the part.
    ///
    /// # Errors
    ///
    /// If the version is unknown, a value does not fit its field, a name holds a NUL, or a dependency
    /// table is longer than the vector counts allow.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.clone().into_bytes()
    }

    /// Like [`to_bytes`](Self::to_bytes), without copying the model.
    ///
    /// # Errors
    ///
    /// As for `to_bytes`.
    pub fn into_bytes(mut self) -> Result<Vec<u8>> {
        let Some(&info_size) = INFO_SIZES.get(self.version.0 as usize) else {
            let message = format!("there is no `PSV0` version {}", self.version.0);
            return Err(Error::new(ErrorKind::Unsupported, message));
        };
        let count = self.inputs.len() + self.outputs.len() + self.patch_or_primitive.len();
        let mut tables = Tables {
            strings: Vec::with_capacity(64),
            indices: Vec::with_capacity(count),
            elements: Vec::with_capacity(count * ELEMENT_SIZE),
        };
        tables.strings.push(0);
        let mut links = InfoLinks::default();
        let signatures = [&mut self.inputs, &mut self.outputs, &mut self.patch_or_primitive];
        for (signature, count) in signatures.into_iter().zip(&mut links.element_counts) {
            *count = fit::<u8, _>(signature.len(), "the number of elements in a signature")?.into();
            for element in signature {
                tables.add_element(element)?;
            }
        }
        if self.version >= PsvVersion::V3 {
            links.entry_name = tables.strings.put_string(&self.entry_name)?;
        }

        let mut out = Vec::with_capacity(512);
        let mut info = Fields::writing("a property of the stage");
        self.layout(&mut info, &mut links);
        out.put_size(info_size)?;
        out.extend(info.finish(info_size)?);
        self.write_resources(&mut out)?;
        if self.version >= PsvVersion::V1 {
            tables.strings.align();
            out.put_size(tables.strings.len())?;
            out.extend(tables.strings);
            out.put_size(tables.indices.len())?;
            out.put_words(&tables.indices);
            if !tables.elements.is_empty() {
                out.put_size(ELEMENT_SIZE)?;
                out.extend(tables.elements);
            }
            self.write_dependencies(&mut out)?;
        }
        Ok(out)
    }

    fn write_resources(&mut self, out: &mut Vec<u8>) -> Result<()> {
        let size = self.version.resource_size();
        out.put_size(self.resources.len())?;
        if !self.resources.is_empty() {
            out.put_size(size)?;
        }
        for resource in &mut self.resources {
            let mut fields = Fields::writing("a field of a resource");
            resource.layout(&mut fields);
            out.extend(fields.finish(size)?);
        }
        Ok(())
    }

    fn write_dependencies(&mut self, out: &mut Vec<u8>) -> Result<()> {
        for (words, len) in self.dependency_layout() {
            if words.len() > len {
                let message = format!(
                    "a dependency table has {} words, but its signatures allow {len}",
                    words.len()
                );
                return Err(Error::new(ErrorKind::Unrepresentable, message));
            }
            words.resize(len, 0);
            out.put_words(words);
        }
        Ok(())
    }
}

//! Writing `RDAT`. As in DXC, equal strings, arrays, bytes and inner records are stored once.

use std::mem;

use hashbrown::HashMap;

use super::codec::{ATTRIBUTE_KIND, Attribute, Codec, Empty, FORMAT, NULL, Table};
use super::{Resource, RuntimeData, Subobject, Version};
use crate::bytes::{Put, fit};
use crate::error::{Error, ErrorKind, Result};
use crate::fields::{Fields, Slot};

impl RuntimeData {
    /// Writes the part.
    ///
    /// # Errors
    ///
    /// If the version is unknown, a value does not fit its field, a name holds a NUL, or a function
    /// uses a resource that is not there.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        if self.version.name().is_none() {
            let message = format!("there is no `RDAT` version {}", self.version.raw());
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let mut encoder = Encoder {
            version: self.version,
            tables: vec![Contents::default(); Table::ALL.len()],
            fields: blank_record(),
        };
        encoder.add_string("")?;
        encoder.all(Table::Resources, &self.resources, Resource::layout)?;
        for name in &self.imports {
            encoder.add_string(name)?;
        }
        encoder.all(Table::Functions, &self.functions, |function, c| {
            function.layout(c, self.resources.len())
        })?;
        if self.version >= Version::V1 {
            encoder.all(Table::Subobjects, &self.subobjects, Subobject::layout)?;
        }
        encoder.finish()
    }
}

fn blank_record() -> Fields {
    Fields::writing("a field of the runtime data")
}

#[derive(Clone, Default)]
struct Contents {
    bytes: Vec<u8>,
    offsets: HashMap<Vec<u8>, u32>,
}

struct Encoder {
    version: Version,
    /// In the order of [`Table::ALL`].
    tables: Vec<Contents>,
    /// The current record.
    fields: Fields,
}

impl Encoder {
    /// Adds `item` unless the table has it, and returns its offset in bytes.
    fn add(&mut self, table: Table, item: Vec<u8>) -> Result<u32> {
        let Contents { bytes, offsets } = &mut self.tables[table as usize];
        let end = fit(bytes.len(), "the size of a table")?;
        Ok(*offsets.entry(item).or_insert_with_key(|item| {
            bytes.extend(item);
            end
        }))
    }

    fn add_string(&mut self, string: &str) -> Result<u32> {
        let mut item = Vec::with_capacity(string.len() + 1);
        item.put_string(string)?;
        self.add(Table::Strings, item)
    }

    /// Adds a record unless the table has it, and returns its index.
    fn add_record(
        &mut self,
        table: Table,
        layout: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<u32> {
        let record = self.encode(table, layout)?;
        let size = record.len() as u32;
        Ok(self.add(table, record)? / size)
    }

    /// Runs `layout` with a blank record of `table` as the current one.
    fn encode(
        &mut self,
        table: Table,
        layout: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Vec<u8>> {
        let size = table.record_size(self.version).expect("pools hold no records");
        let outer = mem::replace(&mut self.fields, blank_record());
        layout(self)?;
        Ok(mem::replace(&mut self.fields, outer).finish(size)?.to_vec())
    }

    /// Fills a table that the model lists in full, so equal records stay apart.
    fn all<T: Clone>(
        &mut self,
        table: Table,
        models: &[T],
        layout: impl Fn(&mut T, &mut Self) -> Result<()>,
    ) -> Result<()> {
        for model in models {
            let record = self.encode(table, |c| layout(&mut model.clone(), c))?;
            self.tables[table as usize].bytes.extend(record);
        }
        Ok(())
    }

    fn array(&mut self, slot: Slot, empty: Empty, words: &[u32]) -> Result<()> {
        let mut index = NULL;
        if !words.is_empty() || empty == Empty::Stored {
            let mut item = Vec::with_capacity(4 + size_of_val(words));
            item.put_size(words.len())?;
            item.put_words(words);
            index = self.add(Table::Arrays, item)? / 4;
        }
        self.exchange(slot, index);
        Ok(())
    }

    fn finish(self) -> Result<Vec<u8>> {
        let mut used: Vec<_> = Table::ALL.iter().zip(self.tables).collect();
        used.retain(|(_, contents)| !contents.bytes.is_empty());
        let (mut out, mut body) = (Vec::new(), Vec::new());
        out.put_words(&[FORMAT, used.len() as u32]);
        let body_start = out.len() + 4 * used.len();
        for (table, Contents { bytes, .. }) in used {
            let mut contents = Vec::new();
            if let Some(size) = table.record_size(self.version) {
                contents.put_size(bytes.len() / size)?;
                contents.put_size(size)?;
            }
            contents.extend(bytes);
            contents.align();
            out.put_size(body_start + body.len())?;
            body.put_words(&[table.id(self.version)]);
            body.put_size(contents.len())?;
            body.extend(contents);
        }
        out.extend(body);
        Ok(out)
    }
}

impl Codec for Encoder {
    fn version(&self) -> Version {
        self.version
    }

    fn fields(&mut self) -> &mut Fields {
        &mut self.fields
    }

    fn invalid(&self, _: Slot, message: String) -> Error {
        Error::new(ErrorKind::Unrepresentable, message)
    }

    fn string(&mut self, slot: Slot, string: &mut String) -> Result<()> {
        let offset = self.add_string(string)?;
        self.exchange(slot, offset);
        Ok(())
    }

    fn strings(&mut self, slot: Slot, empty: Empty, strings: &mut Vec<String>) -> Result<()> {
        let offsets: Vec<_> =
            strings.iter().map(|string| self.add_string(string)).collect::<Result<_>>()?;
        self.array(slot, empty, &offsets)
    }

    fn words(&mut self, slot: Slot, empty: Empty, words: &mut Vec<u32>) -> Result<()> {
        self.array(slot, empty, words)
    }

    fn bytes(&mut self, offset: Slot, size: Slot, bytes: &mut Vec<u8>) -> Result<()> {
        let start = self.add(Table::Bytes, bytes.clone())?;
        self.exchange(offset, start);
        self.exchange::<u32>(size, fit(bytes.len(), "the size of a root signature")?);
        Ok(())
    }

    fn record<T: Default>(
        &mut self,
        slot: Slot,
        table: Table,
        record: &mut Option<T>,
        layout: impl FnOnce(&mut T, &mut Self) -> Result<()>,
    ) -> Result<()> {
        let index = match record {
            Some(record) => self.add_record(table, |c| layout(record, c))?,
            None => NULL,
        };
        self.exchange(slot, index);
        Ok(())
    }

    fn records<T: Default>(
        &mut self,
        slot: Slot,
        table: Table,
        records: &mut Vec<T>,
        layout: impl Fn(&mut T, &mut Self) -> Result<()>,
    ) -> Result<()> {
        let indices: Vec<_> = records
            .iter_mut()
            .map(|record| self.add_record(table, |c| layout(record, c)))
            .collect::<Result<_>>()?;
        self.array(slot, Empty::Stored, &indices)
    }

    fn attributes(
        &mut self,
        slot: Slot,
        table: Table,
        attributes: &mut [(u32, Attribute<'_>)],
    ) -> Result<()> {
        let mut indices = Vec::new();
        for (kind, attribute) in attributes.iter_mut().filter(|(_, value)| value.is_present()) {
            indices.push(self.add_record(table, |c| {
                c.field(ATTRIBUTE_KIND, kind);
                attribute.layout(c)
            })?);
        }
        self.array(slot, Empty::Stored, &indices)
    }
}

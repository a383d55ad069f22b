//! Writing `RDAT`. Equal strings, arrays, bytes and nested records are stored once.
//!
//! Follows `DxilRDATWriter` in DXC's `lib/DxilContainer/DxilContainerAssembler.cpp`.

use std::mem;

use hashbrown::HashMap;

use super::codec::{ATTRIBUTE_KIND, Attributes, Codec, Empty, FORMAT, NULL, Record, Table};
use super::{RdatResource, RdatVersion, RuntimeData, Subobject};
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
        encoder.all(Table::Resources, &self.resources, RdatResource::layout)?;
        for name in &self.imports {
            encoder.add_string(name)?;
        }
        encoder.all(Table::Functions, &self.functions, |function, c| {
            function.layout(c, self.resources.len())
        })?;
        if self.version >= RdatVersion::V1 {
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
    /// The offset of each distinct item.
    offsets: HashMap<Vec<u8>, u32>,
}

struct Encoder {
    version: RdatVersion,
    /// In the order of [`Table::ALL`].
    tables: Vec<Contents>,

    /// The current record.
    fields: Fields,
}

impl Encoder {
    /// Adds the item that `write` appends unless the table has it, and returns its offset in bytes.
    fn add(&mut self, table: Table, write: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<u32> {
        let bytes = &mut self.tables[table as usize].bytes;
        let start = bytes.len();
        write(bytes)?;
        self.deduplicate(table, start)
    }

    /// Deduplicates the item just appended at `start`, and returns the offset of the copy that is kept.
    fn deduplicate(&mut self, table: Table, start: usize) -> Result<u32> {
        let Contents { bytes, offsets } = &mut self.tables[table as usize];
        fit::<u32, _>(bytes.len(), "the size of a table")?;
        let first = *offsets.entry_ref(&bytes[start..]).or_insert(start as u32);
        if first as usize != start {
            bytes.truncate(start);
        }
        Ok(first)
    }

    fn add_string(&mut self, string: &str) -> Result<u32> {
        self.add(Table::Strings, |bytes| bytes.put_string(string).map(drop))
    }

    /// Adds a record unless the table has it, and returns its index.
    fn add_record(
        &mut self,
        table: Table,
        layout: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<u32> {
        let size = self.append_record(table, layout)?;
        let start = self.tables[table as usize].bytes.len() - size;
        Ok(self.deduplicate(table, start)? / size as u32)
    }

    /// Runs `layout` with a blank record of `table` as the current one, appends that, and returns its size.
    fn append_record(
        &mut self,
        table: Table,
        layout: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<usize> {
        let size = table.record_size(self.version).expect("pools hold no records");
        let outer = mem::replace(&mut self.fields, blank_record());
        layout(self)?;
        let record = mem::replace(&mut self.fields, outer);
        self.tables[table as usize].bytes.extend(record.finish(size)?);
        Ok(size)
    }

    /// Fills a table that the model lists in full, so equal records stay apart.
    fn all<T: Clone>(
        &mut self,
        table: Table,
        models: &[T],
        layout: impl Fn(&mut T, &mut Self) -> Result<()>,
    ) -> Result<()> {
        for model in models {
            self.append_record(table, |c| layout(&mut model.clone(), c))?;
        }
        Ok(())
    }

    fn array(&mut self, slot: Slot, empty: Empty, words: &[u32]) -> Result<()> {
        let mut index = NULL;
        if !words.is_empty() || empty == Empty::Stored {
            let write =
                |bytes: &mut Vec<u8>| bytes.put_size(words.len()).map(|()| bytes.put_words(words));
            index = self.add(Table::Arrays, write)? / 4;
        }
        self.exchange(slot, index);
        Ok(())
    }

    fn finish(self) -> Result<Vec<u8>> {
        let mut used: Vec<_> = Table::ALL.iter().zip(self.tables).collect();
        used.retain(|(_, contents)| !contents.bytes.is_empty());
        let room = used.iter().map(|(_, contents)| contents.bytes.len() + 24).sum::<usize>();
        let mut out = Vec::with_capacity(room + 8);
        out.put_words(&[FORMAT, used.len() as u32]);
        // A table's size counts the two words that describe its records, and its padding.
        let table_size = |table: &Table, contents: &Contents| {
            let described = if table.record_size(self.version).is_some() { 8 } else { 0 };
            described + contents.bytes.len().next_multiple_of(4)
        };
        let mut start = out.len() + 4 * used.len();
        for (table, contents) in &used {
            out.put_size(start)?;
            start += 8 + table_size(table, contents);
        }
        for (table, contents) in used {
            out.put_words(&[table.id(self.version)]);
            out.put_size(table_size(table, &contents))?;
            if let Some(size) = table.record_size(self.version) {
                out.put_size(contents.bytes.len() / size)?;
                out.put_size(size)?;
            }
            out.extend(contents.bytes);
            out.align();
        }
        Ok(out)
    }
}

impl Codec for Encoder {
    fn version(&self) -> RdatVersion {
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
        let start = self.add(Table::Bytes, |table| {
            table.extend_from_slice(bytes);
            Ok(())
        })?;
        self.exchange(offset, start);
        self.exchange::<u32>(size, fit(bytes.len(), "the size of a root signature")?);
        Ok(())
    }

    fn record(&mut self, slot: Slot, table: Table, model: &mut Option<impl Record>) -> Result<()> {
        let index = match model {
            Some(model) => self.add_record(table, |c| model.layout(c, table))?,
            None => NULL,
        };
        self.exchange(slot, index);
        Ok(())
    }

    fn records(&mut self, slot: Slot, table: Table, models: &mut Vec<impl Record>) -> Result<()> {
        let indices = models.iter_mut().map(|it| self.add_record(table, |c| it.layout(c, table)));
        let indices = indices.collect::<Result<Vec<_>>>()?;
        self.array(slot, Empty::Stored, &indices)
    }

    fn attributes(&mut self, slot: Slot, table: Table, list: &mut Attributes<'_>) -> Result<()> {
        let mut indices = Vec::new();
        for (kind, attribute) in list.iter_mut().filter(|(_, value)| value.is_present()) {
            indices.push(self.add_record(table, |c| {
                c.field(ATTRIBUTE_KIND, kind);
                attribute.layout(c)
            })?);
        }
        self.array(slot, Empty::Stored, &indices)
    }
}

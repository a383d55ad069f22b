//! Reading `RDAT`.

use std::mem;

use dxil_core::{Budget, ShaderKind, StateObjectFlags};
use hashbrown::{HashMap, HashSet};

use super::codec::{ATTRIBUTE_KIND, Attributes, Codec, Empty, FORMAT, NULL, Record, Table};
use super::layout::{FUNCTION_DETAILS, FUNCTION_KIND};
use super::{Function, RdatResource, RdatVersion, RuntimeData, Subobject, SubobjectData};
use crate::bindings::Records;
use crate::bytes::Reader;
use crate::error::{Error, ErrorKind, Result};
use crate::fields::{Fields, Slot};

impl RuntimeData {
    /// Reads the part. Tables, fields and node attributes that a later layout adds are skipped.
    ///
    /// # Errors
    ///
    /// If the part is cut short, a reference leads outside its table, a subobject is of an unknown
    /// kind, or shared references expand it past [`dxil_core::limits::MAX_PART_EXPANSION`].
    pub fn parse(data: &[u8]) -> Result<Self> {
        let mut decoder = Decoder::new(data)?;
        let resources =
            decoder.all(Table::Resources, RdatResource::default(), RdatResource::layout)?;
        let blank = Function::new("", ShaderKind::LIBRARY);
        let functions = decoder
            .all(Table::Functions, blank, |function, c| function.layout(c, resources.len()))?;
        let subobjects = decoder.subobjects()?;
        let imports = imports(&functions, decoder.pool(Table::Strings).rest());
        Ok(Self { version: decoder.version, resources, imports, functions, subobjects })
    }

    pub(crate) fn parse_subobjects(data: &[u8]) -> Result<Vec<Subobject>> {
        Decoder::new(data)?.subobjects()
    }
}

pub(crate) fn resource_records(data: &[u8]) -> Result<Records> {
    let rows = Decoder::new(data)?.tables[Table::Resources as usize];
    Ok(Records { offset: rows.bytes.offset(), size: rows.size, count: rows.count() })
}

/// What the functions depend on, in the order of the string table.
fn imports(functions: &[Function], strings: &[u8]) -> Vec<String> {
    let used = functions.iter().flat_map(|function| &function.dependencies);
    let used: Vec<_> = used.map(String::as_str).collect();
    let mut wanted: HashSet<_> = used.iter().copied().collect();
    let stored = strings.split(|&byte| byte == 0).filter_map(|name| str::from_utf8(name).ok());
    // A name that is stored only as the suffix of another string goes last.
    stored.chain(used).filter(|name| wanted.remove(name)).map(str::to_owned).collect()
}

/// The contents of each table, by its number.
struct Directory<'a>(HashMap<u32, Reader<'a>>);

impl<'a> Directory<'a> {
    fn parse(part: Reader<'a>) -> Result<Self> {
        let mut header = part;
        let format = header.u32()?;
        if format != FORMAT {
            let message = format!("the runtime data has the unknown format {format:#x}");
            return Err(part.error(ErrorKind::Unsupported, message));
        }
        let mut offsets = header.counted(4, "the list of tables")?;
        let mut tables = HashMap::new();
        while !offsets.rest().is_empty() {
            let entry = offsets;
            let mut table =
                part.ahead(offsets.size()?).map_err(|error| error.at(entry.offset()))?;
            tables.insert(table.u32()?, table.counted(1, "a table")?);
        }
        Ok(Self(tables))
    }

    fn has(&self, table: Table, version: RdatVersion) -> bool {
        self.0.contains_key(&table.id(version))
    }

    /// A table that is left out has no records.
    fn rows(&self, table: Table, version: RdatVersion) -> Result<Rows<'a>> {
        let name = table.name();
        let Some(mut contents) = self.0.get(&table.id(version)).copied() else {
            return Ok(Rows { bytes: Reader::new(&[], name), size: 1 });
        };
        let (count, size) = match table.record_size(version) {
            Some(least) => (contents.size()?, contents.record_size(least)?),
            None => (contents.rest().len(), 1),
        };
        Ok(Rows { bytes: contents.take(count.saturating_mul(size), name)?, size })
    }

    /// The part has no version field, so this infers it from the function table.
    fn version(&self) -> Result<RdatVersion> {
        let functions = self.rows(Table::Functions, RdatVersion::V1)?;
        if functions.count() > 0
            && Some(functions.size) < Table::Functions.record_size(RdatVersion::V2)
        {
            return Ok(RdatVersion::V1);
        }
        let stages = functions.bytes.rest().chunks(functions.size).filter_map(|record| {
            let fields = Fields::reading(record);
            Table::of_stage(fields.get(FUNCTION_KIND))
                .filter(|_| fields.get::<u32>(FUNCTION_DETAILS) != NULL)
        });
        // The last table in use has the highest number, so only one numbering finds it.
        Ok(match stages.max() {
            None => RdatVersion::V2,
            Some(last) if self.has(last, RdatVersion::V4) => RdatVersion::V4,
            Some(_) => RdatVersion::V3,
        })
    }
}

/// The records of a table, or the bytes of a pool.
#[derive(Clone, Copy)]
struct Rows<'a> {
    bytes: Reader<'a>,
    size: usize,
}

impl Rows<'_> {
    fn count(&self) -> usize {
        self.bytes.rest().len() / self.size
    }
}

struct Decoder<'a> {
    version: RdatVersion,
    /// In the order of [`Table::ALL`].
    tables: Vec<Rows<'a>>,
    budget: Budget,
    /// The current record, and where it is.
    fields: Fields,
    place: Reader<'a>,
}

impl<'a> Decoder<'a> {
    fn new(data: &'a [u8]) -> Result<Self> {
        let place = Reader::new(data, "the part");
        let directory = Directory::parse(place)?;
        let version = directory.version()?;
        let tables = Table::ALL
            .iter()
            .take_while(|&&table| table < Table::Elements || version >= RdatVersion::V3)
            .map(|&table| directory.rows(table, version))
            .collect::<Result<_>>()?;
        let (budget, fields) = (Budget::for_part(data.len()), Fields::reading(&[]));
        Ok(Self { version, tables, budget, fields, place })
    }

    fn subobjects(&mut self) -> Result<Vec<Subobject>> {
        let blank = Subobject::new("", SubobjectData::StateObjectConfig(StateObjectFlags::empty()));
        self.all(Table::Subobjects, blank, Subobject::layout)
    }

    fn pool(&self, table: Table) -> Reader<'a> {
        self.tables[table as usize].bytes
    }

    /// Checks that `index`, which the current record's `slot` led to, is within `table`.
    fn follow(&self, slot: Slot, table: Table, index: usize) -> Result<usize> {
        if index < self.tables[table as usize].count() {
            Ok(index)
        } else {
            Err(self.invalid(slot, format!("a reference leads outside {}", table.name())))
        }
    }

    /// Runs `layout` with a record of `table` as the current one.
    fn enter<T>(
        &mut self,
        table: Table,
        index: usize,
        model: &mut T,
        layout: impl FnOnce(&mut T, &mut Self) -> Result<()>,
    ) -> Result<()> {
        let Rows { bytes, size } = self.tables[table as usize];
        let record = bytes.ahead(index * size)?.take(size, "a record")?;
        record.spend(&mut self.budget, size_of::<T>())?;
        let outer_fields = mem::replace(&mut self.fields, Fields::reading(record.rest()));
        let outer_place = mem::replace(&mut self.place, record);
        layout(model, self)?;
        (self.fields, self.place) = (outer_fields, outer_place);
        Ok(())
    }

    fn all<T: Clone>(
        &mut self,
        table: Table,
        blank: T,
        layout: impl Fn(&mut T, &mut Self) -> Result<()>,
    ) -> Result<Vec<T>> {
        let mut models = vec![blank; self.tables[table as usize].count()];
        for (index, model) in models.iter_mut().enumerate() {
            self.enter(table, index, model, &layout)?;
        }
        Ok(models)
    }

    fn array(&mut self, slot: Slot) -> Result<Vec<u32>> {
        let offset = match self.fields.get(slot) {
            NULL => return Ok(Vec::new()),
            words => self.follow(slot, Table::Arrays, (words as usize).saturating_mul(4))?,
        };
        let mut array = self.pool(Table::Arrays).ahead(offset)?;
        let count = array.size()?;
        let words = array.words(count, "an array")?;
        self.place.spend(&mut self.budget, size_of_val(&words[..]))?;
        Ok(words)
    }

    fn string_at(&mut self, slot: Slot, offset: u32) -> Result<String> {
        self.follow(slot, Table::Strings, offset as usize)?;
        self.pool(Table::Strings).string_at(offset, &mut self.budget).map(str::to_owned)
    }
}

impl Codec for Decoder<'_> {
    fn version(&self) -> RdatVersion {
        self.version
    }

    fn fields(&mut self) -> &mut Fields {
        &mut self.fields
    }

    fn invalid(&self, slot: Slot, message: String) -> Error {
        Error::new(ErrorKind::Malformed, message).at(self.place.offset() + slot.offset)
    }

    fn string(&mut self, slot: Slot, string: &mut String) -> Result<()> {
        *string = self.string_at(slot, self.fields.get(slot))?;
        Ok(())
    }

    fn strings(&mut self, slot: Slot, _: Empty, strings: &mut Vec<String>) -> Result<()> {
        for offset in self.array(slot)? {
            strings.push(self.string_at(slot, offset)?);
        }
        Ok(())
    }

    fn words(&mut self, slot: Slot, _: Empty, words: &mut Vec<u32>) -> Result<()> {
        *words = self.array(slot)?;
        Ok(())
    }

    fn bytes(&mut self, offset: Slot, size: Slot, bytes: &mut Vec<u8>) -> Result<()> {
        let size = self.fields.get::<u32>(size) as usize;
        if size > 0 {
            let start =
                self.follow(offset, Table::Bytes, self.fields.get::<u32>(offset) as usize)?;
            let found = self.pool(Table::Bytes).ahead(start)?.take(size, "a root signature")?;
            self.place.spend(&mut self.budget, size)?;
            *bytes = found.rest().to_vec();
        }
        Ok(())
    }

    fn record(&mut self, slot: Slot, table: Table, model: &mut Option<impl Record>) -> Result<()> {
        match self.fields.get(slot) {
            NULL => Ok(()),
            index => {
                let index = self.follow(slot, table, index as usize)?;
                self.enter(table, index, model.insert(Default::default()), |it, c| {
                    it.layout(c, table)
                })
            }
        }
    }

    fn records(&mut self, slot: Slot, table: Table, models: &mut Vec<impl Record>) -> Result<()> {
        for index in self.array(slot)? {
            let index = self.follow(slot, table, index as usize)?;
            self.enter(table, index, models.push_mut(Default::default()), |it, c| {
                it.layout(c, table)
            })?;
        }
        Ok(())
    }

    fn attributes(&mut self, slot: Slot, table: Table, list: &mut Attributes<'_>) -> Result<()> {
        for index in self.array(slot)? {
            let index = self.follow(slot, table, index as usize)?;
            self.enter(table, index, &mut &mut *list, |attributes, c| {
                let kind: u32 = c.fields.get(ATTRIBUTE_KIND);
                let known = attributes.iter_mut().find(|(known, _)| *known == kind);
                known.map_or(Ok(()), |(_, attribute)| attribute.layout(c))
            })?;
        }
        Ok(())
    }
}

//! A whole table as `!dx.resources`, read and written.

use dxil_core::ResourceClass;
use dxil_core::limits::{MAX_METADATA_EXPANSION, METADATA_EXPANSION_ALLOWANCE};
use dxil_ir::{Context, Metadata, Module};
use hashbrown::HashSet;

use crate::error::{Error, ErrorKind, Result};
use crate::record::NAME_FIELD;
use crate::{Resource, ResourceTable, Target};

/// The named metadata that holds the table.
const NAME: &str = "dx.resources";
/// The named metadata whose first record refers to the table again.
const ENTRY_POINTS: &str = "dx.entryPoints";

/// Reading and writing.
impl ResourceTable {
    /// Reads a module's `!dx.resources`. A module without it has no resources.
    ///
    /// # Errors
    ///
    /// If that does not hold one node, or as for [`from_metadata`](Self::from_metadata).
    pub fn read(cx: &Context, module: &Module, target: Target) -> Result<Self> {
        let mut table = match module.named_metadata(NAME) {
            None => Ok(Self::new(target)),
            Some(&[table]) => Self::from_metadata(cx, table, target),
            Some(nodes) => Err(malformed(format!("`!{NAME}` has {} nodes, not 1", nodes.len()))),
        }?;
        table.read_bounds_checks(cx, module);
        Ok(table)
    }

    /// Reads the node with the four lists. Ids with gaps and registers that overlap are kept as they are.
    ///
    /// # Errors
    ///
    /// If it is not four lists, if [`Resource::from_metadata`] refuses a record, or if records share long
    /// names or tags past [`MAX_METADATA_EXPANSION`].
    pub fn from_metadata(cx: &Context, node: Metadata, target: Target) -> Result<Self> {
        let lists = cx.as_md_tuple(node).filter(|lists| lists.len() == ResourceClass::KNOWN.len());
        let lists = lists
            .ok_or_else(|| malformed("the resource table is not a tuple of four lists".into()))?;
        let mut table = Self::new(target);
        let mut copies = Copies { seen: HashSet::new(), bytes_left: METADATA_EXPANSION_ALLOWANCE };
        for (&class, list) in ResourceClass::KNOWN.iter().zip(lists) {
            let Some(list) = *list else { continue };
            let records = cx.as_md_tuple(list);
            let records = records
                .ok_or_else(|| malformed(format!("the list of {class} records is not a tuple")))?;
            for (position, &record) in records.iter().enumerate() {
                copies.count(cx, record).ok_or_else(|| {
                    let message = format!(
                        "{class} record {position}: names and tags are repeated past the limit of \
                         {MAX_METADATA_EXPANSION} times their size"
                    );
                    Error::new(ErrorKind::Limit, message)
                })?;
                table.push_new(Resource::read(cx, class, record, Some(position))?);
            }
        }
        Ok(table)
    }

    /// The node with the four lists, or `None` if there are no resources.
    pub fn to_metadata(&self, cx: &Context) -> Option<Metadata> {
        let list = |list: &[Resource]| {
            (!list.is_empty())
                .then(|| cx.md_tuple(list.iter().map(|resource| resource.to_metadata(cx))))
        };
        (!self.is_empty()).then(|| {
            cx.md_tuple(ResourceClass::KNOWN.iter().map(|&class| list(self.of_class(class))))
        })
    }

    /// Sets the module's `!dx.resources`, or removes it if there are no resources, and gives the node. If
    /// the module has entry point records, the first is pointed at it, as the format demands.
    pub fn write(&self, cx: &Context, module: &mut Module) -> Option<Metadata> {
        self.write_bounds_checks(cx, module);
        let node = self.to_metadata(cx);
        match node {
            Some(node) => module.set_named_metadata(NAME, [node]),
            None => drop(module.remove_named_metadata(NAME)),
        }
        if let Some(&[first, ref others @ ..]) = module.named_metadata(ENTRY_POINTS)
            && let Some(&[function, name, signatures, old, properties]) = cx.as_md_tuple(first)
            && old != node
        {
            let first = cx.md_tuple([function, name, signatures, node, properties]);
            module.set_named_metadata(ENTRY_POINTS, [&[first], others].concat());
        }
        node
    }
}

fn malformed(message: String) -> Error {
    Error::new(ErrorKind::Malformed, message)
}

/// Bounds what reading copies. Records share names and tags, so a small module could describe a huge table.
struct Copies {
    seen: HashSet<Option<Metadata>>,
    bytes_left: usize,
}

impl Copies {
    /// Counts a record's name and its tags, or gives `None` if they are repeated past the limit.
    fn count(&mut self, cx: &Context, record: Option<Metadata>) -> Option<()> {
        let fields = cx.as_md_tuple(record).unwrap_or_default();
        for &field in fields.get(NAME_FIELD).into_iter().chain(fields.last()) {
            let bytes = cx.as_md_string(field).map_or(0, <[u8]>::len)
                + cx.as_md_tuple(field).map_or(0, size_of_val);
            // The record's place in its list pays for a short one.
            if bytes > MAX_METADATA_EXPANSION {
                if self.seen.insert(field) {
                    let earned = bytes.saturating_mul(MAX_METADATA_EXPANSION);
                    self.bytes_left = self.bytes_left.saturating_add(earned);
                }
                self.bytes_left = self.bytes_left.checked_sub(bytes)?;
            }
        }
        Some(())
    }
}

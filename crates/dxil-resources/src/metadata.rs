//! A whole table as `!dx.resources`, read and written.

use dxil_core::limits::MAX_METADATA_EXPANSION;
use dxil_core::names::{ENTRY_POINTS, RESOURCES};
use dxil_core::{Budget, BudgetExceeded, ResourceClass};
use dxil_ir::record::{Field, RecordError};
use dxil_ir::{Context, Metadata, Module};
use hashbrown::HashSet;

use crate::error::{Error, ErrorKind, Result};
use crate::record::NAME_FIELD;
use crate::{Resource, ResourceTable, Target};

/// Reading and writing.
impl ResourceTable {
    /// Reads a module's `!dx.resources`. A module without it has no resources.
    ///
    /// # Errors
    ///
    /// If that does not hold one node, or as for [`from_metadata`](Self::from_metadata).
    pub fn read(cx: &Context, module: &Module, target: Target) -> Result<Self> {
        let mut table = match module.named_metadata(RESOURCES) {
            None => Ok(Self::new(target)),
            Some(&[table]) => Self::from_metadata(cx, table, target),
            Some(nodes) => {
                Err(malformed(format!("`!{RESOURCES}` has {} nodes, not 1", nodes.len())))
            }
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
        let wrong = |error: RecordError| malformed(error.to_string()).with_source(error);
        let names =
            ["list of SRVs", "list of UAVs", "list of constant buffers", "list of samplers"];
        let lists = Field::new(cx, node, "resource table").fields(names).map_err(wrong)?;
        let mut table = Self::new(target);
        let (mut budget, mut seen) = (Budget::for_metadata(), HashSet::new());
        for (&class, list) in ResourceClass::KNOWN.iter().zip(lists) {
            let records = list.optional(Field::operands).map_err(wrong)?.unwrap_or_default();
            for (position, &record) in records.iter().enumerate() {
                charge(cx, record, &mut budget, &mut seen).map_err(|error| {
                    Error::new(ErrorKind::Limit, format!("{class} record {position}: {error}"))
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
            Some(node) => module.set_named_metadata(RESOURCES, [node]),
            None => drop(module.remove_named_metadata(RESOURCES)),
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

/// Charges a record's name and its tags. Records can share those, so a small module could describe a huge table.
fn charge(
    cx: &Context,
    record: Option<Metadata>,
    budget: &mut Budget,
    seen: &mut HashSet<Option<Metadata>>,
) -> Result<(), BudgetExceeded> {
    let fields = cx.as_md_tuple(record).unwrap_or_default();
    for &field in fields.get(NAME_FIELD).into_iter().chain(fields.last()) {
        let bytes = cx.as_md_string(field).map_or(0, <[u8]>::len)
            + cx.as_md_tuple(field).map_or(0, size_of_val);
        // A short field costs less than the record's own slot in its list earns, so it needs no tracking.
        if bytes > MAX_METADATA_EXPANSION {
            if seen.insert(field) {
                budget.earn(bytes);
            }
            budget.spend(bytes)?;
        }
    }
    Ok(())
}

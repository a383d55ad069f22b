//! Bounds what reading copies. Records share nodes, so a small module could describe a huge shader.

use dxil_core::limits::{MAX_METADATA_EXPANSION, METADATA_EXPANSION_ALLOWANCE};
use dxil_ir::{ConstantKind, Context, HandleMap, Metadata, MetadataKind, Module};

use super::name;
use crate::error::{Error, ErrorKind, Result};

/// The lists whose records are copied into the model.
const LISTS: [&str; 4] = [name::ENTRY_POINTS, name::RESOURCES, name::SUBOBJECTS, name::PAYLOADS];

/// No reader goes deeper: a record, its properties, node outputs, an output, its layout, and a field of that.
const DEPTH: u32 = 6;

/// About what a record takes up apart from its operands.
const RECORD_BYTES: usize = 64;

/// Fails if the lists, with each shared node spelled out, are far larger than their distinct nodes.
pub(super) fn check(cx: &Context, module: &Module) -> Result<()> {
    let mut meter =
        Meter { cx, module, seen: HandleMap::new(), left: METADATA_EXPANSION_ALLOWANCE };
    for name in LISTS {
        let nodes = module.named_metadata(name).unwrap_or_default();
        nodes.iter().try_for_each(|&node| meter.visit(node, DEPTH)).ok_or_else(|| {
            let message = format!("`!{name}` repeats its nodes past the limit of {MAX_METADATA_EXPANSION} times their size");
            Error::new(ErrorKind::Limit, message)
        })?;
    }
    Ok(())
}

struct Meter<'a> {
    cx: &'a Context,
    module: &'a Module,
    seen: HandleMap<Metadata, bool>,
    left: usize,
}

impl Meter<'_> {
    #[inline(always)]
    fn visit(&mut self, metadata: Metadata, depth: u32) -> Option<()> {
        let (bytes, operands) = match self.cx.metadata_kind(metadata) {
            MetadataKind::Tuple(operands) => (RECORD_BYTES + size_of_val(operands), operands),
            MetadataKind::String(text) => (text.len(), &[][..]),
            MetadataKind::Constant(constant) => match self.cx.constant_kind(constant) {
                ConstantKind::Aggregate(members) => (size_of_val(members), &[][..]),
                ConstantKind::Function(function) => {
                    (self.module.function(function).map_or(0, |def| def.name().len()), &[][..])
                }
                _ => return Some(()),
            },
            _ => return Some(()),
        };
        self.count(metadata, bytes, operands, depth)
    }

    /// Apart from `visit`, as most operands are numbers, which need no call.
    fn count(
        &mut self,
        metadata: Metadata,
        bytes: usize,
        operands: &[Option<Metadata>],
        depth: u32,
    ) -> Option<()> {
        if !std::mem::replace(&mut self.seen[metadata], true) {
            self.left = self.left.saturating_add(bytes.saturating_mul(MAX_METADATA_EXPANSION));
        }
        self.left = self.left.checked_sub(bytes)?;
        let Some(depth) = depth.checked_sub(1) else { return Some(()) };
        operands.iter().flatten().try_for_each(|&operand| self.visit(operand, depth))
    }
}

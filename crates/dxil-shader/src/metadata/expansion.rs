//! Bounds what reading copies. Records share nodes, so a small module could describe a huge shader.

use dxil_core::{Budget, BudgetExceeded, names};
use dxil_interface::{Error, Result};
use dxil_ir::{ConstantKind, Context, HandleMap, Metadata, MetadataKind, Module};

/// The lists whose records are copied into the model. The resource table's reader has a budget of its own.
const LISTS: [&str; 3] = [names::ENTRY_POINTS, names::SUBOBJECTS, names::PAYLOAD_ANNOTATIONS];

/// No reader goes deeper: a record, its properties, node outputs, an output, its layout, and a field of that.
const DEPTH: u32 = 6;

/// About what a record takes up apart from its operands.
const RECORD_BYTES: usize = 64;

/// Fails if the lists, with each shared node expanded, are far larger than their distinct nodes.
pub(super) fn check(cx: &Context, module: &Module) -> Result<()> {
    let mut meter = Meter { cx, module, seen: HandleMap::new(), budget: Budget::for_metadata() };
    for name in LISTS {
        for &node in module.named_metadata(name).unwrap_or_default() {
            let visited = match cx.as_md_tuple(node) {
                Some(&[function, own_name, signatures, _resources, properties])
                    if name == names::ENTRY_POINTS =>
                {
                    let operands = [function, own_name, signatures, properties];
                    meter.count(node, RECORD_BYTES, &operands, DEPTH)
                }
                _ => meter.visit(node, DEPTH),
            };
            visited.map_err(|error| Error::from(error).within(format_args!("`!{name}`")))?;
        }
    }
    Ok(())
}

struct Meter<'a> {
    cx: &'a Context,
    module: &'a Module,
    seen: HandleMap<Metadata, bool>,
    budget: Budget,
}

impl Meter<'_> {
    #[inline(always)]
    fn visit(&mut self, metadata: Metadata, depth: u32) -> Result<(), BudgetExceeded> {
        let (bytes, operands) = match self.cx.metadata_kind(metadata) {
            MetadataKind::Tuple(operands) => (RECORD_BYTES + size_of_val(operands), operands),
            MetadataKind::String(text) => (text.len(), &[][..]),
            MetadataKind::Constant(constant) => match self.cx.constant_kind(constant) {
                ConstantKind::Aggregate(members) => (size_of_val(members), &[][..]),
                ConstantKind::Function(function) => {
                    (self.module.function(function).map_or(0, |def| def.name().len()), &[][..])
                }
                _ => return Ok(()),
            },
            _ => return Ok(()),
        };
        self.count(metadata, bytes, operands, depth)
    }

    /// This is separate from `visit`, so that numbers, which are most operands, need no call.
    fn count(
        &mut self,
        metadata: Metadata,
        bytes: usize,
        operands: &[Option<Metadata>],
        depth: u32,
    ) -> Result<(), BudgetExceeded> {
        if !std::mem::replace(&mut self.seen[metadata], true) {
            self.budget.earn(bytes);
        }
        self.budget.spend(bytes)?;
        let Some(depth) = depth.checked_sub(1) else { return Ok(()) };
        for &operand in operands.iter().flatten() {
            self.visit(operand, depth)?;
        }
        Ok(())
    }
}

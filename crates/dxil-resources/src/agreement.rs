//! Checks that handles are consistent with their resources' records.
//!
//! From shader model 6.6 a handle repeats its resource's registers and properties. A driver uses the handle and
//! Direct3D the record, and Microsoft's validator does not compare the two.

use dxil_ir::{Body, Context, Inst, Module};
use dxil_ops::{Op, OpCall};

use crate::error::{Error, ErrorKind, Result};
use crate::{Binding, Resource, ResourceInfo, ResourceTable};

impl ResourceTable {
    /// Compares a `createHandleFromBinding` or an `annotateHandle` in `body` with the records. Any other
    /// instruction passes.
    ///
    /// # Errors
    ///
    /// If no record has the handle's registers, or the record has other properties.
    pub fn check_handle(
        &self,
        cx: &Context,
        module: &Module,
        body: &Body,
        inst: Inst,
    ) -> Result<()> {
        let call_of = |inst| OpCall::at(cx, module, body.at(inst));
        let Some(call) = call_of(inst) else { return Ok(()) };
        let message = match (call.op(), call.operands()) {
            (Op::CREATE_HANDLE_FROM_BINDING, &[range, ..]) => {
                match range.as_constant().and_then(|range| Binding::from_constant(cx, range)) {
                    Some(key @ (class, binding))
                        if !self.index(cx).by_binding.contains_key(&key) =>
                    {
                        let registers = binding.display(class);
                        format!(
                            "a handle is to {class} {registers}, but no record has just those registers; edit both alike"
                        )
                    }
                    _ => return Ok(()),
                }
            }
            // A second annotation is a cast, as to or from `globallycoherent`.
            (Op::ANNOTATE_HANDLE, &[inner, _])
                if inner.as_inst().and_then(call_of).is_some_and(|it| it.op() != call.op()) =>
            {
                let origin = self.trace(cx, module, body, inst.into());
                let (Some(resource), Some(annotation)) = (origin.resource(), origin.annotation())
                else {
                    return Ok(());
                };
                let Some(property) = first_difference(resource, &annotation) else { return Ok(()) };
                format!(
                    "a handle to {resource} is annotated with another {property} than its record has; edit both alike"
                )
            }
            _ => return Ok(()),
        };
        Err(Error::new(ErrorKind::Mismatch, message))
    }
}

/// Skips what a record implies only through its symbol's type, which other compilers write differently or omit.
fn first_difference(resource: &Resource, handle: &ResourceInfo) -> Option<&'static str> {
    // Round-trip the record through the property words, so that both sides have lost the same details.
    let record = ResourceInfo::from_words(resource.info.to_words());
    let differences = [
        ("class", record.class != handle.class),
        ("kind", record.kind != handle.kind),
        ("component type", record.stored_component != handle.stored_component),
        ("sample count", !record.is_uav() && record.sample_count != handle.sample_count),
        ("stride", record.stride != handle.stride),
        ("size", record.is_cbuffer() && record.size != handle.size),
        ("feedback type", record.feedback != handle.feedback),
        ("sampler type", record.sampler != handle.sampler),
        ("set of UAV flags", record.flags != handle.flags),
        // DXC marks only the handles through which the counter is used, and Mesa marks raw buffers too.
        ("counter flag", handle.counter && record.is_struct() && !record.counter),
    ];
    differences.into_iter().find_map(|(property, differs)| differs.then_some(property))
}

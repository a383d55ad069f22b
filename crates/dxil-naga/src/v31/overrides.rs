//! Has naga give the overrides their values.

use std::borrow::Cow;

use naga::back::PipelineConstants;
use naga::back::pipeline_constants::{PipelineConstantError, process_overrides};
use naga::valid::ModuleInfo;
use naga::{EntryPoint, Module, Override};

use super::walk;
use super::wgsl::{validation_error, with_causes};
use crate::depth::Depth;
use crate::error::{Error, ErrorKind, Result};

/// If the module changes, it keeps no entry point but `entry`.
pub(super) fn apply<'a>(
    module: &'a Module,
    info: &'a ModuleInfo,
    entry: &EntryPoint,
    values: &PipelineConstants,
) -> Result<(Cow<'a, Module>, Cow<'a, ModuleInfo>)> {
    // naga would copy and validate the module again, only to drop the other entry points.
    if module.overrides.is_empty() && values.is_empty() {
        return Ok((Cow::Borrowed(module), Cow::Borrowed(info)));
    }
    let links = walk::functions(module).flat_map(walk::blocks).map(|(_, depth)| depth).max();
    Depth { links: links.unwrap_or(0), declarations: 0 }.run(|| {
        process_overrides(module, info, Some((entry.stage, &entry.name)), values)
            .map_err(|cause| explain(module, values, &cause))
    })
}

fn explain(module: &Module, values: &PipelineConstants, cause: &PipelineConstantError) -> Error {
    use PipelineConstantError as E;
    if let E::ValidationError(error) = cause {
        return validation_error(ErrorKind::Override, error);
    }
    let is_suspect = |it: &Override| {
        let key = it.id.map(|id| id.to_string()).or(it.name.clone()).unwrap_or_default();
        match cause {
            E::MissingValue(missing) => key == *missing,
            // naga does not say which value it was.
            E::SrcNeedsToBeFinite | E::DstRangeTooSmall => values.contains_key(&key),
            _ => false,
        }
    };
    let suspects = module.overrides.iter().filter(|(_, it)| is_suspect(it));
    let message = format_args!("the overrides cannot be applied: {}", with_causes(cause));
    Error::new(ErrorKind::Override, message)
        .with_labels(suspects.map(|(handle, _)| (module.overrides.get_span(handle).to_range(), "")))
}

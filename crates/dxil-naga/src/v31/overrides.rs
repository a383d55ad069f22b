//! Has naga give the overrides their values.

use std::borrow::Cow;

use naga::back::PipelineConstants;
use naga::back::pipeline_constants::{PipelineConstantError, process_overrides};
use naga::valid::ModuleInfo;
use naga::{EntryPoint, Module};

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
            .map_err(|cause| override_error(module, &cause))
    })
}

fn override_error(module: &Module, cause: &PipelineConstantError) -> Error {
    let key = match cause {
        PipelineConstantError::ValidationError(error) => {
            return validation_error(ErrorKind::Override, error);
        }
        PipelineConstantError::MissingValue(key) => Some(key),
        _ => None,
    };
    let is_meant =
        |it: &naga::Override| it.id.map(|id| id.to_string()).or(it.name.clone()).as_ref() == key;
    let meant = module.overrides.iter().find(|(_, it)| key.is_some() && is_meant(it));
    let span = meant.and_then(|(handle, _)| module.overrides.get_span(handle).to_range());
    Error::new(ErrorKind::Override, with_causes(cause)).or_at(span)
}

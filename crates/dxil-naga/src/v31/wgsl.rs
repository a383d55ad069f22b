//! Runs naga's WGSL front end and validator, and turns their errors into ours.

use naga::back::pipeline_constants::PipelineConstantError;
use naga::valid::{Capabilities, ModuleInfo, ValidationError, ValidationFlags, Validator};
use naga::{Module, WithSpan};

use crate::error::{Error, ErrorKind, Result};

/// What this back end can compile, for naga's validator. A device may allow less.
pub fn capabilities() -> Capabilities {
    use Capabilities as C;
    Capabilities::all().difference(
        C::RAY_QUERY
            | C::RAY_HIT_VERTEX_POSITION
            | C::RAY_TRACING_PIPELINE
            | C::RAY_TRACING_INVOCATION_REORDER
            | C::ACCELERATION_STRUCTURE_BINDING_ARRAY
            | C::MESH_SHADER
            | C::MESH_SHADER_POINT_TOPOLOGY
            | C::TEXTURE_EXTERNAL
            | C::COOPERATIVE_MATRIX
            | C::DRAW_INDEX
            | C::MEMORY_DECORATION_VOLATILE
            | C::DEBUG_PRINTF,
    )
}

/// Parses and validates WGSL. It allows all that naga knows: what this back end lacks is refused only in an
/// entry point that is compiled.
///
/// naga recurses on long chains of operators or of `else if`, up to
/// [`MAX_WGSL_DEPTH`](dxil::limits::MAX_WGSL_DEPTH) of them. For text that is not trusted, call this on a
/// thread with a stack of 256 MB.
///
/// # Errors
///
/// If naga refuses the text, with its labels and notes, or if a chain is longer than that.
pub fn parse_wgsl(source: &str) -> Result<(Module, ModuleInfo)> {
    crate::depth::check(source)?;
    let module = naga::front::wgsl::parse_str(source).map_err(|error| {
        let labels = error.labels().map(|(span, text)| (span.to_range(), text));
        Error::new(ErrorKind::Parse, error.message()).with_labels(labels).with_notes(error.notes())
    })?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
    Ok((module, info.map_err(|error| validation_error(ErrorKind::Invalid, &error))?))
}

/// naga's messages go from the function down to the fault.
fn with_causes(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(Some(error), |error| error.source());
    Vec::from_iter(causes.map(ToString::to_string)).join(": ")
}

fn validation_error(kind: ErrorKind, error: &WithSpan<ValidationError>) -> Error {
    // naga lists the widest place first.
    let mut labels =
        Vec::from_iter(error.spans().map(|(span, text)| (span.to_range(), text.as_str())));
    labels.reverse();
    Error::new(kind, with_causes(error.as_inner())).with_labels(labels)
}

pub(super) fn override_error(module: &Module, cause: &PipelineConstantError) -> Error {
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

//! Runs naga's WGSL front end and validator, and turns their errors into ours.

use naga::valid::{Capabilities, ModuleInfo, ValidationError, ValidationFlags, Validator};
use naga::{Module, WithSpan};

use crate::depth;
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

/// Parses and validates WGSL, which may start with a byte order mark. It allows all that naga knows: what
/// this back end lacks is refused only in an entry point that is compiled.
///
/// naga recurses on long chains of operators, of `else if` and of declarations. Where those could overflow a
/// stack of 1 MB, it runs on a thread of its own, if the platform has threads.
///
/// # Errors
///
/// If naga refuses the text, with its labels and notes, or if a statement chains more than
/// [`MAX_WGSL_DEPTH`](dxil::limits::MAX_WGSL_DEPTH) operators, brackets or `else`s.
pub fn parse_wgsl(source: &str) -> Result<(Module, ModuleInfo)> {
    // Blanks of the same length keep the spans right.
    let unmarked = source.strip_prefix('\u{feff}').map(|rest| format!("   {rest}"));
    let source = unmarked.as_deref().unwrap_or(source);
    depth::measure(source)?.run(|| parse_and_validate(source))
}

fn parse_and_validate(source: &str) -> Result<(Module, ModuleInfo)> {
    let module = naga::front::wgsl::parse_str(source).map_err(|error| {
        let labels = error.labels().map(|(span, text)| (span.to_range(), text));
        Error::new(ErrorKind::Parse, error.message()).with_labels(labels).with_notes(error.notes())
    })?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
    Ok((module, info.map_err(|error| validation_error(ErrorKind::Invalid, &error))?))
}

/// naga's messages go from the function down to the fault.
pub(super) fn with_causes(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(Some(error), |error| error.source());
    Vec::from_iter(causes.map(ToString::to_string)).join(": ")
}

pub(super) fn validation_error(kind: ErrorKind, error: &WithSpan<ValidationError>) -> Error {
    // naga lists the widest place first.
    let mut labels =
        Vec::from_iter(error.spans().map(|(span, text)| (span.to_range(), text.as_str())));
    labels.reverse();
    Error::new(kind, with_causes(error.as_inner())).with_labels(labels)
}

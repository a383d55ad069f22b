//! Runs naga's WGSL front end and validator, and turns their errors into ours.

use dxil::limits::MAX_WGSL_REPARSES;
use naga::Module;
use naga::valid::{Capabilities, ModuleInfo};

use super::constructors::{self, Rewritten};
use super::mesh_attributes::Hidden;
use super::spans;
use super::validator::validate;
use crate::depth;
use crate::error::{Error, ErrorKind, Result};

/// What this back end can compile, for naga's validator. A device may allow less.
pub fn capabilities() -> Capabilities {
    use Capabilities as C;
    Capabilities::all().difference(
        C::RAY_HIT_VERTEX_POSITION
            | C::RAY_TRACING_PIPELINE
            | C::RAY_TRACING_INVOCATION_REORDER
            | C::MESH_SHADER_POINT_TOPOLOGY
            | C::COOPERATIVE_MATRIX
            | C::DRAW_INDEX
            | C::MEMORY_DECORATION_VOLATILE
            | C::DEBUG_PRINTF,
    )
}

/// Parses and validates WGSL, which may start with a byte order mark. It allows all that naga knows: what
/// this back end lacks is refused only in an entry point that is compiled.
///
/// Prefer this to naga's own `parse_str`, which folds some constants wrongly: `vec4f(vec3f(), 1).y` to 1, for one.
///
/// naga recurses on long chains of operators, of `else if` and of declarations. Where those could overflow a
/// stack of 1 MB, it runs on a thread of its own, if the platform has threads.
///
/// # Errors
///
/// If naga refuses the text, with its labels and notes, or if it goes past one of the caps on WGSL in
/// [`dxil::limits`].
pub fn parse_wgsl(source: &str) -> Result<(Module, ModuleInfo)> {
    parse_wgsl_with(source, Capabilities::all())
}

/// [`parse_wgsl`], for a device that has only these capabilities.
///
/// # Errors
///
/// As for [`parse_wgsl`], or if the module needs another capability.
pub fn parse_wgsl_with(source: &str, allowed: Capabilities) -> Result<(Module, ModuleInfo)> {
    // Blanks of the same length keep the spans right.
    let unmarked = source.strip_prefix('\u{feff}').map(|rest| format!("   {rest}"));
    let source = unmarked.as_deref().unwrap_or(source);
    let depth = depth::measure(source)?;
    let mut constructors = constructors::find(source);
    if constructors.is_empty() {
        return depth.run(|| parse_and_validate(source, allowed));
    }
    for _ in 0..=MAX_WGSL_REPARSES {
        let rewritten = Rewritten::new(source, &constructors);
        let (text, original) = (rewritten.text.as_str(), |range| rewritten.original(range));
        match depth.with_rewriting().run(|| parse_and_validate(text, allowed)) {
            Ok((mut module, info)) => {
                spans::map(&mut module, original);
                return Ok((module, info));
            }
            Err(error)
                if error.labels().any(|it| rewritten.learn_of_bools(it.0, &mut constructors)) => {}
            Err(error) => return Err(error.moved((text, source), original)),
        }
    }
    let message = format_args!(
        "more than {MAX_WGSL_REPARSES} constant vectors of `bool` are built from other vectors with no type given"
    );
    Err(Error::new(ErrorKind::Limit, message)
        .with_notes(["write `vec4<bool>(...)`, not `vec4(...)`"]))
}

fn parse_and_validate(source: &str, allowed: Capabilities) -> Result<(Module, ModuleInfo)> {
    let meshes = Hidden::new(source);
    let mut module = naga::front::wgsl::parse_str(&meshes.text).map_err(|error| {
        let labels = error.labels().map(|(span, text)| (span.to_range(), text));
        Error::new(ErrorKind::Parse, error.message()).with_labels(labels).with_notes(error.notes())
    })?;
    meshes.restore(&mut module);
    let info = validate(&mut module, allowed)?;
    Ok((module, info))
}

/// naga's messages go from the function down to the fault.
pub(super) fn with_causes(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(Some(error), |error| error.source());
    Vec::from_iter(causes.map(ToString::to_string)).join(": ")
}

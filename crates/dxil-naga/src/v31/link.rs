//! Fits a vertex shader's outputs to the inputs of the fragment shader that follows it.

use std::collections::BTreeMap;

use dxil::Escaped;
use naga::common::wgsl::TryToWgsl;
use naga::{Binding, EntryPoint, Interpolation, Sampling};

use super::interface::{Varying, interpolation};
use crate::error::{Error, ErrorKind, Result};

/// Leaves out the outputs and the components that `fragment` does not read, and gives the rest its
/// interpolation. Both stages then pack their locations alike.
pub(super) fn fit<'a>(
    outputs: &mut Vec<Varying<'a>>,
    fragment: &EntryPoint,
    inputs: &[Varying<'a>],
) -> Result<()> {
    let by_location = |input| Some((Varying::location(input)?, input));
    let mut unmet: BTreeMap<_, _> = inputs.iter().filter_map(by_location).collect();
    let refuse = |location, fault: &str| {
        let name = Escaped(&fragment.name);
        let message = format_args!("fragment shader `{name}` reads `@location({location})`{fault}");
        Error::new(ErrorKind::Linkage, message)
    };
    outputs.retain(|output| output.location().is_none_or(|it| unmet.contains_key(&it)));
    for output in outputs {
        let met = output.location().and_then(|location| unmet.remove_entry(&location));
        let Some((location, input)) = met else { continue };
        if let Some([read, written]) = mismatch(input, output) {
            let fault = format!(" as `{read}`, and the vertex shader writes it as `{written}`");
            return Err(refuse(location, &fault));
        }
        (output.binding, output.columns) = (input.binding, input.columns);
        output.scalars.end = output.scalars.start + usize::from(input.columns);
    }
    match unmet.first_key_value() {
        Some((&location, _)) => Err(refuse(location, ", which the vertex shader does not write")),
        None => Ok(()),
    }
}

/// The WGSL in which an input and its output differ. As in wgpu, the input may have fewer components.
fn mismatch(input: &Varying<'_>, output: &Varying<'_>) -> Option<[String; 2]> {
    if input.scalar != output.scalar || input.columns > output.columns {
        return Some([input, output].map(|varying| {
            let scalar = varying.scalar.to_wgsl_for_diagnostics();
            match varying.columns {
                1 => scalar,
                columns => format!("vec{columns}<{scalar}>"),
            }
        }));
    }
    let [read, written] = [input, output].map(|varying| match *varying.binding {
        Binding::Location { interpolation, sampling, .. } => (interpolation, sampling),
        Binding::BuiltIn(_) => (None, None),
    });
    // A `per_vertex` input is not interpolated at all.
    let is_alike = read.0 == Some(Interpolation::PerVertex)
        || interpolation(read.0, read.1) == interpolation(written.0, written.1);
    (!is_alike).then(|| [read, written].map(attribute))
}

fn attribute((kind, sampling): (Option<Interpolation>, Option<Sampling>)) -> String {
    use naga::common::wgsl::ToWgsl;
    let words = kind.map(ToWgsl::to_wgsl).into_iter().chain(sampling.map(ToWgsl::to_wgsl));
    format!("@interpolate({})", Vec::from_iter(words).join(", "))
}

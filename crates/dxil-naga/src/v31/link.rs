//! Fits a vertex or mesh shader's outputs to the inputs of the fragment shader that follows it.

use std::collections::BTreeMap;
use std::fmt::Arguments;

use dxil::Escaped;
use naga::common::wgsl::TryToWgsl;
use naga::{Binding, BuiltIn, EntryPoint, Interpolation, Sampling, ShaderStage};

use super::interface::{Varying, interpolation};
use crate::error::{Error, ErrorKind, Result};

/// Leaves out the outputs and the components that `fragment` does not read, and gives the rest its
/// interpolation. Both stages then pack their locations alike.
pub(super) fn fit<'a>(
    entry: &EntryPoint,
    [vertices, primitives]: [&mut Vec<Varying<'a>>; 2],
    fragment: &EntryPoint,
    inputs: &[Varying<'a>],
) -> Result<()> {
    let by_location = |input| Some((Varying::location(input)?, input));
    let mut unmet: BTreeMap<_, _> = inputs.iter().filter_map(by_location).collect();
    let is_mesh = entry.stage == ShaderStage::Mesh;
    let writer = if is_mesh { "the mesh shader" } else { "the vertex shader" };
    let refuse = |what: Arguments<'_>| {
        let name = Escaped(&fragment.name);
        Error::new(ErrorKind::Linkage, format_args!("fragment shader `{name}` reads {what}"))
    };
    // The rasterizer does not number a mesh's primitives.
    let is_index = |varying: &Varying<'_>| varying.built_in() == Some(BuiltIn::PrimitiveIndex);
    if is_mesh && inputs.iter().any(is_index) && !primitives.iter().any(is_index) {
        return Err(refuse(format_args!(
            "`@builtin(primitive_index)`, which {writer} does not write"
        )));
    }
    for outputs in [vertices, primitives] {
        outputs.retain(|output| output.location().is_none_or(|it| unmet.contains_key(&it)));
        for output in outputs {
            let met = output.location().and_then(|location| unmet.remove_entry(&location));
            let Some((location, input)) = met else { continue };
            if let Some([read, written]) = mismatch(input, output) {
                return Err(refuse(format_args!(
                    "`@location({location})` as `{read}`, and {writer} writes it as `{written}`"
                )));
            }
            (output.binding, output.columns) = (input.binding, input.columns);
            output.scalars.end = output.scalars.start + usize::from(input.columns);
        }
    }
    match unmet.first_key_value() {
        Some((location, _)) => {
            Err(refuse(format_args!("`@location({location})`, which {writer} does not write")))
        }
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
    let (read, written) = (qualifiers(input), qualifiers(output));
    let is_alike = match (input.is_per_primitive(), output.is_per_primitive()) {
        // A `per_vertex` input is not interpolated at all.
        (false, false) => {
            read.0 == Some(Interpolation::PerVertex)
                || interpolation(read.0, read.1) == interpolation(written.0, written.1)
        }
        (reads_it_so, writes_it_so) => reads_it_so == writes_it_so,
    };
    (!is_alike).then(|| [input, output].map(attribute))
}

fn qualifiers(varying: &Varying<'_>) -> (Option<Interpolation>, Option<Sampling>) {
    match *varying.binding {
        Binding::Location { interpolation, sampling, .. } => (interpolation, sampling),
        Binding::BuiltIn(_) => (None, None),
    }
}

fn attribute(varying: &Varying<'_>) -> String {
    use naga::common::wgsl::ToWgsl;
    if varying.is_per_primitive() {
        return "@per_primitive".into();
    }
    let (kind, sampling) = qualifiers(varying);
    let words = kind.map(ToWgsl::to_wgsl).into_iter().chain(sampling.map(ToWgsl::to_wgsl));
    format!("@interpolate({})", Vec::from_iter(words).join(", "))
}

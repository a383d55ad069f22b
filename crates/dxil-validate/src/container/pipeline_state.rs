//! Rules on `PSV0`. Unlike other parts, it need not match byte for byte: its string and index tables may be in any
//! order.
//!
//! Follows `PSVContentVerifier` in DXC's `lib/DxilValidation/DxilContainerValidation.cpp`.

use dxil_container::PartKind;
use dxil_container::psv::{PipelineState, Unused};
use dxil_core::{Escaped, SemanticKind};
use dxil_shader::derive;

use super::{PartName, report_underivable};
use crate::Rule;
use crate::checker::Checker;
use crate::place::Place;

const PLACE: Place<'_> = Place::Subject(&PartName(PartKind::PSV0));

pub(super) fn check(checker: &Checker<'_>, part: &[u8]) {
    let kind = checker.shader.kind();
    let derived = derive::pipeline_state(checker.cx, checker.shader, Some(&checker.analysis))
        .and_then(|state| {
            let bytes = state.into_bytes()?;
            // Reading it back drops what its layout has no room for.
            Ok((bytes != part).then(|| PipelineState::parse(&bytes, kind)).transpose()?)
        });
    let derived = match derived {
        Ok(None) => return,
        Ok(Some(derived)) => derived,
        Err(error) => return report_underivable(checker, PLACE, &error),
    };
    let (mut found, Unused { strings, indices, .. }) = match PipelineState::parse_exact(part, kind)
    {
        Ok(parsed) => parsed,
        Err(error) => return checker.report(Rule::ContainerContentInvalid, PLACE, error),
    };
    for (count, table) in [(strings, "strings"), (indices, "semantic indices")] {
        if count > 0 {
            let message =
                format_args!("nothing refers to {count} of its {table}; rebuild the shader");
            checker.report(Rule::ContainerUnusedItemInTable, PLACE, message);
        }
    }

    let signatures = [&mut found.inputs, &mut found.outputs, &mut found.patch_or_primitive];
    // DXC ignores the stored name of a system value.
    for element in signatures.into_iter().flatten().filter(|it| it.kind != SemanticKind::ARBITRARY)
    {
        element.name.clear();
    }
    if found != derived {
        report_differences(checker, &found, &derived);
        let message = "it does not match the module; rebuild the shader";
        checker.report(Rule::ContainerPartMatches, PLACE, message);
    }
}

/// Reports each listed field that differs between two records, under the name given for it.
macro_rules! compare {
    ($checker:expr, $owner:expr, $found:expr, $derived:expr; $($name:literal: $($field:ident).+ $(as $show:expr)?,)*) => {
        $(if $found.$($field).+ != $derived.$($field).+ {
            let [found, derived] = [&$found.$($field).+, &$derived.$($field).+]$(.map($show))?;
            $checker.report(Rule::ContainerContentMatches, PLACE, format_args!("{} {} is {found}, but the module gives {derived}", $owner, $name));
        })*
    };
}

fn report_differences(checker: &Checker<'_>, found: &PipelineState, derived: &PipelineState) {
    // The layouts hold different fields, so nothing else can be compared.
    if found.version != derived.version {
        let message = format_args!(
            "it has the layout of version {}, but validator {} needs that of version {}; \
             `rebuild` repairs it",
            found.version, checker.validator, derived.version
        );
        return checker.report(Rule::ContainerContentMatches, PLACE, message);
    }
    compare!(checker, "its", found, derived;
        "stage": kind,
        "minimum wave size": min_wave_lanes,
        "maximum wave size": max_wave_lanes,
        "flag for `SV_ViewID`": uses_view_id,
        "thread group size": num_threads as |size| numbers(size),
        "entry point's name": entry_name as quoted,
        "size of groupshared memory": group_shared_bytes,
        "number of input rows": input_vectors,
        "number of output rows in each stream": output_vectors as |rows| numbers(rows),
        "number of patch constant or primitive rows": patch_or_primitive_vectors,
        "flag for an `SV_Position` output": stage.output_position,
        "flag for a depth output": stage.depth_output,
        "flag for running once a sample": stage.sample_frequency,
        "number of input control points": stage.input_control_points,
        "number of output control points": stage.output_control_points,
        "tessellator domain": stage.domain,
        "tessellator output": stage.tessellator_output,
        "input primitive": stage.input_primitive,
        "output topology": stage.output_topology,
        "mask of output streams": stage.output_stream_mask,
        "maximum number of vertices": stage.max_vertices,
        "maximum number of primitives": stage.max_primitives,
        "mesh topology": stage.mesh_topology,
        "size of a mesh shader's groupshared memory": stage.group_shared_bytes,
        "size of view-dependent groupshared memory": stage.view_dependent_group_shared_bytes,
        "payload size": stage.payload_bytes,
    );
    for (owner, found, derived) in
        differing(checker, "resource", &found.resources, &derived.resources)
    {
        compare!(checker, owner, found, derived;
            "type": resource_type,
            "space": space,
            "first register": lower_bound,
            "last register": upper_bound,
            "kind": kind,
            "flag for 64-bit atomics": used_by_atomic64,
        );
    }
    for (what, found, derived) in [
        ("input", &found.inputs, &derived.inputs),
        ("output", &found.outputs, &derived.outputs),
        (
            "patch constant or primitive output",
            &found.patch_or_primitive,
            &derived.patch_or_primitive,
        ),
    ] {
        for (owner, found, derived) in differing(checker, what, found, derived) {
            compare!(checker, owner, found, derived;
                "semantic": name as quoted,
                "list of semantic indices": indices as |indices| numbers(indices),
                "system value": kind,
                "component type": register_type,
                "interpolation": interpolation,
                "number of columns": columns,
                "location": start as location,
                "stream": stream,
                "mask of dynamically indexed columns": dynamic_index_mask,
            );
        }
    }
    if found.dependencies != derived.dependencies {
        let message = "its dependency tables are not those of `!dx.viewIdState`";
        checker.report(Rule::ContainerContentMatches, PLACE, message);
    }
}

/// The items of two lists that differ, each with the words that start a message about one of its fields.
/// Lists of different lengths are a finding, and give none.
fn differing<'a, T: PartialEq>(
    checker: &Checker<'_>,
    what: &str,
    found: &'a [T],
    derived: &'a [T],
) -> Vec<(String, &'a T, &'a T)> {
    if found.len() != derived.len() {
        let message = format_args!(
            "its number of {what}s is {}, but the module gives {}",
            found.len(),
            derived.len()
        );
        checker.report(Rule::ContainerContentMatches, PLACE, message);
        return Vec::new();
    }
    let pairs = found.iter().zip(derived).enumerate().filter(|(_, (a, b))| a != b);
    pairs.map(|(index, (a, b))| (format!("for {what} {index}, the"), a, b)).collect()
}

fn numbers(numbers: &[u32]) -> String {
    format!("({})", Vec::from_iter(numbers.iter().map(u32::to_string)).join(", "))
}

fn quoted(name: impl AsRef<[u8]>) -> String {
    format!("`{}`", Escaped(name))
}

fn location(start: &Option<(u32, u32)>) -> String {
    start.map_or("none".into(), |(row, column)| format!("row {row}, column {column}"))
}

//! The rules on `PSV0`. Unlike other parts, it may order its tables of strings and indices in any way.

use std::fmt::Debug;

use dxil_container::PartKind;
use dxil_container::psv::{PipelineState, Unused};
use dxil_core::SemanticKind;
use dxil_shader::derive;

use super::PartName;
use crate::checker::{Checker, report};
use crate::place::Place;

const PLACE: Place<'_> = Place::Subject(&PartName(PartKind::PSV0));

pub(super) fn check(checker: &Checker<'_>, part: &[u8]) {
    let kind = checker.shader.kind();
    let derived = derive::pipeline_state(checker.cx, checker.shader).and_then(|state| {
        let bytes = state.into_bytes()?;
        // Reading it back drops what its layout has no room for.
        Ok((bytes != part).then(|| PipelineState::parse(&bytes, kind)).transpose()?)
    });
    let derived = match derived {
        Ok(None) => return,
        Ok(Some(derived)) => derived,
        Err(error) => {
            return report!(
                checker,
                ContainerPartMatches,
                PLACE,
                "the module gives no such part: {error}"
            );
        }
    };
    let (mut found, Unused { strings, indices, .. }) = match PipelineState::parse_exact(part, kind)
    {
        Ok(parsed) => parsed,
        Err(error) => return report!(checker, ContainerContentInvalid, PLACE, "{error}"),
    };
    for (count, table) in [(strings, "strings"), (indices, "semantic indices")] {
        if count > 0 {
            report!(
                checker,
                ContainerUnusedItemInTable,
                PLACE,
                "nothing refers to {count} of its {table}; rebuild the shader"
            );
        }
    }

    let signatures = [&mut found.inputs, &mut found.outputs, &mut found.patch_or_primitive];
    let system_values =
        signatures.into_iter().flatten().filter(|it| it.kind != SemanticKind::ARBITRARY);
    system_values.for_each(|element| element.name.clear());
    if found != derived {
        report_differences(checker, &found, &derived);
        report!(
            checker,
            ContainerPartMatches,
            PLACE,
            "it is not what the module gives; rebuild the shader"
        );
    }
}

fn report_differences(checker: &Checker<'_>, found: &PipelineState, derived: &PipelineState) {
    macro_rules! compare {
        ($how:ident: $($field:ident)*) => {
            $($how(checker, stringify!($field), &found.$field, &derived.$field);)*
        };
    }
    compare!(value: version kind stage min_wave_lanes max_wave_lanes uses_view_id num_threads entry_name);
    compare!(value: group_shared_bytes input_vectors output_vectors patch_or_primitive_vectors);
    compare!(list: resources inputs outputs patch_or_primitive);
    if found.dependencies != derived.dependencies {
        report!(
            checker,
            ContainerContentMatches,
            PLACE,
            "its dependency tables are not those of `!dx.viewIdState`"
        );
    }
}

fn value<T: Debug + PartialEq>(checker: &Checker<'_>, name: &str, found: &T, derived: &T) {
    if found != derived {
        let name = name.replace('_', " ");
        report!(
            checker,
            ContainerContentMatches,
            PLACE,
            "{name}: it has {found:?}, but the module gives {derived:?}"
        );
    }
}

fn list<T: Debug + PartialEq>(checker: &Checker<'_>, name: &str, found: &[T], derived: &[T]) {
    if found.len() == derived.len() {
        found.iter().zip(derived).for_each(|(found, derived)| value(checker, name, found, derived));
    } else {
        value(checker, &format!("count of {name}"), &found.len(), &derived.len());
    }
}

//! Warns when a file's one vertex shader and one fragment shader were compiled so that they do not link.

use anyhow::Result;
use dxil::ShaderKind;
use dxil::ir::Context;

use super::plan::{Job, Plan};
use super::report::Outcome;
use crate::diagnostic::print_line;
use crate::io::Input;
use crate::parallel;

/// The vertex shader is not fitted unasked, since other files' fragment shaders may read what this one does not.
pub(super) fn warn_of_unlinked(plan: &Plan<'_>, outcomes: &[Outcome]) {
    let mut pairs = Vec::new();
    for positions in plan.files.iter().filter_map(|(_, jobs)| jobs.as_ref().ok()) {
        let sole = |kind| {
            let mut found =
                positions.clone().filter(|&it| plan.jobs[it].entry_point().kind == kind);
            let first = found.next().filter(|&it| outcomes[it].is_ok() && found.next().is_none());
            first.map(|it| &plan.jobs[it])
        };
        let vertex = sole(ShaderKind::VERTEX).filter(|job| job.request.fragment.is_none());
        pairs.extend(vertex.zip(sole(ShaderKind::PIXEL)));
    }
    let faults = parallel::map(&pairs, "linked", |&(vertex, fragment)| fault(vertex, fragment));
    for ((vertex, _), fault) in pairs.iter().zip(faults) {
        if let Ok(Some(fault)) = fault {
            let vertex = vertex.describe();
            print_line(&format!(
                "warning: {vertex} does not link with the fragment shader there (try `--fragment`): {fault}"
            ));
        }
    }
}

fn fault(vertex: &Job<'_>, fragment: &Job<'_>) -> Result<Option<dxil::Error>> {
    let (Some(from), Some(to)) = (&vertex.output, &fragment.output) else { return Ok(None) };
    let cx = Context::new();
    let (from, to) = (Input::peek(from)?.shader(&cx)?, Input::peek(to)?.shader(&cx)?);
    let entries = from.sole_entry().zip(to.sole_entry());
    Ok(entries.and_then(|(from, to)| from.signatures.check_link(&to.signatures).err()))
}

//! Microsoft's 1.9 validator accepts what we emit, and gives it our digest.
//!
//! What the conformance checks emit arrives as files. They stop at shader model 6.8, so 6.9 is built here.

mod com;

use std::fs;

use anyhow::{Result, bail, ensure};
use dxil::container::signature::Signature;
use dxil::container::{Container, DigestStatus, PartKind};
use dxil::ir::Context;
use dxil::shader::{Entry, Shader};
use dxil::{EmitOptions, FeatureFlags, ShaderModel, ValidatorVersion};
use samples::{access_scenes, stage_scenes};

pub(crate) use self::com::Validator;
use crate::Options;
use crate::suite::{Case, Outcome, Tools};

const DIGEST: std::ops::Range<usize> = 4..20;

fn check(tools: &Tools, ours: &[u8]) -> Result<Outcome> {
    let mut theirs = ours.to_vec();
    theirs[DIGEST].fill(0);
    if let Err(reasons) = tools.validator()?.sign(&mut theirs) {
        return match disagreement(ours, &reasons)? {
            Some(which) => Ok(Outcome::Skipped(format!("DXC's build is as wrong: {which}"))),
            None => bail!("{reasons}"),
        };
    }
    ensure!(theirs == ours, "the digests differ");
    Ok(Outcome::Passed)
}

/// Where this validator, a Windows build of 1.9.2602, refuses what another build of DXC writes and demands. We
/// write what that one does. The validator must have found nothing else.
fn disagreement(bytes: &[u8], reasons: &str) -> Result<Option<&'static str>> {
    let container = Container::parse(bytes)?;
    let shader = Shader::from_container(&Context::new(), &container)?;
    let is_only = |words| reasons.contains(words) && reasons.matches("error:").count() == 1;
    let is_long =
        |kind| container.part(kind).is_some_and(|it| Signature::may_be_reordered(it.data()));
    let is_new = shader.validator_version >= ValidatorVersion::new(1, 9);
    let has_signatures = |entry: &Entry| !entry.stage.kind().is_ray_tracing();
    let has_feedback =
        container.features()?.unwrap_or_default().contains(FeatureFlags::SAMPLER_FEEDBACK);
    Ok(
        if is_only("'Program Input Signature' does not match") && is_long(PartKind::ISG1)
            || is_only("'Program Output Signature' does not match") && is_long(PartKind::OSG1)
        {
            Some("on Linux it sorts the tied rows of a long signature otherwise")
        } else if is_new
            && is_only("(RDAT)' does not match")
            && shader.entries().iter().any(has_signatures)
        {
            Some("1.9.2607 has other tables in RDAT for a compute, graphics or mesh entry")
        } else if is_new && is_only("Flags must match usage") && has_feedback {
            Some("1.9.2607 sets the flag for sampler feedback")
        } else {
            None
        },
    )
}

fn emit(tools: &Tools, cx: &Context, shader: Shader) -> Result<Outcome> {
    check(tools, &dxil::emit(cx, shader, &EmitOptions::default())?)
}

pub(crate) fn cases(options: &Options) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for (name, path) in options.files("", "dxil")? {
        let bytes = fs::read(&path)?;
        if path.starts_with(fixtures::testdata("")) {
            // DXC's own, of which the valid ones are rebuilt.
            if dxil::validate::validate(&bytes).is_valid()
                && Container::parse(&bytes)?.program().is_ok()
            {
                cases.push(Case::new(format!("validator/rebuilt {name}"), move |tools| {
                    let cx = Context::new();
                    emit(tools, &cx, Shader::from_container(&cx, &Container::parse(&bytes)?)?)
                }));
            }
        } else {
            cases.push(Case::new(format!("validator/{name}"), move |tools| {
                let is_signed = Container::parse(&bytes)?.digest_status() == DigestStatus::Valid;
                ensure!(is_signed, "it is not signed");
                check(tools, &bytes)
            }));
        }
    }
    for (name, path) in options.files("wgsl", "wgsl")? {
        cases.push(Case::new(format!("validator/{name} at 6.9"), move |tools| {
            let mut overall = Outcome::Passed;
            for entry in cases::Entry::all(&name, &fs::read_to_string(&path)?)? {
                let outcome = check(tools, &entry.compile(None, Some(ShaderModel::V6_9))?)?;
                overall = overall.and(outcome);
            }
            Ok(overall)
        }));
    }
    for scene in stage_scenes::SCENES {
        cases.push(Case::new(format!("validator/stage {} at 6.9", scene.name), |tools| {
            let cx = Context::new();
            emit(tools, &cx, scene.build(&cx, ShaderModel::V6_9)?)
        }));
    }
    for kind in access_scenes::KINDS {
        cases.push(Case::new(format!("validator/access {} at 6.9", kind.name), |tools| {
            let mut overall = Outcome::Passed;
            for (&(_, access), from_heap) in
                access_scenes::ACCESSES.iter().flat_map(|it| [(it, false), (it, true)])
            {
                let cx = Context::new();
                if let Some(shader) =
                    access_scenes::build(&cx, kind, access, (ShaderModel::V6_9, from_heap))
                {
                    overall = overall.and(emit(tools, &cx, shader)?);
                }
            }
            Ok(overall)
        }));
    }
    Ok(cases)
}

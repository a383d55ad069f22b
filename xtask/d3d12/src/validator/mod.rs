//! Microsoft's 1.9 validator accepts what we emit, and gives it our digest.
//!
//! What the conformance checks emit arrives as files. They stop at shader model 6.8, so 6.9 is built here.

mod com;

use std::fs;

use anyhow::{Result, bail, ensure};
use dxil::container::{Container, DigestStatus};
use dxil::ir::Context;
use dxil::shader::Shader;
use dxil::{EmitOptions, ShaderModel};
use samples::{access_scenes, stage_scenes};

pub(crate) use self::com::Validator;
use crate::Options;
use crate::suite::{Case, Outcome, Tools};

const DIGEST: std::ops::Range<usize> = 4..20;

fn check(tools: &Tools, ours: &[u8]) -> Result<Outcome> {
    let mut theirs = ours.to_vec();
    theirs[DIGEST].fill(0);
    if let Err(reasons) = tools.validator()?.sign(&mut theirs) {
        bail!("{reasons}");
    }
    ensure!(theirs == ours, "the digests differ");
    Ok(Outcome::Passed)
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
            for entry in cases::Entry::all(&name, &fs::read_to_string(&path)?)? {
                check(tools, &entry.compile(None, Some(ShaderModel::V6_9))?)?;
            }
            Ok(Outcome::Passed)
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
            for (&(_, access), from_heap) in
                access_scenes::ACCESSES.iter().flat_map(|it| [(it, false), (it, true)])
            {
                let cx = Context::new();
                if let Some(shader) =
                    access_scenes::build(&cx, kind, access, (ShaderModel::V6_9, from_heap))
                {
                    emit(tools, &cx, shader)?;
                }
            }
            Ok(Outcome::Passed)
        }));
    }
    Ok(cases)
}

//! DXC accepts each shader that the tests build through the public API, and lists it as we do.

use anyhow::{Context as _, Result, ensure};
use dxil::ir::Context;
use dxil::shader::Shader;
use dxil::{EmitOptions, ShaderModel, ValidatorVersion};
use samples::{access_scenes, stage_scenes};

use harness::suite::Suite;

/// The last shader model and validator that DXC 1.8 knows are 6.8 and 1.8.
const LAST_MINOR: u32 = 8;

/// Unchecked, so that the verdict is DXC's alone.
fn judge(suite: &Suite, cx: &Context, shader: Shader) -> Result<Vec<u8>> {
    let bytes = dxil::emit(cx, shader, &EmitOptions::default().with_validation(false))?;
    suite.dxc.validate(&bytes)?;
    Ok(bytes)
}

/// A listing without its header, in which DXC 1.8 has less than 1.9.
fn module_text(listing: &str) -> Result<&str> {
    Ok(listing.split_once("target triple").context("the listing has no module")?.1)
}

pub(super) fn run(suite: &Suite) -> Result<()> {
    for scene in stage_scenes::SCENES {
        for model in (scene.model.minor()..=LAST_MINOR).map(|minor| ShaderModel::new(6, minor)) {
            for validator in
                (model.minor()..=LAST_MINOR).map(|minor| ValidatorVersion::new(1, minor))
            {
                suite.case(format_args!("stage {} {model} for {validator}", scene.name), || {
                    let cx = Context::new();
                    let mut shader = scene.build(&cx, model)?;
                    shader.validator_version = validator;
                    if validator < ValidatorVersion::V1_4 {
                        // It has no room for them.
                        shader.subobjects.clear();
                    }
                    let bytes = judge(suite, &cx, shader)?;
                    let (ours, dxc) = (dxil::disassemble(&bytes)?, suite.dxc.disassemble(&bytes)?);
                    ensure!(module_text(&ours)? == module_text(&dxc)?, "DXC's listing differs");
                    Ok(())
                });
            }
        }
    }
    for kind in access_scenes::KINDS {
        for (name, access) in access_scenes::ACCESSES {
            for target @ (model, from_heap) in access_scenes::TARGETS {
                let cx = Context::new();
                let Some(shader) = access_scenes::build(&cx, kind, *access, target) else {
                    continue;
                };
                let place = if from_heap { " from the heap" } else { "" };
                let case = format_args!("access {}{place}, {name}, {model}", kind.name);
                suite.case(case, || judge(suite, &cx, shader).map(drop));
            }
        }
    }
    Ok(())
}

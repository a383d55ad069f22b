//! Retargeting: a shader computes the same at any shader model that has what it uses.

use dxil::ir::Context;
use dxil::shader::{Shader, retarget};
use dxil::{ShaderModel, ValidatorVersion};
use samples::running::run;

use super::{containers, emit, listing, read, shader};

fn moved(cx: &Context, mut original: Shader, model: ShaderModel) -> Result<Shader, dxil::Error> {
    let minor = if original.subobjects.is_empty() { model.minor() } else { 4 };
    let oldest = (model <= ShaderModel::V6_3).then(|| ValidatorVersion::new(1, minor));
    retarget(cx, &mut original, model, None)?;
    retarget(cx, &mut original, model, oldest)?;
    Ok(shader(cx, &emit(cx, original)))
}

#[test]
fn the_corpus_goes_up_back_and_down() {
    let (mut compared, mut lowered) = (0, 0);
    for (name, bytes) in ["corpus", "resources"].into_iter().flat_map(containers) {
        let cx = &Context::new();
        let original = shader(cx, &bytes);
        if name.contains("large") {
            continue;
        }
        let own = original.shader_model();
        let expected = run(cx, &original).ok();
        let mut check = |shader: &Shader| {
            let bindings =
                |it: &Shader| Vec::from_iter(it.resources.iter().map(|it| it.to_string()));
            assert_eq!(bindings(shader), bindings(&original), "{name}");
            if let Some(expected) = &expected {
                assert!(
                    run(cx, shader).unwrap() == *expected,
                    "{name} at {}",
                    shader.shader_model()
                );
                compared += 1;
            }
        };
        let lacks = |error: dxil::Error| {
            assert!(error.to_string().contains("needs shader model"), "{name}: {error}")
        };

        match moved(cx, original.clone(), ShaderModel::V6_8) {
            Ok(up) => {
                check(&up);
                check(&moved(cx, up, own).unwrap());
            }
            Err(error) if own > ShaderModel::V6_8 => lacks(error),
            Err(error) => panic!("{name}: {error}"),
        }
        let lowest = if original.is_library() { ShaderModel::V6_3 } else { ShaderModel::V6_0 };
        match moved(cx, original.clone(), lowest) {
            Ok(down) => {
                check(&down);
                lowered += usize::from(own >= ShaderModel::V6_6);
            }
            Err(error) => lacks(error),
        }
    }
    assert!(compared > 200 && lowered >= 5, "{compared} were run, and {lowered} went below 6.6");
}

#[test]
fn newer_ops_become_older_ones() {
    let cx = &Context::new();
    let original = shader(cx, &read("linking/newer-ops.dxil"));
    for minor in 0..=9 {
        let ours = moved(cx, original.clone(), ShaderModel::new(6, minor)).unwrap();
        assert!(run(cx, &ours).unwrap() == run(cx, &original).unwrap(), "6.{minor}");
        let code = listing(&emit(cx, ours));
        for (op, since) in [
            ("rawBufferLoad", 2),
            ("rawBufferLoad.i64", 3),
            ("annotateHandle", 6),
            ("quadVote", 7),
            ("barrierByMemoryType", 8),
        ] {
            assert_eq!(code.contains(op), minor >= since, "{op} at 6.{minor}");
        }
        assert!(code.contains("i1 true)"), "the index is still non-uniform at 6.{minor}");
    }
}

#[test]
fn what_the_target_lacks_is_named() {
    let cx = &Context::new();
    let v6_0 = ShaderModel::V6_0;
    for (file, model, validator, wanted) in [
        ("corpus/cs-ray-query", v6_0, None, "op `AllocateRayQuery` needs shader model 6.5"),
        ("linking/options.half", v6_0, None, "native 16-bit types needs shader model 6.2"),
        ("linking/main", v6_0, None, "a library takes a shader model from 6.3"),
        ("linking/options", ShaderModel::OFFLINE, None, "not 6.x"),
        (
            "linking/options",
            ShaderModel::V6_6,
            Some(ValidatorVersion::V1_5),
            "validator 1.5 does not know",
        ),
    ] {
        let mut shader = shader(cx, &read(&format!("{file}.dxil")));
        let error = retarget(cx, &mut shader, model, validator).unwrap_err().to_string();
        assert!(error.contains(wanted), "{error}");
    }
}

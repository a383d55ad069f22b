//! DXC's shaders run, and give the same results after our passes. Invalid ones give an error or a result.

use dxil::container::Container;
use dxil::ir::Context;
use dxil::shader::Shader;
use dxil_run::ErrorKind;
use samples::running::run;

fn shaders<'a>(cx: &'a Context, folder: &str) -> impl Iterator<Item = (String, Shader)> + use<'a> {
    fixtures::containers(folder).into_iter().filter_map(|(name, bytes)| {
        Some((name, Shader::from_container(cx, &Container::parse(&bytes).ok()?).ok()?))
    })
}

#[test]
fn compiled_shaders_give_the_same_results_after_the_passes() {
    let (cx, mut count) = (&Context::new(), 0);
    for (name, mut shader) in
        ["corpus", "resources", "pitfalls"].into_iter().flat_map(|it| shaders(cx, it))
    {
        match run(cx, &shader) {
            Ok(before) => {
                shader.optimize(cx).unwrap();
                assert!(run(cx, &shader).unwrap() == before, "{name}");
                count += 1;
            }
            Err(error) => {
                let is_known =
                    ["shader is not run", "entry points", "Ray", "Feedback", "[step-limit]"];
                assert!(
                    is_known.iter().any(|it| error.to_string().contains(it)),
                    "{name}: {error}"
                );
            }
        }
    }
    assert!(count > 80, "only {count} were run");
}

#[test]
fn invalid_shaders_give_a_result_or_an_error() {
    let cx = &Context::new();
    let kinds = Vec::from_iter(
        shaders(cx, "invalid").map(|(_, it)| run(cx, &it).err().map(|it| it.kind())),
    );
    for expected in [None, Some(ErrorKind::Invalid), Some(ErrorKind::Unsupported)] {
        assert!(kinds.contains(&expected), "{expected:?}");
    }
}

//! DXC's shaders run, and give the same results after our passes. Invalid ones give an error or a result.

use dxil::container::Container;
use dxil::ir::Context;
use dxil::resources::Resource;
use dxil::shader::Shader;
use dxil::{ResourceKind, ShaderKind};
use dxil_run::{
    AddressMode, Bindings, Buffer, Check, Descriptor, Error, ErrorKind, Filter, Format,
};
use dxil_run::{Options, Program, Register, Sampler, Texture, Varyings};

/// Small integers, since a shader may take any of them for a count.
fn descriptor(resource: &Resource, seed: u32) -> Descriptor {
    let words = |count| Vec::from_iter((seed..seed + count).map(|it| it * 7 % 5));
    match resource.info().kind() {
        ResourceKind::SAMPLER => Sampler::new(Filter::MIN_MAG_MIP_LINEAR, AddressMode::WRAP).into(),
        ResourceKind::TEXTURE_3D => {
            Texture::new(Format::R8G8B8A8_UNORM, 4, 4).with_depth(6).with_texels(&words(96)).into()
        }
        kind if kind.is_typed() && kind != ResourceKind::TYPED_BUFFER => {
            Texture::new(Format::R8G8B8A8_UNORM, 4, 4).with_layers(6).with_texels(&words(96)).into()
        }
        _ => Buffer::new(&words(256)).into(),
    }
}

fn run(cx: &Context, shader: &Shader) -> Result<(Bindings, Vec<Varyings>), Error> {
    let options =
        Options::new().without_checks().with_check(Check::StepLimit, true).with_max_steps(100_000);
    let program = Program::new(cx, shader)?.with_options(options);
    let mut bindings = Bindings::new();
    for (seed, resource) in (0..).zip(shader.resources.iter()) {
        let binding = resource.binding();
        for element in 0..binding.count().unwrap_or(5).min(5) {
            let register = Register::new(
                resource.class(),
                binding.register().unwrap_or(0).wrapping_add(element),
            );
            bindings.bind(
                register.in_space(binding.space().unwrap_or(0)),
                descriptor(resource, seed + element),
            );
        }
    }
    let entry = &shader.entries()[0];
    let inputs = [0.25f32, 0.5, 0.75, 1.5].map(|value| {
        let elements =
            entry.signatures.input().elements().iter().filter(|it| !it.name.starts_with("SV_"));
        let semantics =
            elements.flat_map(|it| it.indices.iter().map(|index| format!("{}{index}", it.name)));
        semantics.fold(Varyings::new(), |all, semantic| {
            all.with(&semantic, &[value, 1.0 - value, 0.5, 2.0])
        })
    });
    let outputs = match entry.kind() {
        ShaderKind::VERTEX => program.run_vertices(&mut bindings, &inputs)?,
        ShaderKind::PIXEL => {
            program.run_quad(&mut bindings, &inputs, [true; 4])?.into_iter().flatten().collect()
        }
        _ => program.dispatch(&mut bindings, [1; 3]).map(|()| Vec::new())?,
    };
    Ok((bindings, outputs))
}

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

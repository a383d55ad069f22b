//! Runs any compute, vertex or pixel shader in the executor, on made-up resources and inputs.

use dxil::ir::Context;
use dxil::resources::Resource;
use dxil::shader::Shader;
use dxil::{ResourceKind, ShaderKind};
use dxil_run::{AddressMode, Bindings, Buffer, Check, Descriptor, Error, Filter, Format};
use dxil_run::{Options, Program, Register, Sampler, Texture, Varyings};

/// The resources after a run, and the stage's outputs.
pub type Outcome = (Bindings, Vec<Varyings>);

/// Small integers, since a shader may take any of them for a count.
fn descriptor(resource: &Resource, seed: u32) -> Descriptor {
    let words = |count| Vec::from_iter((seed..seed + count).map(|it| it * 7 % 5));
    let component = resource.info().element().map(|element| element.component());
    let is_wide = component != resource.info().stored_component();
    match resource.info().kind() {
        ResourceKind::SAMPLER => Sampler::new(Filter::MIN_MAG_MIP_LINEAR, AddressMode::WRAP).into(),
        ResourceKind::TEXTURE_3D => {
            Texture::new(Format::R8G8B8A8_UNORM, 4, 4).with_depth(6).with_texels(&words(96)).into()
        }
        kind if kind.is_typed() && kind != ResourceKind::TYPED_BUFFER => {
            Texture::new(Format::R8G8B8A8_UNORM, 4, 4).with_layers(6).with_texels(&words(96)).into()
        }
        // A handle's annotation does not tell a `double` from a `uint`, so the format is not left to that.
        ResourceKind::TYPED_BUFFER if is_wide => {
            Buffer::new(&words(256)).with_format(Format::R32G32B32A32_UINT).into()
        }
        _ => Buffer::new(&words(256)).into(),
    }
}

/// Contents for each resource, which depend on its position in the table.
pub fn bindings(shader: &Shader) -> Bindings {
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
    bindings
}

pub fn run(cx: &Context, shader: &Shader) -> Result<Outcome, Error> {
    run_with(cx, shader, bindings(shader))
}

pub fn run_with(cx: &Context, shader: &Shader, mut bindings: Bindings) -> Result<Outcome, Error> {
    let options =
        Options::new().without_checks().with_check(Check::StepLimit, true).with_max_steps(100_000);
    let program = Program::new(cx, shader)?.with_options(options);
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

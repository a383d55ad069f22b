//! Compiles the stages of a pipeline with `dxil-spv`, under the options that their case sets.

use anyhow::{Context as _, Result};
use cases::Case;
use dxil::container::Container;
use dxil::ir::{Builder, Context, Inst};
use dxil::ops::{Op, OpCall};
use dxil::resources::Binding;
use dxil::shader::Shader;
use dxil::{ShaderKind, ShaderModel};
use dxil_spv::{Compiled, DrawOffsets, Module, Options, Source};

use super::reflect;

/// No case has more specialization constants.
const CONSTANTS: u32 = 16;
/// More than any array of a case has.
const REGISTERS_PER_BINDING: u32 = 8;

/// The id and the bytes of each specialization constant that the case sets.
pub(super) fn constants(case: &Case<'_>) -> Result<Vec<(u32, Vec<u8>)>> {
    let mut constants = Vec::new();
    for id in 0..CONSTANTS {
        constants.extend(case.input(&format!("constant{id}"))?.map(|bytes| (id, bytes)));
    }
    Ok(constants)
}

/// Each stage is told of its neighbours, and must link with the next.
pub(super) fn compile(
    case: &Case<'_>,
    words: &[Vec<u32>],
    model: Option<ShaderModel>,
) -> Result<Vec<Compiled>> {
    let modules =
        words.iter().map(|it| Module::from_words(it.clone())).collect::<Result<Vec<_>, _>>()?;
    let mut compiled = Vec::new();
    for (position, module) in modules.iter().enumerate() {
        let mut options = shared_options(case, &words[position])?.with_shader_model(model);
        if let Some(next) = modules.get(position + 1) {
            options = options.with_next_stage(next, None);
        }
        if let Some(previous) = modules[..position].last() {
            options = options.with_previous_stage(previous, None);
        }
        let stage = module.entry_points()[0].stage();
        if stage == Some(ShaderKind::HULL) {
            options = options.with_control_points(case.numbers("topology", [3])[0]);
        }
        compiled.push(
            dxil_spv::compile(module, &options).with_context(|| format!("stage {position}"))?,
        );
    }
    let cx = Context::new();
    let read = |stage: &Compiled| -> Result<_> {
        Ok(Shader::from_container(&cx, &Container::parse(&stage.container)?)?)
    };
    for pair in compiled.windows(2) {
        read(&pair[0])?.entries()[0]
            .signatures
            .check_link(&read(&pair[1])?.entries()[0].signatures)?;
    }
    Ok(compiled)
}

/// A stage whose `SV_ViewID` is a constant.
pub(super) fn with_view(stage: &Compiled, view: u32) -> Result<Compiled> {
    let (cx, mut stage) = (&Context::new(), stage.clone());
    let mut shader = Shader::from_container(cx, &Container::parse(&stage.container)?)?;
    let function = shader.entries()[0].function.context("the entry point has no code")?;
    let body = shader.module.body(function).context("the entry point has no code")?;
    let is_view = |&inst: &Inst| {
        OpCall::at(cx, &shader.module, body.at(inst)).is_some_and(|it| it.op() == Op::VIEW_ID)
    };
    let calls = Vec::from_iter(body.blocks().flat_map(|block| body.insts(block)).filter(is_view));
    let mut b = Builder::new(cx, &mut shader.module, function);
    b.body_mut()
        .replace_uses(cx, calls.iter().map(|&call| (call.into(), cx.constant(view).into())));
    b.finish()?;
    stage.container = dxil::emit(cx, shader, &Default::default())?;
    Ok(stage)
}

fn shared_options(case: &Case<'_>, module: &[u32]) -> Result<Options<'static>> {
    let offsets = match case.words("first") {
        [] => DrawOffsets::Zero,
        [.., "system-values"] => DrawOffsets::SystemValues,
        _ => DrawOffsets::Constants,
    };
    let mut options = Options::new()
        .with_flipped_y(case.has("flip-y"))
        .with_storage_as_uavs(case.has("storage-as-uavs"))
        .with_draw_offsets(offsets);
    for (id, bytes) in constants(case)? {
        let bits = bytes.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
        options = options.with_specialization(id, bits);
    }
    if case.has("own-registers") {
        options = options.with_binding(Source::PushConstants, Binding::new(0, 0));
        for declared in reflect::descriptors(module)? {
            let (set, binding) = (declared.descriptor.set, declared.descriptor.binding);
            // Set and binding change places.
            let first = set * REGISTERS_PER_BINDING;
            let source = Source::Descriptor { set, binding };
            options = options
                .with_binding(source, Binding::new(binding + 1, first).array(REGISTERS_PER_BINDING))
                .with_sampler_binding(
                    source,
                    Binding::new(binding + 100, first).array(REGISTERS_PER_BINDING),
                );
        }
    }
    Ok(options)
}

//! Reports what a shader uses that its shader model lacks.

use dxil_core::{ShaderModel, ValidatorVersion};
use dxil_interface::{Error, Result, invalid};
use dxil_ir::{Attribute, Context};
use dxil_ops::{LowPrecision, OpCall};
use dxil_shader::Shader;
use dxil_shader::derive::Analysis;

use crate::link::function_name;

/// The attributes of functions that change what code does, each with the model that brought it.
const ATTRIBUTES: [(&str, ShaderModel); 2] =
    [("fp32-denorm-mode", ShaderModel::V6_2), ("waveops-include-helper-lanes", ShaderModel::V6_7)];

pub(crate) fn check_code(cx: &Context, shader: &Shader) -> Result<()> {
    let (module, model) = (&shader.module, shader.shader_model());
    let lacks = |what: &str, needed: ShaderModel| -> Error {
        invalid!("{what} needs shader model {needed}, and the target is {model}")
    };
    if shader.low_precision() == LowPrecision::Native && model < ShaderModel::V6_2 {
        return Err(lacks("code with native 16-bit types", ShaderModel::V6_2));
    }
    for (function, body) in module.bodies() {
        let within = |error: Error| error.within(function_name(module[function].name()));
        for inst in body.blocks().flat_map(|block| body.walk(block)) {
            if let Some(call) = OpCall::at(cx, module, inst)
                && let Some(info) = call.info()
                && let Some(since) = call.availability(cx, ValidatorVersion::UNBOUND)
                && since.shader_model > model
            {
                let source = inst.location().and_then(|it| cx.source_location(it));
                let source = source.map(|it| format!(" at {it}")).unwrap_or_default();
                let op = format!("op `{}`{source}", info.name());
                return Err(within(lacks(&op, since.shader_model)));
            }
        }
        for (_, attribute) in cx.attributes(module[function].attributes) {
            let Attribute::Text(key, value) = attribute else { continue };
            let known = ATTRIBUTES.iter().find(|(name, _)| name.as_bytes() == key);
            if let Some(&(name, needed)) = known.filter(|it| it.1 > model && value != b"any") {
                return Err(within(lacks(&format!("attribute `{name}`"), needed)));
            }
        }
    }

    // What is left comes from an entry point's stage, its signatures, or the way in which an op is used.
    let analysis = Analysis::new(cx, shader);
    for entry in shader.entries() {
        let needs = entry.function.and_then(|function| analysis.needs(function));
        if let Some(needs) = needs.filter(|needs| needs.model > model) {
            let features = Vec::from_iter(needs.flags.features().iter_names().map(|it| it.0));
            let features = match features.is_empty() {
                true => String::new(),
                false => format!(" with the features {}", features.join(", ")),
            };
            let what = format!("{entry}, a {} shader{features},", entry.kind());
            return Err(lacks(&what, needs.model));
        }
    }
    Ok(())
}

//! DXC accepts what we link, retarget and specialize. A link has the interface of DXC's, and computes the same.

use anyhow::{Result, ensure};
use dxil::container::Container;
use dxil::ir::Context;
use dxil::shader::{Shader, Specialization, retarget, specialize};
use dxil::{EmitOptions, ResourceClass, ShaderKind, ShaderModel};
use dxil_run::{Bindings, Buffer, Register};
use samples::running::{bindings, run_with};

use harness::linking::Link;
use harness::suite::{Suite, expect};

fn read(cx: &Context, bytes: &[u8]) -> Result<Shader> {
    Ok(Shader::from_container(cx, &Container::parse(bytes)?)?)
}

/// Unchecked, so that the verdict is DXC's alone.
fn emit_for_dxc(suite: &Suite, cx: &Context, shader: Shader) -> Result<Shader> {
    let bytes = dxil::emit(cx, shader, &EmitOptions::default().with_validation(false))?;
    suite.dxc.validate(&bytes)?;
    read(cx, &bytes)
}

/// The resources, and each entry point with its signatures. DXC's linker orders functions by a hash.
fn interface(shader: &Shader) -> Vec<String> {
    let resources = shader.resources.iter().map(|it| {
        let info = it.info();
        format!("{it} {} {:?} {:?} {}", info.kind(), info.stride(), info.size(), info.has_counter())
    });
    let entries = shader.entries().iter().map(|it| format!("{it} {:?}", it.signatures));
    let mut entries = Vec::from_iter(entries);
    entries.sort();
    resources.chain(entries).collect()
}

fn expect_same_results(
    cx: &Context,
    ours: &Shader,
    reference: &Shader,
    bound: Bindings,
) -> Result<()> {
    if reference.kind() == ShaderKind::COMPUTE
        && let Ok(expected) = run_with(cx, reference, bound.clone())
    {
        ensure!(run_with(cx, ours, bound)? == expected, "it computes something else");
    }
    Ok(())
}

pub(super) fn links(suite: &Suite) -> Result<()> {
    for link in Link::all(&suite.inputs, &suite.dxc)? {
        suite.case(&link.name, || {
            let (cx, bytes) = (Context::new(), link.ours(false)?);
            suite.dxc.validate(&bytes)?;
            let Ok(theirs) = suite.dxc.link(&link.libraries, "main", &link.profile) else {
                eprintln!("DXC cannot link {}, so ours is only validated", link.name);
                return Ok(());
            };
            let (ours, theirs) = (read(&cx, &bytes)?, read(&cx, &theirs)?);
            expect(interface(&ours), interface(&theirs))?;
            // Before shader model 6.7 only reflection has it, which DXC's linker does not read.
            if theirs.root_signature.is_some() {
                expect(&ours.root_signature, &theirs.root_signature)?;
            }
            expect_same_results(&cx, &ours, &theirs, bindings(&theirs))
        });
    }
    Ok(())
}

pub(super) fn retargets(suite: &Suite) -> Result<()> {
    for input in suite.valid_containers()?.iter().filter(|it| !it.name.contains("invalid/")) {
        suite.case(&input.name, || {
            let cx = Context::new();
            let original = read(&cx, &input.bytes)?;
            let lowest = if original.is_library() { ShaderModel::V6_3 } else { ShaderModel::V6_0 };
            let mut shader = original.clone();
            for model in [ShaderModel::V6_8, original.shader_model(), lowest] {
                match retarget(&cx, &mut shader, model, None) {
                    Err(error)
                        if model < original.shader_model()
                            && error.to_string().contains("needs") =>
                    {
                        break;
                    }
                    outcome => outcome?,
                }
                shader = emit_for_dxc(suite, &cx, shader)?;
                expect_same_results(&cx, &shader, &original, bindings(&original))?;
            }
            Ok(())
        });
    }
    Ok(())
}

/// Fixes the first rows of each constant buffer.
pub(super) fn specializations(suite: &Suite) -> Result<()> {
    // No word is 0: a fast product with that goes, and with it the flushing of the denormals that are bound.
    let contents = Buffer::new(&[1u32, 2, 3].repeat(128));
    for input in suite.valid_containers()?.iter().filter(|it| !it.name.contains("invalid/")) {
        let cx = Context::new();
        let original = read(&cx, &input.bytes)?;
        let (mut bound, mut values) = (bindings(&original), None);
        for buffer in original.resources.of_class(ResourceClass::CBUFFER) {
            let binding = buffer.binding();
            let Some((space, index)) = binding.space().zip(binding.register()) else { continue };
            let register = Register::b(index).in_space(space);
            bound.bind(register, contents.clone());
            let bytes =
                &bound[register].bytes()[..buffer.info().size().unwrap_or(0).min(64) as usize];
            values = Some(values.unwrap_or_else(Specialization::new).bytes(binding, 0, bytes));
        }
        let Some(values) = values else { continue };
        suite.case(&input.name, || {
            let mut shader = original.clone();
            specialize(&cx, &mut shader, &values)?;
            expect_same_results(&cx, &emit_for_dxc(suite, &cx, shader)?, &original, bound)
        });
    }
    Ok(())
}

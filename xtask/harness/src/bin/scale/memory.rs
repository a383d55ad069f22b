//! The memory that a module holds once it is read, and what many shaders in a row leave behind.

use anyhow::{Context as _, Result};
use dxil::EmitOptions;
use dxil::container::Container;
use dxil::ir::{Context, bitcode};
use dxil::shader::Shader;
use harness::inputs::Inputs;
use harness::{Options, heap};

/// How many times its bitcode a module and its context may take.
const MAX_EXPANSION: f64 = 30.0;
const SHADERS: usize = 10_000;

pub(crate) fn run(options: &Options) -> Result<bool> {
    let mut files = Inputs::find(&options.folders)?.files("dxil")?;
    files.retain(|it| dxil::validate::validate(&it.bytes).is_valid());
    let mut ratios = Vec::new();
    for file in &files {
        let Ok(program) = Container::parse(&file.bytes)?.program() else { continue };
        let ((_, module), held) = heap::held(|| {
            let cx = Context::new();
            let module = bitcode::read(&cx, program.bitcode());
            (cx, module)
        });
        module.with_context(|| file.name.clone())?;
        ratios.push((held as f64 / program.bitcode().len() as f64, file));
    }
    ratios.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (&(worst, file), median) =
        (ratios.last().context("no inputs")?, ratios[ratios.len() / 2].0);
    println!("\n{} modules hold {median:.1} times their bitcode at the median.", ratios.len());
    println!("The most is {worst:.1} times, for {}.", file.name);

    let small = ratios.iter().map(|it| it.1).filter(|it| !it.name.contains("-large"));
    let (outcome, left) = heap::held(|| {
        small.cycle().take(SHADERS).try_for_each(|file| {
            let cx = Context::new();
            let shader = Shader::from_container(&cx, &Container::parse(&file.bytes)?)?;
            dxil::emit(&cx, shader, &EmitOptions::default().with_validation(false)).map(drop)
        })
    });
    outcome?;
    println!("{SHADERS} shaders, each read and emitted in its own context, leave {left} bytes.");
    Ok(worst <= MAX_EXPANSION && left < SHADERS)
}

//! The memory that a module holds once it is read, and whether processing many shaders leaks any.

use anyhow::{Context as _, Result, anyhow};
use dxil::EmitOptions;
use dxil::container::Container;
use dxil::ir::{Context, bitcode};
use dxil::shader::Shader;
use harness::inputs::Inputs;
use harness::{Options, heap};

use fixtures::shapes::{MODULES, Shape};
use samples::jobs::Input;

/// How many times its bitcode a module and its context may take.
const MAX_EXPANSION: f64 = 30.0;
const SHADERS: usize = 10_000;
const SHAPE_SIZE: usize = 100_000;

pub(crate) fn run(options: &Options) -> Result<bool> {
    let mut files = Inputs::find(&options.folders)?.files("dxil")?;
    let has_program = |bytes: &[u8]| Container::parse(bytes).is_ok_and(|it| it.program().is_ok());
    files.retain(|it| has_program(&it.bytes) && dxil::validate::validate(&it.bytes).is_valid());
    let shaders = Vec::from_iter(files.iter().map(|it| (it.name.clone(), it.bytes.clone())));
    let container = |shape: Shape| match Input::of_module(shape.text(SHAPE_SIZE), true) {
        Ok(input) => Ok((shape.name.to_string(), input.bytes)),
        Err(error) => Err(anyhow!("{}: {error}", shape.name)),
    };
    let shapes = Shape::all_in(MODULES).into_iter().map(container).collect::<Result<Vec<_>>>()?;
    let worst = expansion("shaders", &shaders)?.max(expansion("shapes", &shapes)?);

    let small = files.iter().filter(|it| !it.name.contains("-large"));
    let (outcome, left) = heap::held(|| {
        small.cycle().take(SHADERS).try_for_each(|file| {
            let cx = Context::new();
            let shader = Shader::from_container(&cx, &Container::parse(&file.bytes)?)?;
            dxil::emit(&cx, shader, &EmitOptions::default().with_validation(false)).map(drop)
        })
    });
    outcome?;
    println!("{SHADERS} shaders, each read and emitted in its own context, leave {left} bytes.\n");
    Ok(worst <= MAX_EXPANSION && left < SHADERS)
}

/// Prints how many times their bitcode the modules of some named containers hold, and gives the most.
fn expansion(what: &str, containers: &[(String, Vec<u8>)]) -> Result<f64> {
    let mut ratios = Vec::new();
    for (name, bytes) in containers {
        let program = Container::parse(bytes)?.program()?;
        let ((_, module), held) = heap::held(|| {
            let cx = Context::new();
            let module = bitcode::read(&cx, program.bitcode());
            (cx, module)
        });
        module.with_context(|| name.clone())?;
        ratios.push((held as f64 / program.bitcode().len() as f64, name));
    }
    ratios.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (ratio, name) in ratios.iter().filter(|it| it.0 > MAX_EXPANSION) {
        println!("{name} holds {ratio:.1} times its bitcode. FAILED");
    }
    let &(worst, name) = ratios.last().context("no inputs")?;
    let (count, median) = (ratios.len(), ratios[ratios.len() / 2].0);
    println!(
        "{count} {what} hold {median:.1} times their bitcode at the median, and {name} {worst:.1} times."
    );
    Ok(worst)
}

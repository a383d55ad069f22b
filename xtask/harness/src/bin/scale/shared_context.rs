//! Many small shaders in one `Context`: a job's cost must follow its module, not its context.

use anyhow::{Context as _, Result, ensure};
use dxil::container::Container;
use dxil::ir::{Context, bitcode, text};
use dxil::ops::BuilderExt;
use dxil::resources::{Binding, Resource};
use dxil::shader::{Compute, Shader};
use dxil::validate::validate_module;
use dxil::{EmitOptions, ShaderModel};

use crate::growth::{Cost, Table};

pub(crate) const NAME: &str = "shared-context";

/// How many times as many instructions a shared context may take as a context for each shader.
const MAX_OVERHEAD: f64 = 1.5;
/// What one shader counts for in a size: about its number of instructions.
const WEIGHT: usize = 8;

struct Sample {
    number: u32,
    container: Vec<u8>,
    listing: String,
}

type Job = fn(&Context, &Sample) -> Result<()>;

/// Each starts from the shader's bytes, so the context fills as the job goes on.
const JOBS: [(&str, Job); 7] = [
    ("build", |cx, it| build(cx, it.number).map(drop)),
    ("read", |cx, it| read(cx, it).map(drop)),
    ("parse", |cx, it| Ok(text::parse(cx, &it.listing).map(drop)?)),
    ("print", |cx, it| Ok(text::print(cx, &read(cx, it)?.module).map(drop)?)),
    ("validate", |cx, it| {
        let program = Container::parse(&it.container)?.program()?;
        let report = validate_module(cx, bitcode::read(cx, program.bitcode())?);
        ensure!(report.is_valid(), report);
        Ok(())
    }),
    ("optimize", |cx, it| Ok(read(cx, it)?.optimize(cx).map(drop)?)),
    ("emit", |cx, it| Ok(dxil::emit(cx, read(cx, it)?, &EmitOptions::default()).map(drop)?)),
];

/// A compute shader whose names, constants and metadata are its own.
fn build(cx: &Context, number: u32) -> Result<Shader> {
    let mut shader = Shader::new(ShaderModel::V6_6);
    let main = shader.add_entry(cx, &format!("main{number}"), Compute::new([64, 1, 1]));
    let output = Resource::rw_raw_buffer(format!("output{number}"), Binding::new(0, number));
    let output = shader.add_resource(cx, output);
    let mut b = shader.define(cx, main);
    let id = b.dx().thread_id(0u32);
    let x = b.uitofp(id, cx.f32());
    let y = b.fmul(x, number as f32 + 0.5);
    let offset = b.shl(id, 2u32);
    output.handle(&mut b).store(&mut b, offset, y);
    b.ret_void();
    b.finish()?;
    Ok(shader)
}

fn read(cx: &Context, sample: &Sample) -> Result<Shader> {
    Ok(Shader::from_container(cx, &Container::parse(&sample.container)?)?)
}

/// Runs a job on each sample, in `shared` or else in a new context.
fn cost(job: Job, samples: &[Sample], shared: Option<Context>) -> Result<Cost> {
    let (outcome, cost) = Cost::of(|| {
        samples.iter().try_for_each(|sample| match &shared {
            Some(cx) => job(cx, sample),
            None => job(&Context::new(), sample),
        })
    })?;
    outcome.map(|()| cost)
}

pub(crate) fn run(table: &mut Table) -> Result<()> {
    let [few, many] = table.sizes.map(|size| size / WEIGHT);
    let mut samples = Vec::new();
    for number in 0..many as u32 {
        let cx = Context::new();
        let options = EmitOptions::default().with_validation(false);
        let container = dxil::emit(&cx, build(&cx, number)?, &options)?;
        samples.push(Sample { number, listing: dxil::disassemble(&container)?, container });
    }
    let mut overheads = Vec::new();
    for (name, job) in JOBS {
        if !table.selects(name) {
            continue;
        }
        let cost =
            |count, shared| cost(job, &samples[..count], shared).context(format!("{NAME}/{name}"));
        let (small, large) = (cost(few, Some(Context::new()))?, cost(many, Some(Context::new()))?);
        table.add(NAME, &format!("{name}, in one context"), [small, large]);
        // With a context each, the cost of a shader does not depend on their number.
        let each = cost(few, None)?.instructions as f64 / few as f64;
        let overhead = large.instructions as f64 / many as f64 / each;
        if overhead > MAX_OVERHEAD {
            table.fail(format!("{NAME}/{name}: {overhead:.2} times the cost with a context each"));
        }
        overheads.push(format!("{name} {overhead:.2}"));
    }
    table.note(format!(
        "{many} shaders in one context, over one context each: {}.",
        overheads.join(", ")
    ));
    Ok(())
}

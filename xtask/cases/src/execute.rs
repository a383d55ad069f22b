//! Runs a job of the Vulkan runner in `dxil-run`.

use anyhow::{Context as _, Result, bail};
use dxil::container::Container;
use dxil::ir::Context;
use dxil::shader::Shader;
use dxil::{ResourceClass, ResourceKind};
use dxil_run::{
    AddressMode, Bindings, Buffer, ComparisonFunc, Descriptor, Filter, Format, Options,
};
use dxil_run::{Program, Register, Sampler, Stop, Texture};
use protocol::job::{self, Class, Comparison, Job, Output, Resource, Work, Written};

/// Lavapipe's wave size on a processor with 256-bit vectors.
const WAVE_SIZE: u32 = 8;

/// Runs a dispatch with every check.
pub fn execute(job: &Job) -> Result<Output> {
    execute_with(job, Options::new().with_wave_size(WAVE_SIZE))
}

pub fn execute_with(job: &Job, options: Options) -> Result<Output> {
    Ok(run(job, options, false)?.0)
}

/// Like [`execute`], with a breakpoint on every line.
pub fn trace(job: &Job) -> Result<(Output, Vec<Stop>)> {
    run(job, Options::new().with_wave_size(WAVE_SIZE), true)
}

fn run(job: &Job, options: Options, is_traced: bool) -> Result<(Output, Vec<Stop>)> {
    let Work::Dispatch(dispatch) = &job.work else { bail!("the executor has no rasteriser") };
    let cx = &Context::new();
    let shader = Shader::from_container(cx, &Container::parse(&dispatch.shader)?)?;
    let mut bindings = Bindings::new();
    for binding in &job.bindings {
        let is_volume = is_volume(&shader, binding.register);
        bindings.bind(register(binding.register), descriptor(&binding.resource, is_volume)?);
    }
    for constants in &job.root_constants {
        bindings.bind(register(constants.register), Buffer::new(&constants.words));
    }
    let mut program = Program::new(cx, &shader)?.with_options(options);
    if is_traced {
        program = program.with_breakpoints_everywhere()?;
    }
    program.dispatch(&mut bindings, dispatch.groups)?;

    let uavs = job.bindings.iter().map(|it| it.register).filter(|it| it.class == Class::ReadWrite);
    let written = uavs.map(|at| {
        let descriptor = &bindings[register(at)];
        Written {
            register: at,
            bytes: descriptor.to_vec(),
            counter: descriptor.counter().unwrap_or(0),
        }
    });
    Ok((Output { written: written.collect(), ..Output::default() }, program.take_stops()))
}

fn class(class: Class) -> ResourceClass {
    match class {
        Class::Constant => ResourceClass::CBUFFER,
        Class::ReadOnly => ResourceClass::SRV,
        Class::ReadWrite => ResourceClass::UAV,
        Class::Sampler => ResourceClass::SAMPLER,
    }
}

fn register(register: job::Register) -> Register {
    Register::new(class(register.class), register.index).in_space(register.space)
}

fn is_volume(shader: &Shader, at: job::Register) -> bool {
    let binding = dxil::resources::Binding::new(at.space, at.index);
    let mut declared = shader.resources.of_class(class(at.class)).iter();
    declared
        .any(|it| it.binding().overlaps(binding) && it.info().kind() == ResourceKind::TEXTURE_3D)
}

fn descriptor(resource: &Resource, is_volume: bool) -> Result<Descriptor> {
    Ok(match *resource {
        Resource::Buffer(job::Buffer { ref bytes, format: typed, counter }) => {
            let buffer = Buffer::new(bytes).with_counter(counter);
            match typed {
                Some(typed) => buffer.with_format(format(typed)?).into(),
                None => buffer.into(),
            }
        }
        Resource::Texture(ref given) => {
            let [width, height, third] = given.size;
            let texture = Texture::new(format(given.format)?, width, height)
                .with_mip_levels(given.mip_levels);
            let texture =
                if is_volume { texture.with_depth(third) } else { texture.with_layers(third) };
            match given.samples {
                1 => texture.with_texels(&given.bytes).into(),
                samples => texture.with_samples(samples).into(),
            }
        }
        Resource::Sampler(job::Sampler { linear, wrap, comparison }) => {
            let filter =
                if linear { Filter::MIN_MAG_MIP_LINEAR } else { Filter::MIN_MAG_MIP_POINT };
            let sampler =
                Sampler::new(filter, if wrap { AddressMode::WRAP } else { AddressMode::CLAMP });
            let comparison = match comparison {
                None => ComparisonFunc::NEVER,
                Some(Comparison::Less) => ComparisonFunc::LESS,
                Some(Comparison::LessEqual) => ComparisonFunc::LESS_EQUAL,
                Some(Comparison::Equal) => ComparisonFunc::EQUAL,
                Some(Comparison::GreaterEqual) => ComparisonFunc::GREATER_EQUAL,
                Some(Comparison::Greater) => ComparisonFunc::GREATER,
                Some(Comparison::Always) => ComparisonFunc::ALWAYS,
            };
            sampler.with_comparison(comparison).into()
        }
        Resource::Scene(_) => bail!("the executor has no acceleration structures"),
    })
}

/// `Rg32Float` is `R32G32_FLOAT`, and so on.
fn format(format: job::Format) -> Result<Format> {
    if format == job::Format::R64Uint {
        return Ok(Format::R32G32_UINT);
    }
    let name = format!("{format:?}").to_uppercase();
    let channels = name.split(|c: char| c.is_ascii_digit()).next().unwrap_or_default();
    let encoding = name.rsplit(|c: char| c.is_ascii_digit()).next().unwrap_or_default();
    let bits = &name[channels.len()..name.len() - encoding.len()];
    let channels = String::from_iter(channels.chars().map(|channel| format!("{channel}{bits}")));
    Format::named(&format!("{channels}_{encoding}"))
        .with_context(|| format!("{format:?} is not known"))
}

//! What each command and pass asks of the library.

use std::error::Error;

use dxil::container::{Container, PartKind, sign};
use dxil::ir::{self, Context};
use dxil::pipeline::Pipeline;
use dxil::resources::Binding;
use dxil::rootsig::{Parsed, RootSignature, ShaderBindings, Version};
use dxil::shader::patch::{Remapping, Strip, remap, strip};
use dxil::shader::{LinkOptions, Shader, Specialization, link, retarget, specialize};
use dxil::validate::validate;
use dxil::{EmitOptions, ResourceClass, ShaderModel};

pub type Result<T = ()> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// Runs the part of a job that counts. The rest of the job prepares its input.
pub type Meter<'a> = &'a mut dyn FnMut(&mut dyn FnMut() -> Result) -> Result;

pub type Job = (&'static str, fn(&Input, Meter<'_>) -> Result);

pub struct Input {
    pub text: String,
    pub bytes: Vec<u8>,
    pub is_valid: bool,
}

impl Input {
    /// Derives what a shape's text leaves out.
    pub fn of_module(text: String, is_valid: bool) -> Result<Self> {
        let cx = Context::new();
        let shader = Shader::from_module(&cx, ir::text::parse(&cx, &text)?)?;
        let bytes = dxil::emit(&cx, shader, &EmitOptions::default().with_validation(false))?;
        Ok(Self { text: dxil::disassemble(&bytes)?, bytes, is_valid })
    }

    fn container(&self) -> Result<Container<'_>> {
        Ok(Container::parse(&self.bytes)?)
    }

    fn shader(&self, cx: &Context) -> Result<Shader> {
        Ok(Shader::from_container(cx, &self.container()?)?)
    }

    /// A job that validates must refuse an invalid input, and no other.
    fn expect<T>(&self, outcome: std::result::Result<T, impl Error>) -> Result {
        match outcome {
            Ok(_) if !self.is_valid => Err("an invalid input passes".into()),
            Err(error) if self.is_valid => Err(format!("{:.400}", error.to_string()).into()),
            _ => Ok(()),
        }
    }
}

fn done<T>(outcome: std::result::Result<T, impl Error + Send + Sync + 'static>) -> Result {
    Ok(outcome.map(drop)?)
}

fn pass(input: &Input, meter: Meter<'_>, run: fn(&Context, &mut Shader) -> Result) -> Result {
    let cx = Context::new();
    let mut shader = input.shader(&cx)?;
    meter(&mut || run(&cx, &mut shader))
}

pub const MODULE_JOBS: &[Job] = &[
    ("dis", |it, meter| meter(&mut || done(dxil::disassemble(&it.bytes)))),
    ("as", |it, meter| meter(&mut || it.expect(dxil::assemble(&it.text, &EmitOptions::default())))),
    ("rebuild", |it, meter| meter(&mut || rebuild(it))),
    ("keep-parts", |it, meter| meter(&mut || done(dxil::reencode(&it.bytes)))),
    ("validate", |it, meter| meter(&mut || check(it))),
    ("info", |it, meter| meter(&mut || reflect(it))),
    ("strip", |it, meter| meter(&mut || done(strip(&it.container()?, Strip::all())))),
    ("remap", |it, meter| meter(&mut || shift_registers(it))),
    ("extract", |it, meter| meter(&mut || done(it.container()?.program()))),
    ("sign", |it, meter| meter(&mut || done(sign(&mut it.bytes.clone())))),
    ("rootsig", |it, meter| meter(&mut || bind(it))),
    ("pipeline", |it, meter| meter(&mut || check_pipeline(it))),
    ("verify", |it, meter| pass(it, meter, |cx, shader| done(ir::verify(cx, &shader.module)))),
    ("legalize", |it, meter| pass(it, meter, |cx, shader| done(shader.legalize(cx)))),
    ("optimize", |it, meter| pass(it, meter, |cx, shader| done(shader.optimize(cx)))),
];

/// For text that holds several libraries.
pub const LINKING_JOBS: &[Job] = &[
    ("link", |it, meter| {
        let cx = Context::new();
        let mut libraries = parse_libraries(&cx, &it.text)?;
        meter(&mut || {
            let shader = link(&cx, std::mem::take(&mut libraries), &LinkOptions::shader("main"))?;
            done(dxil::emit(&cx, shader, &EmitOptions::default()))
        })
    }),
    ("retarget", |it, meter| {
        after_link(it, meter, |cx, shader| done(retarget(cx, shader, ShaderModel::V6_8, None)))
    }),
    ("specialize", |it, meter| {
        after_link(it, meter, |cx, shader| {
            done(specialize(cx, shader, &Specialization::new().bytes(Binding::at(0), 0, &[7; 64])))
        })
    }),
];

fn parse_libraries(cx: &Context, text: &str) -> Result<Vec<(&'static str, Shader)>> {
    const VERSIONS: &str = r#"
        !dx.version = !{!100}
        !dx.shaderModel = !{!101}
        !100 = !{i32 1, i32 5}
        !101 = !{!"lib", i32 6, i32 5}"#;
    let mut libraries = Vec::new();
    for text in text.split("; library\n") {
        let module = ir::text::parse(cx, &format!("{text}{VERSIONS}"))?;
        libraries.push(("library", Shader::from_module(cx, module)?));
    }
    Ok(libraries)
}

fn after_link(input: &Input, meter: Meter<'_>, run: fn(&Context, &mut Shader) -> Result) -> Result {
    let cx = Context::new();
    let mut shader = link(&cx, parse_libraries(&cx, &input.text)?, &LinkOptions::shader("main"))?;
    meter(&mut || run(&cx, &mut shader))
}

pub const ROOT_SIGNATURE_JOBS: &[Job] = &[("rootsig", |it, meter| {
    meter(&mut || {
        let parsed = Parsed::from_hlsl(&it.text, "RS", Version::V1_1)?;
        drop((parsed.validate(), parsed.signature().to_text()?));
        let part = parsed.signature().to_rts0();
        it.expect(part.and_then(|part| RootSignature::from_rts0(&part)?.convert(Version::V1_2)))
    })
})];

fn rebuild(input: &Input) -> Result {
    let cx = Context::new();
    input.expect(dxil::emit(&cx, input.shader(&cx)?, &EmitOptions::default()))
}

fn check(input: &Input) -> Result {
    let report = validate(&input.bytes);
    input.expect(if report.is_valid() { Ok(()) } else { Err(report) })
}

fn reflect(input: &Input) -> Result {
    let cx = Context::new();
    input.container()?.runtime_data()?;
    done(input.shader(&cx)?.layouts(&cx))
}

fn shift_registers(input: &Input) -> Result {
    let moves = Remapping::new().with_missing_ignored(true);
    let moves = moves.shift(ResourceClass::SRV, 3).shift(ResourceClass::CBUFFER, 1);
    done(remap(&input.container()?, &moves))
}

/// Derives a root signature, and checks the shader against it. A library has none.
fn bind(input: &Input) -> Result {
    let container = input.container()?;
    if container.part(PartKind::RDAT).is_some() {
        return done(container.subobjects());
    }
    done(RootSignature::derive([&ShaderBindings::from_container(&container)?])?.attach(&container))
}

/// A library whose resources have no registers has no root signature, and is checked without one.
fn check_pipeline(input: &Input) -> Result {
    let mut pipeline = Pipeline::new();
    pipeline.add_shader("input", &input.container()?)?;
    if let Ok(signature) = pipeline.derive_root_signature() {
        pipeline.set_root_signature(signature);
    }
    done(pipeline.check())
}

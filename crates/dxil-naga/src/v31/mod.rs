//! The back end for naga 31.
//!
//! It compiles vertex, fragment, compute, task and mesh shaders with the conventions of naga's HLSL back end, so
//! it can stand in for that and DXC: see [`Options::from_hlsl`].

mod bindings;
mod constructors;
mod debug;
mod evaluator;
mod interface;
mod link;
mod lower;
mod mesh;
mod mesh_attributes;
mod options;
mod overrides;
mod refusal;
mod resources;
mod spans;
mod types;
mod validator;
mod walk;
mod wgsl;

use std::borrow::Cow;

use dxil::ir::Context;
use dxil::ops::LowPrecision;
use dxil::shader::{Compute, Pixel, Shader, Stage, Vertex};
use dxil::{EmitOptions, Escaped, ShaderModel};
pub use naga;
use naga::valid::ModuleInfo;
use naga::{EarlyDepthTest, EntryPoint, Expression, Module, ShaderStage};

pub use self::options::{DIRECT3D_DISPATCH_LIMITS, Options};
pub use self::validator::validate;
pub use self::wgsl::{capabilities, parse_wgsl, parse_wgsl_with};

use self::bindings::Bindings;
use self::debug::Debug;
use self::interface::Interface;
use self::resources::Resources;
use self::types::Types;
use crate::error::{Error, ErrorKind, Result};

/// Compiles one entry point to a validated, signed container.
///
/// # Errors
///
/// As for [`lower`], or if the shader goes past what Direct3D allows.
///
/// # Panics
///
/// It may, if `info` is not what naga's validator gave for `module`.
pub fn compile(module: &Module, info: &ModuleInfo, options: &Options<'_>) -> Result<Vec<u8>> {
    let cx = Context::new();
    let shader = lower(&cx, module, info, options)?;
    dxil::emit(&cx, shader, &EmitOptions::default()).or_else(|cause| {
        let entry = find_entry(module, options.stage, options.entry_point)?;
        Err(refusal::explain(module, info.get_entry_point(entry), &cause))
    })
}

/// Compiles one entry point to a legal [`Shader`], to edit or to give a root signature before
/// [`dxil::emit`].
///
/// # Errors
///
/// If the options select no entry point, an override or a binding is missing, the shader needs a later
/// shader model or a feature that this back end lacks, or it cannot link with its fragment shader.
///
/// # Panics
///
/// It may, if `info` is not what naga's validator gave for `module`.
pub fn lower(
    cx: &Context,
    module: &Module,
    info: &ModuleInfo,
    options: &Options<'_>,
) -> Result<Shader> {
    let entry = find_entry(module, options.stage, options.entry_point)?;
    // Overrides are applied only for the stages that we have.
    check_stage(&module.entry_points[entry])?;
    // Applying overrides removes the globals that the entry point does not use.
    let (whole, uses) = (module, info.get_entry_point(entry));
    let bindings = Bindings::new(whole, options.layout);
    let (module, info) =
        overrides::apply(module, info, &module.entry_points[entry], &options.overrides)?;
    let entry = if let Cow::Owned(_) = module { 0 } else { entry };
    let mut model = options.model.unwrap_or(ShaderModel::V6_0);
    if !(ShaderModel::V6_0..=ShaderModel::V6_9).contains(&model) {
        let message = format_args!("DXIL has the shader models 6.0 to 6.9, not {model}");
        return Err(Error::new(ErrorKind::ShaderModel, message));
    }
    let mut shader = loop {
        let shader = lower_for_model(cx, &module, &info, entry, model, &bindings, options);
        match shader.as_ref().err().and_then(Error::needed_shader_model) {
            Some(needed) if options.model.is_none() => model = needed,
            _ => break shader?,
        }
    };
    if options.keeps_unused_bindings {
        resources::add_unused(cx, &mut shader, whole, uses, &bindings)?;
    }
    Ok(shader)
}

fn lower_for_model(
    cx: &Context,
    module: &Module,
    info: &ModuleInfo,
    entry: usize,
    model: ShaderModel,
    bindings: &Bindings<'_>,
    options: &Options<'_>,
) -> Result<Shader> {
    let entry_point = &module.entry_points[entry];
    let mut shader = Shader::new(model);
    if model >= ShaderModel::V6_2 && has_16_bit_types(module) {
        shader.set_low_precision(LowPrecision::Native);
    }
    let types = &Types::new(cx, module)?;
    let stage = match entry_point.stage {
        ShaderStage::Vertex => Vertex::new().into(),
        ShaderStage::Fragment => {
            let is_early = entry_point.early_depth_test == Some(EarlyDepthTest::Force);
            Pixel::new().with_early_depth_stencil(is_early).into()
        }
        ShaderStage::Task | ShaderStage::Mesh => {
            let stage = mesh::stage(cx, module, types, entry_point)?;
            Error::check_model(model, ShaderModel::V6_5, "a task or mesh shader")
                .map_err(|error| error.or_at(span_of(entry_point)))?;
            stage
        }
        _ => Stage::from(Compute::new(entry_point.workgroup_size)),
    };
    let id = shader.add_entry(cx, &entry_point.name, stage);
    let interface =
        Interface::declare(&mut shader[id].signatures, module, entry_point, model, options)?;
    let uses = info.get_entry_point(entry);
    let resources = &Resources::declare(cx, &mut shader, module, uses, &interface, bindings)?;
    let (safety, is_invariant) = (options.safety, interface.is_invariant);
    (shader.options.bound_loops, shader.options.scalarize_vectors) = (safety.bound_loops, true);
    let input = lower::Input { module, info, entry, model, safety, is_invariant, types, resources };
    let is_optimized = !options.skips_optimization;
    let debug = options.source.map(|source| Debug::new(cx, module, source, is_optimized));
    for buffer in lower::lower_entry(cx, &mut shader, id, input, &interface, debug)? {
        shader.resources.set_needs_bounds_checks(buffer, safety.clamp_indices);
    }
    let outcome = if is_optimized { shader.optimize(cx) } else { shader.legalize(cx) };
    outcome.map_err(|cause| Error::of_toolkit(&cause))?;
    shader.resources.remove_unused(cx, &mut shader.module);
    Ok(shader)
}

fn find_entry(module: &Module, stage: Option<ShaderStage>, name: Option<&str>) -> Result<usize> {
    let is_wanted = |entry: &EntryPoint| {
        stage.is_none_or(|stage| stage == entry.stage) && name.is_none_or(|name| name == entry.name)
    };
    let mut found = module.entry_points.iter().enumerate().filter(|(_, entry)| is_wanted(entry));
    let of_stage = stage.map(|stage| format!("{stage:?} ").to_lowercase()).unwrap_or_default();
    let mut message = match (found.next(), found.next(), name) {
        (Some((position, _)), None, _) => return Ok(position),
        (Some(_), Some(_), _) => {
            format!("there is more than one {of_stage}entry point, so one must be chosen")
        }
        (None, _, Some(name)) => format!("there is no {of_stage}entry point `{}`", Escaped(name)),
        (None, _, None) => format!("there is no {of_stage}entry point"),
    };
    for (position, entry) in module.entry_points.iter().enumerate() {
        message += if position == 0 { ": the module has " } else { ", " };
        message += &format!("`{}`", Escaped(&entry.name));
    }
    Err(Error::new(ErrorKind::EntryPoint, message))
}

fn check_stage(entry: &EntryPoint) -> Result<()> {
    use ShaderStage as S;
    match entry.stage {
        S::Vertex | S::Fragment | S::Compute | S::Task | S::Mesh => return Ok(()),
        S::RayGeneration | S::AnyHit | S::ClosestHit | S::Miss => {}
    }
    let features =
        format_args!("ray tracing pipelines, as in entry point `{}`", Escaped(&entry.name));
    Err(Error::unsupported(features).or_at(span_of(entry)))
}

/// A place for what concerns a whole entry point. naga keeps none for its declaration, so it is the first
/// argument or statement.
fn span_of(entry: &EntryPoint) -> Option<std::ops::Range<usize>> {
    let (expressions, body) = (&entry.function.expressions, &entry.function.body);
    let arguments = expressions.iter().take(entry.function.arguments.len());
    let spans = arguments.map(|(argument, _)| expressions.get_span(argument));
    spans.chain(body.span_iter().map(|(_, &span)| span)).find_map(naga::Span::to_range)
}

/// The data layout says whether a shader has 16-bit types, so that is needed before any code.
fn has_16_bit_types(module: &Module) -> bool {
    let arenas = walk::functions(module).map(|function| &function.expressions);
    let arenas = arenas.chain([&module.global_expressions]);
    module.types.iter().any(|(_, ty)| ty.inner.scalar_width() == Some(2))
        || arenas.flat_map(|arena| arena.iter()).any(|(_, expression)| match expression {
            Expression::Literal(literal) => literal.width() == 2,
            Expression::As { target, .. } => target.width == 2,
            _ => false,
        })
}

//! The listing that `dxc -dumpbin` prints: tables about the shader, and then the module with comments.
//!
//! ```
//! use dxil_container::Container;
//!
//! # let cx = dxil_ir::Context::new();
//! # let mut shader = dxil_shader::Shader::new(dxil_core::ShaderModel::V6_0);
//! # let main = shader.add_entry(&cx, "main", dxil_shader::Compute::new([1, 1, 1]));
//! # let mut b = shader.define(&cx, main);
//! # dxil_ops::BuilderExt::dx(&mut b).thread_id(0u32);
//! # b.ret_void();
//! # b.finish()?;
//! # shader.complete(&cx)?;
//! # let bytes = &shader.into_container(&cx)?.finish()?;
//! let listing = dxil_tools::listing::of_container(&Container::parse(bytes)?)?;
//! assert!(listing.contains("; Resource Bindings:"));
//! assert!(listing.contains("; ThreadId(component)"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The text is that of `dxcdisassembler.cpp` in DXC 1.9.
//!
//! Where DXC gives up on a malformed part or malformed metadata, this has
//! a line that starts with `; error:`, and goes on.

/// Adds a comment line to an [`Out`].
macro_rules! comment {
    ($out:expr, $($text:tt)*) => { $out.line(format_args!($($text)*)) };
}

mod bindings;
mod buffers;
mod comments;
mod header;
mod out;
mod parts;
mod pipeline;
mod subobjects;
mod view_id;

use dxil_container::{Container, PartKind};
use dxil_core::{Budget, InterpolationMode, ShaderKind, names};
use dxil_interface::Result;
use dxil_ir::{Context, DataLayout, Module};
use dxil_ops::LowPrecision;
use dxil_resources::Resource;
use dxil_shader::programs::{read_part, read_program, same_program};
use dxil_shader::signature::Signature;
use dxil_shader::{EncodedShader, Shader, Subobject};

use self::buffers::Buffers;
pub use self::header::Header;
use self::out::{Columns, Out, Padded, components, spelling};

/// By interpolation mode.
#[rustfmt::skip]
const INTERPOLATIONS: [&str; InterpolationMode::INVALID.raw() as usize] = [
    "", "nointerpolation", "linear", "centroid",
    "noperspective", "noperspective centroid", "sample", "noperspective sample",
];

/// The listing of a container. The code is that which runs: that of `ILDB`, with its debug info, only if it
/// is also that of `DXIL`.
///
/// # Errors
///
/// If the container holds no DXIL, its bitcode cannot be read, or as for [`of_module`].
pub fn of_container(container: &Container<'_>) -> Result<String> {
    let (cx, mut out) = (Context::new(), Out::default());
    parts::write(&mut out, container);
    if let Some(state) = out.or_note(container.pipeline_state()).flatten() {
        pipeline::write(&mut out, &state);
    }
    let mut module = read_program(&cx, container)?;
    match out.or_note(read_part(&cx, container, PartKind::ILDB)).flatten() {
        Some(debug) if is_same_code(&cx, &debug, &module) => module = debug,
        Some(_) => {
            comment!(out, " Note: part ILDB is not listed, as its code is not that of part DXIL")
        }
        None => {}
    }
    // Reflection is as costly to read as a small shader. It adds the names and layouts of resources, and
    // under validator 1.0 the view-ID state.
    let has = |name| module.named_metadata(name).is_some();
    let reflection = match has(names::RESOURCES) || !has(names::VIEW_ID_STATE) {
        true => out.or_note(read_part(&cx, container, PartKind::STAT)).flatten(),
        false => None,
    };
    let library = out.or_note(container.runtime_data()).flatten();
    let subobjects = library.as_ref().map_or(&[][..], |library| &library.subobjects);
    finish(out, &cx, &module, reflection.as_ref(), subobjects)
}

/// The listing of a module that is in no container, which lacks the tables that parts give.
///
/// # Errors
///
/// If the text would be out of all proportion to the module, as for [`dxil_ir::text::print`].
pub fn of_module(cx: &Context, module: &Module) -> Result<String> {
    finish(Out::default(), cx, module, None, &[])
}

fn is_same_code(cx: &Context, debug: &Module, program: &Module) -> bool {
    match [debug, program].map(|module| EncodedShader::read(cx, module.clone())) {
        [Ok(debug), Ok(program)] => same_program(cx, debug, program),
        _ => false,
    }
}

/// Adds the tables that come from metadata, and then the module.
fn finish(
    mut out: Out,
    cx: &Context,
    module: &Module,
    reflection: Option<&Module>,
    subobjects: &[Subobject],
) -> Result<String> {
    if module.named_metadata(names::VERSION).is_some() {
        let (mut shader, errors) = Shader::read_metadata(cx, module);
        for error in errors {
            out.note(error);
        }
        if let Some(entry) = shader.sole_entry() {
            let (output, third) = match entry.kind() {
                ShaderKind::MESH => ("Vertex Output", "Primitive Output"),
                _ => ("Output", "Patch Constant"),
            };
            signature(&mut out, "Input", entry.signatures.input());
            signature(&mut out, output, entry.signatures.output());
            signature(&mut out, third, entry.signatures.patch_or_primitive());
        }
        if let Some(reflection) = reflection {
            let mut own = shader.resources.clone();
            for error in shader.read_reflection_metadata(cx, reflection) {
                out.note(error);
            }
            // A tool that patches the program's bindings may leave the reflection as it was.
            let place = |it: &Resource| (it.class(), it.info().kind(), it.binding());
            if own.iter().map(place).ne(shader.resources.iter().map(place)) {
                own.restore_names(cx, &shader.resources);
                shader.resources = own;
            }
        }
        resources(&mut out, cx, &shader, reflection.unwrap_or(module));
        let subobjects = if subobjects.is_empty() { &shader.subobjects } else { subobjects };
        subobjects::write(&mut out, subobjects);
    }
    Ok(comments::module_text(out.0, cx, module)?)
}

/// The tables that come from reflection.
fn resources(out: &mut Out, cx: &Context, shader: &Shader, module: &Module) {
    if let Some(data_layout) = out.or_note(DataLayout::new(cx, module.data_layout())) {
        let mut buffers = Buffers {
            out,
            cx,
            annotations: &shader.annotations,
            data_layout: &data_layout,
            min_precision: shader.low_precision() != LowPrecision::Native,
            budget: Budget::for_reflection(),
        };
        if let Err(error) = buffers.write(&shader.resources) {
            out.note(error);
        }
    }
    bindings::write(out, &shader.resources);
    view_id::write(out, shader);
}

fn signature(out: &mut Out, title: &str, signature: &Signature) {
    if signature.elements().is_empty() {
        return;
    }
    out.title(format_args!("{title} signature:"));
    comment!(out, " Name                 Index             InterpMode DynIdx");
    comment!(out, " -------------------- ----- ---------------------- ------");
    for element in signature.elements() {
        let name = Padded(element.canonical_name(), 20);
        let mode = spelling(&INTERPOLATIONS, element.interpolation.raw());
        let dynamic = components(element.dynamic_index_mask).replace(' ', "");
        let cells = Columns(&[(mode, 23), (&dynamic, 7)]);
        comment!(out, " {name} {:5}{cells}", element.first_index());
    }
}

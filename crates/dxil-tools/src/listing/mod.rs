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
mod graph;
mod header;
mod out;
mod parts;
mod pipeline;
mod source;
mod subobjects;
mod view_id;

use dxil_container::{Container, PartKind};
use dxil_core::{Budget, InterpolationMode, ShaderKind, names};
use dxil_interface::Result;
use dxil_ir::{Context, DataLayout, Module, SourceLines};
use dxil_ops::LowPrecision;
use dxil_resources::Resource;
use dxil_shader::programs::{main_part, read_main_part, read_part, same_program};
use dxil_shader::signature::Signature;
use dxil_shader::{EncodedShader, Shader, Subobject};

use self::buffers::Buffers;
pub use self::header::Header;
use self::out::{Columns, Out, Padded, components, spelling};
use self::source::SourceComments;

/// By interpolation mode.
#[rustfmt::skip]
const INTERPOLATIONS: [&str; InterpolationMode::INVALID.raw() as usize] = [
    "", "nointerpolation", "linear", "centroid",
    "noperspective", "noperspective centroid", "sample", "noperspective sample",
];

/// The listing of a container. The code is that which runs: that of `ILDB`, with its debug info, only if it
/// is also that of `DXIL`. The [container of a PDB](dxil_container::pdb::side_file_container) has no `DXIL`, and its
/// `ILDB` or `STAT` is listed.
///
/// # Errors
///
/// If the container holds no module, its bitcode cannot be read, or as for [`of_module`].
pub fn of_container(container: &Container<'_>) -> Result<String> {
    Style::new().of_container(container)
}

/// The listing of a module that is in no container, which lacks the tables that parts give.
///
/// # Errors
///
/// If the text would be out of all proportion to the module, as for [`dxil_ir::text::print`].
pub fn of_module(cx: &Context, module: &Module) -> Result<String> {
    Style::new().of_module(cx, module)
}

/// The listings that DXC does not have: with source lines, and as a graph.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    has_source: bool,
    is_graph: bool,
}

impl Style {
    /// DXC's listing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Puts each source line in a comment above its instructions. Where the shader has debug info but not its
    /// source, the comment has the file and the line's number. A PDB's sources need the feature `pdb`.
    #[must_use]
    pub fn with_source(self, has_source: bool) -> Self {
        Self { has_source, ..self }
    }

    /// Gives the control flow graph of each function instead, in Graphviz's DOT language.
    #[must_use]
    pub fn with_graph(self, is_graph: bool) -> Self {
        Self { is_graph, ..self }
    }

    /// Like [`of_container`], in this style.
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn of_container(self, container: &Container<'_>) -> Result<String> {
        let (cx, mut out) = (Context::new(), Out::default());
        parts::write(&mut out, container);
        if let Some(state) = out.or_note(container.pipeline_state()).flatten() {
            pipeline::write(&mut out, &state);
        }
        let (main, mut module) = (main_part(container), read_main_part(&cx, container)?);
        if main == PartKind::DXIL {
            match out.or_note(read_part(&cx, container, PartKind::ILDB)).flatten() {
                Some(debug) if is_same_code(&cx, &debug, &module) => module = debug,
                Some(_) => {
                    comment!(
                        out,
                        " Note: part ILDB is not listed, as its code is not that of part DXIL"
                    )
                }
                None => {}
            }
        }
        // Reflection is as costly to read as a small shader. It adds the names and layouts of resources, and
        // under validator 1.0 the view-ID state.
        let has = |name| module.named_metadata(name).is_some();
        let needs_reflection = has(names::RESOURCES) || !has(names::VIEW_ID_STATE);
        let reflection = match needs_reflection && main != PartKind::STAT {
            true => out.or_note(read_part(&cx, container, PartKind::STAT)).flatten(),
            false => None,
        };
        let library = out.or_note(container.runtime_data()).flatten();
        let subobjects = library.as_ref().map_or(&[][..], |library| &library.subobjects);
        tables(&mut out, &cx, &module, reflection.as_ref(), subobjects);

        #[cfg(feature = "pdb")]
        if let Some(part) = container.part(PartKind::SRCI).filter(|_| self.has_source)
            && let Some(info) = out.or_note(part.parse(dxil_container::pdb::SourceInfo::parse))
        {
            let files = info.files.iter().map(|file| (file.name.as_bytes(), &file.text[..]));
            return self.code(out, &cx, &module, files);
        }
        self.code(out, &cx, &module, module.source_files(&cx))
    }

    /// Like [`of_module`], in this style.
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn of_module(self, cx: &Context, module: &Module) -> Result<String> {
        let mut out = Out::default();
        tables(&mut out, cx, module, None, &[]);
        self.code(out, cx, module, module.source_files(cx))
    }

    /// Adds the module to the tables in `out`. `files` has the name and the text of each source file.
    fn code<'a>(
        self,
        mut out: Out,
        cx: &'a Context,
        module: &Module,
        files: impl Iterator<Item = (&'a [u8], &'a [u8])>,
    ) -> Result<String> {
        let lines = self.has_source.then(|| SourceLines::new(files));
        if lines.as_ref().is_some_and(SourceLines::is_empty) {
            comment!(
                out,
                " Note: the shader does not hold its source; list its PDB, or a debug build"
            );
        }
        let source = lines.map(|lines| SourceComments::new(cx, lines));
        if self.is_graph {
            return graph::module_graph(cx, module, source);
        }
        Ok(comments::module_text(out.0, cx, module, source)?)
    }
}

fn is_same_code(cx: &Context, debug: &Module, program: &Module) -> bool {
    match [debug, program].map(|module| EncodedShader::read(cx, module.clone())) {
        [Ok(debug), Ok(program)] => same_program(cx, debug, program),
        _ => false,
    }
}

/// Adds the tables that come from metadata.
fn tables(
    out: &mut Out,
    cx: &Context,
    module: &Module,
    reflection: Option<&Module>,
    subobjects: &[Subobject],
) {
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
            signature(out, "Input", entry.signatures.input());
            signature(out, output, entry.signatures.output());
            signature(out, third, entry.signatures.patch_or_primitive());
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
        resources(out, cx, &shader, reflection.unwrap_or(module));
        let subobjects = if subobjects.is_empty() { &shader.subobjects } else { subobjects };
        subobjects::write(out, subobjects);
    }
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

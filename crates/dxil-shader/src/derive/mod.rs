//! What is derived from a shader's code, exactly as DXC derives it: flags, masks and the container's parts.
//!
//! [`Shader::complete`] and the validator both call these derivations. Nothing here panics on a module that is odd or damaged.

mod analysis;
mod cbuffer_usage;
mod io;
mod parts;
mod range;
mod runtime_data;
mod scan;

use dxil_core::{ShaderKind, ValidatorVersion};
use dxil_interface::Result;
use dxil_interface::layout::{Layout, LayoutReader};
use dxil_ir::{Context, DataLayout};
use dxil_resources::Resource;
use dxil_rootsig::ShaderBindings;

pub use self::analysis::{Analysis, Needs};
pub(crate) use self::io::Access;
pub use self::parts::{add_parts, pipeline_state, signature_part};
pub use self::runtime_data::runtime_data;
use crate::signature::SignatureKind;
use crate::view_id::Precision;
use crate::{Entry, Shader, ShaderFlags, view_id};

impl Shader {
    /// Each constant buffer and `tbuffer` with its members, and each structured buffer with its element,
    /// in the order of the [resources](Self::resources). One whose reflection was stripped is left out.
    ///
    /// # Errors
    ///
    /// If the data layout is malformed, or a type is too large or nested too deep.
    pub fn layouts(&self, cx: &Context) -> Result<Vec<(&Resource, Layout)>> {
        let mut annotations = self.annotations.clone();
        cbuffer_usage::mark_used(cx, self, &mut annotations);
        let data_layout = DataLayout::new(cx, self.module.data_layout())?;
        let mut reader = LayoutReader::new(cx, &annotations, data_layout, self.precision);
        let read =
            |resource| reader.of(resource).map(|layout| Some((resource, layout?))).transpose();
        self.resources.iter().filter_map(read).collect()
    }

    /// The bindings of a shader that has been read or completed, with what its code does to each, to
    /// [check](dxil_rootsig::RootSignature::check) or [derive](dxil_rootsig::RootSignature::derive) a root
    /// signature.
    ///
    /// # Errors
    ///
    /// If it is a library, or gives no `PSV0` part.
    pub fn root_bindings(&self, cx: &Context) -> Result<ShaderBindings> {
        let state = pipeline_state(cx, self, None)?;
        let mut bindings = ShaderBindings::from_pipeline_state(&state, self.flags.features());
        bindings.read_code(cx, &self.module, &self.resources);
        Ok(bindings)
    }
}

/// Packs the signatures, and sets the flags, the masks and the view-ID state.
pub(crate) fn update(cx: &Context, shader: &mut Shader) -> Result<()> {
    let analysis = Analysis::new(cx, shader);
    analysis.check_handles(cx, shader)?;
    shader.flags = analysis.flags();
    shader.resources.set_atomic64(|id| analysis.is_atomic64_target(id));

    let is_library = shader.is_library();
    for entry in &mut shader.entries {
        let packed = entry.signatures.pack(shader.options.packing, shader.precision);
        packed.map_err(|error| error.within(&entry))?;
        for element in entry.signatures.elements_mut() {
            (element.usage_mask, element.dynamic_index_mask) = (0, 0);
            // In a library, DXC leaves the indices, the masks and the view-ID state to the linker.
            if !is_library {
                element.fit_indices_to_rows();
            }
        }
        mark_accesses(entry, &analysis, is_library, !is_library);
    }
    // DXC's own table stays while it is still what DXC would derive, so that a rebuild with no edit keeps the hash.
    shader.has_dxc_view_id_state = shader.has_dxc_view_id_state
        && shader.view_id_state == view_id_state(cx, shader, Precision::AsDxc);
    if !shader.has_dxc_view_id_state {
        shader.view_id_state = view_id_state(cx, shader, Precision::Full);
    }
    Ok(())
}

/// Sets the usage masks of a shader whose module cannot state them.
pub(crate) fn add_unrecorded_usage(cx: &Context, shader: &mut Shader) {
    let has_elements = |entry: &Entry| entry.signatures.elements().next().is_some();
    if !shader.dialect().records_usage() && shader.entries.iter().any(has_elements) {
        let (analysis, is_library) = (Analysis::new(cx, shader), shader.is_library());
        for entry in &mut shader.entries {
            mark_accesses(entry, &analysis, is_library, false);
        }
    }
}

/// Whether the shader's view-ID state says what its code gives, or what DXC finds in it.
pub fn has_right_view_id_state(cx: &Context, shader: &Shader) -> bool {
    [Precision::AsDxc, Precision::Full]
        .into_iter()
        .any(|precision| shader.has_dependencies_of(&view_id_state(cx, shader, precision)))
}

/// The words of `!dx.viewIdState`, from the flags and the signatures as they stand.
fn view_id_state(cx: &Context, shader: &Shader, precision: Precision) -> Vec<u32> {
    let uses_view_id = shader.flags.contains(ShaderFlags::VIEW_ID);
    match shader.sole_entry() {
        Some(entry) if shader.validator_version.at_least(ValidatorVersion::V1_1) => {
            view_id::derive(cx, &shader.module, entry, uses_view_id, precision)
        }
        _ => Vec::new(),
    }
}

/// Sets the masks of the elements that the code accesses, like `MarkUsedSignatureElements` in DXC's
/// `DxilPreparePasses.cpp`.
fn mark_accesses(
    entry: &mut Entry,
    analysis: &Analysis,
    is_library: bool,
    marks_dynamic_rows: bool,
) {
    // In a library, only an entry point may touch its signatures.
    let own = entry.functions();
    let functions = if is_library { own.collect() } else { analysis.reached_from(own) };
    for access in functions.iter().filter_map(|&it| analysis.scan(it)).flat_map(|it| &it.accesses) {
        let signature = match access.reads_control_point() {
            true if entry.kind() == ShaderKind::DOMAIN => SignatureKind::Input,
            true => continue,
            false => access.signature,
        };
        let elements = entry.signatures[signature].elements_mut();
        let Some(element) = elements.get_mut(access.id as usize) else { continue };
        if !access.reads_control_point() {
            element.usage_mask |= 1 << access.column;
        }
        if marks_dynamic_rows && access.row.is_none() {
            element.dynamic_index_mask |= 1 << access.column;
        }
    }
}

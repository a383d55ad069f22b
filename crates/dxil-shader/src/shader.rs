//! The model of a whole shader or library.

use dxil_container::{CompilerVersion, Digest, PartKind};
use dxil_core::{DxilVersion, ShaderKind, ShaderModel, ValidatorVersion};
use dxil_interface::metadata::Dialect;
use dxil_ir::{DetachedMetadata, Function, Metadata, Module};
use dxil_ops::LowPrecision;
use dxil_resources::{ResourceTable, Target};
use dxil_rootsig::RootSignature;

use crate::annotations::TypeAnnotations;
use crate::debug_info::SourceHash;
use crate::reflection::KeptReflection;
use crate::signature::Packing;
use crate::{Entry, PayloadQualifiers, PropertyTag, Reflection, ShaderFlags, Subobject};

/// A shader or a library: a module, and all that its metadata and its container say about it.
///
/// It is plain data whose handles belong to one [`Context`](dxil_ir::Context). The fields are the only
/// copy of what `!dx.entryPoints`, `!dx.resources` and the other known metadata say: reading takes that
/// metadata out of the module, and [`encode`](Self::encode) writes it. Other named metadata stays in the module.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shader {
    /// The code.
    pub module: Module,
    /// The version of the format. At first it is the shader model's.
    pub dxil_version: DxilVersion,
    /// The validator, which decides the layout of the parts. At first it is the shader model's default.
    pub validator_version: ValidatorVersion,
    /// The resources of all entry points.
    pub resources: ResourceTable,
    /// Source-level information about types and functions, from which [`layouts`](Self::layouts) are computed.
    pub annotations: TypeAnnotations,
    /// The `RTS0` part. A library has [subobjects](Self::subobjects) instead.
    pub root_signature: Option<RootSignature>,
    /// A library's ray tracing subobjects.
    pub subobjects: Vec<Subobject>,
    /// Which stages may read and write the fields of a library's ray payloads, from shader model 6.6.
    pub payload_qualifiers: Vec<PayloadQualifiers>,
    /// The compile options.
    pub options: Options,
    /// The flags as they were read or last derived.
    pub flags: ShaderFlags,
    /// The words of `!dx.viewIdState` as they were read or last derived, or none.
    pub view_id_state: Vec<u32>,
    /// The properties of a library's own record that this release does not know.
    pub other_properties: Vec<(PropertyTag, Metadata)>,
    /// The `PRIV` part.
    pub private_data: Option<Vec<u8>>,
    /// The `ILDN` part: the name of the file that holds the debug info. Without one, a shader with debug
    /// info is named after its hash.
    pub debug_name: Option<String>,
    /// The `VERS` part of a library that DXC compiled.
    pub compiler_version: Option<CompilerVersion>,
    pub(crate) entries: Vec<Entry>,
    /// The digest of the container that it was read from, or why that container is not intact.
    pub(crate) origin: Option<Result<Digest, dxil_container::Error>>,
    /// The signature parts that it was read with, if their order of rows cannot be derived.
    pub(crate) row_orders: Vec<(PartKind, Vec<u8>)>,
    /// The metadata that was read. It is written back, in its producer's form, if it still matches the fields.
    pub(crate) original_metadata: Option<DetachedMetadata>,
    /// The shader flag and the data layout that repeat this are set from it.
    pub(crate) precision: LowPrecision,
    pub(crate) kept_reflection: Option<KeptReflection>,
    /// Whether the view-ID state was read from a module, so that it may be the result of DXC's less precise analysis.
    pub(crate) has_dxc_view_id_state: bool,
    pub(crate) is_legalized: bool,
    pub(crate) source_hash: Option<SourceHash>,
    /// Each function that a library was to export or import under a name that was taken.
    pub(crate) name_clashes: Vec<(Function, String)>,
}

/// Names an [`Entry`] of one [`Shader`], which it indexes: `shader[main]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntryId(pub(crate) usize);

/// The compile options of a [`Shader`], which its code does not show. By default all are off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Options {
    /// The driver must not optimise: `-Od`.
    pub disable_optimizations: bool,
    /// Every resource that the shader may reach is bound: `-all-resources-bound`.
    pub all_resources_bound: bool,
    /// Two UAVs may be the same memory: `-res-may-alias`. A module has it on if it has any flag, and not
    /// `RESOURCES_MAY_NOT_ALIAS`.
    ///
    /// So a shader with a UAV that would have no flag gets `DISABLE_MATH_REFACTORING`.
    pub resources_may_alias: bool,
    /// The space of resources that have no register: `-auto-binding-space`. Without it a shader takes
    /// space 0, and a library leaves them to a linker.
    pub auto_binding_space: Option<u32>,
    /// How signature elements that have no location get one: `-pack-optimized`. A module does not record it.
    pub packing: Packing,
    /// Where the container has names and buffer layouts.
    pub reflection: Reflection,
    /// `optimize` and `legalize` give each loop that they cannot prove finite a counter, which ends it after about
    /// 2^64 iterations. A driver may assume that a loop ends, and drop the bounds checks of one that does not.
    pub bound_loops: bool,
    /// `optimize` and `legalize` scalarize vectors even at shader model 6.9.
    pub scalarize_vectors: bool,
}

impl Shader {
    /// An empty shader, which takes one entry point.
    pub fn new(model: ShaderModel) -> Self {
        Self::empty(Target::shader(model))
    }

    /// An empty library, which takes any number of entry points and exported functions. Ray tracing stages
    /// and nodes need one.
    pub fn library(model: ShaderModel) -> Self {
        Self::empty(Target::library(model))
    }

    fn empty(target: Target) -> Self {
        let mut module = Module::new();
        module.set_data_layout(LowPrecision::default().data_layout());
        Self::with_module(module, target)
    }

    /// A shader with this module, about which nothing is known yet.
    pub(crate) fn with_module(module: Module, target: Target) -> Self {
        Self {
            module,
            dxil_version: target.shader_model().dxil_version(),
            validator_version: target.shader_model().default_validator(),
            resources: ResourceTable::new(target),
            annotations: TypeAnnotations::new(),
            root_signature: None,
            subobjects: Vec::new(),
            payload_qualifiers: Vec::new(),
            options: Options::default(),
            flags: ShaderFlags::empty(),
            view_id_state: Vec::new(),
            other_properties: Vec::new(),
            private_data: None,
            debug_name: None,
            compiler_version: None,
            entries: Vec::new(),
            origin: None,
            row_orders: Vec::new(),
            name_clashes: Vec::new(),
            original_metadata: None,
            precision: LowPrecision::default(),
            kept_reflection: None,
            has_dxc_view_id_state: false,
            is_legalized: false,
            source_hash: None,
        }
    }

    /// The shader model.
    pub fn shader_model(&self) -> ShaderModel {
        self.resources.target().shader_model()
    }

    /// Whether it is a library.
    pub fn is_library(&self) -> bool {
        self.resources.target().is_library()
    }

    /// The stage of a shader's entry point. It is [`ShaderKind::LIBRARY`] for a library, and until a shader
    /// has its entry point.
    pub fn kind(&self) -> ShaderKind {
        self.sole_entry().map_or(ShaderKind::LIBRARY, Entry::kind)
    }

    pub(crate) fn dialect(&self) -> Dialect {
        Dialect {
            model: self.shader_model(),
            validator: self.validator_version,
            is_library: self.is_library(),
        }
    }

    /// Whether `optimize` or `legalize` has run on it.
    pub fn is_legalized(&self) -> bool {
        self.is_legalized
    }

    /// What `half` and `i16` mean.
    pub fn low_precision(&self) -> LowPrecision {
        self.precision
    }

    /// Chooses what `half` and `i16` mean, and with that the data layout. Do it before anything is added.
    pub fn set_low_precision(&mut self, precision: LowPrecision) {
        self.precision = precision;
        self.module.set_data_layout(precision.data_layout());
    }

    /// The entry points, in the order in which they were read or added.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The entry points, to edit.
    pub fn entries_mut(&mut self) -> &mut [Entry] {
        &mut self.entries
    }

    /// The id of each of the [`entries`](Self::entries).
    pub fn entry_ids(&self) -> impl ExactSizeIterator<Item = EntryId> + Clone + use<> {
        (0..self.entries.len()).map(EntryId)
    }

    /// The entry point with this name, mangled or as in the source.
    pub fn entry_named(&self, name: &str) -> Option<EntryId> {
        let named = |entry: &Entry| entry.name == name || entry.source_name() == name;
        self.entries.iter().position(named).map(EntryId)
    }

    /// The entry point of a shader that is not a library.
    pub fn sole_entry(&self) -> Option<&Entry> {
        self.entries.first().filter(|_| !self.is_library())
    }
}

impl std::ops::Index<EntryId> for Shader {
    type Output = Entry;

    #[track_caller]
    fn index(&self, id: EntryId) -> &Entry {
        &self.entries[id.0]
    }
}

impl std::ops::IndexMut<EntryId> for Shader {
    #[track_caller]
    fn index_mut(&mut self, id: EntryId) -> &mut Entry {
        &mut self.entries[id.0]
    }
}

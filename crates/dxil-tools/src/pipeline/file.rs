//! Reads what a pipeline needs to know of a container, so that neither it nor its module is kept.

use dxil_container::{Container, DigestStatus};
use dxil_core::{FeatureFlags, ShaderKind};
use dxil_interface::Result;
use dxil_ir::{Context, Linkage};
use dxil_resources::Resource;
use dxil_rootsig::{RootSignature, ShaderBinding, ShaderBindings};
use dxil_shader::derive::{Analysis, runtime_data};
use dxil_shader::{Entry, Shader, Subobject};
use hashbrown::HashMap;

#[derive(Clone, Debug)]
pub(super) struct File {
    pub(super) name: String,
    pub(super) digest: DigestStatus,
    pub(super) is_library: bool,
    pub(super) shares_defaults: bool,
    pub(super) has_payload_qualifiers: bool,
    pub(super) root_signature: Option<RootSignature>,
    pub(super) subobjects: Vec<Subobject>,
    pub(super) resource_names: Vec<String>,
    /// A shader that is no library counts as one function.
    pub(super) functions: Vec<Function>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Function {
    /// The mangled name.
    pub(super) symbol: String,
    pub(super) name: String,
    pub(super) is_exported: bool,
    pub(super) entry: Option<Entry>,
    pub(super) features: FeatureFlags,
    /// What its own body uses: a position in [`File::resource_names`], and the registers if it has any.
    pub(super) resources: Vec<(usize, Option<ShaderBinding>)>,
    /// Positions in [`File::functions`].
    pub(super) callees: Vec<usize>,
    /// The symbols of the functions that it calls, and that another library must define.
    pub(super) imports: Vec<String>,
}

impl Function {
    pub(super) fn stage(&self) -> ShaderKind {
        self.entry.as_ref().map_or(ShaderKind::LIBRARY, Entry::kind)
    }
}

impl File {
    pub(super) fn read(name: &str, container: &Container<'_>) -> Result<Self> {
        let cx = Context::new();
        let shader = Shader::from_container(&cx, container)?;
        let functions = match shader.is_library() {
            true => library_functions(&cx, &shader)?,
            false => vec![whole_shader(&cx, &shader)],
        };
        let name_of = |it: &Resource| String::from_utf8_lossy(it.name()).into_owned();
        Ok(Self {
            name: name.to_owned(),
            digest: container.digest_status(),
            is_library: shader.is_library(),
            shares_defaults: false,
            has_payload_qualifiers: !shader.payload_qualifiers.is_empty(),
            resource_names: shader.resources.iter().map(name_of).collect(),
            root_signature: shader.root_signature,
            subobjects: shader.subobjects,
            functions,
        })
    }

    /// The entry point of a shader that is no library.
    pub(super) fn sole_entry(&self) -> Option<&Entry> {
        self.functions.first().filter(|_| !self.is_library)?.entry.as_ref()
    }
}

fn whole_shader(cx: &Context, shader: &Shader) -> Function {
    let entry = shader.entries().first();
    let name = entry.map_or("", Entry::source_name);
    let resources = with_requirements(shader.resources.iter().enumerate(), |bindings| {
        bindings.read_code(cx, &shader.module, &shader.resources);
    });
    Function {
        symbol: name.to_owned(),
        name: name.to_owned(),
        entry: entry.cloned(),
        features: shader.flags.features(),
        resources,
        ..Function::default()
    }
}

fn library_functions(cx: &Context, shader: &Shader) -> Result<Vec<Function>> {
    let (module, analysis) = (&shader.module, Analysis::new(cx, shader));
    // This is derived again, as an offline library has no such part. It has a record for each body, in their order.
    let data = runtime_data(cx, shader, &analysis)?;
    let positions: HashMap<_, _> = module.bodies().map(|(function, _)| function).zip(0..).collect();
    let entries: HashMap<_, _> =
        shader.entries().iter().filter_map(|entry| Some((entry.function?, entry))).collect();
    let resources: HashMap<_, _> =
        shader.resources.iter().enumerate().map(|it| ((it.1.class(), it.1.id()), it)).collect();

    let mut functions = Vec::new();
    for ((function, _), record) in module.bodies().zip(data.functions) {
        let used = record.resources.iter().filter_map(|&index| {
            let listed = data.resources.get(index as usize)?;
            resources.get(&(listed.class, listed.id)).copied()
        });
        let used = with_requirements(used, |bindings| {
            bindings.read_function(cx, module, &shader.resources, function);
        });
        let entry = entries.get(&function).copied();
        // A hull shader's patch constant function runs with it.
        let callees = entry.into_iter().flat_map(Entry::functions);
        let callees = callees.chain(analysis.callees(function).iter().copied());
        functions.push(Function {
            symbol: record.name,
            name: record.unmangled_name,
            is_exported: module[function].linkage != Linkage::Internal,
            entry: entry.cloned(),
            features: record.features,
            resources: used,
            callees: callees.filter_map(|callee| positions.get(&callee).copied()).collect(),
            imports: record.dependencies,
        });
    }
    Ok(functions)
}

/// The registers of some resources, with what `read_code` finds that they require of a root parameter.
fn with_requirements<'a>(
    resources: impl Iterator<Item = (usize, &'a Resource)>,
    read_code: impl FnOnce(&mut ShaderBindings),
) -> Vec<(usize, Option<ShaderBinding>)> {
    let mut used = Vec::from_iter(resources.map(|it| (it.0, ShaderBinding::of_resource(it.1))));
    let mut bindings = ShaderBindings::new(ShaderKind::LIBRARY, used.iter().filter_map(|it| it.1));
    read_code(&mut bindings);
    for (slot, binding) in used.iter_mut().filter_map(|it| it.1.as_mut()).zip(bindings.bindings) {
        *slot = binding;
    }
    used
}

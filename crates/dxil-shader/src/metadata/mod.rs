//! Reads a shader's fields from its `!dx.*` metadata, and writes them back.

mod expansion;
mod subobject;

use std::borrow::Cow;

use dxil_core::{DxilVersion, Escaped, ShaderKind, ShaderModel, ValidatorVersion, names};
use dxil_interface::metadata::{self, ModuleRecord, missing, read_each};
use dxil_interface::{Result, invalid, malformed};
use dxil_ir::record::{self, Field, numbers};
use dxil_ir::{Context, Metadata, Module};
use dxil_ops::LowPrecision;
use dxil_resources::{ResourceTable, Target};
use dxil_rootsig::RootSignature;
use hashbrown::HashMap;

use crate::annotations::TypeAnnotations;
use crate::{Error, ErrorKind, Shader, ShaderFlags, Stage};

/// The named metadata that is written from a shader's fields.
const WRITTEN: [&str; 8] = [
    names::VERSION,
    names::VALIDATOR_VERSION,
    names::SHADER_MODEL,
    names::RESOURCES,
    names::TYPE_ANNOTATIONS,
    names::VIEW_ID_STATE,
    names::PAYLOAD_ANNOTATIONS,
    names::ENTRY_POINTS,
];

/// The named metadata that a container holds in parts, and that a validator refuses in its module.
pub(crate) const MOVED_TO_PARTS: [&str; 3] =
    [names::SUBOBJECTS, names::ROOT_SIGNATURE, names::ROOT_SIGNATURE_LIST];

/// Whether a shader holds this named metadata in its fields.
pub(crate) fn is_held_in_fields(name: &[u8]) -> bool {
    WRITTEN.iter().chain(&MOVED_TO_PARTS).any(|known| known.as_bytes() == name)
}

/// The `!llvm.ident` of a module that has none. It has no version, so that releases emit the same bytes.
const PRODUCER: &str = "dxil";

/// Reads the one node under a name, if the name is there.
fn read_single<T>(
    cx: &Context,
    module: &Module,
    name: &'static str,
    read: impl FnOnce(Field<'_>) -> Result<T>,
) -> Result<Option<T>> {
    let result = match module.named_metadata(name) {
        None => Ok(None),
        Some(&[node]) => read(Field::new(cx, node, "node")).map(Some),
        Some(nodes) => Err(malformed!("it has {} nodes, not 1", nodes.len())),
    };
    result.map_err(|error| error.within(format_args!("`!{name}`")))
}

/// Makes `resources` the module's table, and leaves the rest of its metadata as it is.
pub(crate) fn replace_resources(cx: &Context, module: &mut Module, resources: &ResourceTable) {
    /// The position of the table in an entry point's record.
    const TABLE_FIELD: usize = 3;
    let table = resources.write(cx, module);
    let mut records = module.named_metadata(names::ENTRY_POINTS).unwrap_or_default().to_vec();
    for record in &mut records {
        let mut fields = cx.as_md_tuple(*record).unwrap_or_default().to_vec();
        if let Some(field @ Some(_)) = fields.get_mut(TABLE_FIELD) {
            *field = table;
            *record = cx.md_tuple(fields);
        }
    }
    module.set_named_metadata(names::ENTRY_POINTS, records);
}

fn read_version(node: Field<'_>) -> Result<(u32, u32)> {
    let [major, minor] = node.fields(["major version", "minor version"])?;
    Ok((major.u32()?, minor.u32()?))
}

fn read_profile(node: Field<'_>) -> Result<(ShaderKind, ShaderModel)> {
    let [prefix, major, minor] = node.fields(["profile", "major version", "minor version"])?;
    let (prefix, major, minor) = (prefix.string()?, major.u32()?, minor.u32()?);
    let kind = ShaderKind::from_profile_prefix(prefix).ok_or_else(|| {
        let message =
            format!("unknown shader model `{}_{major}_{minor}`", Escaped(prefix.as_bytes()));
        Error::new(ErrorKind::UnknownProfile, message)
    })?;
    Ok((kind, ShaderModel::new(major, minor)))
}

impl Shader {
    /// Reads as much of a module's metadata as it can into a shader that has no code, and returns an error for
    /// each list that is malformed. This is for tools that carry on after errors.
    pub fn read_metadata(cx: &Context, module: &Module) -> (Self, Vec<Error>) {
        let mut errors = Vec::new();
        let profile = read_single(cx, module, names::SHADER_MODEL, read_profile)
            .and_then(|profile| profile.ok_or_else(|| missing(names::SHADER_MODEL)));
        let (kind, model) = profile.unwrap_or_else(|error| {
            errors.push(error);
            (ShaderKind::LIBRARY, ShaderModel::V6_0)
        });
        let is_library = kind == ShaderKind::LIBRARY;
        let target = if is_library { Target::library(model) } else { Target::shader(model) };
        let mut shader = Self::with_module(Module::new(), target);
        if let Err(error) = expansion::check(cx, module) {
            errors.push(error);
            return (shader, errors);
        }

        let outcomes = [
            shader.read_versions(cx, module),
            shader.read_view_id_state(cx, module),
            read_single(cx, module, names::ROOT_SIGNATURE, metadata::read_root_signature)
                .map(|signature| shader.root_signature = signature),
            read_each(cx, module, names::SUBOBJECTS, |node| {
                subobject::read(node).map(|it| shader.subobjects.push(it))
            }),
            metadata::read_payloads(cx, module).map(|all| shader.payload_qualifiers = all),
            TypeAnnotations::read(cx, module).map(|annotations| shader.annotations = annotations),
            shader.read_entries(cx, module, kind).inspect_err(|_| {
                // The records lead to the resources, which are also listed under a name of their own.
                shader.resources =
                    ResourceTable::read(cx, module, target).unwrap_or(ResourceTable::new(target));
            }),
            shader.read_listed_root_signatures(cx, module),
        ];
        errors.extend(outcomes.into_iter().filter_map(Result::err));
        (shader, errors)
    }

    /// Takes the resources, the annotations and the view-ID state of a reflection module, and returns an
    /// error for each that is malformed.
    pub fn read_reflection_metadata(&mut self, cx: &Context, module: &Module) -> Vec<Error> {
        let resources = ResourceTable::read(cx, module, self.resources.target());
        let outcomes = [
            self.read_view_id_state(cx, module),
            TypeAnnotations::read(cx, module).map(|annotations| self.annotations = annotations),
            resources.map(|resources| self.resources = resources).map_err(Error::from),
        ];
        outcomes.into_iter().filter_map(Result::err).collect()
    }

    fn read_view_id_state(&mut self, cx: &Context, module: &Module) -> Result<()> {
        let words = |node: Field<'_>| Ok(node.fields(["state"])?[0].array(u32::BITS)?);
        self.view_id_state =
            read_single(cx, module, names::VIEW_ID_STATE, words)?.unwrap_or_default();
        self.has_dxc_view_id_state = !self.view_id_state.is_empty();
        Ok(())
    }

    fn read_versions(&mut self, cx: &Context, module: &Module) -> Result<()> {
        let version = read_single(cx, module, names::VERSION, read_version)?;
        let (major, minor) = version.ok_or_else(|| missing(names::VERSION))?;
        self.dxil_version = DxilVersion::new(major, minor);
        self.validator_version = read_single(cx, module, names::VALIDATOR_VERSION, read_version)?
            .map_or(ValidatorVersion::V1_0, |(major, minor)| ValidatorVersion::new(major, minor));
        Ok(())
    }

    fn read_entries(&mut self, cx: &Context, module: &Module, profile: ShaderKind) -> Result<()> {
        let (shared, entries) = metadata::read_entry_points(cx, module, profile)?;
        self.entries = entries;
        self.precision = shared.low_precision();
        self.read_flags(shared.flags);
        self.options.auto_binding_space = shared.auto_binding_space;
        self.other_properties = shared.other_properties;
        if let Some(table) = shared.resources {
            self.resources = ResourceTable::from_metadata(cx, table, self.resources.target())?;
            self.resources.read_bounds_checks(cx, module);
        }
        Ok(())
    }

    /// Takes the root signatures that Clang lists, each for an entry point or for none.
    fn read_listed_root_signatures(&mut self, cx: &Context, module: &Module) -> Result<()> {
        let mut listed: HashMap<_, _> =
            RootSignature::from_module(cx, module)?.into_iter().collect();
        if let Some(entry) = self.sole_entry() {
            let own = listed.remove(&entry.function).or_else(|| listed.remove(&None));
            self.root_signature = own.or(self.root_signature.take());
        }
        for entry in self.entries.iter_mut().filter(|entry| entry.function.is_some()) {
            entry.root_signature = listed.remove(&entry.function).or(entry.root_signature.take());
        }
        Ok(())
    }

    /// Takes the flags, and the options that they record.
    fn read_flags(&mut self, flags: ShaderFlags) {
        self.flags = flags;
        self.options.disable_optimizations = flags.contains(ShaderFlags::DISABLE_OPTIMIZATIONS);
        self.options.all_resources_bound = flags.contains(ShaderFlags::ALL_RESOURCES_BOUND);
        // To DXC, a module with no flags at all has the default options.
        self.options.resources_may_alias =
            !flags.is_empty() && !flags.contains(ShaderFlags::RESOURCES_MAY_NOT_ALIAS);
    }

    /// Replaces the module's `!dx.*` metadata with what the fields say, in DXC's order, and adds an
    /// `!llvm.ident` if there is none. The root signature and the subobjects are left for the container's parts.
    pub(crate) fn write_metadata(&mut self, cx: &Context) -> Result<()> {
        let named = self.named_nodes(cx, &self.module)?;
        if self.module.named_metadata(names::IDENT).is_none() {
            self.module.set_named_metadata(names::IDENT, [cx.md_tuple([cx.md_string(PRODUCER)])]);
        }
        self.resources.write_bounds_checks(cx, &mut self.module);
        self.module.retain_named_metadata(|name| {
            !is_held_in_fields(name) && name != names::INTERMEDIATE_OPTIONS.as_bytes()
        });
        for (name, nodes) in named.into_iter().filter(|(_, nodes)| !nodes.is_empty()) {
            self.module.set_named_metadata(name, nodes);
        }
        Ok(())
    }

    /// Whether the module's metadata says what the fields say, even if in another producer's form.
    pub(crate) fn has_current_metadata(&self, cx: &Context) -> bool {
        if self.flags != self.flags_with_choices()
            || !self.resources.has_written_bounds_checks(cx, &self.module)
        {
            return false;
        }
        let is_written = |(name, nodes): &(&str, Vec<Metadata>)| {
            self.module.named_metadata(name).unwrap_or_default() == nodes
        };
        let wanted = self.named_nodes(cx, &self.module).ok();
        if wanted.as_ref().is_some_and(|wanted| wanted.iter().all(is_written)) {
            return true;
        }
        // The metadata is not in our form, so compare what it means.
        let (stated, errors) = Self::read_metadata(cx, &self.module);
        errors.is_empty()
            && match wanted {
                Some(_) => stated.named_nodes(cx, &self.module).ok() == wanted,
                // An entry point that was read, and cannot be written, is left for the validator to report.
                None => {
                    stated.entries == self.entries
                        && stated.resources.iter().eq(self.resources.iter())
                }
            }
    }

    /// The flags, where those that only repeat another field are set from it.
    pub(crate) fn flags_with_choices(&self) -> ShaderFlags {
        let mut flags = self.flags;
        // These are flags of each function, so a library with no code has none of them.
        if self.module.bodies().next().is_some() {
            flags.set(ShaderFlags::DISABLE_OPTIMIZATIONS, self.options.disable_optimizations);
            flags.set(ShaderFlags::ALL_RESOURCES_BOUND, self.options.all_resources_bound);
            flags.set(ShaderFlags::NATIVE_LOW_PRECISION, self.precision == LowPrecision::Native);
        }
        if let Some(Stage::Pixel(pixel)) = self.sole_entry().map(|entry| &entry.stage) {
            flags.set(ShaderFlags::EARLY_DEPTH_STENCIL, pixel.early_depth_stencil);
        }
        flags
    }

    /// The nodes that the fields give for each name, in DXC's order. `module` has the code.
    fn named_nodes(
        &self,
        cx: &Context,
        module: &Module,
    ) -> Result<[(&'static str, Vec<Metadata>); 9]> {
        let prefix = self.profile_prefix()?;
        let model = self.shader_model();
        let profile =
            [cx.md_string(prefix), cx.md_constant(model.major()), cx.md_constant(model.minor())];
        let resources = self.resources.to_metadata(cx);
        let has_view_id_state = self.view_id_state.iter().any(|&word| word != 0);
        let view_id_state =
            has_view_id_state.then(|| record::array(cx, cx.i32(), &self.view_id_state));
        let mut shared = ModuleRecord::default();
        shared.resources = resources;
        shared.flags = self.flags;
        shared.auto_binding_space = self.options.auto_binding_space;
        shared.other_properties.clone_from(&self.other_properties);
        let entries = metadata::write_entry_points(cx, &shared, &self.entries, self.dialect())?;
        let payloads = metadata::write_payloads(cx, &self.payload_qualifiers);
        let options = module.named_metadata(names::INTERMEDIATE_OPTIONS).unwrap_or_default();
        let (dxil, validator) = (self.dxil_version, self.validator_version);
        Ok([
            (names::VERSION, vec![numbers(cx, [dxil.major(), dxil.minor()])]),
            (names::VALIDATOR_VERSION, vec![numbers(cx, [validator.major(), validator.minor()])]),
            (names::SHADER_MODEL, vec![cx.md_tuple(profile)]),
            (names::INTERMEDIATE_OPTIONS, options.to_vec()),
            (names::RESOURCES, Vec::from_iter(resources)),
            (names::TYPE_ANNOTATIONS, self.annotations_to_write().to_metadata(cx, module)),
            (names::VIEW_ID_STATE, Vec::from_iter(view_id_state)),
            (names::PAYLOAD_ANNOTATIONS, Vec::from_iter(payloads)),
            (names::ENTRY_POINTS, entries),
        ])
    }

    /// The annotations without the properties that are too new for the shader model.
    pub(crate) fn annotations_to_write(&self) -> Cow<'_, TypeAnnotations> {
        let mut annotations = Cow::Borrowed(&self.annotations);
        let validator = self.dialect().oldest_validator();
        if validator != ValidatorVersion::UNBOUND {
            annotations.to_mut().restrict_to(validator);
        }
        annotations
    }

    pub(crate) fn profile_prefix(&self) -> Result<&'static str> {
        let needs_library = "needs a library: start from `Shader::library`";
        match &self.entries[..] {
            _ if self.is_library() => {}
            [] => return Err(invalid!("the shader has no entry point")),
            [_] => {}
            [_, second, ..] => {
                return Err(invalid!("{second} is the second, so it {needs_library}"));
            }
        }
        let kind = self.kind();
        kind.profile_prefix().ok_or_else(|| invalid!("a {kind} shader {needs_library}"))
    }
}

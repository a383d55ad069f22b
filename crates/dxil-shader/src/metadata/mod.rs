//! A shader's `!dx.*` metadata, read and written.

mod entry;
mod expansion;
mod node;
mod payload;
pub(crate) mod record;
mod subobject;

use std::borrow::Cow;

use dxil_core::{DxilVersion, Escaped, ShaderKind, ShaderModel, ValidatorVersion};
use dxil_ir::{Context, Metadata, Module};
use dxil_ops::LowPrecision;
use dxil_resources::{ResourceTable, Target};
use dxil_rootsig::RootSignature;
use hashbrown::HashMap;

use self::entry::EntryRecord;
use self::record::{Field, numbers};
use crate::annotations::TypeAnnotations;
use crate::error::{Result, invalid, malformed};
use crate::{Error, ErrorKind, Shader, ShaderFlags, Stage};

/// The names of the named metadata.
pub(crate) mod name {
    pub(crate) const IDENT: &str = "llvm.ident";
    pub(crate) const VERSION: &str = "dx.version";
    pub(crate) const VALIDATOR: &str = "dx.valver";
    pub(crate) const SHADER_MODEL: &str = "dx.shaderModel";
    pub(crate) const INTERMEDIATE_OPTIONS: &str = "dx.intermediateOptions";
    pub(crate) const RESOURCES: &str = "dx.resources";
    pub(crate) const TYPE_ANNOTATIONS: &str = "dx.typeAnnotations";
    pub(crate) const VIEW_ID_STATE: &str = "dx.viewIdState";
    pub(crate) const PAYLOADS: &str = "dx.dxrPayloadAnnotations";
    pub(crate) const SUBOBJECTS: &str = "dx.subobjects";
    pub(crate) const ENTRY_POINTS: &str = "dx.entryPoints";
    pub(crate) const ROOT_SIGNATURE: &str = "dx.rootSignature";
    /// Clang's form, which `dxil-rootsig` reads.
    pub(crate) const ROOT_SIGNATURE_LIST: &str = "dx.rootsignatures";

    /// What a container holds in parts, and a validator refuses in its module.
    pub(crate) const MOVED_TO_PARTS: [&str; 3] = [SUBOBJECTS, ROOT_SIGNATURE, ROOT_SIGNATURE_LIST];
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
    const RESOURCES: usize = 3;
    let table = resources.write(cx, module);
    let mut records = module.named_metadata(name::ENTRY_POINTS).unwrap_or_default().to_vec();
    for record in &mut records {
        let mut fields = cx.as_md_tuple(*record).unwrap_or_default().to_vec();
        if let Some(field @ Some(_)) = fields.get_mut(RESOURCES) {
            *field = table;
            *record = cx.md_tuple(fields);
        }
    }
    module.set_named_metadata(name::ENTRY_POINTS, records);
}

/// Reads each node under a name.
fn read_each<T>(
    cx: &Context,
    module: &Module,
    name: &'static str,
    mut read: impl FnMut(Field<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    let read = |(position, &node)| {
        read(Field::new(cx, node, "node"))
            .map_err(|error| error.within(format_args!("node {position} of `!{name}`")))
    };
    module.named_metadata(name).unwrap_or_default().iter().enumerate().map(read).collect()
}

fn missing(name: &str) -> Error {
    malformed!("the module has no `!{name}`")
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
    /// Reads a module's `!dx.*` metadata. The module itself is kept as it is.
    ///
    /// Only the shape of the metadata is checked: a value out of range is kept for a validator to judge, and
    /// a property that is left out is zero. Usage masks come from the code where the format has none: in a
    /// library, and before validator 1.5.
    ///
    /// # Errors
    ///
    /// If the version, the shader model or the entry points are missing, a record is malformed, or records
    /// share so much that they go past a [limit](dxil_core::limits).
    pub fn from_module(cx: &Context, module: Module) -> Result<Self> {
        let mut shader = Self::from_module_as_written(cx, module)?;
        crate::derive::add_unrecorded_usage(cx, &mut shader);
        Ok(shader)
    }

    /// [`from_module`](Self::from_module) with no look at the code. For the `dxil` crates only.
    ///
    /// # Errors
    ///
    /// As for that.
    #[doc(hidden)]
    pub fn from_module_as_written(cx: &Context, module: Module) -> Result<Self> {
        let (shader, errors) = Self::described_by(cx, &module);
        errors.into_iter().next().map_or(Ok(Self { module, ..shader }), Err)
    }

    /// A shader with no code that has all that can be read of a module's metadata, and why the rest cannot.
    pub(crate) fn described_by(cx: &Context, module: &Module) -> (Self, Vec<Error>) {
        let mut errors = Vec::new();
        let profile = read_single(cx, module, name::SHADER_MODEL, read_profile)
            .and_then(|profile| profile.ok_or_else(|| missing(name::SHADER_MODEL)));
        let (kind, model) = profile.unwrap_or_else(|error| {
            errors.push(error);
            (ShaderKind::LIBRARY, ShaderModel::V6_0)
        });
        let is_library = kind == ShaderKind::LIBRARY;
        let target = if is_library { Target::library(model) } else { Target::shader(model) };
        let mut shader = Self::around(Module::new(), target);
        if let Err(error) = expansion::check(cx, module) {
            errors.push(error);
            return (shader, errors);
        }

        let outcomes = [
            shader.read_versions(cx, module),
            shader.read_view_id_state(cx, module),
            read_single(cx, module, name::ROOT_SIGNATURE, entry::read_root_signature)
                .map(|signature| shader.root_signature = signature),
            read_each(cx, module, name::SUBOBJECTS, subobject::read)
                .map(|all| shader.subobjects = all),
            read_each(cx, module, name::PAYLOADS, payload::read)
                .map(|all| shader.payload_qualifiers = all.concat()),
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

    /// Takes the resources, the annotations and the view-ID state of a reflection module, and tells why any
    /// cannot be read.
    pub(crate) fn read_tables_of(&mut self, cx: &Context, module: &Module) -> Vec<Error> {
        let resources = ResourceTable::read(cx, module, self.resources.target());
        let outcomes = [
            self.read_view_id_state(cx, module),
            TypeAnnotations::read(cx, module).map(|annotations| self.annotations = annotations),
            resources.map(|resources| self.resources = resources).map_err(Error::from),
        ];
        outcomes.into_iter().filter_map(Result::err).collect()
    }

    fn read_view_id_state(&mut self, cx: &Context, module: &Module) -> Result<()> {
        let words = |node: Field<'_>| node.fields(["state"])?[0].array(u32::BITS);
        self.view_id_state =
            read_single(cx, module, name::VIEW_ID_STATE, words)?.unwrap_or_default();
        self.has_dxc_view_id_state = !self.view_id_state.is_empty();
        Ok(())
    }

    fn read_versions(&mut self, cx: &Context, module: &Module) -> Result<()> {
        let version = read_single(cx, module, name::VERSION, read_version)?;
        let (major, minor) = version.ok_or_else(|| missing(name::VERSION))?;
        self.dxil_version = DxilVersion::new(major, minor);
        self.validator_version = read_single(cx, module, name::VALIDATOR, read_version)?
            .map_or(ValidatorVersion::V1_0, |(major, minor)| ValidatorVersion::new(major, minor));
        Ok(())
    }

    fn read_entries(&mut self, cx: &Context, module: &Module, profile: ShaderKind) -> Result<()> {
        let records =
            read_each(cx, module, name::ENTRY_POINTS, |node| EntryRecord::read(node, profile))?;
        if !self.is_library() && records.len() > 1 {
            let count = records.len();
            return Err(malformed!(
                "`!{}` has {count} nodes, but only a library has more than 1",
                name::ENTRY_POINTS
            ));
        }
        // The first record speaks for the module. In a library it is no entry point.
        let mut records = records.into_iter();
        let first = records.next().ok_or_else(|| missing(name::ENTRY_POINTS))?;
        self.read_flags(first.flags);
        self.options.auto_binding_space = first.auto_binding_space;
        match self.is_library() {
            true => self.other_properties = first.entry.other_properties,
            false => self.entries.push(first.entry),
        }
        self.entries.extend(records.map(|EntryRecord { mut entry, .. }| {
            // A library's entry point goes by its function's name, whatever its record says.
            let own = entry.function.and_then(|function| module.function(function));
            if let Some(Ok(name)) = own.map(|def| str::from_utf8(def.name())) {
                name.clone_into(&mut entry.name);
            }
            entry
        }));
        for entry in &mut self.entries {
            entry.signatures.precision = self.precision;
        }
        if let Some(table) = first.resources {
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

    /// Takes the flags, and from them what the author chose.
    fn read_flags(&mut self, flags: ShaderFlags) {
        self.flags = flags;
        self.options.disable_optimizations = flags.contains(ShaderFlags::DISABLE_OPTIMIZATIONS);
        self.options.all_resources_bound = flags.contains(ShaderFlags::ALL_RESOURCES_BOUND);
        // DXC takes no flags at all for its defaults.
        self.options.resources_may_alias =
            !flags.is_empty() && !flags.contains(ShaderFlags::RESOURCES_MAY_NOT_ALIAS);
        if flags.contains(ShaderFlags::NATIVE_LOW_PRECISION) {
            self.precision = LowPrecision::Native;
        }
    }

    /// Replaces the module's `!dx.*` metadata with what the fields say, in DXC's order, and adds an
    /// `!llvm.ident` if there is none. Nothing is derived.
    ///
    /// The root signature and the subobjects are left out, since a container holds them in parts.
    ///
    /// # Errors
    ///
    /// If a shader that is no library does not have exactly one entry point of a stage that it can hold, or
    /// an entry point's root signature breaks a rule. The module is then unchanged.
    pub fn write_metadata(&mut self, cx: &Context) -> Result<()> {
        let named = self.named_nodes(cx, &self.module)?;
        if self.module.named_metadata(name::IDENT).is_none() {
            self.module.set_named_metadata(name::IDENT, [cx.md_tuple([cx.md_string(PRODUCER)])]);
        }
        self.resources.write_bounds_checks(cx, &mut self.module);
        for (name, nodes) in
            named.into_iter().chain(name::MOVED_TO_PARTS.map(|name| (name, Vec::new())))
        {
            self.module.remove_named_metadata(name);
            if !nodes.is_empty() {
                self.module.set_named_metadata(name, nodes);
            }
        }
        Ok(())
    }

    /// The shader with metadata that says what its fields say. It is borrowed if that is so already, even in
    /// another producer's form. For the `dxil` crates only.
    ///
    /// # Errors
    ///
    /// As for [`write_metadata`](Self::write_metadata).
    #[doc(hidden)]
    pub fn with_current_metadata(&self, cx: &Context) -> Result<Cow<'_, Self>> {
        let mut shader = Cow::Borrowed(self);
        if !self.has_current_metadata(cx)? {
            shader.to_mut().write_fields(cx)?;
        }
        Ok(shader)
    }

    /// [`with_current_metadata`](Self::with_current_metadata), in place. For the `dxil` crates only.
    ///
    /// # Errors
    ///
    /// As for that.
    #[doc(hidden)]
    pub fn refresh_metadata(&mut self, cx: &Context) -> Result<()> {
        if self.has_current_metadata(cx)? { Ok(()) } else { self.write_fields(cx) }
    }

    fn has_current_metadata(&self, cx: &Context) -> Result<bool> {
        let stated = || {
            let (stated, errors) = Self::described_by(cx, &self.module);
            errors.is_empty().then_some(stated)
        };
        let is_written = |(name, nodes): &(&str, Vec<Metadata>)| {
            self.module.named_metadata(name).unwrap_or_default() == nodes
        };
        let is_current = match self.named_nodes(cx, &self.module) {
            Ok(named) if named.iter().all(is_written) => true,
            Ok(named) => {
                stated().and_then(|it| it.named_nodes(cx, &self.module).ok()) == Some(named)
            }
            // An entry point that was read, and cannot be written, is left for the validator to report.
            Err(_)
                if stated().is_some_and(|it| {
                    it.entries == self.entries && it.resources.iter().eq(self.resources.iter())
                }) =>
            {
                true
            }
            Err(error) => return Err(error),
        };
        Ok(is_current
            && self.resources.has_written_bounds_checks(cx, &self.module)
            && self.flags == self.flags_with_choices())
    }

    fn write_fields(&mut self, cx: &Context) -> Result<()> {
        self.flags = self.flags_with_choices();
        self.name_exports()?;
        self.write_metadata(cx)
    }

    /// The flags, with those that only repeat another field set from that.
    fn flags_with_choices(&self) -> ShaderFlags {
        let mut flags = self.flags;
        flags.set(ShaderFlags::DISABLE_OPTIMIZATIONS, self.options.disable_optimizations);
        flags.set(ShaderFlags::ALL_RESOURCES_BOUND, self.options.all_resources_bound);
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
        let mut annotations = self.annotations.clone();
        annotations.restrict_to(self.oldest_reader());
        let kept = |name| module.named_metadata(name).unwrap_or_default().to_vec();
        Ok([
            (
                name::VERSION,
                vec![numbers(cx, [self.dxil_version.major(), self.dxil_version.minor()])],
            ),
            (
                name::VALIDATOR,
                vec![numbers(cx, [self.validator_version.major(), self.validator_version.minor()])],
            ),
            (name::SHADER_MODEL, vec![cx.md_tuple(profile)]),
            (name::INTERMEDIATE_OPTIONS, kept(name::INTERMEDIATE_OPTIONS)),
            (name::RESOURCES, Vec::from_iter(resources)),
            (name::TYPE_ANNOTATIONS, annotations.to_metadata(cx, module)),
            (name::VIEW_ID_STATE, Vec::from_iter(view_id_state)),
            (name::PAYLOADS, Vec::from_iter(payload::write(cx, &self.payload_qualifiers))),
            (name::ENTRY_POINTS, entry::write_all(cx, self, resources)?),
        ])
    }

    /// The module, after [`write_metadata`](Self::write_metadata).
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn into_module(mut self, cx: &Context) -> Result<Module> {
        self.write_metadata(cx)?;
        Ok(self.module)
    }

    /// The first validator that has the shader model. DXC holds back optional metadata that came later, which
    /// a driver of that time may not know.
    pub(crate) fn oldest_reader(&self) -> ValidatorVersion {
        match self.validator_version {
            ValidatorVersion::UNBOUND => ValidatorVersion::UNBOUND,
            _ => ValidatorVersion::new(1, self.shader_model().minor()),
        }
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

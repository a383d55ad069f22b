//! What a shader was compiled from, wherever that is stored.

use dxil_container::pdb::{Pdb, SourceFile, SourceInfo, side_file_container};
use dxil_container::{Container, PartKind};
use dxil_core::{Budget, names};
use dxil_interface::{Result, invalid};
use dxil_ir::record::Field;
use dxil_ir::{Context, Module};
use dxil_shader::Shader;
use dxil_shader::programs::read_part;

use super::arguments::{normalize, values};

/// The sources, defines and arguments of a compilation: what DXC's `IDxcPdbUtils2` gives.
///
/// All is empty for a shader that holds none. As in DXC, a file's name has `/` between its folders, and starts with
/// `./` unless it is absolute.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sources {
    /// The main file, and those that it includes.
    pub files: Vec<SourceFile>,
    /// The name of the main file.
    pub main_file: Option<String>,
    /// The macros that were defined for the compiler, as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// The compiler's arguments, with each option apart from its value: `-D`, `X=1`.
    pub arguments: Vec<String>,
    /// The profile, such as `cs_6_0`.
    pub profile: Option<String>,
    /// The name of the entry point. A library has none.
    pub entry: Option<String>,
}

impl Sources {
    /// Reads a PDB or a container.
    ///
    /// # Errors
    ///
    /// If the bytes are neither, or as for [`from_container`](Self::from_container).
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let inner = side_file_container(bytes)?;
        Self::from_container(&Container::parse(inner.as_deref().unwrap_or(bytes))?)
    }

    /// Reads the `SRCI` part, or else the module with debug info. A PDB in the private data, as from DXC's
    /// `-Qpdb_in_private`, is read too.
    ///
    /// # Errors
    ///
    /// If the part that holds the sources is malformed, or past [`MAX_SOURCE_BYTES`](dxil_core::limits::MAX_SOURCE_BYTES).
    pub fn from_container(container: &Container<'_>) -> Result<Self> {
        match container.private_data() {
            Some(data) if Pdb::has_magic(data) && container.part(PartKind::ILDB).is_none() => {
                Self::from_parts(&Container::parse(&Pdb::parse(data)?.container)?)
            }
            _ => Self::from_parts(container),
        }
    }

    fn from_parts(container: &Container<'_>) -> Result<Self> {
        if let Some(part) = container.part(PartKind::SRCI) {
            let info = part.parse(SourceInfo::parse)?;
            if !info.files.is_empty() {
                return Ok(Self::new(info.files, info.arguments));
            }
        }
        if container.part(PartKind::PDBI).is_some() {
            return Err(invalid!("the sources are in a `PDBI` part, which cannot be read"));
        }
        let cx = Context::new();
        for kind in [PartKind::ILDB, PartKind::DXIL] {
            if let Some(module) = read_part(&cx, container, kind)? {
                return Self::from_module(&cx, &module);
            }
        }
        Ok(Self::default())
    }

    /// Reads a module's `!dx.source.*` metadata.
    ///
    /// # Errors
    ///
    /// If that is malformed, or repeats one text out of all proportion to its size.
    pub fn from_module(cx: &Context, module: &Module) -> Result<Self> {
        let mut budget = Budget::for_sources();
        let mut files = Vec::new();
        for (name, text) in module.source_files(cx) {
            budget.spend(name.len() + text.len())?;
            files.push(SourceFile::new(String::from_utf8_lossy(name), text));
        }
        let mut list = |name| strings(cx, module, name, &mut budget);
        let mut sources = Self::new(files, normalize(list(names::SOURCE_ARGS)?));
        if sources.files.is_empty() {
            return Ok(sources);
        }
        if let Some(name) = list(names::SOURCE_MAIN_FILE_NAME)?.first() {
            sources.main_file = Some(normalize_path(name));
        }
        // Only DXC is sure to repeat these among its arguments.
        if sources.defines.is_empty() {
            sources.defines = list(names::SOURCE_DEFINES)?;
        }
        // A linked shader has the arguments of its entry point's library.
        if sources.profile.as_ref().is_none_or(|it| it.starts_with("lib")) {
            let (shader, _errors) = Shader::read_metadata(cx, module);
            let profile = shader.kind().profile(shader.shader_model());
            if sources.profile.is_none() || (profile.is_some() && !shader.is_library()) {
                sources.profile = profile;
                sources.entry = shader.sole_entry().map(|entry| entry.name.clone());
            }
        }
        Ok(sources)
    }

    fn new(mut files: Vec<SourceFile>, arguments: Vec<String>) -> Self {
        for file in &mut files {
            file.name = normalize_path(&file.name);
        }
        let last = |option| values(&arguments, option).last();
        let default_entry = last("-T").filter(|it| !it.starts_with("lib")).map(|_| "main");
        Self {
            main_file: files.first().map(|file| file.name.clone()),
            defines: values(&arguments, "-D").map(str::to_owned).collect(),
            profile: last("-T").map(str::to_owned),
            entry: last("-E").or(default_entry).map(str::to_owned),
            files,
            arguments,
        }
    }
}

/// The strings in the one tuple of some named metadata. Many operands may share one, so each is charged to `budget`.
fn strings(
    cx: &Context,
    module: &Module,
    name: &'static str,
    budget: &mut Budget,
) -> Result<Vec<String>> {
    let Some(&[node, ..]) = module.named_metadata(name) else { return Ok(Vec::new()) };
    let mut strings = Vec::new();
    for item in Field::new(cx, node, name).items(name)? {
        let text = item.bytes()?;
        budget.spend(text.len())?;
        strings.push(String::from_utf8_lossy(text).into_owned());
    }
    Ok(strings)
}

/// Like `NormalizePath` in DXC's `Path.h`, on a host whose separator is `/`.
fn normalize_path(name: &str) -> String {
    let path = name.replace('\\', "/");
    let has_drive = path.as_bytes().get(1..3) == Some(b":/");
    let is_anchored = has_drive || path == "." || path.starts_with("./") || path.starts_with('/');
    let mut normal = String::from(if is_anchored { "" } else { "./" });
    // Slashes at the start may repeat, as in a network path.
    let rest = path.trim_start_matches('/');
    normal += &path[..path.len() - rest.len()];
    for c in rest.chars() {
        if c != '/' || !normal.ends_with('/') {
            normal.push(c);
        }
    }
    normal
}

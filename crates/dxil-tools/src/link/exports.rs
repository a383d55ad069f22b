//! Chooses the functions that the result exports, and their names.

use dxil_core::Escaped;
use dxil_interface::{Result, unmangled};
use dxil_ir::Function;
use dxil_shader::Entry;
use hashbrown::{HashMap, HashSet};

use super::symbols::Symbols;
use super::{Library, LinkOptions, link_error, source_name};

pub(super) struct Export {
    pub(super) function: Function,
    pub(super) name: Vec<u8>,
    pub(super) library: usize,
    pub(super) entry: Option<Entry>,
}

impl Export {
    /// Its function, and a hull shader's patch constant function.
    pub(super) fn functions(&self) -> Vec<Function> {
        self.entry.as_ref().map_or(vec![self.function], |entry| entry.functions().collect())
    }
}

pub(super) fn choose(
    libraries: &[Library],
    symbols: &Symbols<'_>,
    options: &LinkOptions,
) -> Result<Vec<Export>> {
    let all_entries = || libraries.iter().flat_map(|library| library.shader.entries());
    let entries: HashMap<_, _> = all_entries().filter_map(|it| Some((it.function?, it))).collect();
    let export = |function: Function, name: Vec<u8>| Export {
        function,
        name,
        library: symbols.library_of(function.into()),
        entry: entries.get(&function).map(|&entry| entry.clone()),
    };
    let as_named = |function: Function| export(function, symbols.name_of(function.into()).into());

    if let Some(name) = &options.entry {
        if options.shaders_only || !options.exports.is_empty() {
            return Err(link_error!("only a library has exports, and not a shader"));
        }
        let named = symbols.functions_named(name);
        let Some(entry) = named.iter().find_map(|function| entries.get(function)) else {
            return Err(no_such_entry(name, !named.is_empty(), all_entries()));
        };
        if entry.kind().profile_prefix().is_none() {
            let kind = entry.kind();
            return Err(link_error!(
                "{entry} is a {kind} shader, which only a library can hold: name it as an export"
            ));
        }
        return Ok(Vec::from_iter(entry.function.map(as_named)));
    }

    let mut exports = Vec::new();
    if options.shaders_only || options.exports.is_empty() {
        let is_wanted =
            |function: &Function| !options.shaders_only || entries.contains_key(function);
        exports.extend(symbols.exported_functions().filter(is_wanted).map(as_named));
    }
    for (new_name, name) in &options.exports {
        let functions = symbols.functions_named(name);
        if functions.is_empty() {
            return Err(link_error!(
                "no library defines `{}`, which is to be exported",
                Escaped(name)
            ));
        }
        for function in functions {
            exports.push(export(function, renamed(symbols.name_of(function.into()), new_name)));
        }
    }
    let mut seen = HashSet::new();
    exports.retain(|it| seen.insert((it.function, it.name.clone())));
    check_names(libraries, symbols, &exports)?;
    Ok(exports)
}

fn no_such_entry<'a>(
    name: &str,
    is_function: bool,
    entries: impl Iterator<Item = &'a Entry>,
) -> dxil_interface::Error {
    /// How many other entry points the message suggests.
    const SHOWN: usize = 8;
    let name = Escaped(name);
    let others = entries.take(SHOWN).map(|it| format!("`{}`", Escaped(it.source_name())));
    let others = Vec::from_iter(others).join(", ");
    match (is_function, others.is_empty()) {
        (true, _) => link_error!("function `{name}` is not an entry point, as it has no stage"),
        (false, true) => link_error!("no library has the entry point `{name}`, or any other"),
        (false, false) => {
            link_error!("no library has the entry point `{name}`; they have {others}")
        }
    }
}

/// A mangled name keeps its type, unless the new name is mangled itself.
fn renamed(old: &[u8], new: &str) -> Vec<u8> {
    match str::from_utf8(old) {
        Ok(old) if unmangled(new) == new => old.replacen(unmangled(old), new, 1).into(),
        _ => new.into(),
    }
}

fn check_names(libraries: &[Library], symbols: &Symbols<'_>, exports: &[Export]) -> Result<()> {
    let describe = |export: &Export| {
        let name = source_name(symbols.name_of(export.function.into()));
        format!("`{name}` of {}", libraries[export.library])
    };
    let mut by_name = HashMap::new();
    for export in exports {
        if let Some(first) = by_name.insert(&export.name, export) {
            let (first, second, name) =
                (describe(first), describe(export), source_name(&export.name));
            return Err(link_error!("{first} and {second} would both be exported as `{name}`"));
        }
    }
    Ok(())
}

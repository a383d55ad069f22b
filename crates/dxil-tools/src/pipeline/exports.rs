//! Finds the shaders in the containers, and the resources that each reaches through its calls.

use dxil_core::FeatureFlags;
use dxil_core::limits::MAX_PIPELINE_STEPS;
use dxil_interface::{Error, ErrorKind, Result};
use dxil_rootsig::{ShaderBinding, ShaderBindings};
use hashbrown::{HashMap, HashSet};

use super::file::{File, Function};
use super::report::{Report, Rule, quoted};

/// Counts work against [`MAX_PIPELINE_STEPS`]: many shaders can share a large call graph or root signature.
pub(super) struct Steps(usize);

impl Steps {
    pub(super) fn new() -> Self {
        Self(MAX_PIPELINE_STEPS)
    }

    pub(super) fn take(&mut self, steps: usize) -> Result<()> {
        let Some(left) = self.0.checked_sub(steps) else {
            let message = format!("the pipeline is over the limit of {MAX_PIPELINE_STEPS} steps");
            return Err(Error::new(ErrorKind::Limit, message));
        };
        self.0 = left;
        Ok(())
    }
}

/// A file's position, and a function's within it.
type FunctionId = (usize, usize);

pub(super) struct Exports<'a> {
    pub(super) shaders: Vec<Export<'a>>,
    /// The positions in `shaders` of the libraries' entry points, by their plain and their mangled names.
    by_name: HashMap<&'a str, Vec<usize>>,
    /// The names of the libraries' other exported functions.
    functions: HashSet<&'a str>,
}

pub(super) struct Export<'a> {
    pub(super) position_of_file: usize,
    pub(super) file: &'a File,
    pub(super) function: &'a Function,
    /// The resources that have registers, and their names in the same order.
    pub(super) bindings: ShaderBindings,
    pub(super) names: Vec<&'a str>,
    pub(super) without_register: Vec<&'a str>,
}

impl Export<'_> {
    pub(super) fn describe(&self) -> String {
        if self.file.is_library {
            format!("{} of {}", quoted(&self.function.name), self.file.name)
        } else {
            self.file.name.clone()
        }
    }
}

impl<'a> Exports<'a> {
    pub(super) fn new(files: &'a [File], steps: &mut Steps, report: &mut Report) -> Result<Self> {
        let all = files.iter().enumerate().flat_map(|(position, file)| {
            file.functions.iter().enumerate().map(move |(at, it)| ((position, at), file, it))
        });
        let mut graph = CallGraph { files, symbols: HashMap::new(), unresolved: HashSet::new() };
        let mut functions = HashSet::new();
        for (id, file, function) in all.clone().filter(|it| it.2.is_exported) {
            functions.extend([&*function.name, &*function.symbol]);
            if let Some((other, _)) = graph.symbols.insert(&function.symbol, id) {
                let (name, first, second) =
                    (quoted(&function.name), &files[other].name, &file.name);
                report.error(
                    Rule::DuplicateExport,
                    format!("{first} and {second} both define {name}"),
                );
            }
        }

        let has_entries = all.clone().any(|(_, _, function)| function.entry.is_some());
        let mut exports = Self { shaders: Vec::new(), by_name: HashMap::new(), functions };
        for (id, file, function) in all {
            if function.entry.is_none() && (has_entries || !function.is_exported) {
                continue;
            }
            if file.is_library {
                for name in HashSet::<&str>::from_iter([&*function.name, &*function.symbol]) {
                    exports.by_name.entry(name).or_default().push(exports.shaders.len());
                }
            }
            exports.shaders.push(graph.export(id, steps, report)?);
        }
        Ok(exports)
    }

    pub(super) fn named(&self, name: &str) -> &[usize] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    pub(super) fn has_function(&self, name: &str) -> bool {
        self.functions.contains(name)
    }
}

struct CallGraph<'a> {
    files: &'a [File],
    symbols: HashMap<&'a str, FunctionId>,
    /// The symbols that have been reported.
    unresolved: HashSet<&'a str>,
}

impl<'a> CallGraph<'a> {
    fn function(&self, (file, position): FunctionId) -> &'a Function {
        &self.files[file].functions[position]
    }

    /// A breadth-first search from `root`, across the libraries.
    fn reached(
        &mut self,
        root: FunctionId,
        steps: &mut Steps,
        report: &mut Report,
    ) -> Result<Vec<FunctionId>> {
        let (mut reached, mut seen) = (vec![root], HashSet::<FunctionId>::from_iter([root]));
        let mut next = 0;
        while let Some(&id) = reached.get(next) {
            next += 1;
            let function = self.function(id);
            steps.take(
                1 + function.callees.len() + function.imports.len() + function.resources.len(),
            )?;
            let mut callees = Vec::from_iter(function.callees.iter().map(|&callee| (id.0, callee)));
            for symbol in &function.imports {
                if let Some(&callee) = self.symbols.get(symbol.as_str()) {
                    callees.push(callee);
                } else if self.unresolved.insert(symbol) {
                    let (caller, file) = (quoted(&function.name), &self.files[id.0].name);
                    let callee = quoted(dxil_interface::unmangled(symbol));
                    let message =
                        format!("{caller} of {file} calls {callee}, which no library defines");
                    report.error(Rule::Unresolved, message);
                }
            }
            // Without entry points, each exported function stands for itself.
            if self.function(root).entry.is_none() {
                callees.retain(|&callee| !self.function(callee).is_exported);
            }
            reached.extend(callees.into_iter().filter(|&callee| seen.insert(callee)));
        }
        Ok(reached)
    }

    fn export(
        &mut self,
        root: FunctionId,
        steps: &mut Steps,
        report: &mut Report,
    ) -> Result<Export<'a>> {
        let mut features = FeatureFlags::empty();
        let mut resources: Vec<(&str, Option<ShaderBinding>)> = Vec::new();
        let mut positions = HashMap::new();
        for id in self.reached(root, steps, report)? {
            let function = self.function(id);
            features |= function.features;
            for &(resource, binding) in &function.resources {
                let name = self.files[id.0].resource_names[resource].as_str();
                steps.take(name.len() / 16)?;
                let registers =
                    binding.map(|it| (it.class(), it.space(), it.register(), it.last_register()));
                let position = *positions.entry((name, registers)).or_insert(resources.len());
                match resources.get_mut(position) {
                    Some((_, known)) => {
                        *known = known.zip(binding).map(|(a, b)| a.with_requirements_of(b))
                    }
                    None => resources.push((name, binding)),
                }
            }
        }
        let function = self.function(root);

        let bindings =
            ShaderBindings::new(function.stage(), resources.iter().filter_map(|it| it.1));
        let names = |is_bound| {
            resources.iter().filter(|it| it.1.is_some() == is_bound).map(|it| it.0).collect()
        };
        Ok(Export {
            position_of_file: root.0,
            file: &self.files[root.0],
            function,
            bindings: bindings.with_heaps_of(features),
            names: names(true),
            without_register: names(false),
        })
    }
}

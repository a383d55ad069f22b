//! Resolves names across libraries, and finds all that the exports use.

use dxil_core::names;
use dxil_interface::{Error, Result, unmangled};
use dxil_ir::{
    AddressSpace, Constant, ConstantKind, Context, Function, GlobalVariable, Linkage, Module, Type,
};
use hashbrown::{HashMap, HashSet};

use super::exports::Export;
use super::shapes::{can_call_as, differing_struct};
use super::{Library, function_name, link_error, source_name};

/// The variable that lists the functions which initialize a library's variables.
pub(super) const CONSTRUCTORS: &str = "llvm.global_ctors";

/// What goes into the result.
#[derive(Default)]
pub(super) struct Plan {
    /// Each global that is used, in an order that depends on the inputs alone.
    pub(super) globals: Vec<Constant>,
    /// For each library, whether any of those is its.
    pub(super) is_used: Vec<bool>,
    /// The declarations and duplicates that another global stands for.
    pub(super) replacements: Vec<(Constant, Constant)>,
    /// The constructors of the variables that are used, in the order in which they must run.
    pub(super) constructors: Vec<Function>,
    /// For each function that the pipeline calls, the constructors that it needs and does not call yet.
    pub(super) constructor_calls: Vec<(Function, Vec<Function>)>,
    /// The library that the result takes after: the entry point's, or else the first.
    pub(super) main_library: usize,
}

pub(super) struct Symbols<'a> {
    cx: &'a Context,
    libraries: &'a [Library],
    owners: HashMap<Constant, usize>,
    functions: HashMap<&'a [u8], Function>,
    /// The same functions by their names in the source, which overloads share.
    overloads: HashMap<&'a str, Vec<Function>>,
    variables: HashMap<&'a [u8], GlobalVariable>,
    resources: HashSet<GlobalVariable>,
    /// The constructors that use each variable.
    constructors: HashMap<Constant, Vec<Function>>,
    /// The first that was used of each global that no library defines, or that each defines alike.
    shared: HashMap<(&'a [u8], Option<Type>), Constant>,
    /// The globals that each global uses, or the one that stands for it.
    uses: HashMap<Constant, Vec<Constant>>,
    replacements: Vec<(Constant, Constant)>,
    /// The globals that no library defines, each with its first user.
    missing: Vec<(Constant, Option<Constant>)>,
}

/// Whether another definition may be preferred to this one.
fn is_weak(linkage: Linkage) -> bool {
    !linkage.is_local() && linkage != Linkage::External
}

/// Ops, LLVM's intrinsics and DXC's marker variables, which are the same in every library.
fn is_reserved(name: &[u8]) -> bool {
    name.starts_with(names::PREFIX.as_bytes()) || name.starts_with(b"llvm.")
}

impl<'a> Symbols<'a> {
    pub(super) fn new(cx: &'a Context, libraries: &'a [Library]) -> Result<Self> {
        let mut all = Self {
            cx,
            libraries,
            owners: HashMap::new(),
            functions: HashMap::new(),
            overloads: HashMap::new(),
            variables: HashMap::new(),
            resources: HashSet::new(),
            constructors: HashMap::new(),
            shared: HashMap::new(),
            uses: HashMap::new(),
            replacements: Vec::new(),
            missing: Vec::new(),
        };
        for position in 0..libraries.len() {
            all.add_library(position)?;
        }
        for function in Vec::from_iter(all.exported_functions()) {
            if let Ok(name) = str::from_utf8(all.name_of(function.into())) {
                all.overloads.entry(unmangled(name)).or_default().push(function);
            }
        }
        Ok(all)
    }

    fn add_library(&mut self, position: usize) -> Result<()> {
        let (cx, library) = (self.cx, &self.libraries[position]);
        let module = &library.shader.module;
        let functions = module.functions().map(|(function, _)| Constant::from(function));
        for global in functions.chain(module.variables().map(|(variable, _)| variable.into())) {
            if let Some(first) = self.owners.insert(global, position) {
                let first = &self.libraries[first];
                return Err(link_error!("{first} and {library} are copies of one library"));
            }
        }
        self.resources.extend(library.shader.resources.iter().filter_map(|it| it.global(cx)));

        for (function, def) in module.functions() {
            if def.body.is_none() || def.linkage.is_local() {
                continue;
            }
            let first = *self.functions.entry(def.name()).or_insert(function);
            if first != function && !is_weak(def.linkage) {
                if !is_weak(self.module_of(first.into())[first].linkage) {
                    return Err(self.defined_twice(first.into(), function.into()));
                }
                self.functions.insert(def.name(), function);
            }
        }
        for (variable, def) in module.variables() {
            if def.initializer.is_some() && !def.linkage.is_local() && !is_reserved(def.name()) {
                self.variables.entry(def.name()).or_insert(variable);
            }
        }
        for constructor in listed_constructors(cx, module) {
            for variable in self.written_variables(module, constructor) {
                self.constructors.entry(variable).or_default().push(constructor);
            }
        }
        Ok(())
    }

    /// The variables that a function and its library's own callees may write.
    fn written_variables(&self, module: &Module, function: Function) -> Vec<Constant> {
        let mut found = vec![Constant::from(function)];
        let mut seen = HashSet::<_>::from_iter([found[0]]);
        let mut next = 0;
        while let Some(&global) = found.get(next) {
            found.extend(
                used_globals(self.cx, module, global).into_iter().filter(|&it| seen.insert(it)),
            );
            next += 1;
        }
        found.retain(|&global| {
            let variable = self.cx.as_variable(global).filter(|it| !self.resources.contains(it));
            variable.and_then(|it| module.variable(it)).is_some_and(|def| !def.is_constant)
        });
        found
    }

    pub(super) fn library_of(&self, global: Constant) -> usize {
        self.owners.get(&global).copied().unwrap_or(0)
    }

    fn module_of(&self, global: Constant) -> &'a Module {
        &self.libraries[self.library_of(global)].shader.module
    }

    pub(super) fn name_of(&self, global: Constant) -> &'a [u8] {
        global_name(self.cx, self.module_of(global), global)
    }

    /// The definitions that other libraries can call, in the order of the inputs.
    pub(super) fn exported_functions(&self) -> impl Iterator<Item = Function> {
        let all = self.libraries.iter().flat_map(|library| library.shader.module.functions());
        all.filter(|(function, def)| self.functions.get(def.name()) == Some(function))
            .map(|it| it.0)
    }

    /// The definition with this mangled name, or the overloads with this name in the source.
    pub(super) fn functions_named(&self, name: &str) -> Vec<Function> {
        match self.overloads.get(name) {
            Some(overloads) => overloads.clone(),
            None => Vec::from_iter(self.functions.get(name.as_bytes()).copied()),
        }
    }

    pub(super) fn plan(mut self, exports: &[Export], may_import: bool) -> Result<Plan> {
        let roots = Vec::from_iter(exports.iter().flat_map(Export::functions));
        let globals = self.reach(&roots, may_import)?;
        self.check_missing()?;
        let mut plan = Plan {
            is_used: vec![false; self.libraries.len()],
            constructors: self.constructors_among(&globals),
            main_library: exports.first().filter(|_| !may_import).map_or(0, |it| it.library),
            replacements: std::mem::take(&mut self.replacements),
            ..Plan::default()
        };
        for &global in &globals {
            plan.is_used[self.library_of(global)] = true;
        }
        plan.globals = globals;

        // DXC has each entry point call the constructors of its own library.
        let mut seen = HashSet::new();
        let entries =
            exports.iter().filter(|it| it.entry.is_some() && !plan.constructors.is_empty());
        for function in entries.flat_map(Export::functions).filter(|&it| seen.insert(it)) {
            let reached = self.reach(&[function], may_import)?;
            let mut needed = self.constructors_among(&reached);
            needed.retain(|&it| self.library_of(it.into()) != self.library_of(function.into()));
            plan.constructor_calls.push((function, needed));
        }
        Ok(plan)
    }

    fn constructors_among(&self, globals: &[Constant]) -> Vec<Function> {
        let needed = globals.iter().filter_map(|global| self.constructors.get(global));
        let needed = HashSet::<Function>::from_iter(needed.flatten().copied());
        let functions = globals.iter().filter_map(|&global| self.cx.as_function(global));
        functions.filter(|function| needed.contains(function)).collect()
    }

    /// All that `roots` use, in postorder, so that a constructor follows those of the variables that it reads.
    fn reach(&mut self, roots: &[Function], may_import: bool) -> Result<Vec<Constant>> {
        let (mut order, mut seen) = (Vec::new(), HashSet::new());
        // Each global on the path, and how many of its uses have been followed.
        let mut path: Vec<(Constant, usize)> = Vec::new();
        let mut roots = roots.iter().map(|&root| Constant::from(root));
        loop {
            let user = path.last().map(|&(user, _)| user);
            let next = match path.last_mut() {
                Some((user, followed)) => {
                    *followed += 1;
                    self.uses[user].get(*followed - 1).copied()
                }
                None => roots.next(),
            };
            match next {
                Some(global) if seen.insert(global) => {
                    if !self.uses.contains_key(&global) {
                        let uses = self.find_uses(global, user, may_import)?;
                        self.uses.insert(global, uses);
                    }
                    path.push((global, 0));
                }
                Some(_) => {}
                None => match path.pop() {
                    Some((global, _)) => order.push(global),
                    None => return Ok(order),
                },
            }
        }
    }

    fn find_uses(
        &mut self,
        global: Constant,
        user: Option<Constant>,
        may_import: bool,
    ) -> Result<Vec<Constant>> {
        let resolved = match self.cx.constant_kind(global) {
            _ if !self.owners.contains_key(&global) => {
                return Err(link_error!("a library uses a global that it does not declare"));
            }
            ConstantKind::Function(function) => self.resolve_function(function)?,
            ConstantKind::Variable(variable) => self.resolve_variable(variable)?,
            _ => Some(global),
        };
        let resolved = match resolved {
            Some(resolved) => resolved,
            None if may_import => {
                *self.shared.entry((self.name_of(global), None)).or_insert(global)
            }
            None => {
                self.missing.push((global, user));
                return Ok(Vec::new());
            }
        };
        if resolved != global {
            self.check_types(global, resolved)?;
            self.replacements.push((global, resolved));
            return Ok(vec![resolved]);
        }
        let mut uses = used_globals(self.cx, self.module_of(global), global);
        let constructors = self.constructors.get(&global).into_iter().flatten();
        uses.extend(constructors.map(|&it| Constant::from(it)));
        Ok(uses)
    }

    fn first_alike(&mut self, global: Constant) -> Constant {
        let key = (self.name_of(global), Some(self.cx.constant_type(global)));
        *self.shared.entry(key).or_insert(global)
    }

    fn resolve_function(&mut self, function: Function) -> Result<Option<Constant>> {
        let def = &self.module_of(function.into())[function];
        if def.body.is_some() && def.linkage.is_local() {
            return Ok(Some(function.into()));
        } else if is_reserved(def.name()) {
            return Ok(Some(self.first_alike(function.into())));
        } else if let Some(&found) = self.functions.get(def.name()) {
            return Ok(Some(found.into()));
        }
        // A front end that does not mangle names calls HLSL's functions, and is called by them, by the plain name.
        let name = str::from_utf8(def.name()).unwrap_or_default();
        let mut candidates = self.overloads.get(unmangled(name)).cloned().unwrap_or_default();
        candidates.retain(|&it| {
            let other = &self.module_of(it.into())[it];
            let is_plain = |name: &[u8]| str::from_utf8(name).is_ok_and(|it| unmangled(it) == it);
            (is_plain(def.name()) || is_plain(other.name()))
                && can_call_as(self.cx, other.ty(), def.ty())
        });
        match candidates[..] {
            [first, second, ..] => Err(link_error!(
                "{} of {} fits an overload in {} and one in {}: import it by its mangled name",
                function_name(def.name()),
                self.libraries[self.library_of(function.into())],
                self.libraries[self.library_of(first.into())],
                self.libraries[self.library_of(second.into())],
            )),
            _ => Ok(candidates.first().map(|&it| it.into())),
        }
    }

    fn resolve_variable(&mut self, variable: GlobalVariable) -> Result<Option<Constant>> {
        let global = Constant::from(variable);
        let def = &self.module_of(global)[variable];
        if is_reserved(def.name()) {
            return Ok(Some(self.first_alike(global)));
        } else if def.linkage.is_local() || self.resources.contains(&variable) {
            return Ok(Some(global));
        }
        // Groupshared memory has no initializer, and each library that declares some means its own.
        let space = self.cx.address_space(self.cx.constant_type(global));
        if def.initializer.is_none() && space != Some(AddressSpace::GROUP_SHARED) {
            return Ok(self.variables.get(def.name()).map(|&it| it.into()));
        }
        let first = *self.shared.entry((def.name(), None)).or_insert(global);
        if first != global && !is_weak(def.linkage) {
            return Err(self.defined_twice(first, global));
        }
        Ok(Some(first))
    }

    fn check_types(&self, declared: Constant, defined: Constant) -> Result<()> {
        let cx = self.cx;
        let [wanted, found] = [declared, defined].map(|it| cx.pointee(cx.constant_type(it)));
        let Some((wanted, found)) = wanted.zip(found) else { return Ok(()) };
        if cx.constant_type(declared) == cx.constant_type(defined) || can_call_as(cx, found, wanted)
        {
            return Ok(());
        }
        let (what, [wanted, found]) = match differing_struct(cx, wanted, found) {
            Some((ty, members)) => (format!("uses `{}`, which is", ty.display(cx)), members),
            None => ("has the type".into(), [wanted, found]),
        };
        Err(link_error!(
            "{} {what} `{}` in {}, and `{}` in {}",
            self.describe(declared),
            wanted.display(cx),
            self.libraries[self.library_of(declared)],
            found.display(cx),
            self.libraries[self.library_of(defined)],
        ))
    }

    fn describe(&self, global: Constant) -> String {
        match self.cx.as_function(global) {
            Some(_) => function_name(self.name_of(global)),
            None => format!("variable `{}`", source_name(self.name_of(global))),
        }
    }

    fn defined_twice(&self, first: Constant, second: Constant) -> Error {
        let [one, other] = [first, second].map(|it| &self.libraries[self.library_of(it)]);
        link_error!("{} is defined in both {one} and {other}", self.describe(second))
    }

    /// Explains the first name that is unresolved, and lists the others.
    fn check_missing(&self) -> Result<()> {
        let Some((&(first, user), others)) = self.missing.split_first() else { return Ok(()) };
        let message = self.unresolved(first, user);
        let mut seen = HashSet::<_>::from_iter([self.describe(first)]);
        let others = others.iter().map(|it| self.describe(it.0));
        let others = Vec::from_iter(others.filter(|name| seen.insert(name.clone())));
        if others.is_empty() {
            return Err(link_error!("{message}"));
        }
        Err(link_error!("{message}; also unresolved: {}", others.join(", ")))
    }

    fn unresolved(&self, global: Constant, user: Option<Constant>) -> String {
        let library = &self.libraries[self.library_of(global)];
        let user =
            user.map_or(library.to_string(), |it| format!("{} of {library}", self.describe(it)));
        let message = format!("{user} uses {}, which no library defines", self.describe(global));
        let name = str::from_utf8(self.name_of(global)).unwrap_or_default();
        match self.overloads.get(unmangled(name)).and_then(|it| it.first()) {
            Some(&other) => {
                let other = &self.libraries[self.library_of(other.into())];
                format!("{message}: {other} has one of that name, with other types")
            }
            None => message,
        }
    }
}

pub(super) fn global_name<'a>(cx: &Context, module: &'a Module, global: Constant) -> &'a [u8] {
    match cx.constant_kind(global) {
        ConstantKind::Function(it) => module.function(it).map(|def| def.name()),
        ConstantKind::Variable(it) => module.variable(it).map(|def| def.name()),
        _ => None,
    }
    .unwrap_or_default()
}

/// The globals that a function's code or a variable's initializer names, each once.
fn used_globals(cx: &Context, module: &Module, global: Constant) -> Vec<Constant> {
    let mut waiting = Vec::new();
    if let Some(body) = cx.as_function(global).and_then(|it| module.body(it)) {
        let insts = body.blocks().flat_map(|block| body.walk(block)).filter(|it| !it.is_binary());
        waiting.extend(insts.flat_map(|it| it.operands()).filter_map(|it| it.as_constant()));
        waiting.reverse();
    } else if let Some(def) = cx.as_variable(global).and_then(|it| module.variable(it)) {
        waiting.extend(def.initializer);
    }
    let (mut globals, mut seen) = (Vec::new(), HashSet::new());
    while let Some(constant) = waiting.pop() {
        match cx.constant_kind(constant) {
            ConstantKind::Function(_) | ConstantKind::Variable(_) if seen.insert(constant) => {
                globals.push(constant);
            }
            kind @ (ConstantKind::Aggregate(_) | ConstantKind::Expr(_))
                if seen.insert(constant) =>
            {
                waiting.extend(kind.parts());
            }
            _ => {}
        }
    }
    globals
}

fn listed_constructors(cx: &Context, module: &Module) -> Vec<Function> {
    let list = module.variable_named(CONSTRUCTORS).and_then(|list| module[list].initializer);
    let records = list.into_iter().flat_map(|list| cx.constant_kind(list).parts());
    let functions = records.filter_map(|record| cx.as_function(cx.constant_member(record, 1)?));
    functions.filter(|&it| module.body(it).is_some_and(|body| body.params().len() == 0)).collect()
}

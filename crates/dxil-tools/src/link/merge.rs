//! Moves what a link uses into one module, with its metadata, and joins up its calls.

use dxil_core::names;
use dxil_interface::Result;
use dxil_ir::{
    AddressSpace, Builder, Constant, Context, Function, Linkage, Metadata, Module, Remap, passes,
};
use dxil_shader::{Shader, Stage};
use hashbrown::HashSet;

use super::exports::Export;
use super::source_files::SourceFiles;
use super::symbols::{CONSTRUCTORS, Plan, global_name};
use super::{Library, annotations, link_error, source_name};

pub(super) fn merge_modules(
    cx: &Context,
    libraries: &mut [Library],
    plan: &Plan,
    exports: &[Export],
    shader: &mut Shader,
) -> Result<()> {
    let used = HashSet::<Constant>::from_iter(plan.globals.iter().copied());
    let replaced = HashSet::<Constant>::from_iter(plan.replacements.iter().map(|it| it.0));
    let mut names = Vec::new();
    let mut source_files = SourceFiles::default();
    // A debugger takes the first source file for the main one.
    let others = (0..libraries.len()).filter(|&it| it != plan.main_library);
    for position in [plan.main_library].into_iter().chain(others).filter(|&it| plan.is_used[it]) {
        let library = &mut libraries[position].shader;
        annotations::merge(&mut shader.annotations, &library.annotations);
        let mut module = std::mem::take(&mut library.module);
        keep_only(cx, &mut module, &used, &replaced);
        source_files.add(cx, &mut module)?;
        // Names are given once all globals are known, so that no local one takes an export's.
        for global in all_globals(&module) {
            names.push((global, global_name(cx, &module, global).to_vec()));
            module.rename(global, "");
        }
        for (name, nodes) in module.all_named_metadata() {
            shader.module.extend_named_metadata(name, nodes.iter().copied());
        }
        shader.module.append_globals(module);
    }
    tidy_metadata(cx, &mut shader.module);
    let gone = replace_declarations(cx, &mut shader.module, &plan.replacements)?;
    names.retain(|(global, _)| !gone.contains(global));

    for (function, constructors) in &plan.constructor_calls {
        call_first(cx, &mut shader.module, *function, constructors)?;
    }
    add_exports(cx, shader, exports, names)?;
    if shader.is_library() {
        list_constructors(cx, &mut shader.module, &plan.constructors)?;
    }
    Ok(())
}

fn all_globals(module: &Module) -> Vec<Constant> {
    let functions = module.functions().map(|(function, _)| Constant::from(function));
    functions.chain(module.variables().map(|(variable, _)| variable.into())).collect()
}

/// Drops the globals that are not `used`, and makes the functions that stay internal.
fn keep_only(
    cx: &Context,
    module: &mut Module,
    used: &HashSet<Constant>,
    replaced: &HashSet<Constant>,
) {
    for (function, def) in module.functions_mut() {
        if replaced.contains(&Constant::from(function)) {
            def.body = None;
        } else if def.body.is_some() {
            def.linkage = Linkage::Internal;
        }
    }
    for (variable, def) in module.variables_mut() {
        if replaced.contains(&Constant::from(variable)) || def.linkage == Linkage::Appending {
            (def.initializer, def.linkage) = (None, Linkage::External);
        }
    }
    let mut kept = all_globals(module);
    kept.retain(|global| used.contains(global));
    passes::remove_unused_globals(cx, module, kept);
}

/// Leaves one of each node under a name, and one module flag of each key.
fn tidy_metadata(cx: &Context, module: &mut Module) {
    module.remove_named_metadata(names::INTERMEDIATE_OPTIONS);
    let lists = module.all_named_metadata().map(|(name, nodes)| (name.to_vec(), nodes.to_vec()));
    for (name, mut nodes) in Vec::from_iter(lists) {
        let flag_key = |flag: Metadata| cx.as_md_tuple(flag).and_then(|it| *it.get(1)?);
        let is_flags = name == names::MODULE_FLAGS.as_bytes();
        let mut seen = HashSet::new();
        nodes.retain(|&node| seen.insert(flag_key(node).filter(|_| is_flags).unwrap_or(node)));
        module.set_named_metadata(name, nodes);
    }
}

/// Points each use of a declaration at its definition, and returns the globals that are thereby gone.
fn replace_declarations(
    cx: &Context,
    module: &mut Module,
    replacements: &[(Constant, Constant)],
) -> Result<HashSet<Constant>> {
    let (mut remap, mut gone) = (Remap::new(), HashSet::new());
    for &(old, new) in replacements {
        match cx.as_function(old).zip(cx.as_function(new)) {
            Some((old, new)) if module[old].ty() != module[new].ty() => {
                define_adapter(cx, module, old, new)?;
            }
            _ => {
                remap.constant(old, new);
                gone.insert(old);
            }
        }
    }
    if !gone.is_empty() {
        remap.apply(cx, module)?;
        module.retain_globals(|global| !gone.contains(&global));
    }
    Ok(gone)
}

/// Has `adapter` call `target`, whose pointer parameters have other types.
fn define_adapter(
    cx: &Context,
    module: &mut Module,
    adapter: Function,
    target: Function,
) -> Result<()> {
    let types = cx.type_kind(module[target].ty()).parts().skip(1);
    module[adapter].linkage = Linkage::Internal;
    let mut b = Builder::new(cx, module, adapter);
    let mut args = Vec::new();
    for (position, ty) in types.enumerate() {
        let param = b.param(position);
        args.push(if b.type_of(param) == ty { param } else { b.bitcast(param, ty) });
    }
    let result = b.call(target, &args);
    if b.body().result_type() == cx.void() {
        b.ret_void();
    } else {
        b.ret(result);
    }
    Ok(b.finish()?)
}

fn call_first(
    cx: &Context,
    module: &mut Module,
    function: Function,
    callees: &[Function],
) -> Result<()> {
    let Some(body) = module.body(function) else { return Ok(()) };
    let Some(first) = body.first_inst(body.entry()) else { return Ok(()) };
    let location = body.walk(body.entry()).find_map(|inst| inst.location());
    let mut b = Builder::new(cx, module, function);
    b.position_before(first);
    b.set_location(location);
    for &callee in callees {
        b.call(callee, &[]);
    }
    Ok(b.finish()?)
}

/// Names the exports and then the other globals, and adds the entry points. `names` are those that the globals had.
fn add_exports(
    cx: &Context,
    shader: &mut Shader,
    exports: &[Export],
    mut names: Vec<(Constant, Vec<u8>)>,
) -> Result<()> {
    let mut exported = HashSet::new();
    for export in exports {
        let function = match exported.insert(Constant::from(export.function)) {
            true => export.function,
            false => copy_function(cx, shader, export.function),
        };
        shader.module.rename(function, &export.name);
        shader.module[function].linkage = Linkage::External;
        let Some(mut entry) = export.entry.clone() else { continue };
        entry.name = String::from_utf8_lossy(&export.name).into();
        entry.function = Some(function);
        if let Stage::Hull(hull) = &entry.stage
            && let Some(patch_constants) = hull.patch_constant_function
        {
            shader.module[patch_constants].linkage = Linkage::External;
        }
        if !shader.is_library() {
            shader.root_signature = entry.root_signature.take();
        }
        shader.insert_entry(entry);
    }

    let module = &mut shader.module;
    let is_import = |module: &Module, global: Constant| {
        cx.as_function(global).is_some_and(|function| module.body(function).is_none())
    };
    names.retain(|(global, _)| !exported.contains(global));
    let is_local = |global: Constant| match cx.as_variable(global) {
        Some(variable) => module[variable].linkage.is_local(),
        None => cx.as_function(global).is_some_and(|it| module[it].linkage.is_local()),
    };
    let (locals, others): (Vec<_>, Vec<_>) = names.into_iter().partition(|it| is_local(it.0));
    for (global, name) in others.into_iter().chain(locals) {
        let is_taken = module.function_named(&name).is_some_and(|it| module.body(it).is_some());
        if is_taken && is_import(module, global) {
            let name = source_name(&name);
            return Err(link_error!("`{name}` would be the name of both an export and an import"));
        }
        module.rename(global, name);
    }
    Ok(())
}

fn copy_function(cx: &Context, shader: &mut Shader, original: Function) -> Function {
    let module = &mut shader.module;
    let copy = module.add_function(cx, "", module[original].ty());
    module[copy].attributes = module[original].attributes;
    module[copy].body = module[original].body.clone();
    if let Some(annotation) = shader.annotations.of_function(original).cloned() {
        shader.annotations.set_function(copy, annotation);
    }
    copy
}

/// Lists the constructors in a library, for the next link.
fn list_constructors(cx: &Context, module: &mut Module, constructors: &[Function]) -> Result<()> {
    /// The priority of a constructor that states none.
    const PRIORITY: u32 = 65535;
    let mut records = Vec::new();
    for &function in constructors {
        let fields = [cx.constant(PRIORITY), function.into(), cx.zero(cx.pointer(cx.i8()))];
        let ty = cx.literal_struct(&fields.map(|field| cx.constant_type(field)));
        records.push(cx.const_aggregate(ty, &fields)?);
    }
    let Some(&first) = records.first() else { return Ok(()) };
    let ty = cx.array(cx.constant_type(first), records.len() as u64);
    let list = module.add_variable(cx, CONSTRUCTORS, ty, AddressSpace::DEFAULT);
    module[list].linkage = Linkage::Appending;
    module[list].initializer = Some(cx.const_aggregate(ty, &records)?);
    Ok(())
}

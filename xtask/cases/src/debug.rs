//! What must hold of the debug builds of any entry point.

use std::collections::{BTreeSet, HashSet};

use anyhow::{Context as _, Result, ensure};
use dxil::container::{Container, PartKind};
use dxil::ir::debug::{DebugCall, global_variables};
use dxil::ir::{Context, Metadata, Module};
use dxil_naga::v31::naga::{AddressSpace, Expression, Function, Statement, TypeInner};
use dxil_run::{Stop, VariableValue};

use crate::Entry;

/// Checks that a build with debug info has every part of the plain build, with the same bytes.
pub fn check_same_code(plain: &[u8], debug: &[u8]) -> Result<()> {
    let (plain, debug) = (Container::parse(plain)?, Container::parse(debug)?);
    ensure!(debug.part(PartKind::ILDB).is_some(), "the build has no debug info");
    for part in plain.parts() {
        let other = debug.part(part.kind()).map(|it| it.data());
        ensure!(other == Some(part.data()), "debug info changes the part {}", part.kind());
    }
    Ok(())
}

fn name_of(cx: &Context, node: Metadata) -> Option<String> {
    let name = cx.as_md_string(cx.as_md_debug(node)?.operand("name"))?;
    Some(String::from_utf8_lossy(name).into_owned())
}

/// The names of a local variable's function, and of the variable.
pub fn function_of(cx: &Context, variable: Metadata) -> Option<(String, String)> {
    let scopes = std::iter::successors(Some(variable), |&it| cx.as_md_debug(it)?.operand("scope"));
    scopes.skip(1).find_map(|it| name_of(cx, it)).zip(name_of(cx, variable))
}

/// The function and the name of each variable that has a value or memory somewhere. A global's function is empty.
pub fn located_variables(cx: &Context, module: &Module) -> BTreeSet<(String, String)> {
    let global = |name: &str| (String::new(), name.split(['.', '[']).next().unwrap_or(name).into());
    let mut found = BTreeSet::new();
    for (_, body) in module.bodies() {
        for call in body.all_insts().filter_map(|inst| DebugCall::at(cx, module, body, inst)) {
            if call.value.is_some_and(|it| !cx.is_undef(it))
                && let Some(local) = function_of(cx, call.variable)
            {
                found.insert(local.1.strip_prefix("global.").map(global).unwrap_or(local));
            }
        }
    }
    for (variable, _) in global_variables(cx, module) {
        found.extend(name_of(cx, variable).map(|name| global(&name)));
    }
    found
}

/// Likewise by naga's module: the variables, `let`s and parameters that hold data, in the functions that are called.
pub fn declared_variables(entry: &Entry) -> Result<BTreeSet<(String, String)>> {
    let (module, info) = (&entry.source.module, &entry.source.info);
    let mut entries = module.entry_points.iter();
    let position = entries.position(|it| (it.stage, &*it.name) == entry.stage_and_name());
    let position = position.context("the entry point is gone")?;
    let is_data = |ty: &TypeInner| {
        ty.pointer_space().is_none()
            && (ty.scalar().is_some()
                || matches!(
                    ty,
                    TypeInner::Array { .. } | TypeInner::Struct { .. } | TypeInner::Atomic(_)
                ))
    };
    let (mut found, mut called) = (BTreeSet::new(), HashSet::new());
    let mut waiting =
        vec![(&module.entry_points[position].function, info.get_entry_point(position))];
    for (handle, global) in module.global_variables.iter() {
        let is_own = matches!(global.space, AddressSpace::Private | AddressSpace::WorkGroup);
        if is_own && !waiting[0].1[handle].is_empty() {
            found.extend(global.name.clone().map(|name| (String::new(), name)));
        }
    }
    while let Some((function, types)) = waiting.pop() {
        let mut names = Vec::new();
        for (_, local) in function.local_variables.iter() {
            names.extend(local.name.as_ref().filter(|_| is_data(&module.types[local.ty].inner)));
        }
        for (&expr, name) in &function.named_expressions {
            if name != "phony" && is_data(types[expr].ty.inner_with(&module.types)) {
                names.push(name);
            }
            if let Expression::FunctionArgument(at) = function.expressions[expr] {
                let argument = &function.arguments[at as usize];
                names.extend(
                    argument.name.as_ref().filter(|_| is_data(&module.types[argument.ty].inner)),
                );
            }
        }
        let own = function.name.clone().unwrap_or_default();
        found.extend(names.into_iter().map(|name| (own.clone(), name.clone())));
        for callee in callees(function).into_iter().filter(|&it| called.insert(it)) {
            waiting.push((&module.functions[callee], &info[callee]));
        }
    }
    Ok(found)
}

fn callees(function: &Function) -> Vec<dxil_naga::v31::naga::Handle<Function>> {
    let (mut found, mut waiting) = (Vec::new(), vec![&function.body]);
    while let Some(block) = waiting.pop() {
        for statement in block {
            match statement {
                Statement::Call { function, .. } => found.push(*function),
                Statement::Block(inner) => waiting.push(inner),
                Statement::If { accept, reject, .. } => waiting.extend([accept, reject]),
                Statement::Loop { body, continuing, .. } => waiting.extend([body, continuing]),
                Statement::Switch { cases, .. } => waiting.extend(cases.iter().map(|it| &it.body)),
                _ => {}
            }
        }
    }
    found
}

/// The path and the text of each known scalar of a stop, such as `p.color.x` and `1.0`.
pub fn known_scalars(stop: &Stop) -> Vec<(String, String)> {
    let mut waiting = Vec::from_iter(stop.variables.iter().map(|(name, it)| (name.clone(), it)));
    let mut found = Vec::new();
    while let Some((path, value)) = waiting.pop() {
        match value {
            VariableValue::Unknown => {}
            VariableValue::Array(elements) => {
                waiting.extend(
                    elements.iter().enumerate().map(|(at, it)| (format!("{path}[{at}]"), it)),
                );
            }
            VariableValue::Struct(members) => {
                waiting.extend(members.iter().map(|(name, it)| (format!("{path}.{name}"), it)));
            }
            scalar => found.push((path, scalar.to_string())),
        }
    }
    found
}

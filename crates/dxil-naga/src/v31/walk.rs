//! Visits the code of a module, without recursion.

use naga::{Arena, Block, EntryPoint, Function, Module, Statement};

/// The functions, and those of the entry points.
pub(super) fn functions(module: &Module) -> impl Iterator<Item = &Function> {
    let functions = module.functions.iter().map(|(_, function)| function);
    functions.chain(module.entry_points.iter().map(|entry| &entry.function))
}

pub(super) fn functions_mut<'a>(
    functions: &'a mut Arena<Function>,
    entries: &'a mut [EntryPoint],
) -> impl Iterator<Item = &'a mut Function> {
    let functions = functions.iter_mut().map(|(_, function)| function);
    functions.chain(entries.iter_mut().map(|entry| &mut entry.function))
}

/// Edits a block, and then those within it.
pub(super) fn edit_blocks(body: &mut Block, mut edit: impl FnMut(&mut Block)) {
    let mut waiting = vec![body];
    while let Some(block) = waiting.pop() {
        edit(block);
        for statement in block.iter_mut() {
            match statement {
                Statement::Block(inner) => waiting.push(inner),
                Statement::If { accept, reject, .. } => waiting.extend([accept, reject]),
                Statement::Loop { body, continuing, .. } => waiting.extend([body, continuing]),
                Statement::Switch { cases, .. } => {
                    waiting.extend(cases.iter_mut().map(|case| &mut case.body))
                }
                _ => {}
            }
        }
    }
}

/// Each block of a function, with the number of blocks around it.
pub(super) fn blocks(function: &Function) -> impl Iterator<Item = (&Block, usize)> {
    let mut waiting = vec![(&function.body, 0)];
    std::iter::from_fn(move || {
        let (block, depth) = waiting.pop()?;
        let mut add = |inner| waiting.push((inner, depth + 1));
        for statement in block {
            match statement {
                Statement::Block(inner) => add(inner),
                Statement::If { accept: first, reject: second, .. }
                | Statement::Loop { body: first, continuing: second, .. } => {
                    add(first);
                    add(second);
                }
                Statement::Switch { cases, .. } => {
                    for case in cases {
                        add(&case.body);
                    }
                }
                _ => {}
            }
        }
        Some((block, depth))
    })
}

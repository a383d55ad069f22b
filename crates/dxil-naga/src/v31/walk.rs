//! Visits the code of a module, without recursion.

use naga::{Block, Function, Module, Statement};

/// The functions, and those of the entry points.
pub(super) fn functions(module: &Module) -> impl Iterator<Item = &Function> {
    let functions = module.functions.iter().map(|(_, function)| function);
    functions.chain(module.entry_points.iter().map(|entry| &entry.function))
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
                Statement::If { accept, reject, .. } => {
                    [accept, reject].into_iter().for_each(&mut add)
                }
                Statement::Loop { body, continuing, .. } => {
                    [body, continuing].into_iter().for_each(&mut add)
                }
                Statement::Switch { cases, .. } => cases.iter().for_each(|case| add(&case.body)),
                _ => {}
            }
        }
        Some((block, depth))
    })
}

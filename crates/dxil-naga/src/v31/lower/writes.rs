//! Finds the variables that keep their first value, so that an array among them can be a constant table.

use naga::{
    Expression, FastHashMap, FastHashSet, Function, GlobalVariable, Handle, LocalVariable, Module,
    Statement,
};

use super::Expr;
use crate::v31::walk;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Local(Handle<LocalVariable>),
    Global(Handle<GlobalVariable>),
}

/// What functions may write. Few shaders ask, so each answer is worked out on demand.
#[derive(Default)]
pub(super) struct Writes {
    functions: FastHashMap<usize, FastHashSet<Variable>>,
    module: Option<FastHashSet<Variable>>,
}

impl Writes {
    /// Whether a function may write its local. `number` tells the function from the others.
    pub(super) fn local(
        &mut self,
        number: usize,
        function: &Function,
        local: Handle<LocalVariable>,
    ) -> bool {
        self.functions
            .entry(number)
            .or_insert_with(|| written_by(function))
            .contains(&Variable::Local(local))
    }

    /// Whether `entry` or any function of the module may write a private variable.
    pub(super) fn global(
        &mut self,
        module: &Module,
        entry: &Function,
        global: Handle<GlobalVariable>,
    ) -> bool {
        let functions = module.functions.iter().map(|(_, function)| function).chain([entry]);
        self.module
            .get_or_insert_with(|| functions.flat_map(written_by).collect())
            .contains(&Variable::Global(global))
    }
}

/// The variables that a function stores to, or passes a pointer into.
fn written_by(function: &Function) -> FastHashSet<Variable> {
    let mut written = FastHashSet::default();
    for statement in walk::blocks(function).flat_map(|(block, _)| block) {
        let pointers = match statement {
            Statement::Store { pointer, .. } => std::slice::from_ref(pointer),
            Statement::Call { arguments, .. } => arguments,
            _ => &[],
        };
        written.extend(pointers.iter().filter_map(|&pointer| root(function, pointer)));
    }
    written
}

fn root(function: &Function, mut pointer: Expr) -> Option<Variable> {
    loop {
        match function.expressions[pointer] {
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => {
                pointer = base
            }
            Expression::LocalVariable(local) => return Some(Variable::Local(local)),
            Expression::GlobalVariable(global) => return Some(Variable::Global(global)),
            _ => return None,
        }
    }
}

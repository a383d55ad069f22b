//! The rules on code: functions and their instructions, global variables and groupshared memory, handles,
//! control flow, types, the outputs that are written, and what each entry point's calls may use.
//!
//! Each body is walked once. [`Code`] caches the results for types, declarations and constants.

mod attachments;
mod body;
mod call_graph;
mod compatibility;
mod flow;
mod functions;
mod globals;
mod groupshared;
mod instructions;
mod ops;
mod pointers;
mod roles;
mod types;

use dxil_ir::Function;

use self::attachments::Attachments;
use self::globals::Globals;
use self::ops::Ops;
use self::roles::Roles;
use self::types::Types;
use crate::checker::Checker;

/// The state that is shared by all functions of the module.
struct Code<'a> {
    checker: &'a Checker<'a>,
    roles: &'a Roles<'a>,
    types: Types<'a>,
    globals: Globals<'a>,
    attachments: Attachments,
    ops: Ops,
    last_defined: Option<Function>,
}

pub(crate) fn check(checker: &Checker<'_>) {
    let roles = roles::find(checker);
    let mut code = Code {
        checker,
        roles: &roles,
        types: Types::new(checker),
        globals: Globals::new(checker),
        attachments: Attachments::default(),
        ops: Ops::new(checker, call_graph::check_recursion(checker)),
        last_defined: checker.module.bodies().next_back().map(|(function, _)| function),
    };
    for (function, def) in checker.module.functions() {
        functions::check(&mut code, function, def);
        if let Some(body) = &def.body {
            body::check(&mut code, function, body);
        }
    }
    code.globals.finish(&mut code.types);
    groupshared::check(&code);
    compatibility::check(checker);
    // This needs every function to have been visited.
    code.ops.accesses.check_outputs(checker);
}

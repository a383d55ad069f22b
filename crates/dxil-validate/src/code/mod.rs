//! The rules on code: functions and their instructions, global variables and groupshared memory, handles,
//! control flow, types, the outputs that are written, and what each entry point's calls may use.

use crate::checker::{Checker, report};

pub(crate) fn check(checker: &Checker<'_>) {
    for entry in checker.shader.entries() {
        for function in entry.functions() {
            let result = checker.module.body(function).map(|body| body.result_type());
            if let Some(result) = result.filter(|&result| result != checker.cx.void()) {
                let result = checker.printer().ty(result);
                report!(
                    checker,
                    DeclShaderReturnVoid,
                    function,
                    "it returns `{result}`, not `void`"
                );
            }
        }
    }
}

//! Every call in the corpus is recognized, and emitting it again gives DXC's declaration.

use std::collections::BTreeSet;

use dxil_container::Container;
use dxil_ir::{Builder, Context, Module, Value};
use dxil_ops::{BuilderExt, Declaration, OpCall};

/// Checks one module, and notes each declaration's name and type in `seen`.
fn check(name: &str, cx: &Context, theirs: &Module, seen: &mut BTreeSet<String>) {
    let mut ours = Module::new();
    ours.set_data_layout(theirs.data_layout());
    let main = ours.add_function(cx, "main", cx.function_type(cx.void(), &[]));
    let mut b = Builder::new(cx, &mut ours, main);
    for (_, body) in theirs.bodies() {
        for call in body.all_insts().filter_map(|inst| OpCall::of(cx, theirs, body.kind(inst))) {
            let declaration = Declaration::of(cx, theirs, call.callee()).unwrap();
            assert!(declaration.serves(call.op()), "{name}: {}", call.op());
            assert_eq!(
                declaration.overload().first().copied(),
                call.overload(cx),
                "{name}: {}",
                call.op()
            );

            let stand_in = |&operand: &Value| {
                operand.as_constant().unwrap_or(cx.undef(body.value_type(cx, operand))).into()
            };
            let operands: Vec<Value> = call.operands().iter().map(stand_in).collect();
            let value = b.dx().call(call.op(), declaration.overload(), &operands);
            if b.has_failed() {
                panic!("{name}: {}", b.finish().unwrap_err());
            }
            let again = OpCall::of(cx, b.module(), b.body().definition(value).unwrap()).unwrap();
            let [ours, theirs] = [&b.module()[again.callee()], &theirs[call.callee()]].map(|def| {
                let attributes: Vec<_> = cx.attributes(def.attributes).collect();
                (
                    def.ty(),
                    format!(
                        "{} {} {attributes:?}",
                        def.name().escape_ascii(),
                        def.ty().display(cx)
                    ),
                )
            });
            assert_eq!(ours, theirs, "{name}");
            seen.insert(theirs.1);
        }
    }
}

#[test]
fn every_declaration_is_dxcs() {
    let mut seen = BTreeSet::new();
    for (name, bytes) in fixtures::containers("corpus") {
        let (cx, container) = (Context::new(), Container::parse(&bytes).unwrap());
        let module = dxil_ir::bitcode::read(&cx, container.program().unwrap().bitcode()).unwrap();
        check(&name, &cx, &module, &mut seen);
    }
    assert!(seen.len() > 250, "{}", seen.len());
}

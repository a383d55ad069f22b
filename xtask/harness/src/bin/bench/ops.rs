//! Recognizing each instruction's op and overload, and emitting the same calls again.

use anyhow::Result;
use dxil::container::Container;
use dxil::ir::{Builder, Context, Module, Type, Value, bitcode};
use dxil::ops::{BuilderExt, Op, OpCall};

use harness::bench::{Bench, Sample};

struct Shader {
    cx: Context,
    module: Module,
    /// Each call, with `undef` for the operands that are not constants.
    calls: Vec<(Op, Option<Type>, Vec<Value>)>,
}

pub(super) fn run(bench: &Bench) -> Result<()> {
    let mut samples = Vec::new();
    for input in &bench.containers {
        let cx = Context::new();
        let module = bitcode::read(&cx, Container::parse(&input.bytes)?.program()?.bitcode())?;
        let mut calls = Vec::new();
        for (_, body) in module.bodies() {
            let stand_in = |&value: &Value| {
                value.as_constant().unwrap_or(cx.undef(body.value_type(&cx, value))).into()
            };
            let found =
                body.all_insts().filter_map(|inst| OpCall::of(&cx, &module, body.kind(inst)));
            calls.extend(found.map(|call| {
                (call.op(), call.overload(&cx), call.operands().iter().map(stand_in).collect())
            }));
        }
        samples.push(Sample {
            name: input.name.clone(),
            size: calls.len(),
            data: Shader { cx, module, calls },
        });
    }
    bench.alone("recognize ops", "call", &samples, |Shader { cx, module, .. }| {
        let insts =
            module.bodies().flat_map(|(_, body)| body.all_insts().map(|inst| body.kind(inst)));
        Ok(insts.filter_map(|inst| OpCall::of(cx, module, inst)?.overload(cx)).count())
    })?;
    bench.alone("emit ops", "call", &samples, |Shader { cx, module: original, calls }| {
        let mut module = Module::new();
        module.set_data_layout(original.data_layout());
        let main = module.add_function(cx, "main", cx.function_type(cx.void(), &[]));
        let mut b = Builder::new(cx, &mut module, main);
        for (op, overload, operands) in calls {
            b.dx().call(*op, overload.as_slice(), operands);
        }
        b.ret_void();
        Ok(b.finish()?)
    })
}

//! Building a function of arithmetic, branches and variables, from an empty context to placed phis.

use anyhow::Result;
use dxil::ir::{Builder, Context, FloatPredicate, Module};

use harness::bench::{Bench, Sample};

fn build(rounds: usize) -> Result<Module> {
    let (cx, mut module) = (Context::new(), Module::new());
    let function = module.add_function(&cx, "f", cx.function_type(cx.f32(), &[cx.f32()]));
    let mut b = Builder::new(&cx, &mut module, function);
    let (x, total) = (b.param(0), b.declare(cx.f32()));
    for _ in 0..rounds {
        let (then, join) = (b.create_block(), b.create_block());
        let mut value = b.get(total);
        for factor in [0.5f32, 1.5, 2.5, 3.5] {
            let product = b.fmul(value, factor);
            value = b.fadd(product, x);
        }
        let is_greater = b.fcmp(FloatPredicate::Ogt, value, x);
        b.cond_br(is_greater, then, join);
        b.switch_to(then);
        b.set(total, value);
        b.br(join);
        b.switch_to(join);
    }
    let result = b.get(total);
    b.ret(result);
    b.finish()?;
    Ok(module)
}

pub(super) fn run(bench: &Bench) -> Result<()> {
    let sample = |(name, rounds): (&str, usize)| {
        let size = build(rounds)?.bodies().map(|(_, body)| body.all_insts().count()).sum();
        Ok(Sample { name: name.into(), size, data: rounds })
    };
    let samples: Result<Vec<_>> =
        [("function", 10), ("function-large", 2000)].into_iter().map(sample).collect();
    bench.alone("build", "inst", &samples?, |&rounds| build(rounds))
}

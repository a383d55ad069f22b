//! DXC's validator accepts what the passes make of the cases in text, of random programs, and of its own output.

use anyhow::Result;
use dxil::container::Container;
use dxil::ir::Context;
use dxil::shader::Shader;
use dxil::{EmitOptions, ShaderModel};
use samples::pass_cases;

use harness::programs::naive_shader;
use harness::suite::Suite;

pub(super) fn run(suite: &Suite) -> Result<()> {
    let both_ways = |cx: &Context, shader: Shader| {
        [Shader::legalize, Shader::optimize].into_iter().try_for_each(|transform| {
            let mut shader = shader.clone();
            transform(&mut shader, cx)?;
            // The verdict is to be DXC's, not our own validator's.
            let bytes = dxil::emit(cx, shader, &EmitOptions::default().with_validation(false))?;
            Ok(suite.dxc.validate(&bytes)?)
        })
    };
    // DXC 1.8 does not know shader model 6.9.
    for case in pass_cases::all()
        .iter()
        .filter(|case| case.action != "error" && !case.name.ends_with("sm69"))
    {
        suite.case(case.name, || {
            let cx = &Context::new();
            both_ways(cx, case.shader(cx, case.before)?)
        });
    }
    suite.random_cases("random", 100, 3000, |rng| {
        let (cx, helpers) = (&Context::new(), rng.usize(..4));
        both_ways(cx, naive_shader(cx, rng, helpers)?)
    });
    suite.case("library-with-structs", || {
        let cx = &Context::new();
        both_ways(cx, library_with_structs(cx)?)
    });
    // DXC 1.8 lacks this rule, which the passes report as an error.
    let is_legal = |name: &str| !name.contains("AllocateRayQueryFlagsAreConst");
    for input in suite.valid_containers()?.iter().filter(|input| is_legal(&input.name)) {
        suite.case(&input.name, || {
            let cx = &Context::new();
            both_ways(cx, Shader::from_container(cx, &Container::parse(&input.bytes)?)?)
        });
    }
    Ok(())
}

/// An exported function keeps its signature, so its structs cannot be scalarized.
fn library_with_structs(cx: &Context) -> Result<Shader> {
    let mut shader = Shader::library(ShaderModel::V6_3);
    let pair = cx.named_struct("struct.Pair", &[cx.f32(), cx.f32()]);
    let swap = shader.add_function(cx, "swap", cx.function_type(pair, &[pair]));
    let mut b = shader.define_function(cx, swap);
    let old = b.param(0);
    let members = [1, 0].map(|index| b.extract_value(old, index));
    let new = b.aggregate(pair, &members);
    b.ret(new);
    b.finish()?;
    Ok(shader)
}

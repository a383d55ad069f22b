//! Breakpoints, on the debug builder's output and on DXC's, before and after the passes.

use dxil::container::Container;
use dxil::ir::debug::DebugBuilder;
use dxil::ir::{Builder, Context, IntPredicate, Linkage, Module, bitcode};
use dxil::lower::LowerExt;
use dxil::ops::BuilderExt;
use dxil::resources::{Binding, Resource};
use dxil::shader::{Compute, Shader};
use dxil::{EmitOptions, ShaderModel};
use dxil_run::{Bindings, Buffer, Check, ErrorKind, Options, Program, Register, Stop};

/// ```text
/// 1  main:
/// 2    total = 0; pair = { 7, (0.5, 1.5) }
/// 3    if id == 0:
/// 4      total = triple(id + 2)
/// 5    output[0] = total
/// 6  triple(x): x * 3      (in another file)
/// ```
fn described_shader(cx: &Context) -> Shader {
    let mut shader = Shader::new(ShaderModel::V6_0);
    let main = shader.add_entry(cx, "main", Compute::new([1, 1, 1]));
    let output = shader.add_resource(cx, Resource::rw_raw_buffer("output", Binding::new(0, 0)));
    let triple = shader.module.add_function(cx, "triple", cx.function_type(cx.i32(), &[cx.i32()]));
    shader.module[triple].linkage = Linkage::Internal;
    let mut debug = DebugBuilder::new(cx, "test");
    let (file, library) = (debug.file("main.src", "main"), debug.file("library.src", "library"));
    let (word, float) = (debug.uint(32), debug.float(32));

    let scope = debug.typed_function(triple, "triple", (library, 6), Some(word), &[word]);
    let mut b = shader.define_function(cx, triple);
    b.set_location(debug.location(scope, 6, 1));
    let x = b.param(0);
    b.debug_value(debug.parameter(scope, 0, "x", 6, word), x);
    let result = b.mul(x, 3u32);
    b.ret(result);
    b.finish().unwrap();

    let scope = debug.function(shader[main].function, "main", file, 1);
    let mut b = shader.define(cx, main);
    b.set_location(debug.location(scope, 2, 1));
    let total = b.declare(cx.i32());
    b.debug_variable(debug.local(scope, "total", 2, word), total);
    b.set(total, 0u32);
    let pair_type = cx.literal_struct(&[cx.i32(), cx.vector(cx.f32(), 2)]);
    let (pair, halves) = (b.alloca(pair_type), [b.value(0.5f32), b.value(1.5f32)]);
    let members = [b.value(7u32), b.math().vector(&halves)];
    let value = b.aggregate(pair_type, &members);
    b.store(pair, value);
    let ty = debug.structure("Pair", &[("count", word), ("at", debug.vector(float, 2))]);
    b.debug_declare(debug.local(scope, "pair", 2, ty), pair);
    b.set_location(debug.location(scope, 3, 1));
    let id = b.dx().thread_id(0u32);
    let is_first = b.icmp(IntPredicate::Eq, id, 0u32);
    b.flow().begin_if(is_first);
    b.set_location(debug.location(debug.block(scope, 3, 1), 4, 1));
    let argument = b.add(id, 2u32);
    let tripled = b.call(triple, &[argument]);
    b.set(total, tripled);
    b.flow().end_if();
    b.set_location(debug.location(scope, 5, 1));
    let value = b.get(total);
    output.handle(&mut b).store(&mut b, 0u32, value);
    b.ret_void();
    b.finish().unwrap();
    debug.finish(&mut shader.module);
    shader
}

fn stops(cx: &Context, shader: &Shader, line: u32) -> Vec<Stop> {
    let program = Program::new(cx, shader).unwrap().with_breakpoints([line]).unwrap();
    let mut bindings = Bindings::new().with(Register::u(0), Buffer::zeroed(4));
    program.dispatch(&mut bindings, [1, 1, 1]).unwrap();
    assert_eq!(bindings[Register::u(0)].to_vec::<u32>(), [6]);
    program.take_stops()
}

#[test]
fn each_kind_of_variable_has_its_value_before_and_after_the_passes() {
    let cx = &Context::new();
    let built = described_shader(cx);
    let (mut legalized, mut optimized) = (built.clone(), built.clone());
    legalized.legalize(cx).unwrap();
    optimized.optimize(cx).unwrap();
    for shader in [&built, &legalized, &optimized] {
        let stop = &stops(cx, shader, 5)[0];
        assert_eq!(stop.variable("total").unwrap().to_string(), "6");
        assert_eq!(stop.variable("pair").unwrap().to_string(), "{count: 7, at: {x: 0.5, y: 1.5}}");
    }
    for shader in [&built, &legalized] {
        let shown = stops(cx, shader, 6)[0].to_string();
        assert_eq!(shown, "library.src:6:1: thread (0, 0, 0) of group (0, 0, 0)\n  x = 2");
    }
    // The line has no code but for the debug level's, which a second run of the passes keeps.
    legalized.legalize(cx).unwrap();
    assert_eq!(stops(cx, &legalized, 2).len(), 1);
    dxil::emit(cx, legalized, &EmitOptions::default()).unwrap();
}

#[test]
fn a_variable_of_the_wrong_size_is_refused() {
    let (cx, mut module) = (&Context::new(), Module::new());
    let function = module.add_function(cx, "f", cx.function_type(cx.void(), &[]));
    let mut debug = DebugBuilder::new(cx, "test");
    let file = debug.file("a.src", "");
    let scope = debug.function(function, "f", file, 1);
    let mut b = Builder::new(cx, &mut module, function);
    b.debug_value(debug.local(scope, "x", 1, debug.float(64)), 1f32);
    b.ret_void();
    let error = b.finish().unwrap_err();
    assert!(
        error.message().ends_with("its debug type has 64 bits, and a `float` has 32"),
        "{error}"
    );
}

#[test]
fn breakpoints_need_debug_info() {
    let cx = &Context::new();
    let mut shader = described_shader(cx);
    shader.strip_debug_info(cx);
    let error = Program::new(cx, &shader).unwrap().with_breakpoints([5]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Job);
}

#[test]
fn the_variables_of_a_debug_build_from_dxc_are_read() {
    let bytes = fixtures::read("corpus/cs-local-arrays.debug-od.dxil");
    let options = Options::new().with_check(Check::DataRace, false);
    // The line is `return window[count / 2];`. Thread 1 gets there first, and has sorted two numbers.
    let program = Program::from_container(&bytes)
        .unwrap()
        .with_options(options)
        .with_breakpoints([16])
        .unwrap();
    let data = Vec::from_iter((0..80).map(|at| 80.0 - at as f32));
    program
        .dispatch(&mut Bindings::new().with(Register::u(0), Buffer::new(&data)), [1, 1, 1])
        .unwrap();
    let stop = &program.take_stops()[0];
    assert_eq!(stop.variable("count").unwrap().to_string(), "2");
    assert_eq!(stop.variable("window").unwrap().to_string(), "[79.0, 80.0, ?, ?, ?, ?, ?, ?, ?]");
}

#[test]
fn debug_info_from_dxc_changes_no_optimised_code() {
    let paths = fixtures::files("corpus", "dxil").into_iter();
    let paths = Vec::from_iter(paths.filter(|it| it.to_string_lossy().contains(".debug")));
    assert!(!paths.is_empty());
    for path in paths {
        let (cx, bytes) = (&Context::new(), std::fs::read(&path).unwrap());
        let mut debug = Shader::from_container(cx, &Container::parse(&bytes).unwrap()).unwrap();
        let mut plain = debug.clone();
        plain.strip_debug_info(cx);
        let [debug, plain] = [&mut debug, &mut plain].map(|shader| {
            shader.optimize(cx).unwrap();
            shader.strip_debug_info(cx);
            bitcode::write(cx, &shader.module).unwrap()
        });
        assert!(debug == plain, "{}", path.display());
    }
}

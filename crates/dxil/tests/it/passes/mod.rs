//! `Shader::optimize` and `Shader::legalize`, on cases in text and on compiled shaders.

mod buffers;
mod stages;

use dxil::EmitOptions;
use dxil::container::Container;
use dxil::ir::{Context, Module, text, verify};
use dxil::shader::Shader;
use dxil_run::{Bindings, Buffer, Program, Register};
use samples::pass_cases;

/// The variables and `@main`, with no local names.
fn listing(cx: &Context, mut module: Module) -> String {
    module.bodies_mut().for_each(|(_, body)| body.clear_names());
    let all = text::print(cx, &module).unwrap();
    let variables = all.lines().filter(|line| line.starts_with('@'));
    let main = all.lines().skip_while(|line| !line.starts_with("define void @main"));
    // The order in which predecessors are listed means nothing.
    let main =
        main.take_while(|&line| line != "}").map(|line| line.split("; preds").next().unwrap());
    variables.chain(main).collect::<Vec<_>>().join("\n")
}

#[test]
fn each_case_gives_what_it_states() {
    let mut failures = Vec::new();
    for case in pass_cases::all() {
        let (cx, name) = (&Context::new(), case.name);
        let read = |code| case.shader(cx, code).unwrap_or_else(|error| panic!("{name}: {error}"));
        let mut shader = read(case.before);
        let outcome =
            if case.action == "legalize" { shader.legalize(cx) } else { shader.optimize(cx) };
        let found = outcome.map_or_else(
            |error| error.to_string(),
            |()| {
                verify(cx, &shader.module).unwrap_or_else(|error| panic!("{name}: {error}"));
                listing(cx, shader.module)
            },
        );
        let is_right = match case.action {
            "error" => found.contains(case.after.trim()),
            "run" => case.after.trim().lines().skip(1).all(|line| {
                let (count, text) = line.split_once(' ').unwrap();
                found.matches(&format!(" {text}")).count() == count.parse::<usize>().unwrap()
            }),
            _ => found == listing(cx, read(case.after).module),
        };
        failures.extend((!is_right).then(|| format!("{name} gives:\n{found}")));
    }
    assert!(!pass_cases::all().is_empty());
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn each_case_that_runs_gives_its_words_after_every_pass() {
    let mut cases = pass_cases::all();
    cases.retain(|case| case.action == "run");
    assert!(!cases.is_empty());
    for case in cases {
        let cx = &Context::new();
        let expected = Vec::from_iter(
            case.after.lines().next().unwrap().split(' ').map(|it| it.parse::<u32>().unwrap()),
        );
        let check = |step: &str, program: Result<Program, dxil_run::Error>| {
            let mut bindings =
                Bindings::new().with(Register::u(4), Buffer::zeroed(4 * expected.len()));
            let outcome = program.and_then(|it| it.dispatch(&mut bindings, [1, 1, 1]));
            outcome.unwrap_or_else(|error| panic!("{}, {step}: {error}", case.name));
            assert_eq!(bindings[Register::u(4)].to_vec::<u32>(), expected, "{}, {step}", case.name);
        };
        let mut optimized = case.shader(cx, case.before).unwrap();
        let mut legalized = optimized.clone();
        optimized
            .optimize_with(cx, |pass, shader| {
                check(pass.name(), Program::new(cx, shader));
            })
            .unwrap();
        legalized.legalize(cx).unwrap();
        for (step, shader) in [("optimized", optimized), ("legalized", legalized)] {
            let bytes = dxil::emit(cx, shader, &EmitOptions::default());
            check(
                step,
                Program::from_container(
                    &bytes.unwrap_or_else(|error| panic!("{}, {step}: {error}", case.name)),
                ),
            );
        }
    }
}

/// The containers in a folder of `testdata/` that can be read as shaders, each with its name.
fn shaders(cx: &Context, folder: &str) -> Vec<(String, Shader)> {
    let read = |(name, bytes): (String, Vec<u8>)| {
        Some((name, Shader::from_container(cx, &Container::parse(&bytes).ok()?).ok()?))
    };
    let found: Vec<_> = fixtures::containers(folder).into_iter().filter_map(read).collect();
    assert!(found.len() > 50);
    found
}

#[test]
fn the_corpus_stays_valid() {
    let cx = &Context::new();
    for (name, mut shader) in shaders(cx, "corpus") {
        let bytes =
            shader.optimize(cx).and_then(|()| dxil::emit(cx, shader, &EmitOptions::default()));
        bytes.unwrap_or_else(|error| panic!("{name}: {error}"));
    }
}

#[test]
fn an_invalid_shader_gives_an_error_or_well_formed_code() {
    let cx = &Context::new();
    for (name, mut shader) in shaders(cx, "invalid") {
        if shader.optimize(cx).is_ok() {
            verify(cx, &shader.module).unwrap_or_else(|error| panic!("{name}: {error}"));
        }
    }
}

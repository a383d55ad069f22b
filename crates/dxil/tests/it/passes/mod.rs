//! `Shader::optimize` and `Shader::legalize` give the code, or the error, that each case states.

mod cases;

use dxil::ir::{Context, Module, text, verify};

/// The variables and `@main`, with no local names.
fn listing(cx: &Context, mut module: Module) -> String {
    module.bodies_mut().for_each(|(_, body)| body.clear_names());
    let all = text::print(cx, &module);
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
    for case in cases::all() {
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
            _ => found == listing(cx, read(case.after).module),
        };
        failures.extend((!is_right).then(|| format!("{name} gives:\n{found}")));
    }
    assert!(!cases::all().is_empty());
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

//! Inputs that are deep, or that multiply.

use dxil::limits::{
    MAX_CODE_GROWTH, MAX_WGSL_DEPTH, MAX_WGSL_FUNCTION_LENGTH, MAX_WGSL_FUNCTIONS,
    MAX_WGSL_GLOBALS_LENGTH,
};
use dxil_naga::ErrorKind;
use dxil_naga::v31::naga::valid::{ValidationFlags, Validator};
use dxil_naga::v31::naga::{Expression, Literal, Span};
use dxil_naga::v31::{Options, capabilities, compile, parse_wgsl};

use crate::{compute, try_compile};

/// Compiles on a stack of 1 MB.
fn outcome(source: String) -> Result<(), ErrorKind> {
    let compile = move || try_compile(&source, &Options::new());
    let compiling = std::thread::Builder::new().stack_size(1 << 20).spawn(compile);
    compiling.unwrap().join().unwrap().map(drop).map_err(|error| error.kind())
}

/// Items numbered from 1 up to `count`, where `#` is an item's number and `$` the one before.
fn chain(count: usize, item: &str) -> String {
    (1..=count)
        .map(|n| item.replace('#', &n.to_string()).replace('$', &(n - 1).to_string()))
        .collect()
}

#[test]
fn calls_nest_without_limit() {
    let functions = chain(2000, "fn f#(x: u32) -> u32 { if x == # { return 0; } return f$(x); }");
    assert_eq!(
        outcome(compute(
            &format!("fn f0(x: u32) -> u32 {{ return x; }} {functions}"),
            "out[0] = f2000(n);"
        )),
        Ok(())
    );
}

#[test]
fn calls_that_double_are_refused() {
    let padding = chain(2000, "let x# = x + 1;");
    let functions = format!(
        "fn f0(x: u32) {{ if false {{ {padding} }} }} {}",
        chain(40, "fn f#(x: u32) { f$(x); f$(x); }")
    );
    assert_eq!(outcome(compute(&functions, "f40(n);")), Err(ErrorKind::Limit));
}

#[test]
fn long_code_does_not_count_as_growth() {
    let mut module =
        parse_wgsl(&compute("fn long() {}", "long(); long(); long(); long();")).unwrap().0;
    // naga's parser would take minutes over this many.
    let (_, long) = module.functions.iter_mut().next().unwrap();
    for _ in 0..MAX_CODE_GROWTH / 4 {
        long.expressions.append(Expression::Literal(Literal::U32(1)), Span::UNDEFINED);
    }
    let info = Validator::new(ValidationFlags::empty(), capabilities()).validate(&module).unwrap();
    assert_eq!(compile(&module, &info, &Options::new()).err().map(|it| it.kind()), None);
}

#[test]
fn types_nest_up_to_the_limit() {
    let nested = |depth| {
        let types = format!("struct S0 {{ a: u32 }} {}", chain(depth, "struct S# { a: S$ }"));
        outcome(compute(&types, &format!("var s = S{depth}(); let t = s; s = t;")))
    };
    assert_eq!((nested(120), nested(130)), (Ok(()), Err(ErrorKind::Limit)));
}

#[test]
fn a_huge_array_can_be_indexed_but_not_copied() {
    let buffers = "@group(0) @binding(1) var<storage> a: array<u32, 100000000>;
        @group(0) @binding(2) var<storage, read_write> b: array<u32, 100000000>;";
    assert_eq!(outcome(compute(buffers, "let copy = a; out[0] = copy[n];")), Ok(()));
    assert_eq!(outcome(compute(buffers, "b = a;")), Err(ErrorKind::Limit));
}

#[test]
fn chains_of_any_length_fit_the_stack_or_are_refused() {
    let limit = MAX_WGSL_DEPTH as usize;
    for (start, link, end) in [
        ("out[0] = n", " + n", ";"),
        ("out[0] = vec2(n)", ".yx", ".x;"),
        ("if on {}", " /* } */ else if on { out[0] = n; }", ""),
    ] {
        let source =
            |len| compute("override on = true;", &[start, &link.repeat(len), end].concat());
        for len in [4, 8, 16, 64, 128, limit - 8] {
            assert_eq!(outcome(source(len)), Ok(()), "{len} of `{link}`");
        }
        assert_eq!(outcome(source(limit + 1)), Err(ErrorKind::Limit), "`{link}`");
    }
}

#[test]
fn what_naga_would_take_long_over_is_refused_before_it_parses() {
    // Each text starts with a syntax error, so naga gives up at once on one that is let through.
    let refusal = |text: String| parse_wgsl(&format!("? {text}")).unwrap_err();
    let function =
        |len: usize| format!("struct S {{ a: u32 }} fn f() {{ {} }}", ";".repeat(len - 4));
    let functions = |count| "@must_use fn f() -> u32 {} struct S { a: u32 }".repeat(count);
    let globals = |len| format!("fn f() {{ ;;; }} {}", "const c = 1;".repeat(len / 2));
    for (text, limit, words) in [
        (&function as &dyn Fn(usize) -> String, MAX_WGSL_FUNCTION_LENGTH, "a function has more"),
        (&functions, MAX_WGSL_FUNCTIONS, "functions"),
        (&globals, MAX_WGSL_GLOBALS_LENGTH, "outside functions"),
    ] {
        assert_eq!(refusal(text(limit)).kind(), ErrorKind::Parse, "{words}");
        let error = refusal(text(limit + 2));
        let message = error.to_string();
        assert!(error.kind() == ErrorKind::Limit && error.span().is_some(), "{message}");
        assert!(message.contains(words) && message.contains(&limit.to_string()), "{message}");
    }
    assert_eq!(refusal(function(MAX_WGSL_FUNCTION_LENGTH).repeat(3)).kind(), ErrorKind::Parse);
}

#[test]
fn brackets_fit_the_stack() {
    for len in [4, 6, 8, 60] {
        let (calls, ends) = ("abs(".repeat(len), ")".repeat(len));
        assert_eq!(outcome(compute("", &format!("out[0] = {calls}n{ends};"))), Ok(()));
        assert_eq!(outcome(compute("", &format!("out[0] = {calls}"))), Err(ErrorKind::Parse));
    }
}

#[test]
fn declarations_may_each_use_the_next() {
    let constants = chain(20_000, "const c$ = c#;");
    assert_eq!(outcome(compute(&format!("{constants} const c20000 = 1;"), "out[0] = c0;")), Ok(()));
}

#[test]
fn a_comment_hides_a_chain_up_to_any_line_break() {
    let chain = "~".repeat(2 * MAX_WGSL_DEPTH as usize);
    assert_eq!(outcome(compute("", &format!("// £ € {chain}\n"))), Ok(()));
    for line_break in ["\n", "\r", "\u{c}", "\u{85}", "\u{2028}", "\u{2029}"] {
        let source = compute("", &format!("// £ €{line_break} out[0] = {chain}n;"));
        assert_eq!(outcome(source), Err(ErrorKind::Limit), "{line_break:?}");
    }
}

//! Inputs that are deep, or that multiply.

use dxil_naga::ErrorKind;
use dxil_naga::v31::{Options, compile, parse_wgsl};

use crate::compute;

/// Compiles on a stack of 1 MB. naga's own front end gets more.
fn outcome(source: String) -> Result<(), ErrorKind> {
    let on_stack = |bytes| std::thread::Builder::new().stack_size(bytes);
    let (module, info) =
        on_stack(256 << 20).spawn(move || parse_wgsl(&source).unwrap()).unwrap().join().unwrap();
    std::thread::scope(|scope| {
        let compiling =
            on_stack(1 << 20).spawn_scoped(scope, || compile(&module, &info, &Options::new()));
        compiling.unwrap().join().unwrap().map(drop).map_err(|error| error.kind())
    })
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

//! Printing and parsing, against DXC's listings and what its assembler made.

use std::fs;
use std::path::Path;

use dxil_container::Container;
use dxil_ir::{Context, Module, bitcode, text, verify};
use fixtures::listing::difference;

use crate::{files, testdata};

/// The module that DXC lists for the container beside `path`.
fn read_beside(cx: &Context, path: &Path) -> Module {
    let bytes = fs::read(path.with_extension("dxil")).unwrap();
    let container = Container::parse(&bytes).unwrap();
    let program =
        container.debug_program().unwrap().unwrap_or_else(|| container.program().unwrap());
    bitcode::read(cx, program.bitcode()).unwrap()
}

#[track_caller]
fn assert_lists_as(cx: &Context, module: &Module, expected: &str, path: &Path) {
    if let Some(difference) = difference(&text::print(cx, module).unwrap(), expected) {
        panic!("{}: {difference}", path.display());
    }
}

#[test]
fn containers_and_their_listings_print_as_dxc_lists_them() {
    for path in files("corpus", "ll") {
        let (cx, listing) = (Context::new(), fs::read_to_string(&path).unwrap());
        assert_lists_as(&cx, &read_beside(&cx, &path), &listing, &path);
        assert_lists_as(&cx, &text::parse(&cx, &listing).unwrap(), &listing, &path);
    }
}

#[test]
fn predecessors_follow_the_order_of_uses_that_a_file_stores() {
    let (cx, path) = (Context::new(), testdata("text/use-lists.listing"));
    assert_lists_as(&cx, &read_beside(&cx, &path), &fs::read_to_string(&path).unwrap(), &path);
}

#[test]
fn pitfalls_parse_to_what_dxc_assembled() {
    for path in files("pitfalls", "ll") {
        let cx = Context::new();
        let parsed = text::parse(&cx, &fs::read_to_string(&path).unwrap()).unwrap();
        assert_lists_as(&cx, &parsed, &text::print(&cx, &read_beside(&cx, &path)).unwrap(), &path);
    }
}

#[test]
fn what_no_compiler_emits_parses_and_prints_as_in_dxc() {
    for path in files("text", "ll") {
        let expected = fs::read_to_string(path.with_extension("listing")).unwrap();
        for source in [&fs::read_to_string(&path).unwrap(), &expected] {
            let cx = Context::new();
            let module = text::parse(&cx, source).unwrap();
            verify(&cx, &module).unwrap();
            assert_lists_as(&cx, &module, &expected, &path);
        }
    }
}

#[test]
fn line_endings_marks_and_blanks_do_not_matter() {
    let (cx, path) = (Context::new(), testdata("text/instructions.ll"));
    let clean = fs::read_to_string(&path).unwrap();
    let expected = fs::read_to_string(path.with_extension("listing")).unwrap();
    for source in [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', " \t\n\n"),
        clean.replace(' ', "\u{a0}"),
        format!("\u{feff}{}", clean.trim_end()),
        format!("{clean}; a comment with no line break"),
        format!("{clean}\0"),
    ] {
        assert_lists_as(&cx, &text::parse(&cx, &source).unwrap(), &expected, &path);
    }
}

#[test]
fn a_parsed_struct_is_the_one_that_the_context_makes() {
    let cx = Context::new();
    let source = "@g = external global %outer  %outer = type { %inner }  %inner = type { i8* }";
    let module = text::parse(&cx, source).unwrap();
    let inner = cx.named_struct("inner", &[cx.pointer(cx.i8())]);
    assert_eq!(
        module[module.variable_named("g").unwrap()].ty(),
        cx.named_struct("outer", &[inner])
    );
}

#[test]
fn some_spellings_that_llvm_refuses_are_plain_enough_to_take() {
    let cx = Context::new();
    let print = |source| text::print(&cx, &text::parse(&cx, source).unwrap()).unwrap();
    assert_eq!(
        print("define float @f(float %0) { 1: br label %2  2: ret float 1e3 } @g = global half 2"),
        print("define float @f(float) { br label %2  ret float 1000.0 } @g = global half 2.0"),
    );
}

#[test]
fn a_tuple_of_one_constant_is_that_constant_as_an_argument_as_in_llvm() {
    let cx = Context::new();
    let source = "declare void @llvm.f(metadata, metadata)
        define void @g() { call void @llvm.f(metadata !{i8 1}, metadata !{null})  ret void }";
    let listing = text::print(&cx, &text::parse(&cx, source).unwrap()).unwrap();
    assert!(listing.contains("(metadata i8 1, metadata !0)") && listing.ends_with("!0 = !{}\n"));
}

#[test]
fn a_group_that_is_never_defined_is_empty_as_in_llvm() {
    let cx = Context::new();
    let module = text::parse(&cx, "declare void @f() #3").unwrap();
    assert_eq!(text::print(&cx, &module).unwrap(), "\ndeclare void @f()\n");
}

#[test]
fn rare_spellings_mean_what_they_do_to_dxc() {
    let cx = Context::new();
    for (source, line) in [
        ("@g = global i32 u0x10", "@g = global i32 16"),
        ("@g = global [0 x i32] []", "@g = global [0 x i32] undef"),
        (r#"declare void @f() "a"="c" "a"="b""#, r#"attributes #0 = { "a"="b" }"#),
        (
            r#"declare void @f() #0 #1 attributes #0 = { "k"="1" } attributes #1 = { "k"="2" }"#,
            r#"attributes #0 = { "k"="2" }"#,
        ),
    ] {
        let listing = text::print(&cx, &text::parse(&cx, source).unwrap()).unwrap();
        assert_eq!(listing.lines().last(), Some(line));
    }
}

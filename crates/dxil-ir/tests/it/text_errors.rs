//! What the parser refuses, what it says, and where it points.

use std::fs;

use dxil_core::limits::{MAX_ATTACHMENTS, MAX_NESTING, MAX_SHUFFLE_LANES};
use dxil_ir::ErrorKind::{self, Invalid, Limit, Malformed, Type, Unsupported};
use dxil_ir::{Context, bitcode, text, verify};

use crate::files;

/// Checks the error for a text in which `«` and `»` mark the span.
#[track_caller]
fn refuses(marked: &str, kind: ErrorKind, words: &str) {
    let source = marked.replace(['«', '»'], "");
    let error = text::parse(&Context::new(), &source).expect_err(marked);
    let span = error.span().unwrap();
    let shown =
        format!("{}«{}»{}", &source[..span.start], &source[span.clone()], &source[span.end..]);
    assert_eq!((&*shown, error.kind()), (marked, kind), "{error}");
    assert!(error.message().contains(words), "{marked}: {error}");
}

fn in_function(code: &str) -> String {
    format!("define void @f(i32 %n, float* %p) {{ {code}\n ret void }}")
}

#[test]
fn faults_outside_functions_are_named_and_placed() {
    for (source, kind, words) in [
        ("«float4» main()", Malformed, "expected `define`, `declare`"),
        ("declare void @f(i32«»", Malformed, "expected `,` or `)`, found the end"),
        ("target triple = «\"dxil»\n\"", Malformed, "no closing `\"`"),
        ("target triple = «“»dxil”", Malformed, "U+201C"),
        ("@g = global i32 «\u{1b}»[0m", Malformed, "`\\1B`"),
        ("@g = global «%T» undef", Malformed, "no type has this name"),
        ("%T = type {} «%T» = type {}", Malformed, "defined twice"),
        ("%T = type { [1 x «%T»] }", Limit, "holds itself"),
        ("«%T» = type %T*", Malformed, "only a struct"),
        ("@g = external global «[2 x void]»", Type, "not a legal type"),
        ("@g = external global «i0»", Type, "not a legal type"),
        ("@g = global i8 «256»", Type, "does not fit an `i8`"),
        ("@g = global i8 «-129»", Type, "does not fit an `i8`"),
        ("@g = global i32 «0x10»", Type, "in decimal"),
        ("@g = global i129 «1»", Unsupported, "more than 128 bits"),
        ("@g = global float «0.1»", Type, "the nearest is `0x3FB99999A0000000`"),
        ("@g = global float «0x3F800000»", Type, "bits of a `double`"),
        ("@g = global float «0xH3C00»", Type, "starts a `half`"),
        ("@g = global double «1.0e999»", Malformed, "expected a float"),
        ("@g = global i32 «null»", Type, "not a value of type `i32`"),
        ("@g = global [2 x i8] «[i8 1]»", Type, "has 2 members, not 1"),
        ("@g = global [1 x i8] «<»i8 1>", Malformed, "expected `[`"),
        ("@g = global i8 «zext (i1 true to i16)»", Type, "has the type `i16`, not `i8`"),
        ("@g = global i32 1, align «3»", Malformed, "power of two"),
        ("«@a» = global i8* @b = global i8 0", Malformed, "needs an initializer"),
        ("@g = global i8* «@h»", Malformed, "never declared"),
        ("@g = global i8* @h  «@h» = global i16 0", Type, "was first used with `i8*`"),
        ("@g = global i8 0  declare void «@g»()", Malformed, "defined twice"),
        ("«@1» = global i8 0", Malformed, "expected the number 0"),
        ("@g = global i8 0, comdat(«$c»)", Malformed, "never defined"),
        ("attributes #0 = { «nounwnd» }", Malformed, "expected an attribute"),
        ("!a = !{«!7»}", Malformed, "`!7` is never defined"),
        ("!0 = !{} «!0» = !{}", Malformed, "defined twice"),
        ("!«4294967296» = !{}", Malformed, "a node's number"),
        ("!0 = «!DIFile(filename: \"a\")»", Malformed, "needs `directory:`"),
        ("!0 = «!DILocation(scope: null)»", Malformed, "needs `scope:`"),
        ("!0 = !DISubrange(count: 1, «count:» 2)", Malformed, "given twice"),
        ("!0 = !DISubrange(«size:» 2)", Malformed, "a field of `!DISubrange`"),
        ("!0 = !DILocation(column: «65536»)", Malformed, "below 2^16"),
        ("!0 = !DIBasicType(encoding: «DW_TAG_member»)", Malformed, "`DW_ATE_`"),
        ("@a = «alias» i8* @b", Unsupported, "DXIL has no aliases"),
    ] {
        refuses(source, kind, words);
    }
}

#[test]
fn faults_in_code_are_named_and_placed() {
    for (code, kind, words) in [
        ("%x = «addd» i32 %n, 1", Malformed, "expected an instruction"),
        ("%x = add i32 «%y», 1", Malformed, "`%y` is never defined"),
        ("%x = add i64 «%n», 1", Type, "is defined with `i32`"),
        ("%x = add i64 %y, 1  «%y» = add i32 1, 1", Type, "was first used with `i64`"),
        ("%x = «fadd i32 %n, 1»", Type, "`fadd` needs floats"),
        ("«%n» = add i32 1, 1", Malformed, "defined twice"),
        ("«%0» = add i32 1, 1", Malformed, "expected the number 1"),
        ("«%x» = store float 1.0, float* %p", Malformed, "has no result"),
        ("%x = load «i32», float* %p", Type, "`float*` does not point at `i32`"),
        ("%x = load float* «%p»", Malformed, "as in `float, float* %p`"),
        ("%x = add i32 1, 1  «next:»", Malformed, "a block must end in"),
        ("br label «%n»", Type, "is a block here, and was a value"),
        ("br label %x  «%x» = add i32 1, 1", Type, "is a value here, and was a block"),
        ("«ret i32 0»", Type, "must be `void`"),
        ("switch i32 %n, label %1 [i32 1, label %1 «i32 1», label %1]", Invalid, "this case twice"),
        ("call void «@f»(i32 1)", Type, "`void (i32)*` here, and is defined with"),
        ("«call void (i32, float*) @f(i32 1)»", Type, "takes 2 arguments"),
        ("fence seq_cst, «align» 4", Malformed, "an attachment"),
        ("«invoke» void @g()", Unsupported, "DXIL has no exceptions"),
    ] {
        refuses(&in_function(code), kind, words);
    }
}

#[test]
fn text_of_a_later_llvm_is_named_as_the_cause() {
    let code = [
        "%x = load float, «ptr» %p",
        "%x = add i32 «poison», 1",
        "%x = «fneg» float 1.0",
        "%x = or «disjoint» i32 %n, 1",
        "%x = call «fast» float @g()",
        "%x = select «nnan» i1 true, float 1.0, float 2.0",
        "%x = atomicrmw «fadd» float* %p, float 1.0 seq_cst",
        "%x = atomicrmw add i32* null, i32 1 seq_cst, «align» 4",
        "«#dbg_value»(i32 %n, !1, !DIExpression(), !2)",
    ];
    let others = [
        "«source_filename» = \"a.hlsl\"",
        "attributes #0 = { nounwind «memory»(none) }",
        "declare void @f() «memory»(none)",
        "define «dso_local» void @f() { ret void }",
        "declare void @f(i32 «noundef»)",
        "declare void @f(i32* «sret»(i32))",
        "declare «target»(\"dx.RawBuffer\", i8, 0, 0) @f()",
        "@g = «local_unnamed_addr» global i32 0",
        "@g = global i32 0, «!dbg» !0",
        "!0 = «!DIGlobalVariableExpression»(var: !1)",
        "!0 = !DISubprogram(«spFlags:» 0)",
    ];
    for source in code.map(in_function).into_iter().chain(others.map(String::from)) {
        refuses(&source, Unsupported, "belongs to a later LLVM, and DXIL is LLVM 3.7");
    }
}

#[test]
fn a_short_text_cannot_ask_for_much() {
    let attachments: String = (0..MAX_ATTACHMENTS).map(|n| format!(", !k{n} !{{}}")).collect();
    refuses(
        &in_function(&format!("fence seq_cst{attachments}, «!last» !{{}}")),
        Limit,
        "attachments",
    );

    let mask = format!("<{} x i32> undef", MAX_SHUFFLE_LANES + 1);
    let shuffle = format!("«shufflevector <1 x i8> undef, <1 x i8> undef, {mask}»");
    refuses(&in_function(&shuffle), Limit, "components");

    // Each group is added to the list of all before it.
    let uses: String = (0..3000).map(|n| format!(" #{n}")).collect();
    let groups: String = (0..3000).map(|n| format!("attributes #{n} = {{ \"{n}\" }}\n")).collect();
    let error =
        text::parse(&Context::new(), &format!("declare void @f(){uses}\n{groups}")).unwrap_err();
    assert_eq!((error.kind(), error.span().is_some()), (Limit, true), "{error}");
}

/// Texts that nest `depth` deep, in each way that text can.
fn nests(depth: usize) -> Vec<String> {
    let around =
        |open: &str, core: &str, close: &str| open.repeat(depth) + core + &close.repeat(depth);
    let chain: String = (0..depth).map(|n| format!("%t{n} = type {{ %t{} }}\n", n + 1)).collect();
    let unnamed: String = (0..depth).map(|n| format!("%{} = type {{ %{n} }}\n", n + 1)).collect();
    let ty = around("{", "i8", "}");
    let constant = around("i8 xor (i8 ptrtoint (i8* null to i8), ", "i8 1", ")");
    let deepest_constant = around("i8 ptrtoint (i8* inttoptr (", "i8 1", " to i8*) to i8)");
    let with_type = around("i8 xor (i8 1, ", &format!("i8 ptrtoint ({ty}* null to i8)"), ")");
    vec![
        format!("@g = external global {ty}"),
        format!("@g = external global {}", around("[1 x ", "i8", "]")),
        format!("@g = external global {}", around("", "i8", "*")),
        format!("@g = external global {}", around("i8 (", "i8", ")*")),
        format!("{chain} %t{depth} = type {{}} @g = external global %t0"),
        format!("%0 = type {{}} {unnamed} @g = external global %{depth}"),
        format!("@g = global {constant}"),
        format!("@g = global {deepest_constant}"),
        format!("!a = !{{{}}}", around("!{", &with_type, "}")),
        format!("!a = !{{{}}}", around("!DISubroutineType(types: ", &with_type, ")")),
    ]
}

#[test]
fn deep_nesting_is_refused_at_the_limit_on_a_small_stack() {
    let run = || {
        let limit = MAX_NESTING as usize;
        for (depth, accepted) in [(limit / 2 - 2, 10), (limit - 4, 8)] {
            let cx = Context::new();
            let modules =
                nests(depth).into_iter().filter_map(|source| text::parse(&cx, &source).ok());
            let listings = Vec::from_iter(modules.map(|module| text::print(&cx, &module).unwrap()));
            assert_eq!(listings.len(), accepted);
        }
        for source in [nests(limit + 1), nests(20_000)].concat() {
            let error = text::parse(&Context::new(), &source).unwrap_err();
            assert_eq!(error.kind(), Limit, "{error}");
            assert!(error.message().contains(&format!("more than {limit} deep")), "{error}");
        }
        // A chain of numbered nodes is no nesting.
        let chain: String = (0..20_000).map(|n| format!("!{n} = !{{!{}}}\n", n + 1)).collect();
        let (cx, source) = (Context::new(), format!("\n!a = !{{!0}}\n\n{chain}!20000 = !{{}}\n"));
        assert!(text::print(&cx, &text::parse(&cx, &source).unwrap()).unwrap() == source);
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(run).unwrap().join().unwrap();
}

#[test]
fn damaged_text_gives_an_error_with_a_span_or_a_module_that_can_be_used() {
    let mut rng = fastrand::Rng::with_seed(3);
    for path in files("text", "ll") {
        let source = fs::read_to_string(path).unwrap();
        let pieces: Vec<_> = source.split_inclusive(|it: char| !it.is_alphanumeric()).collect();
        for _ in 0..500 {
            let (mut damaged, at) = (pieces.clone(), rng.usize(..pieces.len()));
            match rng.u8(0..5) {
                0 => damaged.truncate(at),
                1 => damaged[at] = "",
                _ => damaged[at] = pieces[rng.usize(..pieces.len())],
            }
            let (cx, damaged) = (Context::new(), damaged.concat());
            match text::parse(&cx, &damaged) {
                Err(error) => assert!(damaged.get(error.span().unwrap()).is_some(), "{error}"),
                Ok(module) => {
                    text::parse(&cx, &text::print(&cx, &module).unwrap()).expect(&damaged);
                    assert!(bitcode::write(&cx, &module).is_ok() || verify(&cx, &module).is_err());
                }
            }
        }
    }
}

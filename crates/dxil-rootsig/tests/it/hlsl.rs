//! Finding a signature's text in an HLSL file.

use std::io::ErrorKind;
use std::path::Path;

use dxil_container::{Container, PartKind};
use dxil_rootsig::{Error, Hlsl, Parsed, Rule, Version};

use crate::{parse, read, read_text};

fn from_hlsl(source: &str) -> Result<Parsed, Error> {
    Parsed::from_hlsl(source, "RS", Version::V1_1)
}

#[test]
fn an_engine_header_gives_the_part_of_dxc_however_its_lines_end() {
    let expected = read("rootsig/engine.dxil");
    let expected = Container::parse(&expected).unwrap().part(PartKind::RTS0).unwrap().data();
    let source = read_text("rootsig/engine.hlsl");
    for line_end in ["\n", "\r\n", "\r", " \t\n"] {
        let parsed = from_hlsl(&format!("\u{feff}{}", source.replace('\n', line_end))).unwrap();
        assert_eq!(parsed.signature().to_rts0().unwrap(), expected, "{line_end:?}");
    }
}

#[test]
fn the_definition_in_force_at_the_end_counts() {
    for source in [
        "#define RS \"SRV(t0)\"\n#undef RS\n#define RS \"CBV(b1)\"",
        "#if 0\n#define RS \"SRV(t0)\"\n#else\n#define RS \"CBV(b1)\"\n#endif",
        "#define RS \"CBV(b1)\"\n/*\n#define RS \"SRV(t0)\"\n*/",
        "#define A 0\n#define B 2\n#if A\n#elif !B\n#elif B\n#define RS \"CBV(b1)\"\n#endif",
        "#define A\n#ifdef A\n#define RS \"CBV(b1)\"\n#endif",
        "#define RS \"CBV(b\" SLOT \")\"\n#define SLOT 1",
        "#if FAST\n#define OTHER 1\n#endif\n#define RS \"CBV(b1)\"",
    ] {
        assert_eq!(from_hlsl(source).unwrap().into_signature(), parse("CBV(b1)"), "{source}");
    }
}

/// DXC 1.8 gives each of these the same signature.
#[test]
fn conditions_are_those_of_c() {
    for (condition, holds) in [
        ("defined(ONE) && TEN > 9", true),
        ("(TEN == 0xA) && TEN != 010 && TEN >= 10u", true),
        ("ALIAS <= ONE || !defined ONE", false),
        ("ONE || ELSEWHERE", true),
        ("defined(ELSEWHERE) && ONE < 1", false),
        ("1 || 0 && 0", true),
        ("2 == 2 < 3", false),
        ("__cplusplus", false),
        ("1 && ELSEWHERE", false),
        ("TEN * 2 - 1 == 19 && TEN % 4 << 2 == 8 && (TEN & ~2 | 1) == 9", true),
        ("-1 < 0u", false),
        ("0 && 1 / 0", false),
        ("ONE ? -TEN / 3 == -3 : 0", true),
        ("__HLSL_VERSION == 2021 && __SHADER_TARGET_STAGE != __SHADER_STAGE_PIXEL", true),
        ("'a' == 97 && !__has_include(<none.h>)", true),
        ("defined(__hlsl_dx_compiler) && true", true),
    ] {
        let source = format!(
            "#define ONE 1\n#define TEN (10)\n#define ALIAS TEN\n\
             #if {condition}\n#define RS \"CBV(b1)\"\n#else\n#define RS \"\"\n#endif"
        );
        assert_eq!(from_hlsl(&source).unwrap().signature().cost() > 0, holds, "{condition}");
    }
}

/// DXC 1.8 gives each of these the same register.
#[test]
fn macros_are_those_of_c() {
    let helpers =
        "#define TEXT(x) #x\n#define STR(x) TEXT(x)\n#define CAT(a, b) a ## b\n#define N 4\n";
    for (definitions, value, register) in [
        ("", "STR(N)", 4),
        ("#define N2 7", "CAT(N, 2)", 7),
        ("", "CAT(, N) CAT(,)", 4),
        ("#define LAST(a, ...) __VA_ARGS__", "LAST((1, 2), 3)", 3),
        ("#define ONLY(a, ...) a, ## __VA_ARGS__", "ONLY(5)", 5),
        ("#define CALL STR", "CALL(6)", 6),
        ("int a = __COUNTER__, b = STR(__COUNTER__);", "__COUNTER__", 2),
        ("#line 40", "__LINE__", 40),
    ] {
        let source = format!("{helpers}{definitions}\n#define RS \"CBV(b\" {value} \")\"");
        let expected = parse(&format!("CBV(b{register})"));
        assert_eq!(from_hlsl(&source).unwrap().into_signature(), expected, "{source}");
    }
}

fn with_files(hlsl: &mut Hlsl, files: &[(&str, &str)]) -> Result<Parsed, Error> {
    hlsl.parse("RS", Version::V1_1, |path| {
        let file = files.iter().find(|(name, _)| Path::new(name) == path);
        file.map(|(_, text)| text.to_string()).ok_or(ErrorKind::NotFound.into())
    })
}

#[test]
fn includes_are_found_where_dxc_finds_them() {
    let files = [
        (
            "src/sub/a.h",
            "#pragma once\n#ifdef A\n#error twice\n#endif\n#define A 1\n#include \"b.h\"",
        ),
        ("src/b.h", "#define B 2"),
        ("src/c.h", "#define C 0"),
        ("inc/b.h", "#define B 0"),
        ("inc/c.h", "#define C 3"),
    ];
    let source = "#include \"sub\\a.h\"\n#include \"sub/a.h\"\n#define H <c.h>\n#include H\n\
                  #define RS \"CBV(b\" A\"\" B\"\" C\"\" D\"\" F(5) \")\"\n#if defined(GONE) || __clang__\n#error\n#endif";
    let mut hlsl = Hlsl::new("src/main.hlsl", source);
    hlsl.add_include_folder("inc").define("D=4").define("F(x)=x").define("GONE");
    hlsl.undefine("GONE").undefine("__clang__");
    assert_eq!(with_files(&mut hlsl, &files).unwrap().into_signature(), parse("CBV(b12345)"));
}

#[test]
fn findings_point_into_the_included_file() {
    let source = "#include \"a.h\"\n#define RS A \", CBV(b0, space=0)\"";
    let mut hlsl = Hlsl::new("main.hlsl", source);
    let found = with_files(&mut hlsl, &[("a.h", "\u{feff}#define A \\\r\n \"CBV(b0)\"")])
        .unwrap()
        .validate();
    let place = |span: Option<_>| {
        let place = hlsl.locate(span.unwrap()).unwrap();
        (place.path.to_str().unwrap(), &place.text[place.span])
    };
    assert_eq!(place(found[0].span()), ("main.hlsl", "CBV(b0, space=0)"));
    assert_eq!(place(found[0].other_span()), ("a.h", "CBV(b0)"));
    let missing = with_files(&mut hlsl, &[]).unwrap_err();
    assert!(missing.to_string().contains("cannot find `a.h`"), "{missing}");
}

#[test]
fn what_a_skipped_include_might_decide_is_not_guessed() {
    let start = "#include \"a.h\"\n#define V 1\n#if ELSEWHERE\n#define V 2\n#endif\n";
    assert!(from_hlsl(&format!("{start}#define RS \"CBV(b0)\"")).is_ok());
    for end in ["#define RS \"CBV(b\" V \")\"", "#if V\n#define RS \"\"\n#endif"] {
        assert_eq!(from_hlsl(&format!("{start}{end}")).unwrap_err().kind(), Rule::Preprocessor);
    }
}

#[test]
fn tokens_are_those_of_dxc() {
    for source in [
        "#define RS\u{a0}\"StaticSampler(s0,\"\u{a0}\\\x0c\n\u{3000}\x0b\"maxLOD=1)\" // \u{65e5}",
        "#define f 2\n#define RS \"StaticSampler(s0, maxLOD=\" 1.f \")\"",
        "#ifndef G // guard\n#pragma once\n#define G\n#define RS StaticSampler(s0, maxLOD=.1e+1)\n#endif",
    ] {
        assert_eq!(
            from_hlsl(source).unwrap().into_signature(),
            parse("StaticSampler(s0, maxLOD=1)")
        );
    }
}

#[test]
fn errors_point_into_the_file() {
    for (source, rule, at) in [
        ("#define A \"CBV(t0)\"\n#define RS \\\n A", Rule::RegisterLetter, "t0"),
        ("#include \"a.h\"\n#define RS COMMON \", CBV(b0)\"", Rule::Preprocessor, "COMMON"),
        ("#define S(x) #x\n#define RS S(CBV(b0), 1)", Rule::Preprocessor, "S"),
        ("#define S(x) #y", Rule::Preprocessor, "#"),
        ("#if 1 / (A > 1)\n#endif", Rule::Preprocessor, "/"),
        ("#if F(1)\n#endif", Rule::Preprocessor, "("),
        ("#if 1\n#else\n#elif 2\n#endif", Rule::Syntax, "#elif 2"),
        ("#defne RS", Rule::Preprocessor, "#defne RS"),
        ("#define RS \"CBV(b0),\" RS", Rule::Syntax, "RS"),
        ("#define RS \"CBV(b0),\" \\ // per draw\n \"CBV(b1)\"", Rule::Syntax, "\\"),
        ("#define RS \"CBV(\" ## \"b1)\"", Rule::Preprocessor, "RS"),
        ("#define RS \"\"\n#undef RS", Rule::Missing, "#undef RS"),
        ("#ifndef G\n#define G\n#define RS \"\"", Rule::Syntax, "#ifndef G"),
        ("#define RS \"\"\n#endif", Rule::Syntax, "#endif"),
        ("#if A\n#error a\n#endif\n#error b\n#define RS \"\"", Rule::Syntax, "#error b"),
        ("#define RS \"CBV(b0)", Rule::Syntax, "\"CBV(b0)"),
    ] {
        let error = from_hlsl(source).unwrap_err();
        assert_eq!((error.kind(), &source[error.span().unwrap()]), (rule, at), "{error}");
        assert!(!error.to_string().contains("looks like HLSL"), "{error}");
    }
    assert_eq!(from_hlsl("#define OTHER \"\"").unwrap_err().kind(), Rule::Missing);
}

#[test]
fn cycles_and_blow_ups_are_stopped() {
    let levels =
        |line: fn(u32, u32) -> String| String::from_iter((0..64).map(|it| line(it, it + 1)));
    let doubling =
        levels(|this, next| format!("#define M{this} M{next} M{next}\n")) + "#define M64\n";
    let pasting = levels(|this, next| format!("#define P{this}(x) P{next}(x ## x)\n"));
    let nested =
        |start: &str, end: &str| format!("{}1{}", start.repeat(100_000), end.repeat(100_000));
    for source in [
        format!("{doubling}#define RS M0"),
        format!("{doubling}#if M0\n#endif"),
        format!("{pasting}#define RS P0(a)"),
        format!("#define D(x) x x\n#define RS {}1{}", "D(".repeat(64), ")".repeat(64)),
        format!("#define F(x) x\n#define RS {}1{}", "F(".repeat(200), ")".repeat(200)),
        format!("#if {}\n#endif", nested("(!", ")")),
        format!("#if {}\n#endif", nested("1 ? 1 : ", "")),
        "#include \"cycle.h\"".into(),
        "#include \"64\"".into(),
    ] {
        let outcome = Hlsl::new("main.hlsl", &source).parse("RS", Version::V1_1, |path| {
            Ok(match path.to_str().unwrap().parse::<u32>() {
                Ok(0) => String::new(),
                Ok(level) => format!("#include \"{0}\"\n#include \"{0}\"", level - 1),
                Err(_) => "#include \"cycle.h\"".into(),
            })
        });
        assert_eq!(outcome.unwrap_err().kind(), Rule::Limit, "{source:.60}");
    }
}

//! Finding a signature's text in an HLSL file.

use dxil_container::{Container, PartKind};
use dxil_rootsig::{Error, Parsed, Rule, Version};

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
fn conditions_that_the_file_decides_are_followed() {
    for (condition, holds) in [
        ("defined(ONE) && TEN > 9", true),
        ("(TEN == 0xA) && TEN != 010 && TEN >= 10u", true),
        ("ALIAS <= ONE || !defined ONE", false),
        ("ONE || ELSEWHERE", true),
        ("defined(ELSEWHERE) && ONE < 1", false),
        ("1 || 0 && 0", true),
        ("2 == 2 < 3", false),
        ("__cplusplus", false),
        ("defined(__hlsl_dx_compiler) && true", true),
    ] {
        let source = format!(
            "#define ONE 1\n#define TEN (10)\n#define ALIAS TEN\n\
             #if {condition}\n#define RS \"CBV(b1)\"\n#else\n#define RS \"\"\n#endif"
        );
        assert_eq!(from_hlsl(&source).unwrap().signature().cost() > 0, holds, "{condition}");
    }
}

#[test]
fn other_conditions_are_not_guessed() {
    let doubling = (0..64).map(|level| format!("#define M{level} (M{0} && M{0})\n", level + 1));
    let macros =
        doubling.collect::<String>() + "#define M64 1\n#define EITHER 1 || 1\n#define SELF SELF";
    let deep = "(!".repeat(100_000);
    for condition in
        ["1 && ELSEWHERE", "0 && EITHER", "1 - 1", "__HLSL_VERSION > 2018", "SELF", "M0", &deep]
    {
        let error =
            from_hlsl(&format!("{macros}\n#if {condition}\n#define RS\n#endif")).unwrap_err();
        assert_eq!(error.kind(), Rule::Preprocessor, "{condition}");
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
        ("#define S(x) #x\n#define RS S(CBV(b0))", Rule::Preprocessor, "S"),
        ("#if A > 1\n#define RS \"\"\n#endif", Rule::Preprocessor, "#if A > 1"),
        ("#define RS \"CBV(b0),\" RS", Rule::Syntax, "RS"),
        ("#define RS \"CBV(b0),\" \\ // per draw\n \"CBV(b1)\"", Rule::Syntax, "\\"),
        ("#define RS \"CBV(\" b ## 1 \")\"", Rule::Preprocessor, "##"),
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
fn macros_that_double_are_stopped() {
    let levels = (0..64).map(|level| format!("#define M{level} M{0} M{0}\n", level + 1));
    let source = levels.collect::<String>() + "#define M64\n#define RS M0";
    assert_eq!(from_hlsl(&source).unwrap_err().kind(), Rule::Limit);
}

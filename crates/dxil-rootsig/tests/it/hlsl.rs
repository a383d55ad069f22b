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

#[test]
fn errors_point_into_the_file() {
    for (source, rule, at) in [
        ("#define A \"CBV(t0)\"\n#define RS \\\n A", Rule::RegisterLetter, "t0"),
        ("#include \"a.h\"\n#define RS COMMON \", CBV(b0)\"", Rule::Preprocessor, "COMMON"),
        ("#define S(x) #x\n#define RS S(CBV(b0))", Rule::Preprocessor, "S"),
        ("#if A > 1\n#define RS \"\"\n#endif", Rule::Preprocessor, "#if A > 1"),
        ("#define RS \"CBV(b0),\" RS", Rule::Syntax, "RS"),
        ("#define RS \"CBV(b0)", Rule::Syntax, "\"CBV(b0)"),
    ] {
        let error = from_hlsl(source).unwrap_err();
        assert_eq!((error.kind(), &source[error.span().unwrap()]), (rule, at), "{error}");
    }
    assert_eq!(from_hlsl("#define OTHER \"\"").unwrap_err().kind(), Rule::Missing);
}

#[test]
fn macros_that_double_are_stopped() {
    let levels = (0..64).map(|level| format!("#define M{level} M{0} M{0}\n", level + 1));
    let source = levels.collect::<String>() + "#define M64\n#define RS M0";
    assert_eq!(from_hlsl(&source).unwrap_err().kind(), Rule::Limit);
}

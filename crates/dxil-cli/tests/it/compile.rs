//! `dxil compile`.

use dxil::container::{Container, DigestStatus};
use dxil::{ShaderKind, ShaderModel};

use crate::{fail, run, succeed};

const SOURCE: &str = "override bright: bool;
struct Varyings { @builtin(position) position: vec4f, @location(0) unread: f32 }
@vertex fn vertex() -> Varyings { return Varyings(); }
@fragment fn fragment() -> @location(0) f32 { return f32(bright); }
";

fn args<'a>(more: &[&'a str]) -> Vec<&'a str> {
    [&["compile", "-", "-o", "-"], more].concat()
}

#[test]
fn it_gives_a_signed_container_for_the_chosen_entry_point() {
    let call = args(&["--entry", "fragment", "--shader-model", "6.6", "--override", "bright=true"]);
    let bytes = succeed(&call, SOURCE.as_bytes());
    let container = Container::parse(&bytes).unwrap();
    assert_eq!(container.digest_status(), DigestStatus::Valid);
    let program = container.program().unwrap();
    assert_eq!((program.kind(), program.shader_model()), (ShaderKind::PIXEL, ShaderModel::V6_6));
}

#[test]
fn a_fragment_shader_trims_the_outputs() {
    let outputs = |more| {
        let bytes = succeed(&args(more), SOURCE.as_bytes());
        Container::parse(&bytes).unwrap().pipeline_state().unwrap().unwrap().outputs.len()
    };
    assert_eq!(
        (outputs(&["-e", "vertex"]), outputs(&["-e", "vertex", "--fragment", "fragment"])),
        (2, 1)
    );
}

#[test]
fn a_fragment_shader_that_cannot_link_is_refused() {
    let source = SOURCE.replace("fn fragment()", "fn fragment(@location(3) fog: f32)");
    let shown = fail(&args(&["-e", "vertex", "--fragment", "fragment"]), source.as_bytes());
    assert!(shown.contains("`@location(3)`") && shown.contains("struct Varyings"), "{shown}");
}

#[test]
fn the_encoding_of_the_source_does_not_matter() {
    let call = args(&["-e", "vertex"]);
    let saved = format!("\u{feff}{}", SOURCE.replace('\n', "\r\n"));
    let utf16 = Vec::from_iter(saved.encode_utf16().flat_map(u16::to_le_bytes));
    for source in [saved.as_bytes(), &utf16] {
        assert!(succeed(&call, source) == succeed(&call, SOURCE.as_bytes()));
    }
}

#[test]
fn errors_show_their_lines_and_the_option_that_helps() {
    let shown = fail(&args(&[]), b"fn f() {\n  let x = 1 +;\n}");
    assert!(shown.contains(":2:14") && shown.contains("let x = 1 +;"), "{shown}");
    let shown = fail(&args(&["-e", "fragment"]), SOURCE.as_bytes());
    assert!(shown.contains("override bright") && shown.contains("--override"), "{shown}");
    let shown = fail(&args(&[]), SOURCE.as_bytes());
    assert!(shown.contains("`vertex`, `fragment`") && shown.contains("--entry"), "{shown}");
    for (entry, fragment, cause) in [
        ("fragment", "fragment", "no vertex entry point"),
        ("vertex", "x", "no fragment entry point"),
    ] {
        let shown = fail(&args(&["-e", entry, "--fragment", fragment]), SOURCE.as_bytes());
        assert!(shown.contains(cause) && shown.contains("`--fragment`"), "{shown}");
    }
}

#[test]
fn a_wrong_option_exits_with_2() {
    for wrong in
        [["--shader-model", "5.1"], ["--override", "bright"], ["--override", "bright=very"]]
    {
        assert_eq!(run(&args(&wrong), SOURCE.as_bytes()).status.code(), Some(2), "{wrong:?}");
    }
}

#[test]
fn long_chains_compile_or_are_refused_and_never_overflow_the_stack() {
    let chains = [
        ("out = ", "~", "x;", 4000),
        ("out = x", "+x", ";", 4000),
        ("out = u32(x>0", "&&b", ");", 2000),
        ("if b {}", "else if b {}", "", 4000),
    ];
    for (start, link, end, count) in chains {
        let source = |count| {
            format!(
                "@group(0) @binding(0) var<storage, read_write> out: u32; // {comment}
                 @compute @workgroup_size(1) fn main() {{ /* /* */ {comment} */
                     let x = out; let b = x > 1; {start} {} {end}
                 }}",
                link.repeat(count),
                comment = "-".repeat(5000),
            )
        };
        succeed(&args(&[]), source(count).as_bytes());
        assert!(fail(&args(&[]), source(100_000).as_bytes()).contains("more than 4096"), "{link}");
    }
}

#[test]
fn hlsl_is_named_as_the_cause() {
    let source = crate::testdata("corpus/hlsl/cs-empty.hlsl");
    assert!(fail(&["compile", &source, "-o", "-"], b"").contains("HLSL needs DXC"));
}
